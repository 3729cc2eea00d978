package live

import (
	"context"
	"log/slog"
	"path/filepath"
	"reflect"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"switchboard/backend/agent"
	"switchboard/backend/images"
	"switchboard/internal/durable"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// rig is one session on a real store, in a bubble with a clock of its own. The test plays its agent.
type rig struct {
	*Sessions
	Close func()
	t     *testing.T
	id    string
	store *store.Store
	// runs has each turn that the agent is given, and hosts the host of each start of the agent.
	runs  chan *played
	hosts chan agent.Host
	ends  atomic.Int32
}

// played is a call of the agent's Run. What is sent on end is how it ends.
type played struct {
	agent.Host
	ctx    context.Context
	prompt agent.Prompt
	steers <-chan *agent.Steer
	end    chan func() error
}

func run(t *testing.T, test func(*rig), hooks ...Hooks) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		logs, err := store.Open(t.Context(), filepath.Join(dir, "test.db"))
		must(t, err)
		defer logs.Close()
		r := &rig{t: t, store: logs, runs: make(chan *played, 10), hosts: make(chan agent.Host, 10)}
		files := blobs.New(durable.Folder(dir))
		r.Sessions = New()
		r.Close, err = Start(t.Context(), r.Sessions, Options{
			MachineID: "machine", Store: logs, Blobs: files, Images: images.NewStore(files), Agents: r,
			PlaceFiles: func(string, []sessions.Attachment) error { return nil },
			Log:        slog.New(slog.DiscardHandler), IdleTimeout: func() time.Duration { return time.Hour },
			Decide: askAPerson, Hooks: hooks,
		})
		must(t, err)
		defer r.Close()
		r.id = r.create()
		test(r)
	})
}

func askAPerson(sessions.Session, *sessions.Interaction, agent.Request) (sessions.InteractionStatus, sessions.Decider) {
	return sessions.Pending, sessions.Decider{}
}

func newTestSession(id string) sessions.Session {
	return sessions.Session{ID: id, MachineID: "machine", Agent: "played", Status: sessions.Idle, ApprovalTimeout: "10m"}
}

func (r *rig) create() string {
	id := sessions.NewID()
	_, err := r.Create(r.t.Context(), id, func() (sessions.Session, error) { return newTestSession(id), nil }, func(*Session) error { return nil })
	must(r.t, err)
	return id
}

func (r *rig) Agent(string) (agent.Agent, error) { return player{r}, nil }

type player struct{ rig *rig }

func (player) Info() protocol.AgentInfo { return protocol.AgentInfo{} }

func (p player) Start(ctx context.Context, _ agent.Options, host agent.Host) (agent.Conversation, error) {
	p.rig.hosts <- host
	return conversation{p.rig, ctx, host}, nil
}

type conversation struct {
	rig  *rig
	life context.Context
	host agent.Host
}

func (conversation) Configure(context.Context, agent.Settings) error { return nil }
func (conversation) Ended() <-chan struct{}                          { return nil }

func (c conversation) Close() error {
	c.rig.ends.Add(1)
	return nil
}

// Run does not stop when it is asked to, unless the test ends it.
func (c conversation) Run(ctx context.Context, prompt agent.Prompt, steers <-chan *agent.Steer) error {
	p := &played{Host: c.host, ctx: ctx, prompt: prompt, steers: steers, end: make(chan func() error)}
	c.rig.runs <- p
	select {
	case end := <-p.end:
		return end()
	case <-c.life.Done():
		return c.life.Err()
	}
}

func (p *played) finish() { p.end <- func() error { return nil } }

func (r *rig) send(text string, behavior sessions.Behavior) (id string, _ protocol.StartStatus) {
	turn := sessions.Turn{ID: sessions.NewID(), SessionID: r.id, Text: text, Behavior: behavior}
	status, err := r.Enqueue(r.t.Context(), turn, func(*Session) error { return nil })
	must(r.t, err)
	return turn.ID, status
}

// begin sends a prompt, and waits until the agent has it.
func (r *rig) begin(text string) (id string, _ *played) {
	id, _ = r.send(text, sessions.NewTurn)
	return id, <-r.runs
}

func (r *rig) cancel(id string) error {
	return r.Change(r.id, func(s *Session) error {
		_, err := s.Cancel(id)
		return err
	})
}

// settle lets everything happen that can without a timer of a session's.
func (r *rig) settle() {
	time.Sleep(100 * time.Millisecond)
	synctest.Wait()
}

// stored returns what is durable, once all has settled.
func (r *rig) stored() sessions.Transcript {
	r.settle()
	transcript, err := r.store.Transcript(r.t.Context(), r.id, "", 100)
	must(r.t, err)
	return transcript
}

func (r *rig) turn(id string) sessions.Turn {
	r.settle()
	turn, err := r.store.Turn(r.t.Context(), r.id, id)
	must(r.t, err)
	return turn
}

// reserve holds a reservation until release is called, and done then gives its result.
func (r *rig) reserve(then func(Change) error) (release func(), done <-chan error) {
	released, result := make(chan struct{}), make(chan error, 1)
	go func() {
		result <- r.Reserve(r.t.Context(), r.id, func(_ context.Context, change Change) error {
			<-released
			return then(change)
		})
	}()
	r.settle()
	return func() { close(released) }, result
}

func nothing(Change) error { return nil }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func (r *rig) countAtWork() int {
	count, _ := r.AtWork()
	return count
}
