package agents

import (
	"context"
	"os"
	"slices"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Check starts an agent in an empty folder, so that what is known of it is up to date.
func (r *Registry) Check(ctx context.Context, name string) (protocol.AgentInfo, error) {
	chosen, err := r.Agent(name)
	if err != nil {
		return protocol.AgentInfo{}, err
	}
	if !chosen.Info().Available {
		return chosen.Info(), nil
	}
	err = r.probe(ctx, chosen)
	// Its description says that it is not logged in.
	if fault.KindOf(err) == fault.Unauthorized {
		err = nil
	}
	return chosen.Info(), err
}

// probe starts an agent and ends it again. It does so in an empty folder, since an agent runs the hooks of a workspace.
func (r *Registry) probe(ctx context.Context, chosen agent.Agent) error {
	dir, err := os.MkdirTemp("", "switchboard-check-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	options := agent.Options{Workspace: dir, Probe: true, Shows: agent.ShowsNothing, Ledger: r.ledger, Log: r.log}
	conversation, err := chosen.Start(ctx, options, agent.NoSession{})
	if err != nil {
		return err
	}
	_ = conversation.Close()
	return nil
}

// CheckSession refuses a new session whose agent is not here, or cannot do what its settings ask.
func (r *Registry) CheckSession(ctx context.Context, s sessions.Session) error {
	chosen, err := r.Agent(s.Agent)
	if err != nil {
		return err
	}
	if info := chosen.Info(); !info.Available {
		return fault.Invalid.Errorf("%s", info.Problem)
	}
	if s.Tools != nil || s.SystemPrompt != "" {
		if err := r.checkTools(s.Agent, s.Tools); err != nil {
			return err
		}
	}
	if s.Mode == sessions.ModePlan {
		return r.CheckPlanMode(ctx, s)
	}
	return nil
}

// CheckPlanMode refuses an agent with no plan mode. One that is not known to have it is started, to ask.
func (r *Registry) CheckPlanMode(ctx context.Context, s sessions.Session) error {
	chosen, err := r.Agent(s.Agent)
	if err != nil || chosen.Info().Capabilities.Plan {
		return err
	}
	if err := r.probe(ctx, chosen); err != nil {
		return err
	}
	if info := chosen.Info(); !info.Capabilities.Plan {
		return fault.Unsupported.Errorf("%s has no plan mode: use ask", info.Title)
	}
	return nil
}

// checkOptions refuses a turn whose options its agent cannot take.
func (r *Registry) checkOptions(s sessions.Session, turn *sessions.Turn) error {
	o := turn.Options
	if o == nil {
		return nil
	}
	if err := sessions.CheckNames(o.Model, o.ReasoningEffort); err != nil {
		return err
	}
	if o.AllowedTools == nil && o.DisabledTools == nil {
		return nil
	}
	return r.checkTools(s.Agent, slices.Concat(o.AllowedTools, o.DisabledTools))
}

func (r *Registry) checkTools(name string, tools []string) error {
	chooser, err := Need[agent.ToolChooser](r, name)
	if err != nil {
		return err
	}
	return chooser.CheckTools(tools)
}

// Need is As for an agent's tools or its context, and says why an agent cannot be used for that.
func Need[T any](agents Finder, name string) (T, error) {
	found, err := agents.Agent(name)
	capable, ok := found.(T)
	if err == nil && !ok {
		err = fault.Unsupported.Errorf("%s keeps its tools, system prompt and context to itself: only builtin lets them be set", name)
	}
	return capable, err
}
