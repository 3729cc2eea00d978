package version

import "testing"

func TestStampsAreOrderedByReleaseAndThenByTime(t *testing.T) {
	ascending := []string{
		"0.0.0+20260101000000.gfffffff", "0.0.0+20260101000001.g0000000.dirty", "0.9.0", "v0.10.0",
		"0.10.0+20250101000000.gabcdef0", "0.10.1", "1.0.0",
	}
	for i, a := range ascending {
		for j, b := range ascending {
			if got := Older(a, b); got != (i < j) {
				t.Errorf("Older(%q, %q) = %t", a, b, got)
			}
		}
	}
}

func TestWhatIsNoStampHasNoOrder(t *testing.T) {
	for _, other := range []string{"", "dev", "6d929ac", "2.0", "2.0.0-rc.1", "2.0.0\n", "99999999999999999999.0.0"} {
		if Older(other, "1.0.0") || Older("1.0.0", other) {
			t.Errorf("%q is ordered", other)
		}
	}
}

func FuzzOlder(f *testing.F) {
	f.Add("v1.2.3", "01.2.3+20260131235959.gabcdef0")
	f.Fuzz(func(t *testing.T, a, b string) {
		if Older(a, b) && (Older(b, a) || Older(b, "0.0.0") || !Older("0.0.0", b)) {
			t.Fatalf("%q and %q have no one order", a, b)
		}
	})
}
