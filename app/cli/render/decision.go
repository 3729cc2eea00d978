package render

import (
	"fmt"

	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/sessions"
)

// Gist names a request in a few words. It prefers the command to the title, which a model may have written.
func Gist(request sessions.Interaction) string {
	if request.Tool != nil && request.Tool.Command != "" {
		return promptOf(*request.Tool) + terminal.Summary(request.Tool.Command, output.SummaryWidth)
	}
	return terminal.Summary(request.Title, output.SummaryWidth)
}

func promptOf(tool sessions.Tool) string {
	if tool.Outside {
		return "outside the sandbox $ "
	}
	return "$ "
}

// PendingLine names a request by its id and title, for a list of what its session waits for.
func PendingLine(request sessions.Interaction) string {
	return output.ShortID(request.ID) + "  " + terminal.Summary(request.Title, output.SummaryWidth)
}

// WaitingNote tells of a request that nobody can be asked about here, and of how to answer it.
func WaitingNote(request sessions.Interaction) string {
	verbs := "show|approve|reject"
	if request.Kind == sessions.QuestionKind {
		verbs = "show|answer|reject"
	}
	id := output.ShortID(request.ID)
	return fmt.Sprintf("Waiting for %s %s: %s\n  Answer it in the window, or with `switchboard %s %s`.",
		request.Kind, id, terminal.Summary(request.Title, headingWidth), verbs, id)
}

// Outcome says how a request ended, and who or what ended it.
func Outcome(request sessions.Interaction) string {
	text := string(request.Status)
	if request.Kind == sessions.QuestionKind && request.Status == sessions.Approved {
		text = "answered"
	}
	if request.Kind == sessions.PurgeKind {
		text = "purged"
	}
	resolution := request.Resolution
	if resolution == nil {
		return terminal.Line(text)
	}
	switch by := resolution.By; by.Kind {
	case sessions.ByPerson:
		text += " by " + by.Name
	case sessions.BySystem:
		text += " (" + by.Name + ")"
	default:
		text += fmt.Sprintf(" by %s %s", by.Kind, by.Name)
	}
	if resolution.Mode != "" {
		text += ", into mode " + string(resolution.Mode)
	}
	if resolution.Feedback != "" {
		text += ": " + resolution.Feedback
	}
	return terminal.Line(text)
}

// Decided is as much of a request as its entry remembers.
func Decided(d sessions.Decision) sessions.Interaction {
	return sessions.Interaction{ID: d.InteractionID, Kind: d.Kind, Status: d.Status, Resolution: &d.Resolution}
}

// DecisionText is Outcome for the decision that an entry remembers.
func DecisionText(d sessions.Decision) string { return Outcome(Decided(d)) }

// ResolvedLine says what a request was and how it ended.
func ResolvedLine(request sessions.Interaction) string {
	return Gist(request) + ": " + Outcome(request)
}

// ResolvedSummary is ResolvedLine for a list, where a long outcome is cut.
func ResolvedSummary(request sessions.Interaction) string {
	return Gist(request) + ": " + terminal.Summary(Outcome(request), output.SummaryWidth)
}
