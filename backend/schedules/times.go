package schedules

import (
	"strings"
	"time"

	// Windows and small containers have no table of time zones.
	_ "time/tzdata"

	cron "github.com/netresearch/go-cron"

	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

// times is when a plan is due.
type times struct {
	// line is nil for a plan that runs once.
	line *cron.SpecSchedule
	zone *time.Location
	once time.Time
}

func timesOf(plan protocol.SchedulePlan) (times, error) {
	t := times{zone: time.Local, once: plan.At}
	if (plan.Cron == "") == plan.At.IsZero() {
		return t, fault.Invalid.Errorf("a schedule needs either a cron line or one time")
	}
	if plan.TimeZone != "" {
		zone, err := time.LoadLocation(plan.TimeZone)
		if err != nil {
			return t, fault.Invalid.Errorf("there is no time zone %.64q: write one such as Europe/Berlin or UTC, in that letter case", plan.TimeZone)
		}
		t.zone = zone
	}
	if plan.Cron == "" {
		return t, nil
	}
	// As in a crontab, a line that names both days of the month and days of the week runs on either.
	parser := cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom)
	parsed, err := parser.Parse(strings.ToLower(strings.TrimSpace(plan.Cron)))
	line, isLine := parsed.(*cron.SpecSchedule)
	if err != nil || !isLine {
		return t, fault.Invalid.Errorf("%.80q is not a cron line: write minute, hour, day, month and weekday, such as 30 2 * * 1-5, "+
			"or @hourly, @daily, @weekly or @monthly", plan.Cron)
	}
	t.line = line
	return t, nil
}

// next returns the first time after some other, or the zero time.
//
// Where daylight saving begins or ends, a line for every hour keeps its pace. Any other runs once at each time of day
// that it names: at the first of two such times, and as much later as the clock jumped if there is none.
func (t times) next(after time.Time) time.Time {
	const everyHour = 1<<24 - 1
	switch {
	case t.line == nil && t.once.After(after):
		return t.once.UTC()
	case t.line == nil:
		return time.Time{}
	case t.line.Hour&everyHour == everyHour:
		return t.line.Next(after.In(t.zone)).UTC()
	}
	// The line is followed on a clock that never jumps. It begins early, for the times that a jump has put off.
	const longestJump = 2 * time.Hour
	var first time.Time
	for wall := t.line.Next(t.wallAt(after).Add(-longestJump)); !wall.IsZero(); wall = t.line.Next(wall) {
		if !first.IsZero() && wall.After(t.wallAt(first)) {
			break
		}
		if due := t.instantOf(wall); due.After(after) && (first.IsZero() || due.Before(first)) {
			first = due
		}
	}
	return first
}

func (t times) offsetAt(instant time.Time) time.Duration {
	_, seconds := instant.In(t.zone).Zone()
	return time.Duration(seconds) * time.Second
}

// wallAt returns what the zone's clocks show at an instant, as a time in UTC.
func (t times) wallAt(instant time.Time) time.Time { return instant.UTC().Add(t.offsetAt(instant)) }

// instantOf goes by the offset from before a jump, unless only that from after it gives this time of day.
func (t times) instantOf(wall time.Time) time.Time {
	const day = 24 * time.Hour
	before := wall.Add(-t.offsetAt(wall.Add(-day)))
	after := wall.Add(-t.offsetAt(wall.Add(day)))
	if !t.wallAt(before).Equal(wall) && t.wallAt(after).Equal(wall) {
		return after
	}
	return before
}

// from returns a time and those that follow it, three at most.
func (t times) from(first time.Time) []time.Time {
	all := []time.Time{}
	for due := first; !due.IsZero() && len(all) < 3; due = t.next(due) {
		all = append(all, due)
	}
	return all
}
