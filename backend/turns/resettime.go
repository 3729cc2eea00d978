package turns

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	saysReset = regexp.MustCompile(
		`(?i)\b(?:resets?|try again|retry|regain access) ((?:at |in |on |after )?\w{0,9} ?\d.{0,50}?)(?:\.\s|\.?$|\n)`)
	saysLength = regexp.MustCompile(`(?i)(\d+(?:\.\d+)?) ?(ms|d|h|m|s)[a-z]*`)
	saysZone   = regexp.MustCompile(`\(([\w/+-]+)\)|\b(UTC)\b`)
	// filler is what agents write between the parts of a date.
	filler  = regexp.MustCompile(`\b(?:at|on)\b|,`)
	ordinal = regexp.MustCompile(`(\d)(?:st|nd|rd|th)\b`)
)

// justPast is how long after a time of day an agent that still names it means that time, and not the next day's.
const justPast = 30 * time.Minute

// readReset returns the time that an agent's words stand for, or the zero time.
// Words with no zone are in that of now, since the agent runs on this machine.
func readReset(words string, now time.Time) time.Time {
	lower := strings.ToLower(words)
	if strings.HasPrefix(lower, "in ") || strings.HasPrefix(lower, "after ") {
		return readWait(lower, now)
	}
	if exact, err := time.Parse(time.RFC3339, strings.TrimPrefix(words, "at ")); err == nil {
		return exact
	}
	if found := saysZone.FindStringSubmatchIndex(words); found != nil {
		zone, err := time.LoadLocation(strings.Trim(words[found[0]:found[1]], "()"))
		if err != nil {
			return time.Time{}
		}
		now = now.In(zone)
		lower = strings.ToLower(words[:found[0]])
	}
	lower = ordinal.ReplaceAllString(filler.ReplaceAllString(lower, " "), "$1")
	lower = strings.NewReplacer(" am", "am", " pm", "pm").Replace(strings.Join(strings.Fields(lower), " "))
	return readDate(lower, now)
}

func readWait(words string, now time.Time) time.Time {
	units := map[string]time.Duration{"d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second, "ms": time.Millisecond}
	parts := saysLength.FindAllStringSubmatch(words, -1)
	if parts == nil || strings.Contains(words, "month") {
		return time.Time{}
	}
	for _, part := range parts {
		// The pattern has matched a number.
		count, _ := strconv.ParseFloat(part[1], 64)
		now = now.Add(time.Duration(count * float64(units[part[2]])))
	}
	return now
}

// readDate takes the next day or year where the words name none.
func readDate(words string, now time.Time) time.Time {
	for _, hour := range []string{"3pm", "3:04pm", "15:04"} {
		if read, err := time.Parse(hour, words); err == nil {
			today := time.Date(now.Year(), now.Month(), now.Day(), read.Hour(), read.Minute(), 0, 0, now.Location())
			return firstToCome(now, today.AddDate(0, 0, -1), today, today.AddDate(0, 0, 1))
		}
		if read, err := time.Parse("Jan 2 "+hour, words); err == nil {
			thisYear := time.Date(now.Year(), read.Month(), read.Day(), read.Hour(), read.Minute(), 0, 0, now.Location())
			return firstToCome(now, thisYear, thisYear.AddDate(1, 0, 0))
		}
		for _, day := range []string{"Jan 2 2006 ", "2006-01-02 "} {
			if read, err := time.ParseInLocation(day+hour, words, now.Location()); err == nil {
				return read
			}
		}
	}
	return time.Time{}
}

func firstToCome(now time.Time, times ...time.Time) time.Time {
	for _, one := range times {
		if now.Sub(one) < justPast {
			return one
		}
	}
	return time.Time{}
}
