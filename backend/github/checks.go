package github

import (
	"cmp"
	"slices"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// rollupEntry is an element of statusCheckRollup: a CheckRun, or else a StatusContext.
type rollupEntry struct {
	StartedAt time.Time `json:"startedAt"`

	Name         string    `json:"name"`
	WorkflowName string    `json:"workflowName"`
	Status       string    `json:"status"`
	Conclusion   string    `json:"conclusion"`
	CompletedAt  time.Time `json:"completedAt"`
	DetailsURL   string    `json:"detailsUrl"`

	Context   string `json:"context"`
	State     string `json:"state"`
	TargetURL string `json:"targetUrl"`
}

func (e rollupEntry) title() string {
	if e.WorkflowName != "" {
		return e.WorkflowName + " / " + e.Name
	}
	return cmp.Or(e.Name, e.Context, "A check")
}

// outcome takes whatever it does not know for pending, and so never for passed.
func (e rollupEntry) outcome() sessions.Checks {
	word := e.State
	if e.Status == "COMPLETED" {
		word = e.Conclusion
	}
	switch word {
	case "SUCCESS":
		return sessions.ChecksPassed
	case "FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE", "ACTION_REQUIRED":
		return sessions.ChecksFailed
	case "CANCELLED":
		return sessions.ChecksCanceled
	case "SKIPPED", "NEUTRAL":
		return sessions.ChecksSkipped
	}
	return sessions.ChecksPending
}

// replaces reports whether e is a later run of the same check. Two runs at once, as for a push and for
// its pull request, both count, and a run that was skipped says nothing about an earlier one.
func (e rollupEntry) replaces(earlier rollupEntry) bool {
	switch {
	case earlier.outcome() == sessions.ChecksPending, e.outcome() == sessions.ChecksSkipped:
		return false
	case e.StartedAt.IsZero():
		return e.outcome() == sessions.ChecksPending
	case !e.StartedAt.After(earlier.StartedAt):
		return false
	}
	return earlier.outcome() == sessions.ChecksCanceled || !e.StartedAt.Before(earlier.CompletedAt)
}

// outcomes lists them from the one that matters most.
var outcomes = []sessions.Checks{
	sessions.ChecksFailed, sessions.ChecksPending, sessions.ChecksCanceled, sessions.ChecksPassed, sessions.ChecksSkipped,
}

// checksOf returns the runs that count, those that matter most first.
func checksOf(pull Link, commit string, rollup []rollupEntry) []protocol.PullCheck {
	runs := map[string][]rollupEntry{}
	for _, entry := range rollup {
		runs[entry.title()] = append(runs[entry.title()], entry)
	}
	checks := []protocol.PullCheck{}
	for _, entry := range rollup {
		if slices.ContainsFunc(runs[entry.title()], func(other rollupEntry) bool { return other.replaces(entry) }) {
			continue
		}
		check := protocol.PullCheck{
			Name:    oneLine(entry.title(), nameLimit),
			Outcome: entry.outcome(),
			Link:    webLink(cmp.Or(entry.DetailsURL, entry.TargetURL)),
		}
		check.ID = idOf("check", commit, entry.title(), check.Link, entry.StartedAt.UTC().Format(time.RFC3339))
		check.HasLog = check.Outcome == sessions.ChecksFailed && jobOf(pull, check) != ""
		checks = append(checks, check)
	}
	slices.SortFunc(checks, func(a, b protocol.PullCheck) int {
		byOutcome := slices.Index(outcomes, a.Outcome) - slices.Index(outcomes, b.Outcome)
		return cmp.Or(byOutcome, cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return slices.Compact(checks)
}

// Outcome sums up the pull request's checks.
func (p Pull) Outcome() sessions.Checks {
	if len(p.Checks) == 0 {
		return sessions.ChecksNone
	}
	return p.Checks[0].Outcome
}
