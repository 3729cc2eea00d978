package invite

import (
	"testing"

	"switchboard/internal/fault"
)

func FuzzParse(f *testing.F) {
	f.Add(" " + Link{"https://[::1]:7433", "CODE", "", "00ff"}.String() + "\r\n")
	f.Add("http://hub/#invite=a.b.c.d")
	f.Fuzz(func(t *testing.T, text string) {
		link, err := Parse(text)
		if fault.KindOf(err) == fault.Invalid {
			return
		}
		if again, err := Parse(link.String()); err != nil || again != link {
			t.Fatalf("%+v reads back as %+v: %v", link, again, err)
		}
	})
}
