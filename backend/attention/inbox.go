// Package attention says what needs the operator, and tells of each thing once to whoever is away. The webhook and
// Web Push both go by it. It reads the log's present state, and not its events, so nothing is lost to a restart.
package attention

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

// longestQuietHold is how long a usage limit may last and not be told of, if its work then goes on by itself.
const longestQuietHold = 12 * time.Hour

// Inbox is what waits in a store. It is safe for concurrent use.
type Inbox struct {
	store     *store.Store
	machineID string
	log       *slog.Logger

	mu sync.Mutex
	// arrival is closed and replaced when something may have come.
	arrival chan struct{}
}

// NewInbox returns the inbox of the machine with this id.
func NewInbox(logs *store.Store, machineID string, log *slog.Logger) *Inbox {
	in := &Inbox{store: logs, machineID: machineID, log: log, arrival: make(chan struct{})}
	logs.Listen(in.note)
	return in
}

// note is called by the store's commit.
func (in *Inbox) note(records []store.Record) {
	if !slices.ContainsFunc(records, mayBringItem) {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	close(in.arrival)
	in.arrival = make(chan struct{})
}

func mayBringItem(r store.Record) bool {
	switch r.Event.Type {
	case sessions.InteractionRequested, sessions.TurnFinished:
		return true
	case sessions.SessionUpdated:
		session := r.Event.Payload.Session
		return len(session.PullNews()) > 0 || session.Hold != nil
	}
	return r.Lists
}

func (in *Inbox) nextArrival() <-chan struct{} {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.arrival
}

// mayReturn reports whether an item that has left the inbox can come back under its key, as a request does whose run
// a restart has interrupted.
func (in *Inbox) mayReturn(ctx context.Context, key string) bool {
	sessionID, isRepeated := runOf(key)
	if !isRepeated {
		return false
	}
	head, err := in.store.Head(ctx, sessionID)
	if err != nil {
		return fault.KindOf(err) != fault.NotFound
	}
	return head.RunningTurnID != "" || head.Session.LastTurn == sessions.Interrupted
}

// read returns requests, then news of pull requests, then unread turns. It leaves out machines that have left this
// hub, since nothing of theirs can be answered.
func (in *Inbox) read(ctx context.Context, terms Terms) ([]Item, error) {
	waiting, err := in.store.Inbox(ctx, terms.Completed)
	if err != nil {
		return nil, err
	}
	machines, err := in.store.Machines(ctx)
	if err != nil {
		return nil, err
	}
	names := map[string]string{}
	for _, m := range machines {
		if m.ID == in.machineID || terms.Mirrors && m.DeviceID != "" {
			names[m.ID] = m.Name
		}
	}

	var items []Item
	for _, request := range waiting.Interactions {
		items = append(items, ofRequest(request))
	}
	byID := map[string]sessions.Session{}
	for _, session := range waiting.Sessions {
		byID[session.ID] = session
		for _, news := range session.PullNews() {
			items = append(items, ofNews(session.ID, news))
		}
	}
	for _, review := range waiting.Reviews {
		item := ofTurn(review)
		if hold := byID[review.SessionID].Hold; hold != nil && hold.TurnID == review.TurnID {
			if hold.Resumes && hold.ResetsAt.Sub(review.FinishedAt) <= longestQuietHold {
				continue
			}
			item.Why = string(hold.Reason)
		}
		items = append(items, item)
	}
	for i := range items {
		session := byID[items[i].SessionID]
		items[i].Session, items[i].MachineID, items[i].Machine = session.Name, session.MachineID, names[session.MachineID]
	}
	return slices.DeleteFunc(items, func(i Item) bool { return i.Machine == "" }), nil
}
