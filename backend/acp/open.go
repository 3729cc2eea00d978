package acp

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

const startTime = 2 * time.Minute

// object is the params of a call.
type object = map[string]any

// opened is the answer to session/new, session/resume and session/load alike.
type opened struct {
	SessionID     string                    `json:"sessionId"`
	Modes         *sdk.SessionModeState     `json:"modes"`
	ConfigOptions []sdk.SessionConfigOption `json:"configOptions"`
	// Models is an older form of the model option, which Gemini CLI and Qwen Code use.
	Models *struct {
		CurrentModelID  string
		AvailableModels []struct{ ModelID, Name string }
	} `json:"models"`
}

func (c *conversation) shakeHands(ctx context.Context) (hello sdk.InitializeResponse, _ error) {
	can := object{
		"fs": object{}, "elicitation": object{"form": object{}},
		// Without this, an agent's warnings arrive as words of its model.
		"session": object{"notices": object{}},
	}
	if c.program.HasChildSessions && !c.options.Replay {
		can["subagents"] = object{}
	}
	if c.options.Aside && c.program.Naming != nil {
		can["_meta"] = c.program.Naming.Capability
	}
	err := c.peer.Call(ctx, sdk.AgentMethodInitialize, object{
		"protocolVersion": 1, "clientInfo": object{"name": "switchboard", "version": "1"}, "clientCapabilities": can,
	}, &hello)
	if err == nil && hello.ProtocolVersion != 1 {
		err = fault.Unsupported.Errorf("%s speaks version %d of ACP, and Switchboard version 1", c.program.Title, hello.ProtocolVersion)
	}
	return hello, err
}

// open shakes hands, opens the session and puts it in the agent's cautious mode.
func (c *conversation) open(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	hello, err := c.shakeHands(ctx)
	if err != nil {
		return err
	}
	if hello.AgentInfo != nil && c.program.recognise(hello.AgentInfo.Name) {
		return errRecognised
	}
	c.findServer()
	_, c.reportsLogin = hello.AgentCapabilities.Meta["authStatus"]
	if !c.onKey && c.program.mayUseKey(c.options) && c.lacksLogin(ctx) {
		return errNoLogin
	}
	if err := c.logInByKey(ctx); err != nil {
		return err
	}
	var steering struct{ Supported bool }
	// An agent that says nothing of steering has none.
	_ = hello.Meta.Get("steering", &steering)
	resume := ""
	if can := hello.AgentCapabilities; can.SessionCapabilities.Resume != nil {
		resume = sdk.AgentMethodSessionResume
	} else if can.LoadSession {
		resume = sdk.AgentMethodSessionLoad
	}
	c.mu.Lock()
	c.capabilities = sessions.Capabilities{
		Images: hello.AgentCapabilities.PromptCapabilities.Image, Steer: steering.Supported, Resume: resume != "",
	}
	c.forks = c.program.ForksSince != "" && hello.AgentInfo != nil && atLeast(hello.AgentInfo.Version, c.program.ForksSince)
	c.mu.Unlock()
	if c.options.Replay {
		return c.replay(ctx, hello.AgentCapabilities)
	}
	if err := c.resumeOrBegin(ctx, resume); err != nil {
		return err
	}
	if c.options.Aside && c.program.Naming != nil {
		named := object{"sessionId": c.id, "title": "A side question from Switchboard"}
		// An older version has no such method.
		if err := c.peer.Call(ctx, c.program.Naming.Method, named, nil); err != nil {
			c.options.Log.Warn("the agent could not name a side question", "error", err)
		}
	}
	return c.setPlanning(ctx, false, true)
}

func (c *conversation) resumeOrBegin(ctx context.Context, resume string) error {
	ref := c.options.Ref
	if ref == "" {
		return c.forkOrBegin(ctx)
	}
	// A conversation from outside a sandbox goes on in a fork, so that the original is never taken for the later one.
	if c.forks && c.bring(ref, "") {
		err := c.openSession(ctx, methodFork, ref, nil)
		if refusalIn(err) == nil {
			c.locked(func() { c.untold = false })
			return err
		}
		c.options.Log.Warn("the agent could not fork its conversation into the sandbox", "error", err)
		return c.forkOrBegin(ctx)
	}
	why := "it has no way to"
	if resume != "" {
		err := c.openSession(ctx, resume, ref, nil)
		refusal := refusalIn(err)
		if refusal == nil {
			return err
		}
		why = "it said: " + refusal.Message
	}
	if err := c.openSession(ctx, sdk.AgentMethodSessionNew, "", nil); err != nil {
		return err
	}
	c.host.Notice(c.program.Title + " could not resume this conversation (" + why + "), and is given it as text. " +
		"That is expected after entering or leaving the sandbox.")
	return nil
}

// refusalIn returns an agent's refusal, unless that is for want of a login.
func refusalIn(err error) *jsonrpc.Error {
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code != codeAuthRequired {
		return refusal
	}
	return nil
}

// openSession calls one of the methods that open a session, adding to the preset's own options.
func (c *conversation) openSession(ctx context.Context, method, ref string, more object) error {
	params, meta := object{"cwd": c.options.Workspace, "mcpServers": c.mcpServers()}, object{}
	maps.Copy(meta, c.program.Meta)
	if c.askedAbout != nil && c.program.Rules.Meta != nil {
		meta = c.program.Rules.Meta(meta, c.askedAbout)
	}
	if c.options.Sandbox != nil && !c.options.Aside && c.program.Sandbox.Meta != nil {
		meta = c.program.Sandbox.Meta(meta, c.program.ownEnv(), c.options.Origin)
	}
	if c.options.Aside {
		maps.Copy(meta, c.program.AsideMeta)
	}
	maps.Copy(meta, more)
	if len(meta) > 0 {
		params["_meta"] = meta
	}
	if ref != "" {
		params["sessionId"] = ref
	}
	return request(ctx, c, method, params, func(o opened) {
		c.forked = method == methodFork
		fresh := ref == "" || c.forked
		c.id, c.opened, c.resumable, c.untold = ref, true, !fresh, fresh && c.options.Past != nil
		if fresh {
			c.id, c.uncounted = o.SessionID, c.usage.Cost
		}
		c.settings = newSettings(o, cmp.Or(c.program.config.Mode, c.program.CautiousMode))
		if mode := c.settings.mode; ref == "" && len(mode.choices) > 1 && !c.settings.asks {
			c.host.Notice(c.program.Title + " stays in its mode " + mode.current + ", and Switchboard does not know whether it asks in that. " +
				"Name the mode that asks as agents." + c.program.Name + ".mode in config.yaml.")
		}
		c.capabilities.Plan = c.settings.planner() != nil
		c.program.mu.Lock()
		c.program.capabilities = c.capabilities
		c.program.mu.Unlock()
		c.publish()
	})
}

// publish tells the host what is known of the agent. The caller holds mu.
func (c *conversation) publish() {
	if !c.opened || c.replayed {
		return
	}
	s := &c.settings
	state := sessions.AgentState{
		Model: s.model.current, Models: s.model.choices, Effort: s.effort.current, Efforts: s.effort.choices,
		Commands: c.commands, Capabilities: new(c.capabilities),
	}
	// Some agents keep nothing of a session until it has had a prompt.
	if c.resumable {
		state.Ref = c.id
	}
	c.host.State(state)
}
