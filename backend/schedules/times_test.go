package schedules

import (
	"strings"
	"testing"
	"time"

	"switchboard/sessions/protocol"
)

func TestTheTimesOfACronLine(t *testing.T) {
	for _, c := range []struct{ what, line, zone, after, want string }{
		{"a time that the clock skips", "30 2 * * *", "Europe/Berlin", "2031-03-29T03:00:00+01:00", "03-30 03:30 +02, 03-31 02:30 +02, 04-01 02:30 +02"},
		{"the same, asked within the jump", "30 2 * * *", "Europe/Berlin", "2031-03-30T03:10:00+02:00", "03-30 03:30 +02, 03-31 02:30 +02, 04-01 02:30 +02"},
		{"one that then falls on the next", "30 2,3 * * *", "Europe/Berlin", "2031-03-30T01:00:00+01:00", "03-30 03:30 +02, 03-31 02:30 +02, 03-31 03:30 +02"},
		{"times that come twice", "0,30 2 * * *", "Europe/Berlin", "2031-10-26T01:00:00+02:00", "10-26 02:00 +02, 10-26 02:30 +02, 10-27 02:00 +01"},
		{"the same, asked in the second hour", "30 2 * * *", "Europe/Berlin", "2031-10-26T02:10:00+01:00", "10-27 02:30 +01, 10-28 02:30 +01, 10-29 02:30 +01"},
		{"every hour, as the clock goes back", "@hourly", "Europe/Berlin", "2031-10-26T01:30:00+02:00", "10-26 02:00 +02, 10-26 02:00 +01, 10-26 03:00 +01"},
		{"every hour, as it goes forward", "15 * * * *", "Europe/Berlin", "2031-03-30T01:00:00+01:00", "03-30 01:15 +01, 03-30 03:15 +02, 03-30 04:15 +02"},
		{"a midnight that is skipped", "@DAILY", "America/Havana", "2031-03-08T12:00:00-05:00", "03-09 01:00 -04, 03-10 00:00 -04, 03-11 00:00 -04"},
		{"a day of the month or of the week", "0 9 1 * Fri", "UTC", "2031-03-27T00:00:00Z", "03-28 09:00 +00, 04-01 09:00 +00, 04-04 09:00 +00"},
		{"Sunday as 7", " 0 9 * * 7 ", "UTC", "2031-03-27T00:00:00Z", "03-30 09:00 +00, 04-06 09:00 +00, 04-13 09:00 +00"},
		{"a day that never comes", "0 0 30 2 *", "UTC", "2031-03-27T00:00:00Z", ""},
	} {
		when, err := timesOf(protocol.SchedulePlan{Cron: c.line, TimeZone: c.zone})
		after, unread := time.Parse(time.RFC3339, c.after)
		if err != nil || unread != nil {
			t.Fatal(c.what, err, unread)
		}
		var got []string
		for _, due := range when.from(when.next(after)) {
			got = append(got, due.In(when.zone).Format("01-02 15:04 -07"))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: %s, want %s", c.what, strings.Join(got, ", "), c.want)
		}
	}
}

func TestWhatIsNoCronLineIsRefused(t *testing.T) {
	for _, line := range []string{"* * * *", "61 * * * *", "@every 1s", "@reboot", "TZ=UTC", "TZ=UTC 0 0 * * *", "0 0 0 * * *", "daily"} {
		if _, err := timesOf(protocol.SchedulePlan{Cron: line}); err == nil {
			t.Errorf("%q was taken", line)
		}
	}
}
