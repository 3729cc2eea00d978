package turns

import (
	"testing"
	"time"
)

func TestTheTimeOfAResetIsReadFromAnAgentsWords(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	// The clocks go forward in that night.
	now := time.Date(2031, 3, 29, 23, 10, 0, 0, berlin)
	for said, want := range map[string]string{
		"You've hit your limit · resets 3pm (UTC)":                            "2031-03-30T15:00:00Z",
		"You've hit your limit · resets 4:30am (Europe/Berlin)":               "2031-03-30T02:30:00Z",
		"You've hit your limit · resets 11pm (Europe/Berlin)":                 "2031-03-29T22:00:00Z",
		"Weekly limit reached · resets Apr 2, 5pm (America/Los_Angeles)":      "2031-04-03T00:00:00Z",
		"Weekly limit reached · resets Jan 2 at 5pm (UTC)":                    "2032-01-02T17:00:00Z",
		"You've hit your usage limit. Try again at 3:45 AM.":                  "2031-03-30T01:45:00Z",
		"You've hit your usage limit, or try again at Jun 1st, 2100 2:00 AM.": "2100-06-01T00:00:00Z",
		"You've hit your usage limit. Try again in 2 days 3 hours 5 minutes.": "2031-04-01T01:15:00Z",
		"Your quota will reset after 2h3m4s.":                                 "2031-03-30T00:13:04Z",
		"Please retry in 34.5s.":                                              "2031-03-29T22:10:34Z",
		"You will regain access on 2031-04-01 at 00:00 UTC.":                  "2031-04-01T00:00:00Z",
		"It resets at 2031-04-01T08:00:00+08:00":                              "2031-04-01T00:00:00Z",
		"It resets 3pm (Mars/Olympus)":                                        "",
		"It resets in 1 month":                                                "",
		"Add credit, or choose another provider.":                             "",
	} {
		got := ""
		if found := saysReset.FindStringSubmatch(said); found != nil && !readReset(found[1], now).IsZero() {
			got = readReset(found[1], now).UTC().Format(time.RFC3339)
		}
		if got != want {
			t.Errorf("%q resets at %q, want %q", said, got, want)
		}
	}
}
