package acp

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"switchboard/backend/agent"
	"switchboard/backend/agents/presets"
	"switchboard/sessions"
)

// activity is what an agent is doing, as far as it says. The conversation's mu guards it.
type activity struct {
	// working is the agent's own word. inTurn is set while a turn of the session's covers whatever it does.
	working, inTurn bool
	// isCanceled is set once it has been asked to stop this turn.
	isCanceled bool
	// cause is the last event since its last turn that may have woken it.
	cause string
	// failing is set while its text is an error, which errorText gathers.
	failing   bool
	errorText string
	// doubtful is text that is an error if nothing follows it.
	doubtful string
	own      *ownTurn
	heardAt  time.Time
	// untold holds the aliases of the subagents of whose end the agent has yet to tell its model.
	untold []string
}

// ownTurn is work that the agent has begun without a prompt, until it is idle again.
type ownTurn struct {
	// prepared is closed once the session has recorded the files as they were before.
	prepared chan struct{}
	ended    chan error
	failure  error
	// unannounced is set if the agent has not said that it began, and so may not say that it has ended.
	unannounced bool
}

const (
	errorTextWait = time.Second
	stragglerTime = 500 * time.Millisecond
	// quietTime is longer than a model usually takes between two calls.
	quietTime = 20 * time.Second
)

var errEnded = errors.New("the agent ended")

func newOwnTurn() *ownTurn {
	return &ownTurn{prepared: make(chan struct{}), ended: make(chan error, 1)}
}

// end counts only the first time.
func (t *ownTurn) end(failure error) {
	select {
	case t.ended <- failure:
	default:
	}
}

// hear takes in a signal. The caller holds mu.
func (c *conversation) hear(signal presets.Signal) {
	a := &c.activity
	if c.options.Replay {
		return
	}
	a.cause = cmp.Or(signal.Cause, a.cause)
	if signal.Subagent != nil {
		c.hearOfSubagent(*signal.Subagent)
	}
	if signal.Request != nil {
		c.estimate(*signal.Request)
	}
	if signal.Result != nil {
		c.learnRates(signal.Result.Rates)
	}
	if signal.Result != nil && a.own != nil {
		c.ownResult(*signal.Result)
	}
	switch {
	case signal.Working:
		wasIdle := !a.working
		a.working = true
		a.failing = false
		if wasIdle {
			c.noteWork()
		}
	case signal.Failing:
		a.failing = true
		a.working = false
		a.errorText = ""
		c.awaitErrorText(a.own)
	case signal.Idle:
		a.working = false
		if a.own != nil {
			a.own.failure = cmp.Or(c.toldFailure(), a.own.failure)
		}
		c.endOwnTurnIfIdle()
	}
}

// isWorking is the agent's own word of itself or of any subagent.
func (c *conversation) isWorking() bool {
	return c.activity.working || c.hasSubagentAtWork() || c.owesTelling()
}

func (c *conversation) hasSubagentAtWork() bool {
	return len(c.runningChildren()) > 0 || c.awaitsSubagent()
}

func (c *conversation) endOwnTurnIfIdle() {
	if !c.isWorking() {
		c.endOwnTurn()
	}
}

// noteWork gives what the agent is doing a turn, if it has none. An agent may go from a prompt straight on to work of
// its own, so this is called for whatever it says or asks. The caller holds mu.
func (c *conversation) noteWork() {
	if !c.activity.inTurn && c.opened && c.isWorking() {
		c.beginOwnTurn()
	}
}

// noteCall is noteWork for a call or a request, which is work even if the agent has not said that it is working,
// as when a subagent that it does not report outlasts its turn. Nothing tells the end of that but silence.
func (c *conversation) noteCall() {
	c.noteWork()
	a := &c.activity
	// What comes just after a turn is a straggler of that.
	if a.inTurn || !c.opened || c.options.Replay || time.Since(c.background.idleSince) < stragglerTime {
		return
	}
	c.beginOwnTurn()
	if a.own != nil {
		a.own.unannounced = true
	}
}

// endIfQuiet ends work that the agent has not announced, once it has been silent with nothing open.
func (c *conversation) endIfQuiet() {
	a := &c.activity
	if a.own == nil || !a.own.unannounced || c.isWorking() || time.Since(a.heardAt) < quietTime || len(c.requests) > 0 {
		return
	}
	// Such an agent may not report the end of a command either.
	for _, t := range c.openCommands() {
		if len(c.process.StartedSince(t.began)) > 0 {
			return
		}
	}
	c.endOwnTurn()
}

func (c *conversation) beginOwnTurn() {
	a := &c.activity
	own := newOwnTurn()
	if !c.host.BeginTurn(func(ctx context.Context) error { return c.followOwn(ctx, own) }) {
		return
	}
	a.own = own
	c.beginTurn()
	if timer := c.background.fire(time.Now()); timer != "" {
		a.cause = timer + " is due"
	}
	c.dropEnded()
	notice := c.program.Title + " went on by itself"
	if a.cause != "" {
		notice += ": " + sessions.Cut(strings.TrimSuffix(a.cause, "."), sessions.ExcerptLimit)
	}
	c.host.Notice(notice + ".")
}

// awaitErrorText ends a turn that has failed even if the text of its error does not follow. The turn may be nil.
func (c *conversation) awaitErrorText(own *ownTurn) {
	if own == nil {
		return
	}
	time.AfterFunc(errorTextWait, func() {
		c.locked(func() {
			if c.activity.own == own {
				c.failOwnTurn()
			}
		})
	})
}

func (c *conversation) failOwnTurn() {
	c.activity.own.failure = c.toldFailure()
	c.endOwnTurn()
}

// goesStraightOn returns the rest of the work of an agent that has answered a prompt and is not idle, or nil.
// That belongs to the prompt's turn, since nothing else may come until its model next answers.
func (c *conversation) goesStraightOn(canceled bool) *ownTurn {
	// An agent that was interrupted may never say that it is idle.
	hasMore := c.activity.working || c.owesTelling()
	goesOn := hasMore && !canceled || c.hasSubagentAtWork()
	if !goesOn {
		return nil
	}
	rest := newOwnTurn()
	close(rest.prepared)
	c.activity.own = rest
	return rest
}

// await follows work until the agent is idle again.
func (c *conversation) await(ctx context.Context, own *ownTurn, steers <-chan *agent.Steer) error {
	defer context.AfterFunc(c.peer.Context(), func() { own.end(errEnded) })()
	return c.follow(ctx, own.ended, steers)
}

func (c *conversation) ownResult(result presets.Result) {
	c.addTokens(result.InputTokens, result.OutputTokens)
	c.activity.own.failure = nil
	if result.Error != "" {
		c.activity.own.failure = c.failure(result.Error, result.Hold)
	}
}

func (c *conversation) endOwnTurn() {
	if own := c.activity.own; own != nil {
		c.activity.own = nil
		c.prompts++
		own.end(own.failure)
	}
}

// followOwn is to a turn that the agent has begun what Run is to a prompt.
func (c *conversation) followOwn(ctx context.Context, own *ownTurn) (failure error) {
	close(own.prepared)
	defer func() { c.endTurn(ctx, false, failure) }()
	err := c.await(ctx, own, nil)
	if errors.Is(err, errEnded) {
		return cmp.Or(c.Close(), err)
	}
	if err != nil {
		return err
	}
	text, err := c.nextPrompt()
	if text == "" {
		return err
	}
	return c.promptAll(ctx, c.together(nil, agent.Prompt{Text: text}), nil)
}

// awaitPrepared keeps an answer from the agent until the files that it may change have been recorded.
func awaitPrepared(ctx context.Context, own *ownTurn) {
	if own == nil {
		return
	}
	select {
	case <-own.prepared:
	case <-ctx.Done():
	}
}
