package sessions

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Retell writes a branch as text, for a model that did not take part in it. Reasoning and notices are
// left out, and what tools returned is cut short.
func Retell(entries []Entry) string {
	const detail = 2000
	// Every line of content is indented, so that none can pass for a heading.
	quote := strings.NewReplacer("\r\n", "\n  ", "\n", "\n  ", "\r", "\n  ").Replace
	var out strings.Builder
	write := func(heading, text string) {
		if strings.TrimSpace(text) != "" {
			fmt.Fprintf(&out, "[%s]\n  %s\n", heading, quote(text))
		}
	}
	short := func(text string) string {
		if len(text) > detail {
			return Cut(text, detail) + " [cut]"
		}
		return text
	}
	for _, e := range WithoutUnread(entries) {
		switch {
		case e.Local:
		case e.Kind == UserEntry && e.Automatic:
			write("switchboard", WithFiles(cmp.Or(e.Sent, e.Text)+imageMarks(e.Attachments), e.Attachments))
		case e.Kind == UserEntry:
			write("operator", WithFiles(cmp.Or(e.Sent, e.Text)+imageMarks(e.Attachments), e.Attachments))
		case e.Kind == AssistantEntry:
			write("agent", e.Text)
		case e.Kind == BranchSummaryEntry:
			write("summary of a branch that was abandoned", e.Text)
		case e.Tool != nil:
			t := e.Tool
			write("tool call, "+string(t.Status), short(cmp.Or(t.Command, strings.Join(append([]string{t.Title}, t.Paths...), " "))))
			write("plan", e.Text)
			write("diff", short(t.Diff))
			if d := e.Decision; d != nil && d.Resolution.By.Kind == ByPerson {
				said := []string{string(d.Status), d.Resolution.Feedback}
				for _, q := range d.Questions {
					said = append(said, q.Text+" "+strings.Join(d.Resolution.Answers[q.ID], ", "))
				}
				write("operator's decision", strings.TrimSpace(strings.Join(said, "\n")))
			}
			write("result", short(t.Output)+imageMarks(e.Attachments))
		}
	}
	return out.String()
}

// WithoutUnread returns a part of a branch without the steers that the agent was stopped before reading.
func WithoutUnread(entries []Entry) []Entry {
	unread := map[string]bool{}
	var kept []Entry
	for _, e := range slices.Backward(entries) {
		switch {
		case e.Kind == NoticeEntry && e.SteerID != "":
			unread[e.SteerID] = true
		case unread[e.SteerID]:
			delete(unread, e.SteerID)
			continue
		}
		kept = append(kept, e)
	}
	slices.Reverse(kept)
	return kept
}
