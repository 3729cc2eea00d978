package places

import (
	"context"
	"fmt"
	"slices"
	"time"

	"switchboard/backend/halts"
	"switchboard/backend/live"
	"switchboard/internal/clock"
	"switchboard/sessions"
)

// patience is how long an agent that waits for a person keeps its place while nothing else on the machine can work.
const patience = 15 * time.Minute

// Run gives out places as they come free, and ends agents to make room, until ctx ends.
func (p *Places) Run(ctx context.Context) {
	for ctx.Err() == nil {
		outdated := p.config.Get().Outdated()
		sessionID, doing, due := p.nextToEnd()
		if sessionID == "" || due.After(clock.Now()) {
			clock.Wait(ctx, due, p.bell, outdated)
		} else if p.change(sessionID, p.end(doing)) != nil {
			// A session that cannot take a step is stopping its agent.
			clock.Wait(ctx, clock.Now().Add(time.Second), p.bell, nil)
		}
	}
}

// nextToEnd returns the session whose agent is to make room, if there is one, what that does, and when it is to end.
func (p *Places) nextToEnd() (sessionID string, doing activity, due time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	spare := p.grant()
	if spare == nil {
		return "", idle, due
	}
	doing = p.doing[spare.sessionID]
	if p.countsAs(spare.sessionID) == asking {
		due = spare.since.Add(patience)
	}
	return spare.sessionID, doing, due
}

// end ends an agent that still does what it was chosen for, or is idle.
func (p *Places) end(chosenFor activity) func(*live.Session) error {
	return func(s *live.Session) error {
		state := s.State()
		now := activityOf(state)
		switch {
		case now == chosenFor && state.RunningTurnID != "":
			card := cardFor(state)
			p.halts.Raise(s, func(sessions.State) (halts.Card, bool) { return card, true })
			// A turn that was ending by itself is not halted.
			p.note(state.Session.ID, stopping)
		case now == chosenFor && now != idle:
			s.Add(sessions.Notice("The machine's memory holds no more agents, so this one was ended for a turn that waited."))
			s.EndAgent("")
		case !s.StopIdleAgent():
			// Its agent may have begun work that has no turn yet.
			p.note(state.Session.ID, max(now, working))
		}
		return nil
	}
}

// cardFor takes a session whose running turn waits for a person.
func cardFor(state sessions.State) halts.Card {
	first := slices.IndexFunc(state.Interactions, isRequest)
	asked := sessions.Cut(state.Interactions[first].Title, 120)
	return halts.Card{
		Halt:  sessions.Halt{Reason: sessions.RoomHalt},
		Title: fmt.Sprintf("The agent was stopped to make room for others, while it waited for your answer to “%s”", asked),
		Question: sessions.Question{
			Text:     "The machine's memory was full of agents that waited. What should this one do?",
			Options:  []sessions.Option{{Label: "Go on", Description: "It starts when there is room, and asks again."}},
			FreeText: true,
		},
	}
}
