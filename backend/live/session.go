package live

import (
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"switchboard/backend/entries"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

// recoverAfter is the pause between attempts to settle a session whose goroutine has failed.
const recoverAfter = time.Second

// stageBytes is about the most of a new log that one commit takes.
const stageBytes = 128 << 10

// Session is a live session. Its methods may be called only by a function that was handed it, and only until that returns.
type Session struct {
	// Entries writes its transcript.
	Entries *entries.Writer

	*mailbox
	machine *Sessions
	options *Options
	log     *slog.Logger

	// The rest is owned by the session's goroutine. state runs ahead of what is committed,
	// so nothing leaves this goroutine except through afterCommit.
	state      sessions.State
	writer     *store.Writer
	batch      []store.Record
	batchBytes int
	after      []func()
	// broken is a failure to record something, which counts as a failed commit.
	broken error
	// machineEpoch names this run of the daemon, and epoch is what the next event is written under.
	machineEpoch, epoch string
	// unsettled is whether the committed log may show something as going on.
	unsettled bool

	agent   *agentRun
	turn    *turnRun
	ownWork *ownWork
	waiting map[string]*waiter
}

func newSession(m *Sessions, box *mailbox, options *Options, epoch string) *Session {
	s := &Session{
		mailbox: box, machine: m, options: options, log: options.Log.With("session", box.id),
		machineEpoch: epoch, waiting: map[string]*waiter{},
	}
	s.Entries = entries.NewWriter(entries.Log{
		State: &s.state, Emit: s.emit, Keep: s.keep, WentOn: s.agentWentOn, CallsEnded: s.toolsEnded,
	})
	return s
}

func (s *Session) exists() bool { return s.state.Session.ID != "" }

// State returns the session as it is now, with all that is unfinished in it.
func (s *Session) State() sessions.State {
	state := s.state
	state.Turns = slices.Clone(state.Turns)
	state.Interactions = slices.Clone(state.Interactions)
	return state
}

// post has step run on the session's goroutine, unless that has ended or abort is closed first.
func (s *Session) post(abort <-chan struct{}, step func()) {
	select {
	case s.mail <- func(*Session) { step() }:
	case <-abort:
	case <-s.done:
	}
}

// postAfter posts a step after a delay, unless the timer is stopped.
func (s *Session) postAfter(delay time.Duration, step func()) *time.Timer {
	return time.AfterFunc(delay, func() { s.post(s.done, step) })
}

func (s *Session) run() {
	s.err = fault.Catch(s.log, func() error {
		if err := s.load(); err != nil {
			return err
		}
		return s.serve()
	})
	if s.err == nil {
		close(s.done)
		return
	}
	// What was not committed is dropped with this goroutine, and the next one recovers as after a crash.
	s.stopAgent()
	if s.writer != nil {
		s.writer.Abandon()
	}
	m := s.machine
	m.forget(s)
	close(s.done)
	if !s.unsettled || m.Stopping() {
		return
	}
	s.log.Error("the session is stopped until its log can be written", "error", s.err)
	select {
	case <-time.After(recoverAfter):
		m.load(s.id)
	case <-m.open.Done():
	}
}

func (s *Session) load() error {
	m := s.machine
	state, open, err := s.options.Store.State(m.life, s.id)
	switch {
	case fault.KindOf(err) == fault.NotFound:
	case err != nil:
		return err
	case state.Session.MachineID != s.options.MachineID:
		return fault.Invalid.Errorf("this sessionId is taken: pick another")
	}
	s.state = state
	s.writer, err = s.options.Store.Writer(m.life, s.id)
	if err != nil {
		return err
	}
	// This log may have taken the place of one that was purged in this run, and a mirror must not take it for that one.
	s.epoch = fmt.Sprint(s.machineEpoch, "/", s.writer.LogID())
	s.Entries.Reopen(open)
	s.interrupt("Switchboard stopped, had a fault, or could not write to its disk, during this turn.")
	s.unsettled = len(s.batch) > 0
	return s.commit(true)
}

// serve takes one step after another. It returns nil once the session has nothing left to do.
func (s *Session) serve() error {
	m := s.machine
	idle := time.NewTimer(s.options.IdleTimeout())
	defer idle.Stop()
	for {
		select {
		case step := <-s.mail:
			step(s)
		case <-idle.C:
			s.StopIdleAgent()
		case <-s.writer.Failed():
			return s.writer.Err()
		case <-m.life.Done():
			return s.shutDown()
		}
		s.advance()
		s.observe()
		s.publishWork()
		s.unsettled = s.unsettled || s.agent != nil || len(s.waiting) > 0
		if err := s.commit(s.agent == nil); err != nil {
			return err
		}
		// A session that is loaded again holds its queue, which one that only waits for an edit must not.
		waits := slices.ContainsFunc(s.state.Turns, func(t sessions.Turn) bool { return !t.Held })
		if s.agent == nil && !waits && len(s.waiting) == 0 && m.retire(s) {
			return nil
		}
		if s.turn == nil {
			idle.Reset(s.options.IdleTimeout())
		}
	}
}

const stoppedReason = "Switchboard was stopped during this turn."

func (s *Session) shutDown() error {
	s.stopAgent()
	s.interrupt(stoppedReason)
	if err := s.commit(true); err != nil {
		return err
	}
	return errStopping
}

// interrupt ends all that is going on, for a session whose agent is gone, and holds its queue.
func (s *Session) interrupt(reason string) {
	s.endWork(outcome{status: sessions.Interrupted, reason: reason})
	s.holdWhere(anyTurn)
}

// Emit adds an event to the present step, whose events all commit together.
func (s *Session) Emit(kind sessions.EventType, payload sessions.Payload) {
	turnID := s.state.RunningTurnID
	switch {
	case payload.Turn != nil:
		turnID = payload.Turn.ID
	case payload.Entry != nil:
		turnID = payload.Entry.TurnID
	case payload.Interaction != nil:
		turnID = payload.Interaction.TurnID
	case payload.Session != nil, payload.Label != nil, payload.Leaf != nil:
		turnID = ""
	}
	s.emit(kind, turnID, payload)
}

func (s *Session) emit(kind sessions.EventType, turnID string, payload sessions.Payload) {
	e := sessions.Event{
		SessionID: s.id, Seq: s.state.Session.Seq + 1, Time: sessions.Now(), TurnID: turnID,
		Type: kind, Payload: payload, Blobs: payload.Blobs(),
	}
	if payload.Session != nil {
		payload.Session.Seq = e.Seq
		payload.Session.UpdatedAt = e.Time
	}
	s.state.Apply(e)
	record, err := store.Encode(e, s.epoch)
	if err != nil {
		s.broken = err
	}
	if s.inBulk.Load() && s.batchBytes >= stageBytes {
		s.stage()
	}
	s.batch = append(s.batch, record)
	s.batchBytes += len(record.Data)
}

// stage hands a slice of a new log to the store, so that no other session waits for all of it. Observers are not shown that.
func (s *Session) stage() {
	if s.broken == nil && s.machine.Stopping() {
		s.broken = errStopping
	}
	if s.broken == nil {
		s.broken = s.writer.Stage(s.batch)
	}
	for _, record := range s.batch {
		if s.broken == nil {
			s.options.Blobs.Release(record.Event.Blobs...)
		}
	}
	s.batch = nil
	s.batchBytes = 0
}

// Add puts a complete entry at the end of the active branch.
func (s *Session) Add(entry sessions.Entry) { s.Entries.Add(entry) }

// keep stores a text that an event of the present step refers to.
func (s *Session) keep(text string) (blobID string) {
	blobID, err := s.options.Blobs.Put([]byte(text))
	if err != nil {
		s.broken = err
	}
	return blobID
}

// Update changes the session's own fields. An agent that is between turns learns of new settings at once.
func (s *Session) Update(change func(*sessions.Session)) {
	was := s.state.Session
	next := was
	change(&next)
	if reflect.DeepEqual(next, was) {
		return
	}
	s.Emit(sessions.SessionUpdated, sessions.Payload{Session: &next})
	changed := !reflect.DeepEqual(settingsOf(next), settingsOf(was))
	if changed && s.turn == nil && s.agent != nil && s.agent.ready() {
		s.give(job{settings: settingsOf(next)})
	}
}

// afterCommit runs then once all that has been emitted is durable, and never if that fails.
func (s *Session) afterCommit(then func()) { s.after = append(s.after, then) }

// commit hands the step's events to the store. It waits for them only if asked to, or if something follows from them.
func (s *Session) commit(wait bool) error {
	if s.broken != nil {
		return s.broken
	}
	if len(s.batch) > 0 {
		s.writer.Append(s.batch...)
		s.batch = nil
		s.batchBytes = 0
	}
	if !wait && len(s.after) == 0 {
		return nil
	}
	if err := s.writer.Sync(); err != nil {
		return err
	}
	for _, then := range s.after {
		then()
	}
	s.after = nil
	return nil
}

// Close ends the agent, cancels the running turn and holds the queued ones. A prompt reopens the session.
func (s *Session) Close() {
	s.EndAgent("The session was closed.")
	s.holdWhere(anyTurn)
	s.Update(func(session *sessions.Session) {
		session.Status = sessions.Closed
		session.Hold = nil
	})
}

// Erase removes the session's log for good. It leaves the goroutine with no session, as before that was created.
func (s *Session) Erase(by sessions.Decider) error {
	m := s.machine
	s.EndAgent("")
	s.broken = s.commit(true)
	if s.broken != nil {
		return s.broken
	}
	s.inBulk.Store(true)
	err := s.options.Store.Erase(m.life, s.options.Blobs, store.Removals(by, s.id))
	s.inBulk.Store(false)
	s.broken = s.load()
	return err
}
