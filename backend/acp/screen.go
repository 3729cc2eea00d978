package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"switchboard/backend/agent"
	"switchboard/backend/agents/presets"
	"switchboard/backend/policy"
	"switchboard/backend/sandbox"
	"switchboard/sessions"
)

// hooksFolder holds the files through which agents get hooks and rules. A sandbox can read it.
func (p *program) hooksFolder() string { return filepath.Join(p.installDir, ".hooks") }

// isScreened reports whether an agent's hook has to bring its calls to the rules.
func (p *program) isScreened(options agent.Options) bool {
	if p.Screen == nil || options.Rules == nil || options.Aside {
		return false
	}
	mayReadPrivate := p.Screen.ReadsAnywhere != nil && options.Sandbox == nil
	return mayReadPrivate || len(policy.Restraining(options.Rules())) > 0
}

// startScreened starts the agent with its hook. Outside a sandbox, that is served at an address which nobody else can guess.
func (c *conversation) startScreened(ctx context.Context, cmd *exec.Cmd) error {
	if err := c.program.Screen.Install(cmd, c.program.hooksFolder()); err != nil {
		return fmt.Errorf("it could not be given the rules: %w", err)
	}
	if c.options.Sandbox != nil {
		c.options.Sandbox.SetScreen(c.answerScreen)
		cmd.Env = append(cmd.Env, presets.ProgramVariable+"="+sandbox.Program())
		return c.startProcess(ctx, cmd)
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	path := "/" + rand.Text()
	cmd.Env = append(cmd.Env, presets.ProgramVariable+"="+program, presets.ScreenVariable+"=http://"+listener.Addr().String()+path)
	if err := c.startProcess(ctx, cmd); err != nil {
		_ = listener.Close()
		return err
	}
	routes := http.NewServeMux()
	routes.HandleFunc("POST "+path, c.answerScreen)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(c.peer.Context(), func() { _ = server.Close() })
	c.workers.Go(func() { _ = server.Serve(listener) })
	return nil
}

// answerScreen refuses the request if the hook is to block the call.
func (c *conversation) answerScreen(w http.ResponseWriter, r *http.Request) {
	given, err := io.ReadAll(http.MaxBytesReader(w, r.Body, messageLimit))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	call, err := presets.ReadScreened(given)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if refusal := c.screen(r.Context(), call); refusal != "" {
		http.Error(w, refusal, http.StatusForbidden)
	}
}

// screen returns "" if the call may go on. One that need not be decided leaves no record.
func (c *conversation) screen(ctx context.Context, call presets.Screened) (refusal string) {
	ruling := c.options.Ruling(call.Tool, c.options.Sandbox != nil)
	if ruling == sessions.RuleAllow && c.readsPrivate(call) {
		ruling = sessions.RuleAsk
	}
	isRetry := c.passOnApproval(call)
	switch {
	case ruling == sessions.RuleAllow:
		return ""
	case ruling == sessions.RuleAsk && (call.OnlyLists || isRetry || c.wasApproved(call)):
		return ""
	}
	answer := c.askAtScreen(ctx, call)
	if answer.Status == sessions.Approved {
		return ""
	}
	reason := fmt.Sprintf("This call was %s (%s: %s). Do not get the same effect in another way. %s",
		answer.Status, answer.By.Kind, answer.By.Name, answer.Feedback)
	return strings.TrimSpace(reason)
}

// readsPrivate reports whether the agent could read one of the user's files with a call, and not ask. A sandbox shows none.
func (c *conversation) readsPrivate(call presets.Screened) bool {
	if c.options.Sandbox != nil || !slices.Contains(c.program.Screen.ReadsAnywhere, call.Name) {
		return false
	}
	runsUnasked := call.Command != "" && c.program.Screen.Runs != nil && c.program.Screen.Runs(call.Command)
	return runsUnasked && !policy.IsPlain(call.Command) || c.options.NamesPrivate(call.Tool)
}

// approval is that of a call which is put both to the hook and to the client, in either order. It is used once.
type approval struct {
	tool       sessions.Tool
	by         sessions.Decider
	isAtScreen bool
	// isPassedOn is set if it was given for the call before.
	isPassedOn bool
}

// passOnApproval reports whether a call repeats the last one, which a person approved and the agent's own sandbox then
// stopped. The approval was for running it, and so holds for this one.
func (c *conversation) passOnApproval(call presets.Screened) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	lastID := c.lastScreened
	c.lastScreened = call.CallID
	earlier := c.approved[lastID]
	isUnused := earlier.isAtScreen && !earlier.isPassedOn && earlier.by.Kind == sessions.ByPerson
	isSame := call.Command != "" && earlier.tool.Command == call.Command && earlier.tool.Cwd == call.Cwd
	reported := c.calls[lastID]
	if c.program.Screen.Runs == nil || !isUnused || !isSame || reported != nil && reported.Status != sessions.ToolFailed {
		return false
	}
	if reported == nil {
		stopped := earlier.tool
		stopped.Status = sessions.ToolFailed
		c.host.Tool(lastID, stopped)
	}
	delete(c.approved, lastID)
	earlier.isPassedOn = true
	c.approved[call.CallID] = earlier
	return true
}

// noteOtherCall keeps an approval from being passed on once another call may have changed what its command does.
// The caller holds mu.
func (c *conversation) noteOtherCall(callID string) {
	if callID != c.lastScreened {
		c.lastScreened = ""
	}
}

// takeApproval returns the one that the same call got by the other way. A provider may use an id again. The caller holds mu.
func (c *conversation) takeApproval(callID string, tool sessions.Tool, isAtScreen bool) (_ approval, found bool) {
	earlier, found := c.approved[callID]
	delete(c.approved, callID)
	isSame := earlier.tool.Command == tool.Command && (tool.Command != "" || slices.Equal(earlier.tool.Paths, tool.Paths))
	return earlier, found && isSame && earlier.isAtScreen != isAtScreen
}

func (c *conversation) wasApproved(call presets.Screened) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, found := c.takeApproval(call.CallID, call.Tool, true)
	return found
}

// askOnce spares a person the agent's own request for a call that was approved at the screen. The caller holds mu.
func (c *conversation) askOnce(ctx context.Context, request agent.Request) <-chan agent.Answer {
	if request.Tool == nil {
		return c.host.Ask(ctx, request)
	}
	earlier, found := c.takeApproval(request.CallID, *request.Tool, false)
	if !found {
		return c.host.Ask(ctx, request)
	}
	answers := make(chan agent.Answer, 1)
	answers <- agent.Answer{Status: sessions.Approved, By: earlier.by}
	return answers
}

// shownPatience is the longest wait of an agent's that a card counts down.
const shownPatience = 24 * time.Hour

func (c *conversation) askAtScreen(ctx context.Context, call presets.Screened) agent.Answer {
	// A request that shows its limit expires first.
	ctx, withdraw := context.WithTimeout(ctx, c.program.Screen.Patience+5*time.Second)
	defer withdraw()
	key := rand.Text()
	c.mu.Lock()
	c.activity.heardAt = time.Now()
	c.noteCall()
	c.requests[key] = withdraw
	own := c.activity.own
	id := cmp.Or(call.CallID, c.openCallWith(call.Input))
	for childID, helper := range c.subagents {
		if call.AgentID != "" && threadOf(childID) == call.AgentID {
			call.Caller = &sessions.Caller{ID: helper.ID, Task: helper.Task}
		}
	}
	// Codex reports a call only once its hook has let that through.
	isUnreported := id != "" && c.calls[id] == nil
	if isUnreported {
		c.host.Tool(id, call.Tool)
	}
	request := agent.Request{Kind: sessions.ApprovalKind, CallID: id, Title: call.Title, Tool: &call.Tool}
	if patience := c.program.Screen.Patience; patience < shownPatience {
		request.Patience = patience
	}
	answers := c.host.Ask(ctx, request)
	c.mu.Unlock()

	answer := agent.Answer{Status: sessions.Withdrawn, By: sessions.SystemDecider("nobody answered in time")}
	select {
	case answer = <-answers:
	case <-ctx.Done():
	}
	if answer.Status == sessions.Approved {
		c.addFeedback(answer.Feedback)
		awaitPrepared(ctx, own)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.requests, key)
	if answer.Status == sessions.Approved && call.CallID != "" {
		c.approved[call.CallID] = approval{tool: call.Tool, by: answer.By, isAtScreen: true}
	}
	// The turn's end closes the row of one that was withdrawn.
	if isUnreported && (answer.Status == sessions.Rejected || answer.Status == sessions.Expired) {
		call.Status = sessions.ToolFailed
		c.host.Tool(id, call.Tool)
	}
	return answer
}

// openCallWith returns the id of an unfinished call with the same arguments, or "". The caller holds mu.
func (c *conversation) openCallWith(input json.RawMessage) string {
	decode := func(text json.RawMessage) (value any) {
		// What is no JSON equals no arguments.
		_ = json.Unmarshal(text, &value)
		return value
	}
	for id, open := range c.calls {
		if !open.Finished() && reflect.DeepEqual(decode(open.Input), decode(input)) {
			return id
		}
	}
	return ""
}
