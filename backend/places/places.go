// Package places bounds how many outside agents run on a machine at once. The others wait in line.
package places

import (
	"context"
	"slices"
	"sync"
	"time"

	"switchboard/backend/config"
	"switchboard/backend/live"
	"switchboard/internal/clock"
	"switchboard/sessions"
)

// activity is what a session does with its agent.
type activity int

const (
	idle activity = iota
	working
	// asking waits for a person, and lingering has only a timer or a command in the background. Neither can be ended.
	asking
	lingering
)

// place is an agent that runs, or waits to.
type place struct {
	sessionID string
	// since is when it joined the line, and later when its session last changed its activity.
	since time.Time
	// granted is closed when it may start.
	granted chan struct{}
}

// Places is safe for concurrent use.
type Places struct {
	config *config.Current
	change func(id string, change func(*live.Session) error) error
	// fit is how many agents the machine's memory holds.
	fit  int
	bell clock.Bell

	mu      sync.Mutex
	line    []*place
	running []*place
	// doing has no entry for an idle session.
	doing map[string]activity
	// urged counts those who wait for each session.
	urged map[string]int
}

// New returns the places of a machine. Run gives them out.
func New(current *config.Current, change func(id string, change func(*live.Session) error) error) *Places {
	return &Places{
		config: current, change: change, fit: config.AgentsThatFit(), bell: clock.NewBell(),
		doing: map[string]activity{}, urged: map[string]int{},
	}
}

// Hooks has each outside agent wait for a place.
func (p *Places) Hooks() live.Hooks { return live.Hooks{Launch: p.launch, Observe: p.observe} }

func (p *Places) launch(s sessions.Session, host live.Host, launch *live.Launch) {
	// These two have no process of their own.
	if s.Agent == sessions.BuiltinAgent || s.Agent == sessions.TeamAgent {
		return
	}
	launch.Wait = func(ctx context.Context) (func(), error) {
		own := p.join(s.ID)
		leave := func() { p.leave(own) }
		select {
		case <-own.granted:
			return leave, nil
		default:
		}
		if err := host.Change(inLineSince(sessions.Now())); err != nil {
			return leave, err
		}
		select {
		case <-own.granted:
			return leave, host.Change(inLineSince(time.Time{}))
		case <-ctx.Done():
			return leave, ctx.Err()
		}
	}
}

func inLineSince(since time.Time) func(*live.Session) error {
	return func(s *live.Session) error {
		s.Update(func(session *sessions.Session) { session.InLineSince = since })
		return nil
	}
}

func (p *Places) join(sessionID string) *place {
	p.mu.Lock()
	defer p.mu.Unlock()
	own := &place{sessionID: sessionID, since: time.Now(), granted: make(chan struct{})}
	p.line = append(p.line, own)
	if p.grant() != nil {
		p.bell.Ring()
	}
	return own
}

func (p *Places) leave(own *place) {
	p.mu.Lock()
	defer p.mu.Unlock()
	isOwn := func(other *place) bool { return other == own }
	p.line = slices.DeleteFunc(p.line, isOwn)
	p.running = slices.DeleteFunc(p.running, isOwn)
	delete(p.doing, own.sessionID)
	p.bell.Ring()
}

// Urge lets a session's agent start however many are running, until done is called.
func (p *Places) Urge(sessionID string) (done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.urged[sessionID]++
	p.bell.Ring()
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.urged[sessionID]--
		if p.urged[sessionID] == 0 {
			delete(p.urged, sessionID)
		}
	}
}

func (p *Places) observe(s *live.Session, e sessions.Event) {
	if e.Payload.Turn != nil || e.Payload.Interaction != nil || e.Payload.Session != nil {
		p.note(e.SessionID, activityOf(s.State()))
	}
}

func activityOf(state sessions.State) activity {
	switch {
	case slices.ContainsFunc(state.Interactions, func(i sessions.Interaction) bool { return i.Halt == nil }):
		return asking
	case state.RunningTurnID != "":
		return working
	case len(state.Session.Background) > 0:
		return lingering
	}
	return idle
}

func (p *Places) note(sessionID string, now activity) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.doing[sessionID] == now {
		return
	}
	p.doing[sessionID] = now
	if now == idle {
		delete(p.doing, sessionID)
	}
	for _, one := range p.running {
		if one.sessionID == sessionID {
			one.since = time.Now()
		}
	}
	p.bell.Ring()
}

// Run gives out places as they come free, until ctx ends.
func (p *Places) Run(ctx context.Context) {
	for ctx.Err() == nil {
		outdated := p.config.Get().Outdated()
		p.mu.Lock()
		spare := p.grant()
		p.mu.Unlock()
		if spare == nil {
			clock.Wait(ctx, time.Time{}, p.bell, outdated)
		} else if p.change(spare.sessionID, p.endIfIdle) != nil {
			// A session that cannot take a step is stopping its agent.
			clock.Wait(ctx, clock.Now().Add(time.Second), p.bell, nil)
		}
	}
}

func (p *Places) endIfIdle(s *live.Session) error {
	if !s.StopIdleAgent() {
		// Its agent may have begun work that has no turn yet.
		state := s.State()
		p.note(state.Session.ID, max(activityOf(state), working))
	}
	return nil
}

// grant lets start those who may. It returns an idle agent whose end would make room for the next. The caller holds mu.
func (p *Places) grant() (spare *place) {
	for _, waiting := range slices.Clone(p.line) {
		if p.urged[waiting.sessionID] > 0 {
			p.admit(waiting)
		}
	}
	limit := p.config.Get().MaxAgents
	for len(p.line) > 0 {
		count := map[activity]int{}
		for _, one := range p.running {
			count[p.doing[one.sessionID]]++
		}
		switch {
		case count[working] >= limit:
			return nil
		case len(p.running) >= limit && count[idle] > 0:
			return p.longestIdle()
		case len(p.running) >= max(p.fit, 2*limit) && count[working]+count[asking] > 0:
			// Agents that cannot be ended fill the memory, and the end of a turn or an answer will change that.
			return nil
		}
		p.admit(p.line[0])
	}
	return nil
}

func (p *Places) admit(waiting *place) {
	p.line = slices.DeleteFunc(p.line, func(other *place) bool { return other == waiting })
	p.running = append(p.running, waiting)
	waiting.since = time.Now()
	close(waiting.granted)
}

func (p *Places) longestIdle() (longest *place) {
	for _, one := range p.running {
		if p.doing[one.sessionID] == idle && (longest == nil || one.since.Before(longest.since)) {
			longest = one
		}
	}
	return longest
}
