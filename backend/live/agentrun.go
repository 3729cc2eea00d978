package live

import (
	"cmp"
	"context"
	"errors"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// agentRun is one life of a session's agent. Its goroutine makes every call that may wait on the agent.
type agentRun struct {
	options *Options
	host    host
	// session and agentOptions are as they were when the goroutine started.
	session      sessions.Session
	agentOptions agent.Options
	ctx          context.Context
	cancel       context.CancelCauseFunc
	// jobs holds the next thing to do. A newer job replaces one that was not yet taken.
	jobs chan job
	done chan struct{}

	// started is closed once the agent has started or failed to. Only then may another goroutine read what follows.
	started      chan struct{}
	conversation agent.Conversation
	outdated     func() bool
	startErr     error

	// leave gives back what the agent waited for before it started.
	leave func()
}

// job is a change of settings, and then a turn if there is one.
type job struct {
	settings agent.Settings
	turn     *turnRun
}

func (r *agentRun) run() {
	defer close(r.done)
	err := fault.Catch(r.agentOptions.Log, r.work)
	if r.conversation == nil {
		r.startErr = err
		close(r.started)
	} else {
		err = cmp.Or(fault.Catch(r.agentOptions.Log, r.conversation.Close), err)
	}
	if r.leave != nil {
		r.leave()
	}
	r.host.post(func() { r.host.session.agentEnded(err) })
}

// work does jobs until the conversation ends.
func (r *agentRun) work() error {
	for {
		var ended <-chan struct{}
		if r.conversation != nil {
			ended = r.conversation.Ended()
		}
		select {
		case <-r.ctx.Done():
			return r.ctx.Err()
		case <-ended:
			return errors.New("the agent ended")
		case next := <-r.jobs:
			if next.turn != nil && next.turn.Work != nil {
				r.doWork(next.turn)
			} else if err := r.converse(next); err != nil {
				return err
			}
		}
	}
}

// doWork does a turn that is no prompt for the agent.
func (r *agentRun) doWork(turn *turnRun) {
	err := r.prepared(turn, r.options.Hooks, func() error { return turn.Work(turn.ctx, &turn.Run) })
	unused := r.conversation == nil
	s := r.host.session
	r.host.post(func() {
		s.finishTurn(s.outcomeOf(err))
		// An agent that is needed later starts from how things are then.
		if unused {
			s.stopAgent()
		}
	})
}

// converse does a job with the agent. It returns an error only if that could not start, or has ended.
func (r *agentRun) converse(next job) error {
	if r.conversation == nil {
		if err := r.launch(); err != nil {
			return err
		}
	}
	err := r.conversation.Configure(r.ctx, next.settings)
	if next.turn == nil {
		// Settings that the agent refuses are reported by the next turn.
		return nil
	}
	if err == nil {
		err = r.prepared(next.turn, r.options.Hooks, func() error { return r.send(next.turn) })
	}
	ended := isClosed(r.conversation.Ended())
	if ended && err != nil {
		return err
	}
	s := r.host.session
	r.host.post(func() {
		s.finishTurn(s.outcomeOf(err))
		// It answered, and then ended: the turn is done, and the next one needs a new agent.
		if ended {
			s.agentEnded(nil)
		}
	})
	return nil
}

func (r *agentRun) launch() error {
	chosen, err := r.options.Agents.Agent(r.session.Agent)
	if err != nil {
		return err
	}
	launch := Launch{Agent: chosen, Options: r.agentOptions}
	for _, hooks := range r.options.Hooks {
		if hooks.Launch != nil {
			hooks.Launch(r.session, r.host, &launch)
		}
	}
	if launch.Wait != nil {
		r.leave, err = launch.Wait(r.ctx)
		if err != nil {
			return err
		}
	}
	conversation, err := launch.Agent.Start(r.ctx, launch.Options, r.host)
	if err != nil {
		return err
	}
	r.conversation = conversation
	r.outdated = launch.Outdated
	close(r.started)
	return nil
}

// prepared does a turn's work inside the Prepare of each of some hooks, the first outermost.
func (r *agentRun) prepared(turn *turnRun, hooks []Hooks, work func() error) error {
	if len(hooks) == 0 {
		return work()
	}
	if prepare := hooks[0].Prepare; prepare != nil {
		after, err := prepare(turn.ctx, &turn.Run)
		if err != nil {
			return err
		}
		if after != nil {
			// It outlasts a Stop, though not the agent.
			defer after(r.ctx)
		}
	}
	return r.prepared(turn, hooks[1:], work)
}

func (r *agentRun) send(turn *turnRun) error {
	prompt, err := r.options.prompt(turn.Turn)
	if err != nil {
		return err
	}
	if stopped := turn.ctx.Err(); stopped != nil {
		return stopped
	}
	prompt.Context = turn.Context
	defer turn.Answered.Store(true)
	return r.conversation.Run(turn.ctx, prompt, turn.steers)
}

// prompt loads what the agent is told for a turn.
func (o *Options) prompt(turn sessions.Turn) (agent.Prompt, error) {
	if err := o.PlaceFiles(turn.SessionID, turn.Attachments); err != nil {
		return agent.Prompt{}, err
	}
	pictures, err := o.Images.Load(turn.Attachments)
	text := cmp.Or(turn.Sent, turn.Text)
	prompt := agent.Prompt{Text: sessions.WithFiles(text, turn.Attachments), Images: pictures}
	if len(pictures) > 0 {
		prompt.PlaceImages = func() (string, error) {
			files, err := o.PlaceImages(turn.SessionID, turn.Attachments)
			return sessions.WithFiles(text, files), err
		}
	}
	return prompt, err
}

// ready reports whether the agent has finished starting.
func (r *agentRun) ready() bool { return isClosed(r.started) && r.startErr == nil }

// isOutdated may be called once the agent is ready.
func (r *agentRun) isOutdated() bool {
	if r.outdated != nil && r.outdated() {
		return true
	}
	perishable, ok := r.conversation.(agent.Perishable)
	return ok && perishable.Outdated()
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
