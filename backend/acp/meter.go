package acp

import (
	"context"
	"net"
	"net/http"
	"time"

	"switchboard/backend/agents/presets"
	"switchboard/backend/sandbox"
	"switchboard/internal/fault"
)

const meterInterval = time.Second

// findServer is called before the session opens, while the agent has started nothing else that listens.
func (c *conversation) findServer() {
	if c.meter == nil {
		return
	}
	listeners := c.process.Listeners()
	if len(listeners) == 0 {
		return
	}
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return sandbox.Reach(ctx, listeners[0].Network, listeners[0].Reach())
	}
	c.server = &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}, Timeout: 5 * time.Second}
}

// followSpending counts what the agent uses, until stop is called. If its server cannot say, its answers are counted instead.
func (c *conversation) followSpending() (stop func()) {
	if log := c.program.RequestLog; log != nil && log.Subagents != "" {
		return c.poll(func() { c.locked(c.countOwnLog) })
	}
	if c.server == nil {
		return func() {}
	}
	if c.metered == nil {
		first, isRead := c.readMeter()
		if !isRead {
			return func() {}
		}
		c.metered = &first
	}
	c.locked(func() { c.isMetered = true })
	count := func() {
		now, isRead := c.readMeter()
		last := *c.metered
		if !isRead || now == last {
			return
		}
		c.metered = &now
		c.locked(func() {
			c.countCost(now.Cost, "USD")
			c.addTokens(max(0, now.InputTokens-last.InputTokens), max(0, now.OutputTokens-last.OutputTokens))
		})
	}
	stopPolling := c.poll(count)
	return func() {
		stopPolling()
		c.locked(func() { c.isMetered = false })
	}
}

// countOwnLog is called with mu held.
func (c *conversation) countOwnLog() {
	if tokens := c.readOwnLog(); tokens > 0 {
		c.addGuess(0, tokens)
		c.host.Usage(c.usage)
	}
}

// poll calls count again and again, and once more when stop is called.
func (c *conversation) poll(count func()) (stop func()) {
	stopped, done := make(chan struct{}), make(chan struct{})
	go fault.Guard(c.options.Log, func() {
		defer close(done)
		for {
			select {
			case <-time.After(meterInterval):
				count()
			case <-stopped:
				count()
				return
			}
		}
	})()
	return func() {
		close(stopped)
		<-done
	}
}

func (c *conversation) readMeter() (_ presets.Spent, isRead bool) {
	spent, err := c.meter(c.peer.Context(), c.server, c.id, c.options.Workspace)
	if err != nil && c.peer.Context().Err() == nil {
		c.complain("what the agent has used could not be read", "error", err)
	}
	return spent, err == nil
}
