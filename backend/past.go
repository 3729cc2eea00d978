package backend

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"switchboard/backend/agent"
	"switchboard/sessions"
)

// retoldImages is how many of a conversation's last images go along when it is handed off.
const retoldImages = 8

// past implements agent.Past. A mark is the opaque part of a reply's entry.
type past struct{ host }

func isMarked(e sessions.Entry) bool { return e.Kind == sessions.AssistantEntry && e.Opaque != nil }

func (p past) Mark(mark json.RawMessage) { p.post(func() { p.session.mark(mark) }) }

func (s *session) mark(mark json.RawMessage) {
	if t := s.text; t != nil && t.entry.Kind == sessions.AssistantEntry && len(s.tools) == 0 && len(mark) <= nameLimit*2 {
		t.entry.Opaque = mark
		s.closeText()
	}
}

// branch returns the session, its active branch up to the running turn, and how many of those entries the last mark covers.
func (p past) branch(ctx context.Context) (a sessions.Archive, entries []sessions.Entry, marked int, err error) {
	var running string
	if err = p.do(func(s *session) error {
		running = s.state.RunningTurnID
		return nil
	}); err != nil {
		return a, nil, 0, err
	}
	a, err = p.session.backend.Store.Archive(ctx, p.session.id)
	entries = slices.DeleteFunc(sessions.Path(a.Entries, a.Session.LeafID), func(e sessions.Entry) bool { return e.Local || running != "" && e.TurnID == running })
	for i, entry := range entries {
		if isMarked(entry) {
			marked = i + 1
		}
	}
	return a, entries, marked, err
}

func (p past) LastMark(ctx context.Context) (json.RawMessage, error) {
	_, entries, marked, err := p.branch(ctx)
	if marked == 0 {
		return nil, err
	}
	return entries[marked-1].Opaque, err
}

func (p past) Retell(ctx context.Context, afterMark bool) (*agent.Prompt, error) {
	b := p.session.backend
	a, entries, marked, err := p.branch(ctx)
	if afterMark {
		entries = entries[marked:]
	}
	has := func(kinds ...sessions.EntryKind) bool {
		return slices.ContainsFunc(entries, func(e sessions.Entry) bool { return slices.Contains(kinds, e.Kind) })
	}
	answered := has(sessions.AssistantEntry, sessions.ToolEntry)
	if err != nil || !answered && !has(sessions.UserEntry, sessions.BranchSummaryEntry) {
		return nil, err
	}
	text, err := b.condense(ctx, a, entries)
	if err != nil {
		return nil, fmt.Errorf("the conversation is long, and could not be summarised for the hand-off: %w", err)
	}
	var images []sessions.Attachment
	for _, entry := range entries {
		if entry.Kind == sessions.UserEntry {
			images = append(images, entry.Attachments...)
		}
	}
	prompt, err := b.prompt(sessions.Turn{
		Text: "<earlier-conversation>\n" + unmention(text) + "</earlier-conversation>\n\nThat is the conversation up to now, in which you are the agent. " +
			"Carry on from it, and do not do again what was done. A message there that has no reply failed or was stopped: act on it only if you are asked to. " +
			"Files may have changed since. The operator's next message follows.\n\n",
		Attachments: images[max(0, len(images)-retoldImages):],
	})
	if err != nil || !answered {
		return &prompt, err
	}
	return &prompt, p.do(func(s *session) error {
		next := s.state.Session
		next.HandedOff = true
		s.update(next)
		s.notice("The agent is given the conversation above as text, with what tools returned cut short.", false)
		return nil
	})
}
