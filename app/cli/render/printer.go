package render

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/sessions"
)

// Printer shows entries as they grow: the agent's answers on out, and all else on aside.
type Printer struct {
	out, aside io.Writer
	// prompts is set if prompts are shown.
	prompts bool
	// verbose adds reasoning, plans, summaries and all of a tool's output.
	verbose bool
	teamRun bool

	open map[string]*shownEntry
	// midLine is where a line was left unfinished, and midLineID the entry that left it.
	midLine   io.Writer
	midLineID string
}

// shownEntry is what has been printed of an open entry.
type shownEntry struct {
	kind sessions.EntryKind
	// length is how many bytes of its text have been printed.
	length int
	// heading is a tool's, and requestID names the request whose outcome follows it.
	heading, requestID string
}

// NewPrinter returns a printer of a session's entries, which writes to stdout and stderr.
func NewPrinter(session sessions.Session, prompts, verbose bool) *Printer {
	return &Printer{
		out:     os.Stdout,
		aside:   os.Stderr,
		prompts: prompts,
		verbose: verbose,
		teamRun: session.Agent == sessions.TeamAgent,
		open:    map[string]*shownEntry{},
	}
}

// Event prints what an event adds to the session.
func (p *Printer) Event(e sessions.Event) {
	switch payload := e.Payload; {
	case payload.Entry != nil:
		p.Entry(*payload.Entry)
	case e.Type == sessions.EntryDelta:
		if shown := p.open[payload.EntryID]; shown != nil {
			p.text(payload.EntryID, shown, payload.Text)
		}
	case e.Type == sessions.LeafMoved:
		p.Note("~ " + MoveText(payload.Leaf.EntryID))
	case e.Type == sessions.TodosUpdated:
		p.Note(todoList(payload.Todos))
	default:
		if text := Activity(e); text != "" {
			p.Note("~ " + terminal.Line(text))
		}
	}
}

// Entry prints what is new in an entry. Its deltas may have been missed, or dropped from the log.
func (p *Printer) Entry(entry sessions.Entry) {
	shown := cmp.Or(p.open[entry.ID], &shownEntry{kind: entry.Kind})
	p.open[entry.ID] = shown
	if len(entry.Text) > shown.length {
		p.text(entry.ID, shown, entry.Text[shown.length:])
	}
	if entry.Tool != nil {
		p.toolProgress(entry, shown)
	}
	if entry.CompletedAt.IsZero() {
		return
	}
	delete(p.open, entry.ID)
	if p.midLineID == entry.ID {
		p.EndLine()
	}
	switch {
	case entry.Tool != nil:
		p.Note(callResult(*entry.Tool, p.verbose))
	case ContextChange(entry) != "":
		p.Note("~ " + terminal.Line(ContextChange(entry)))
		if entry.Kind == sessions.CompactionEntry && p.verbose {
			p.Note(output.Indent("    ", terminal.Prose(entry.Text)))
		}
	case entry.Kind == sessions.BranchSummaryEntry:
		p.Note("~ Summary of a branch that was left:\n" + output.Indent("    ", terminal.Prose(entry.Text)))
	case entry.Kind == sessions.NoticeEntry:
		p.Note(output.Indent("! ", terminal.Prose(entry.Text)))
	case entry.Kind == sessions.UserEntry && p.prompts:
		text := entry.Text + editorBrief(entry.Context)
		if entry.Automatic {
			text = "Switchboard told the agent: " + text
		}
		for _, attached := range entry.Attachments {
			text += "\n" + attachmentBrief(attached)
		}
		p.Note("\n" + output.Indent("> ", terminal.Prose(text)))
	}
	if entry.Kind != sessions.UserEntry {
		for _, image := range entry.Attachments {
			p.Note("  " + attachmentBrief(image))
		}
	}
	p.added(entry)
}

func attachmentBrief(a sessions.Attachment) string {
	return terminal.Line(fmt.Sprintf("[%s %s]", a.Type, cmp.Or(a.Name, a.MimeType)))
}

func (p *Printer) text(id string, shown *shownEntry, text string) {
	shown.length += len(text)
	var w io.Writer
	switch {
	case shown.kind == sessions.AssistantEntry:
		w = p.out
	case shown.kind == sessions.ReasoningEntry && p.verbose:
		w = p.aside
	}
	text = terminal.Prose(text)
	if w == nil || text == "" {
		return
	}
	if p.midLineID != id {
		p.EndLine()
	}
	fmt.Fprint(w, text)
	p.midLine = w
	p.midLineID = id
	if strings.HasSuffix(text, "\n") {
		p.midLine = nil
	}
}

func (p *Printer) toolProgress(entry sessions.Entry, shown *shownEntry) {
	tool := entry.Tool
	decision := entry.Decision
	// A pending call's title often changes while its arguments stream in.
	if tool.Status == sessions.ToolPending && decision == nil {
		return
	}
	if heading := callHeading(*tool, p.teamRun); heading != shown.heading {
		shown.heading = heading
		p.Note(heading)
	}
	if decision != nil && decision.InteractionID != shown.requestID {
		shown.requestID = decision.InteractionID
		if p.verbose && entry.Text != "" {
			p.Note(output.Indent("    ", terminal.Prose(entry.Text)))
		}
		p.Note("  " + DecisionText(*decision))
	}
}

// added prints what an entry told the agent beyond what was typed.
func (p *Printer) added(entry sessions.Entry) {
	text := entry.Sent
	if entry.Kind == sessions.ContextEntry {
		text = entry.Text
		p.Note("~ Context: " + ContextBrief(entry) + ".")
	} else if p.verbose && text != "" {
		p.Note("~ Sent as:")
	}
	if p.verbose && text != "" {
		p.Note(output.Indent("    ", terminal.Text(strings.TrimSpace(text))))
	}
}

// Note prints text that is already escaped, on lines of its own.
func (p *Printer) Note(text string) {
	if text != "" {
		p.EndLine()
		fmt.Fprintln(p.aside, strings.TrimSuffix(text, "\n"))
	}
}

// EndLine ends a line that an entry has left unfinished.
func (p *Printer) EndLine() {
	if p.midLine != nil {
		fmt.Fprintln(p.midLine)
	}
	p.midLine = nil
	p.midLineID = ""
}
