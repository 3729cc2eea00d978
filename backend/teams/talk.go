package teams

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"switchboard/backend/agent"
	"switchboard/backend/sandbox"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	messageBytes = 16 << 10
	messageLimit = 200
	hopLimit     = 3
	usualWait    = 5 * time.Minute
	longestWait  = agent.CallTime - time.Minute
)

// The command that serves a member's tools over MCP, and what it finds in its environment.
const (
	ServerCommand = sandbox.ToolsCommand
	URLVariable   = "SWITCHBOARD_MEMBER_URL"
	TokenVariable = "SWITCHBOARD_MEMBER_TOKEN"
)

// Tools lists those of a member.
func Tools() []agent.GivenTool {
	return []agent.GivenTool{{
		Name: sessions.ListPeers, Description: "List the other agents of your team, with their purposes.",
		Schema: json.RawMessage(`{"type": "object", "properties": {}}`),
	}, {
		Name: sessions.AskPeer, Description: "Ask another agent of your team, and wait for its reply. One that is at work answers afterwards.",
		Schema: json.RawMessage(`{"type": "object", "required": ["peer", "message"], "properties": {"peer": {"type": "string"},
			"message": {"type": "string", "description": "At most 16 KiB"},
			"timeout": {"type": "number", "description": "In seconds: 300 if left out, and at most 540"}}}`),
	}, {
		Name: sessions.ReportOutcome, Description: "Say how your step has ended, with one of the outcomes that its prompt names.",
		Schema: json.RawMessage(`{"type": "object", "required": ["outcome"], "properties": {"outcome": {"type": "string"}}}`),
	}}
}

// talk is what a run's members are doing with each other, by their sessions. The run's mutex guards it.
type talk struct {
	duties map[string]*duty
	// awaits holds whose reply each waits for, and hops how many questions led to each turn that answers one.
	awaits   map[string]string
	hops     map[string]int
	messages int
}

func newTalk() talk {
	return talk{duties: map[string]*duty{}, awaits: map[string]string{}, hops: map[string]int{}}
}

func (r *run) assign(member string, d *duty) (end func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.talk.duties[member] = d
	if d == nil {
		return nil
	}
	return func() { r.assign(member, nil) }
}

// Call runs a tool for a member.
func (t *Teams) Call(ctx context.Context, sessionID, tool string, arguments json.RawMessage) (string, error) {
	head, err := t.Store.Head(ctx, sessionID)
	t.mu.Lock()
	r := t.runs[head.Session.ParentID]
	t.mu.Unlock()
	if err != nil || r == nil || head.Session.Member == nil || head.RunningTurnID == "" {
		return "", fault.Invalid.Errorf("your team's run is not going on, or you have no turn in it")
	}
	var a struct {
		Peer, Message, Outcome string
		Timeout                float64
	}
	if err := json.Unmarshal(arguments, &a); err != nil && len(arguments) > 0 {
		return "", fault.Invalid.Errorf("the arguments do not fit the tool's schema: %v", err)
	}
	switch tool {
	case sessions.ListPeers:
		var lines []string
		for _, w := range r.workers {
			if w.Kind == sessions.AgentStep && w.Name != head.Session.Member.Worker {
				lines = append(lines, strings.TrimSuffix(w.Name+": "+w.Purpose, ": "))
			}
		}
		return cmp.Or(strings.Join(lines, "\n"), "You are the team's only agent."), nil
	case sessions.AskPeer:
		wait := usualWait
		if a.Timeout > 0 {
			wait = time.Duration(min(a.Timeout, longestWait.Seconds()) * float64(time.Second))
		}
		return r.askPeer(ctx, head, a.Peer, a.Message, wait)
	case sessions.ReportOutcome:
		return "It is recorded.", r.report(head, strings.ToLower(strings.TrimSpace(a.Outcome)))
	}
	return "", fault.NotFound.Errorf("there is no tool %.64q", tool)
}

func (r *run) report(from sessions.Head, outcome string) error {
	r.mu.Lock()
	d := r.talk.duties[from.Session.ID]
	onDuty := d != nil && d.turnID == from.RunningTurnID
	r.mu.Unlock()
	switch {
	case !onDuty:
		return fault.Invalid.Errorf("this turn is no step of yours, so it has no outcome: just reply")
	case !slices.Contains(d.outcomes, outcome):
		return fault.Invalid.Errorf("the outcome must be one of: %s", strings.Join(d.outcomes, ", "))
	}
	return d.update(func(a *sessions.Attempt) { a.Reported = outcome })
}

// beginWaiting notes that a member waits for a peer's turn, unless that would never end or is past a limit.
func (r *run) beginWaiting(from sessions.Head, peer, turnID string) (end func(), _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	asker, talk := from.Session.ID, &r.talk
	for waited := peer; waited != ""; waited = talk.awaits[waited] {
		if waited == asker {
			return nil, fault.Busy.Errorf("that peer is waiting for you, so it cannot answer: say it in your reply")
		}
	}
	switch {
	case talk.awaits[asker] != "":
		return nil, fault.Busy.Errorf("ask one peer at a time")
	case talk.hops[from.RunningTurnID] >= hopLimit:
		return nil, fault.TooLarge.Errorf("this question has been passed on %d times, which is the limit: answer it yourself", hopLimit)
	case talk.messages >= messageLimit:
		return nil, fault.TooLarge.Errorf("the run has reached the limit of %d messages", messageLimit)
	}
	talk.awaits[asker], talk.hops[turnID] = peer, talk.hops[from.RunningTurnID]+1
	talk.messages++
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(talk.awaits, asker)
	}, nil
}

func (r *run) askPeer(ctx context.Context, from sessions.Head, name, message string, wait time.Duration) (string, error) {
	w, _ := r.workers.find(name)
	peer, asker, turnID := r.plan.Members[w.Name], from.Session.Member.Worker, uuid.NewString()
	switch {
	case peer == "" || peer == from.Session.ID:
		return "", fault.NotFound.Errorf("you have no peer %.64q: %s names them", name, sessions.ListPeers)
	case len(message) > messageBytes || strings.TrimSpace(message) == "":
		return "", fault.TooLarge.Errorf("a message has between 1 byte and 16 KiB: put more in a file, and name that")
	}
	end, err := r.beginWaiting(from, peer, turnID)
	if err != nil {
		return "", err
	}
	defer end()
	// The asker keeps its place on the machine while it waits, and may have the last one.
	defer r.Urge(peer)()
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	defer context.AfterFunc(r.ctx, cancel)()
	shown := *described(asker+" asks "+w.Name, "message", message)
	shown.Name, shown.Status = "message", sessions.ToolRunning
	r.host.Tool(turnID, shown)
	prompt := fmt.Sprintf("Your peer %s, an agent and not the operator, waits for your reply to this:\n\n%s", asker, message)
	reply, broke, err := r.converse(ctx, peer, turnID, prompt, func(string) {})
	if err != nil {
		// If it cannot be canceled, it has ended.
		_, _ = r.Turns.Cancel(r.ctx, sessions.System(), protocol.CancelParams{SessionID: peer, TurnID: turnID})
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fault.Busy.Errorf("%s did not reply within %v: go on without it", w.Name, wait)
	} else if err == nil && broke {
		err = fault.Busy.Errorf("%s could not reply: %.500s", w.Name, reply)
	}
	if len(reply) > messageBytes {
		reply = sessions.Cut(reply, messageBytes) + "\n[The rest is past the limit of 16 KiB.]"
	}
	shown.Status = sessions.ToolCompleted
	shown.Output = reply
	if err != nil {
		shown.Status, shown.Output = sessions.ToolFailed, err.Error()
	}
	r.host.Tool(turnID, shown)
	return reply, err
}
