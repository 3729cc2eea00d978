package acp

import (
	"cmp"
	"context"
	"errors"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
)

// Each of these ends an agent that has done nothing yet, so that it is started again in the right way.
var (
	errRecognised = errors.New("the agent is another program than it was taken for")
	errNoLogin    = errors.New("the agent has no login of its own")
)

func (p *program) Start(ctx context.Context, options agent.Options, host agent.Host) (agent.Conversation, error) {
	c, err := p.current().start(ctx, options, host, false)
	if errors.Is(err, errRecognised) {
		c, err = p.current().start(ctx, options, host, false)
	}
	p = p.current()
	noLogin := errors.Is(err, errNoLogin) || fault.KindOf(err) == fault.Unauthorized
	if noLogin && p.mayUseKey(options) {
		c, err = p.start(ctx, options, host, true)
	}
	if err != nil {
		return nil, err
	}
	// Claude Code opens a session without a login, and reports that apart. Others refuse to open one.
	if !c.reportsLogin {
		c.noteLogin(true)
	} else if options.Probe {
		c.awaitLogin(ctx)
	}
	return c, nil
}

// start runs the agent once, on its own login or else on a key.
func (p *program) start(ctx context.Context, options agent.Options, host agent.Host, onKey bool) (*conversation, error) {
	c := p.newConversation(options, host)
	c.onKey = onKey
	if onKey {
		c.handedKeys = p.spareKeys()
	}
	if err := c.launch(ctx); err != nil {
		return nil, err
	}
	if err := c.open(ctx); err != nil {
		err = cmp.Or(c.Close(), c.explain(err))
		return nil, cmp.Or(ctx.Err(), err)
	}
	return c, nil
}
