package teams

import (
	"context"
	"slices"

	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// ownWork is a turn that a member has begun by itself, as when a command that it left running has ended.
type ownWork struct {
	sessionID string
	// done is closed once the turn has ended and the run has shown that.
	done chan struct{}
}

// noteOwnWork has a member's run follow a turn that the member has begun by itself.
func (t *Teams) noteOwnWork(_ context.Context, turn *live.Run) (func(context.Context), error) {
	if !turn.Turn.ByAgent || turn.Session.Member == nil {
		return nil, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	// A run waits for its followers only once it is off this list.
	r := t.runs[turn.Session.ParentID]
	if r == nil {
		return nil, nil
	}
	work := &ownWork{sessionID: turn.Session.ID, done: make(chan struct{})}
	r.mu.Lock()
	r.ownWork = append(r.ownWork, work)
	r.mu.Unlock()
	r.followers.Go(fault.Guard(t.Log, func() { r.followOwnWork(work, turn.Session.Member.Worker, turn.Turn.ID) }))
	return nil, nil
}

// followOwnWork shows the turn in the run, until one of the two ends.
func (r *run) followOwnWork(work *ownWork, worker, turnID string) {
	defer close(work.done)
	shown := sessions.Tool{Name: "team", Kind: sessions.ToolOther, Title: worker + " went on by itself", Status: sessions.ToolRunning}
	r.host.Tool(turnID, shown)
	turn, err := r.Turns.Await(r.ctx, work.sessionID, turnID)
	switch {
	case err != nil || turn.Status == sessions.Canceled:
		shown.Status = sessions.ToolStopped
	case turn.Status == sessions.Completed:
		shown.Status = sessions.ToolCompleted
		shown.Output = r.lastReply(r.ctx, work.sessionID, turnID)
	default:
		shown.Status = sessions.ToolFailed
		shown.Output = turn.Error
	}
	r.host.Tool(turnID, shown)
}

// awaitOwnWork waits until one member, or with "" every member, has no turn of its own.
func (r *run) awaitOwnWork(member string) {
	for {
		work := r.takeOwnWork(member)
		if work == nil {
			return
		}
		<-work.done
	}
}

func (r *run) takeOwnWork(member string) *ownWork {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.ownWork, func(work *ownWork) bool { return member == "" || work.sessionID == member })
	if i < 0 {
		return nil
	}
	work := r.ownWork[i]
	r.ownWork = slices.Delete(r.ownWork, i, i+1)
	return work
}
