package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/backend/agent"
	"switchboard/backend/agents/presets"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/internal/proc"
	"switchboard/sessions"
)

const (
	messageLimit = 64 << 20
	// requestLimit bounds the requests that one agent can have waiting.
	requestLimit   = 1024
	complaintLimit = 20
	exitGrace      = 2 * time.Second
)

// conversation is one agent process with one session in it.
type conversation struct {
	program *program
	options agent.Options
	host    agent.Host
	process *proc.Process
	peer    *jsonrpc.Peer
	stderr  *proc.Tail
	workers sync.WaitGroup
	stop    func()
	// nudge says that feedback is waiting which should not wait for the turn's end.
	nudge chan struct{}
	// onKey is set if it was started again for want of a login.
	onKey bool
	// keyProblem is why it cannot be told to use a key.
	keyProblem error
	// handedKeys names the variables with a provider's key that it was given for want of a login.
	handedKeys []string
	// loginKnown is closed when the agent has first said whether it is logged in.
	loginKnown   chan struct{}
	loginReport  atomic.Pointer[loginReport]
	reportsLogin bool
	loginRefused atomic.Bool
	// askedAbout is what it was told to ask about as it started.
	askedAbout []string
	// hasScreen is set if it was started with the hook that brings its calls to the rules.
	hasScreen bool
	// meter reads what it has used from server. Either may be nil.
	meter  presets.Meter
	server *http.Client
	// metered is its last reading, which only the running turn uses.
	metered *presets.Spent
	// leavesPlan is set while it has yet to be taken out of plan mode, to carry out an approved plan.
	leavesPlan atomic.Bool
	complaints atomic.Int64

	mu           sync.Mutex
	id           string
	capabilities sessions.Capabilities
	// opened is set once the session is open. What comes before is a replay of its history.
	opened bool
	// replayed is set once the history that was asked for is complete.
	replayed bool
	// resumable is set once the agent has something to resume.
	resumable bool
	// untold is set while the agent lacks the conversation so far, or if forked, what follows its last mark.
	untold, forked bool
	// forks is set if it can be forked at lastReply, the id of its last message.
	forks     bool
	lastReply string
	promptAt  time.Time
	settings  settings
	commands  []sessions.SlashCommand
	usage     sessions.Usage
	// uncounted is the part of the session's cost that the agent's running total leaves out.
	uncounted float64
	// estimated holds the ids of the requests that the estimate of the cost has counted.
	estimated map[string]bool
	// costHeard is set once this run of the agent has reported its total.
	costHeard bool
	guess     guess
	ownLog    ownLog
	// isMetered is set if the meter counts the present turn.
	isMetered bool
	// totalInput and totalOutput are its last report, if it reports totals.
	totalInput, totalOutput int64
	// prompts counts those answered, to keep their replies apart.
	prompts    int
	activity   activity
	background background
	// subagents holds each by the id of the call that started it, until the turn ends.
	subagents map[string]*subagent
	// subagentLogs holds each by its subagent's alias. They outlast a turn, since a subagent can be given more work.
	subagentLogs map[string]*subagentLog
	// children holds those that are sessions of their own, by their ids.
	children map[string]*child
	calls    map[string]*call
	feedback []string
	refusals refusals
	// approved has the calls of this turn that were, by their ids. It is filled only if the agent has the screen.
	approved map[string]approval
	// lastScreened is the id of the last call that came to the hook.
	lastScreened string
	// requests holds the way to withdraw each waiting request, by its JSON-RPC id.
	requests map[string]context.CancelFunc
}

func (p *program) newConversation(options agent.Options, host agent.Host) *conversation {
	// What an earlier run of the agent never reported stays in the cost.
	options.Usage.EstimatedCost = 0
	return &conversation{
		stderr:  newTail(),
		program: p, options: options, host: host, nudge: make(chan struct{}, 1), usage: options.Usage, loginKnown: make(chan struct{}),
		subagents: map[string]*subagent{}, children: map[string]*child{}, estimated: map[string]bool{},
		subagentLogs: map[string]*subagentLog{},
		calls:        map[string]*call{}, requests: map[string]context.CancelFunc{}, askedAbout: p.translateRules(options),
		hasScreen: p.isScreened(options), approved: map[string]approval{},
	}
}

func (c *conversation) launch(ctx context.Context) error {
	cmd, err := c.program.agentCommand()
	if err != nil {
		return err
	}
	if err := c.program.makeAccountFolder(); err != nil {
		return err
	}
	for _, name := range c.handedKeys {
		cmd.Env = append(cmd.Env, name+"="+os.Getenv(name))
	}
	if c.program.Restrain != nil {
		c.program.Restrain(cmd, c.options.Replay)
	}
	if c.onKey && c.program.KeyLogin != nil {
		c.keyProblem = c.program.KeyLogin.KeepOffDisk(cmd, c.program.dir())
	}
	if c.askedAbout != nil && c.program.Rules.Env != nil {
		cmd.Env = c.program.Rules.Env(cmd.Env, c.askedAbout)
	}
	if c.options.Sandbox != nil && c.program.Sandbox.Relax != nil {
		c.program.Sandbox.Relax(cmd)
	}
	if c.options.Attached != "" && c.program.LetRead != nil {
		c.program.LetRead(cmd, c.options.Attached)
	}
	c.equip(cmd)
	if _, err := os.Stat(c.options.Workspace); err != nil {
		return fmt.Errorf("the session's folder is gone: put it back, or start a new session (%w)", err)
	}
	cmd.Dir, cmd.Env = c.options.Workspace, append(cmd.Env, "PWD="+c.options.Workspace)
	if !c.options.Aside && !c.options.Replay && c.program.KeepDenials != nil {
		if err := c.program.KeepDenials(ctx, cmd, c.query); err != nil {
			return err
		}
	}
	if !c.options.Aside && c.options.Sandbox == nil && c.program.GuardSubagents != nil {
		if err := c.program.GuardSubagents(cmd, c.program.hooksFolder()); err != nil {
			return fmt.Errorf("its subagents could not be made to ask: %w", err)
		}
	}
	if c.options.Aside && c.program.RemoveTools != nil {
		if err := c.program.RemoveTools(ctx, cmd, c.query); err != nil {
			return err
		}
	}
	if c.askedAbout != nil && c.program.Rules.File != nil && !c.options.Aside {
		if err := c.program.Rules.File(cmd, c.askedAbout, c.program.hooksFolder()); err != nil {
			return fmt.Errorf("it could not be given the rules: %w", err)
		}
	}
	if c.program.Metered != nil {
		c.meter = c.program.Metered(cmd)
	}
	if !c.hasScreen {
		return c.startProcess(ctx, cmd)
	}
	return c.startScreened(ctx, cmd)
}

func (c *conversation) startProcess(ctx context.Context, cmd *exec.Cmd) error {
	// Pipes of our own, because Wait closes exec's before an agent's last answer is read.
	theirIn, ourOut, err := os.Pipe()
	if err != nil {
		return err
	}
	ourIn, theirOut, err := os.Pipe()
	if err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = theirIn, theirOut, c.stderr
		c.process, err = proc.StartHelper(cmd, c.options.Ledger)
	}
	_, _ = theirIn.Close(), theirOut.Close()
	transport := &junkFilter{Transport: jsonrpc.Lines(ourIn, ourOut, messageLimit)}
	if err != nil {
		_ = transport.Close()
		return err
	}
	c.stop = sync.OnceFunc(func() {
		if errors.Is(context.Cause(ctx), agent.ErrUnresponsive) {
			c.process.Stop(0)
		} else {
			c.process.Stop(exitGrace)
		}
	})
	c.peer = jsonrpc.NewPeer(transport, jsonrpc.Options{Handle: c.handle, Junk: c.junk, InFlight: requestLimit, Log: c.options.Log})
	c.workers.Go(func() { _ = c.peer.Run(ctx) })
	c.workers.Go(fault.Guard(c.options.Log, c.watchBackground))
	c.workers.Go(func() {
		// A child of a dead agent may hold its output open, and so hide its death.
		<-c.process.Exited()
		c.stop()
	})
	return nil
}

func (c *conversation) junk(data []byte) {
	c.complain("skipped output of the agent that is not ACP", "start", string(data[:min(len(data), 200)]))
}

// complain logs only the first few times, so that an agent's flood does not push all else out of the log.
func (c *conversation) complain(message string, attributes ...any) {
	if c.complaints.Add(1) <= complaintLimit {
		c.options.Log.Warn(message, attributes...)
	}
}

func (c *conversation) handle(r *jsonrpc.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.activity.heardAt = time.Now()
	var err error
	switch r.Method {
	case sdk.ClientMethodSessionUpdate:
		err = c.update(r)
	case sdk.ClientMethodSessionRequestPermission:
		c.noteCall()
		err = c.permission(r)
	case "elicitation/create":
		c.noteCall()
		err = c.elicit(r)
	case "_auth/status_update":
		err = with(r.Params, func(p struct{ AuthStatus loginReport }) { c.hearLogin(p.AuthStatus) })
	case "quota/status_update":
		err = with(r.Params, c.program.noteQuota)
	case "$/cancel_request":
		var params struct{ RequestID json.RawMessage }
		err = json.Unmarshal(r.Params, &params)
		if err == nil && c.requests[string(params.RequestID)] != nil {
			c.requests[string(params.RequestID)]()
		}
	default:
		c.hear(signalIn(r.Method, r.Params))
		r.Reply(nil, jsonrpc.MethodNotFound(r.Method))
	}
	if err != nil {
		c.complain("skipped a message of the agent", "method", r.Method, "error", err)
		r.Reply(nil, fault.Invalid.Errorf("%v", err))
	}
}

func (c *conversation) Ended() <-chan struct{} { return c.peer.Context().Done() }

func (c *conversation) Close() error {
	c.peer.Close()
	c.stop()
	c.workers.Wait()
	cause := context.Cause(c.peer.Context())
	// Switchboard itself gave up on it, for a message that was too large or for a panic.
	known, isFault := errors.AsType[*fault.Error](cause)
	switch {
	case errors.Is(cause, jsonrpc.ErrClosed):
		return nil
	case isFault:
		return known.Kind.Errorf("%s was stopped: %v. Send a prompt to start it again.", c.program.Title, cause)
	}
	warning := strings.TrimRight(" "+c.program.nodeWarning(), " ")
	return fault.Internal.Errorf("%s ended unexpectedly (%v). Send a prompt to start it again; "+
		"if it keeps failing, run `switchboard doctor`.%s%s",
		c.program.Title, cmp.Or(c.process.Wait(), errors.New("exit status 0")), warning, quoted(c.stderr))
}

func (c *conversation) locked(work func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	work()
}

// request sends a call and hands its answer to then, with mu held and before any later message is handled.
func request[T any](ctx context.Context, c *conversation, method string, params any, then func(T)) error {
	done := make(chan error, 1)
	c.peer.Start(ctx, method, params, func(data json.RawMessage, err error) {
		var result T
		if err == nil {
			err = json.Unmarshal(data, &result)
		}
		if err == nil {
			c.locked(func() { then(result) })
		}
		done <- err
	})
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
