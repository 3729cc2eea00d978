package sessions

import "testing"

func TestAnAmountIsReadAsPeopleTypeIt(t *testing.T) {
	for m, cases := range map[Measure]map[string]float64{
		CostMeasure:   {"7.50": 7.5, "$ 1,200.5": 1200.5, ".5": 0.5, "0": 0},
		TokensMeasure: {"200k": 200_000, "1.5M": 1_500_000, "1,500,000 tokens": 1_500_000},
		TimeMeasure:   {"1H 30m": 5400, "45s": 45, "0": 0},
	} {
		for typed, want := range cases {
			if got, err := m.Parse(typed); got != want || err != nil {
				t.Errorf("%s %q is %v, %v", m, typed, got, err)
			}
			if got, err := m.Parse(m.Format(want)); got != want || err != nil {
				t.Errorf("%s is read back as %v, %v", m.Format(want), got, err)
			}
		}
		for _, typed := range []string{"", "-1", "7,50", "NaN", "inf", "1e400", "0x10", "many", "99999999999999999"} {
			if got, err := m.Parse(typed); err == nil {
				t.Errorf("%s %q was taken for %v", m, typed, got)
			}
		}
	}
}
