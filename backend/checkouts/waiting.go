package checkouts

import (
	"context"
	"sync"
	"time"

	"switchboard/backend/agent"
	"switchboard/backend/snapshots"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// A turn may wait hours for a person, who may edit and commit meanwhile. While the agent does nothing but wait, what
// changes is not its work.
const (
	// waitPoint names the point at which such a time begins.
	waitPoint = "pause/wait"
	// shortWait is how long a request may take before that is worth two snapshots.
	shortWait = 500 * time.Millisecond
)

// waitingAgent is an agent whose waits are kept out of its session's work.
type waitingAgent struct {
	agent.Agent
	checkouts *Checkouts
	session   sessions.Session
}

func (a waitingAgent) Start(ctx context.Context, options agent.Options, host agent.Host) (agent.Conversation, error) {
	return a.Agent.Start(ctx, options, &waitingHost{Host: host, of: a, life: ctx, running: map[string]bool{}})
}

type waitingHost struct {
	agent.Host
	of   waitingAgent
	life context.Context

	// mu is held while a snapshot is taken, so that the agent cannot go on before that is done.
	mu sync.Mutex
	// running has the calls that are under way, and not waiting.
	running    map[string]bool
	background bool
	paused     bool
}

func (h *waitingHost) Tool(callID string, tool sessions.Tool) {
	h.change(func() {
		delete(h.running, callID)
		if tool.Status == sessions.ToolRunning {
			h.running[callID] = true
			h.resume()
		}
	})
	h.Host.Tool(callID, tool)
}

func (h *waitingHost) Background(all []sessions.Background) {
	h.change(func() { h.background = len(all) > 0 })
	h.Host.Background(all)
}

func (h *waitingHost) Ask(ctx context.Context, request agent.Request) <-chan agent.Answer {
	answers := h.Host.Ask(ctx, request)
	passed := make(chan agent.Answer, 1)
	go fault.Guard(h.of.checkouts.log, func() {
		long := time.After(shortWait)
		for {
			select {
			case <-long:
				h.change(func() { h.pause(request.CallID) })
			case answer := <-answers:
				h.change(h.resume)
				passed <- answer
				return
			case <-h.life.Done():
				return
			}
		}
	})()
	return passed
}

func (h *waitingHost) change(step func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	step()
}

func (h *waitingHost) pause(waitingCall string) {
	for id := range h.running {
		if id != waitingCall {
			return
		}
	}
	if h.paused || h.background {
		return
	}
	h.paused = true
	h.mark(waitPoint, false, func(last snapshots.Point) bool { return last.Working })
}

func (h *waitingHost) resume() {
	if h.paused {
		h.paused = false
		// The turn may have ended meanwhile.
		h.mark(waitPoint+"/done", true, func(last snapshots.Point) bool { return last.Name == waitPoint })
	}
}

func (h *waitingHost) mark(name string, working bool, test func(snapshots.Point) bool) {
	c, s := h.of.checkouts, h.of.session
	ctx, cancel := context.WithTimeout(h.life, recordTime)
	defer cancel()
	t, err := c.track(ctx, sessions.System(), s)
	// If there are no snapshots, the turn has said so.
	if err != nil {
		return
	}
	defer t.Close()
	if _, err := t.MarkIf(ctx, name, working, test); err != nil && h.life.Err() == nil {
		c.log.Warn("the files were not recorded around a wait", "session", s.ID, "error", err)
	}
}
