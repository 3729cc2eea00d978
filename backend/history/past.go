package history

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"switchboard/backend/agent"
	"switchboard/backend/aside"
	"switchboard/backend/live"
	"switchboard/sessions"
)

// retoldImages is how many of a conversation's last images go along when it is handed off.
const retoldImages = 8

const retoldInstructions = "That is the conversation up to now, in which you are the agent. Carry on from it, and do not do again " +
	"what was done. A message there that has no reply failed or was stopped: act on it only if you are asked to. " +
	"Files may have changed since. The operator's next message follows.\n\n"

// Hooks gives each agent its session's past and its journal, and clears the past on request.
func (h *History) Hooks() live.Hooks {
	return live.Hooks{Admit: h.admitClear, Begin: beginClear, Launch: h.givePast}
}

func (h *History) givePast(s sessions.Session, host live.Host, launch *live.Launch) {
	launch.Options.Past = past{history: h, sessionID: s.ID, host: host}
	launch.Options.Journal = journal{history: h, sessionID: s.ID, change: host.Change}
}

// past implements agent.Past. A mark is the opaque part of a reply's entry.
type past struct {
	history   *History
	sessionID string
	host      live.Host
}

func isMarked(e sessions.Entry) bool { return e.Kind == sessions.AssistantEntry && e.Opaque != nil }

func (p past) Mark(mark json.RawMessage) { p.host.Mark(mark) }

// branch returns the session, and what the agent has taken part in on its active branch before the running turn.
func (p past) branch(ctx context.Context) (sessions.Archive, []sessions.Entry, error) {
	var running string
	err := p.host.Change(func(s *live.Session) error {
		running = s.State().RunningTurnID
		return nil
	})
	if err != nil {
		return sessions.Archive{}, nil, err
	}
	a, err := p.history.Store.Archive(ctx, p.sessionID)
	entries := slices.DeleteFunc(sinceCleared(sessions.WithoutUnread(sessions.Path(a.Entries, a.Session.LeafID))), func(e sessions.Entry) bool {
		return e.Local || running != "" && e.TurnID == running
	})
	return a, entries, err
}

// lastMarked returns the place of the last entry that has a mark, or -1.
func lastMarked(entries []sessions.Entry) int {
	for i, entry := range slices.Backward(entries) {
		if isMarked(entry) {
			return i
		}
	}
	return -1
}

func (p past) LastMark(ctx context.Context) (json.RawMessage, error) {
	_, entries, err := p.branch(ctx)
	last := lastMarked(entries)
	if err != nil || last < 0 {
		return nil, err
	}
	return entries[last].Opaque, nil
}

func (p past) Retell(ctx context.Context, afterMark bool) (*agent.Prompt, error) {
	a, entries, err := p.branch(ctx)
	if err != nil {
		return nil, err
	}
	if afterMark {
		entries = entries[lastMarked(entries)+1:]
	}
	answered := hasKind(entries, sessions.AssistantEntry, sessions.ToolEntry)
	if !answered && !hasKind(entries, sessions.UserEntry, sessions.BranchSummaryEntry) {
		return nil, nil
	}
	text, err := p.history.Aside.Condense(ctx, a, entries, aside.ConsentInTurn(ctx, p.host))
	if err != nil {
		return nil, fmt.Errorf("the conversation is long, and was not summarised for the hand-off: %w", err)
	}
	images, err := p.history.Images.Load(lastImages(entries))
	if err != nil {
		return nil, err
	}
	told := "<earlier-conversation>\n" + agent.EscapeMentions(text) + "</earlier-conversation>\n\n" + retoldInstructions
	prompt := &agent.Prompt{Text: told, Images: images}
	if !answered {
		return prompt, nil
	}
	return prompt, p.host.Change(func(s *live.Session) error {
		s.Update(markRetold)
		s.Add(sessions.Notice("The agent is given the conversation above as text, with what tools returned cut short."))
		return nil
	})
}

func markRetold(session *sessions.Session) {
	if !session.HandedOff {
		session.HandedOff = true
		session.OnlyRetold = true
	}
}

func hasKind(entries []sessions.Entry, kinds ...sessions.EntryKind) bool {
	return slices.ContainsFunc(entries, func(e sessions.Entry) bool { return slices.Contains(kinds, e.Kind) })
}

func lastImages(entries []sessions.Entry) []sessions.Attachment {
	var images []sessions.Attachment
	for _, entry := range entries {
		if entry.Kind == sessions.UserEntry {
			images = append(images, entry.Attachments...)
		}
	}
	images = slices.DeleteFunc(images, sessions.Attachment.IsFile)
	return images[max(0, len(images)-retoldImages):]
}
