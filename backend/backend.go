// Package backend runs the sessions whose home is this machine: their turns, their interactions, their
// agents, and their recovery after a crash. One goroutine owns each live session and settles every race.
package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"switchboard/backend/agent"
	"switchboard/backend/checkouts"
	"switchboard/internal/fault"
	"switchboard/internal/proc"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/store"
)

// Agents finds an agent by its name.
type Agents interface {
	Agent(name string) (agent.Agent, error)
}

// Options configures a backend.
type Options struct {
	MachineID string
	// MachineName is asked each time, since a machine can be renamed.
	MachineName func() string
	Store       *store.Store
	Blobs       *blobs.Store
	Agents      Agents
	// Rules returns those in force for a session.
	Rules     func(sessions.Session) []sessions.Rule
	Log       *slog.Logger
	Checkouts *checkouts.Checkouts
	// Equip returns the tools of a team's member.
	Equip func(sessionID string) *agent.Equipment
	// Env returns the environment of an operator's shell commands.
	Env     func() []string
	Prompts Preparer
	// StopGrace is how long a canceled agent has before it is killed. Zero means 5 seconds.
	StopGrace time.Duration
	// InUse, if set, returns the ids of those sessions that a client may have open.
	InUse func(context.Context, []sessions.Session) []string
}

// Backend is safe for concurrent use.
type Backend struct {
	Options
	config atomic.Pointer[Config]
	// epoch tells this run's events from those of a restored or cloned home.
	epoch   string
	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	// decoding lets one image at a time be decoded, since each may take 200 MB.
	decoding sync.Mutex
	// asides holds a token for each side question that is being answered.
	asides chan struct{}

	mu sync.Mutex
	// live holds the sessions that have a goroutine: those with an agent, or a command to run.
	live map[string]*session
}

var errStopping = fault.Busy.Errorf("the daemon is stopping: try again once it is back")

// Start ends what an earlier run left behind and returns a running backend. The caller must call Close.
func Start(ctx context.Context, options Options, config Config) (*Backend, error) {
	options.StopGrace = cmp.Or(options.StopGrace, 5*time.Second)
	b := &Backend{Options: options, epoch: uuid.NewString(), live: map[string]*session{}, asides: make(chan struct{}, asideLimit)}
	b.config.Store(config.withDefaults())
	b.Store.Listen(func(records []store.Record) {
		for i := range records {
			b.Blobs.Release(records[i].Event.Blobs...)
		}
	})
	leftovers, err := b.Store.Processes(ctx)
	unsettled, err2 := b.Store.Unsettled(ctx, b.MachineID)
	if err := errors.Join(err, err2); err != nil {
		return nil, fmt.Errorf("finding what the last run left: %w", err)
	}
	for _, id := range leftovers {
		proc.Kill(id)
		if err := b.Store.ForgetProcess(id.Marker); err != nil {
			b.Log.Warn("a leftover process was ended but is still on record", "error", err)
		}
	}
	b.ctx, b.stop = context.WithCancel(context.WithoutCancel(ctx))
	var recovered sync.WaitGroup
	for _, id := range unsettled {
		recovered.Go(func() { b.recover(id) })
	}
	recovered.Wait()
	b.workers.Go(b.keepHouse)
	return b, nil
}

// Close ends every agent, and every running turn as interrupted.
func (b *Backend) Close() {
	b.mu.Lock()
	b.stop()
	b.mu.Unlock()
	b.workers.Wait()
}

// Stopping reports whether Close has been called.
func (b *Backend) Stopping() bool { return b.ctx.Err() != nil }

// recover loads a session, which settles whatever its log shows as still going on.
// If that cannot be written, the session's goroutine tries again later.
func (b *Backend) recover(id string) {
	_, _ = command(b, id, func(*session) (struct{}, error) { return struct{}{}, nil })
}

// command runs fn on a session's goroutine, and returns once all that it did is durable.
func command[T any](b *Backend, id string, fn func(*session) (T, error)) (T, error) {
	return commandOrCreate(b, id, func(s *session) (none T, _ error) {
		if s.state.Session.ID == "" {
			return none, fault.NotFound.Errorf("there is no session %.64q", id)
		}
		return fn(s)
	})
}

// commandOrCreate is command for a session that need not exist.
func commandOrCreate[T any](b *Backend, id string, fn func(*session) (T, error)) (none T, _ error) {
	s, err := b.expect(id)
	if err != nil {
		return none, err
	}
	var result T
	durable := make(chan struct{})
	s.post(s.done, func() {
		b.mu.Lock()
		s.expected--
		s.atWork.Store(true)
		b.mu.Unlock()
		result, err = fn(s)
		s.afterCommit(func() { close(durable) })
	})
	select {
	case <-durable:
	case <-s.done:
	}
	select {
	case <-durable:
		return result, err
	default:
		return none, s.err
	}
}

// expect returns a live session that will stay so until it has been sent one more command.
func (b *Backend) expect(id string) (*session, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() != nil {
		return nil, errStopping
	}
	s := b.live[id]
	if s == nil {
		s = newSession(b, id)
		b.live[id] = s
		b.workers.Go(s.run)
	}
	s.expected++
	return s, nil
}

// everyLive runs fn on the goroutine of each live session, and returns once all that it did is durable.
func (b *Backend) everyLive(fn func(*session)) {
	b.mu.Lock()
	ids := slices.Collect(maps.Keys(b.live))
	b.mu.Unlock()
	var all sync.WaitGroup
	for _, id := range ids {
		all.Go(func() {
			// A session that cannot write has nothing pending or running any more.
			_, _ = command(b, id, func(s *session) (none struct{}, _ error) {
				fn(s)
				return none, nil
			})
		})
	}
	all.Wait()
}

// retire forgets a session's goroutine. Unless forced, it refuses while a command is on its way.
func (b *Backend) retire(s *session, force bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if s.expected > 0 && !force {
		return false
	}
	delete(b.live, s.id)
	return true
}

func newID() string { return uuid.Must(uuid.NewV7()).String() }

// chosenID checks an id that a caller picked, or picks one.
func chosenID(field, id string) (string, error) {
	if id == "" {
		return newID(), nil
	}
	if len(id) != len(uuid.Nil.String()) || uuid.Validate(id) != nil {
		return "", fault.Invalid.Errorf("%s must be a UUID", field)
	}
	return id, nil
}

func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
