package history

import (
	"cmp"
	"strings"

	"switchboard/backend/attachments"
	"switchboard/backend/live"
	"switchboard/sessions"
)

// writeArchive writes an archive, whose long lists visit goes through, into a new log. What was going on ends as after a crash,
// and nothing starts by itself.
func (h *History) writeArchive(s *live.Session, a sessions.Archive, visit func(sessions.Visitor) error) error {
	here := s.State().Session
	entries := entryWriter{
		session: s, attachments: h.Attachments, relocation: relocationOf(a.Session, here),
		moved: here.MachineID != a.Session.MachineID || here.Agent != a.Session.Agent || here.Workspace != a.Session.Workspace,
	}
	err := visit(sessions.Visitor{
		Entry: entries.write,
		Turn: func(turn sessions.Turn) error {
			turn.SessionID = here.ID
			if err := h.Attachments.Adopt(here.ID, turn.Attachments); err != nil {
				return err
			}
			writeTurn(s, turn)
			return nil
		},
		Interaction: func(i sessions.Interaction) error {
			i.SessionID = here.ID
			writeInteraction(s, i)
			return nil
		},
	})
	if err != nil {
		return err
	}
	entries.end(a.Session.LeafID)
	if a.Team != nil && here.Agent == sessions.TeamAgent {
		a.Team.Imported = true
		writeValue(s, sessions.TeamUpdated, sessions.Payload{Team: a.Team})
		writeChanges(s, a.Members)
	}
	if a.Usage != (sessions.Usage{}) {
		a.Usage.ImportedCost = a.Usage.Cost
		writeValue(s, sessions.UsageUpdated, sessions.Payload{Usage: &a.Usage})
	}
	if len(a.Todos) > 0 {
		writeValue(s, sessions.TodosUpdated, sessions.Payload{Todos: a.Todos})
	}
	return nil
}

type entryWriter struct {
	session     *live.Session
	attachments *attachments.Store
	relocation  *relocation
	// An agent's mark means nothing once it has moved to another agent, or another place.
	moved, relocated bool
}

func (w *entryWriter) write(stored sessions.Entry) error {
	entry, changed := w.relocation.apply(stored)
	w.relocated = w.relocated || changed
	if err := w.attachments.Move(w.session.State().Session.ID, entry.Attachments); err != nil {
		return err
	}
	if isMarked(entry) && w.moved {
		entry.Opaque = nil
	}
	if entry.Tool != nil && !entry.Tool.Finished() {
		entry.Tool.Status = sessions.ToolStopped
	}
	entry.CompletedAt = cmp.Or(entry.CompletedAt, sessions.Now())
	w.session.Emit(sessions.EntryCompleted, sessions.Payload{Entry: &entry})
	return nil
}

func (w *entryWriter) end(leafID string) {
	s := w.session
	if s.State().Session.LeafID != leafID {
		s.Emit(sessions.LeafMoved, sessions.Payload{Leaf: &sessions.Leaf{EntryID: leafID}})
	}
	if w.relocated {
		s.Add(w.relocation.notice())
	}
}

func writeTurn(s *live.Session, turn sessions.Turn) {
	kind := sessions.TurnFinished
	switch turn.Status {
	case sessions.Queued:
		kind = sessions.TurnQueued
		turn.Held = true
		turn.SteeredInto = ""
		// A file cannot vouch for a command.
		if turn.Shell != nil {
			turn.Shell = &sessions.Shell{}
		}
	case sessions.Running:
		turn = turn.Ended(sessions.Interrupted)
	}
	s.Emit(kind, sessions.Payload{Turn: &turn})
}

func writeInteraction(s *live.Session, i sessions.Interaction) {
	i.Imported = true
	asked := i
	asked.Status = sessions.Pending
	asked.Resolution = nil
	s.Emit(sessions.InteractionRequested, sessions.Payload{Interaction: &asked})
	if i.Status != sessions.Pending {
		s.Emit(sessions.InteractionResolved, sessions.Payload{Interaction: &i})
		return
	}
	by := sessions.SystemDecider("it was still waiting when the session was exported")
	s.Settle(i.ID, sessions.Withdrawn, sessions.Resolution{By: by})
}

func writeValue(s *live.Session, kind sessions.EventType, payload sessions.Payload) {
	if !sessions.Fits(payload) {
		s.Add(sessions.Notice("The file has something past the limit of 1 MiB, which was left out: " + string(kind) + "."))
		return
	}
	s.Emit(kind, payload)
}

// writeChanges keeps the members' diffs in the run's transcript, because their checkouts did not come along.
func writeChanges(s *live.Session, members []sessions.MemberArchive) {
	for _, member := range members {
		if len(member.Changes) == 0 {
			continue
		}
		var diff strings.Builder
		for _, change := range member.Changes {
			diff.WriteString(change.Diff)
		}
		s.Add(sessions.Entry{Kind: sessions.ToolEntry, Tool: &sessions.Tool{
			Name: "changes", Kind: sessions.ToolEdit, Title: "The changes of " + member.Worker,
			Status: sessions.ToolCompleted, Diff: diff.String(),
		}})
	}
}
