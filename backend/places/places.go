// Package places bounds how many outside agents run on a machine at once. The others wait in line.
package places

import (
	"context"
	"slices"
	"sync"
	"time"

	"switchboard/backend/config"
	"switchboard/backend/halts"
	"switchboard/backend/live"
	"switchboard/internal/clock"
	"switchboard/sessions"
)

// activity is what a session does with its agent.
type activity int

const (
	idle activity = iota
	working
	// askingAside has a turn, and a request for a host. It counts as asking while a connection waits for that, and else as working.
	askingAside
	// stopping has been told to end its turn.
	stopping
	// asking waits for a person.
	asking
	// lent runs a command of a person's.
	lent
	// lingering has only a timer or a command in the background.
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
	halts  *halts.Halts
	bell   clock.Bell

	mu      sync.Mutex
	line    []*place
	running []*place
	// doing has no entry for an idle session.
	doing map[string]activity
	// urged counts those who wait for each session.
	urged map[string]int
	// blocked counts each session's connections that wait for a person.
	blocked map[string]int
}

// New returns the places of a machine. Run gives them out.
func New(current *config.Current, change func(id string, change func(*live.Session) error) error, halter *halts.Halts) *Places {
	return &Places{
		config: current, change: change, halts: halter, bell: clock.NewBell(),
		doing: map[string]activity{}, urged: map[string]int{}, blocked: map[string]int{},
	}
}

// Hooks has each outside agent wait for a place.
func (p *Places) Hooks() live.Hooks {
	return live.Hooks{Begin: p.begin, Launch: p.launch, Observe: p.observe}
}

// begin sends a session to the end of the line if an older turn waits there.
func (p *Places) begin(s *live.Session, run *live.Run) error {
	if run.Turn.Local || run.Turn.ByAgent {
		return nil
	}
	p.mu.Lock()
	hasPlace := slices.ContainsFunc(p.running, func(one *place) bool { return one.sessionID == run.Turn.SessionID })
	overtakes := hasPlace && len(p.line) > 0 && p.line[0].since.Before(run.Turn.CreatedAt) && p.urged[run.Turn.SessionID] == 0
	p.mu.Unlock()
	if overtakes {
		s.StopIdleAgent()
	}
	return nil
}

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
	own := &place{sessionID: sessionID, since: clock.Now(), granted: make(chan struct{})}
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
func (p *Places) Urge(sessionID string) (done func()) { return p.count(p.urged, sessionID) }

// Block says that a connection from a session's sandbox waits for an answer, until done is called.
func (p *Places) Block(sessionID string) (done func()) { return p.count(p.blocked, sessionID) }

func (p *Places) count(counts map[string]int, sessionID string) (done func()) {
	add := func(change int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		counts[sessionID] += change
		if counts[sessionID] == 0 {
			delete(counts, sessionID)
		}
		p.bell.Ring()
	}
	add(1)
	return func() { add(-1) }
}

func (p *Places) observe(s *live.Session, e sessions.Event) {
	if e.Payload.Turn != nil || e.Payload.Interaction != nil || e.Payload.Session != nil {
		p.note(e.SessionID, activityOf(s.State()))
	}
	if e.Payload.Entry != nil {
		p.noteWork(e.SessionID)
	}
}

// noteWork keeps an agent that goes on without its request from seeming to have waited.
func (p *Places) noteWork(sessionID string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.doing[sessionID] == askingAside {
		p.restart(sessionID)
	}
}

// countsAs is called with mu held.
func (p *Places) countsAs(sessionID string) activity {
	switch doing := p.doing[sessionID]; {
	case doing != askingAside:
		return doing
	case p.blocked[sessionID] > 0:
		return asking
	}
	return working
}

func activityOf(state sessions.State) activity {
	running, isRunning := state.Unfinished(state.RunningTurnID)
	hasRequest := slices.ContainsFunc(state.Interactions, isRequest)
	switch {
	case isRunning && running.Local:
		return lent
	case isRunning && running.CancelRequested:
		return stopping
	case isRunning && !hasRequest:
		return working
	case isRunning && !state.Asks():
		return askingAside
	case hasRequest:
		return asking
	case len(state.Session.Background) > 0:
		return lingering
	}
	return idle
}

func isRequest(i sessions.Interaction) bool { return i.Halt == nil }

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
	p.restart(sessionID)
	p.bell.Ring()
}

// restart has a session's activity begin now. The caller holds mu.
func (p *Places) restart(sessionID string) {
	for _, one := range p.running {
		if one.sessionID == sessionID {
			one.since = clock.Now()
		}
	}
}

// grant lets start those who may. It returns an agent whose end would make room for the next. The caller holds mu.
func (p *Places) grant() (spare *place) {
	for _, waiting := range slices.Clone(p.line) {
		if p.urged[waiting.sessionID] > 0 {
			p.admit(waiting)
		}
	}
	settings := p.config.Get()
	limit := min(settings.MaxAgents, settings.MaxOpenAgents)
	for len(p.line) > 0 {
		count := map[activity]int{}
		for _, one := range p.running {
			count[p.countsAs(one.sessionID)]++
		}
		fillMemory := len(p.running) >= settings.MaxOpenAgents
		switch {
		case count[working]+count[stopping] >= limit:
			return nil
		case len(p.running) >= limit && count[idle] > 0:
			return p.longest(idle)
		case fillMemory && count[working]+count[stopping] > 0:
			// The end of a turn will make room.
			return nil
		case fillMemory && count[lingering] > 0:
			return p.longest(lingering)
		case fillMemory:
			return p.longest(asking)
		}
		p.admit(p.line[0])
	}
	return nil
}

func (p *Places) admit(waiting *place) {
	p.line = slices.DeleteFunc(p.line, func(other *place) bool { return other == waiting })
	p.running = append(p.running, waiting)
	waiting.since = clock.Now()
	close(waiting.granted)
}

// longest returns the agent that has had an activity longest.
func (p *Places) longest(doing activity) (longest *place) {
	for _, one := range p.running {
		if p.countsAs(one.sessionID) == doing && (longest == nil || one.since.Before(longest.since)) {
			longest = one
		}
	}
	return longest
}
