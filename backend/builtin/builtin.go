// Package builtin is the agent inside the daemon. It keeps no history of its own: before each request
// to its model, it derives its context from the session's log.
package builtin

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"switchboard/backend/agent"
	"switchboard/backend/builtin/model"
	"switchboard/backend/builtin/tools"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Name is the agent's name.
const Name = sessions.BuiltinAgent

var _ interface {
	agent.Agent
	agent.ToolChooser
	agent.ProviderUser
	agent.ContextKeeper
	agent.SteerTaker
} = (*Agent)(nil)

// Agent is safe for concurrent use.
type Agent struct {
	Models  *model.Registry
	current atomic.Pointer[Config]
	own     []tools.Tool
	// contextDir has a folder for each session that has a context file.
	contextDir string
}

// New returns the built-in agent of a home folder.
func New(home string, config Config) *Agent {
	if real, err := filepath.EvalSymlinks(home); err == nil {
		home = real
	}
	a := &Agent{
		Models: model.NewRegistry(config.Providers, config.DefaultModel, filepath.Join(home, "providers.json")),
		own:    tools.Own(), contextDir: filepath.Join(home, "context"),
	}
	a.current.Store(&config)
	return a
}

// Configure replaces its part of config.yaml. Conversations that have begun keep their servers and settings.
func (a *Agent) Configure(config Config) {
	a.Models.Configure(config.Providers, config.DefaultModel)
	a.current.Store(&config)
}

func capabilities() sessions.Capabilities {
	return sessions.Capabilities{Images: true, Plan: true, Steer: true, Resume: true, Context: true}
}

// Info describes the agent.
func (a *Agent) Info() protocol.AgentInfo {
	info := protocol.AgentInfo{Name: Name, Title: "Built-in", Capabilities: capabilities()}
	if info.Available = len(a.Models.Providers()) > 0 || a.Models.Default() != ""; !info.Available {
		info.Problem = "The built-in agent has no model yet: add a provider under Models in Settings, with `switchboard providers add`, or in config.yaml"
	}
	return info
}

// DefaultModel returns the model of a new session, or "" if none is known yet.
func (a *Agent) DefaultModel() string { return a.Models.Default() }

// KnowsPrice implements agent.Priced.
func (a *Agent) KnowsPrice(model string) bool { return a.Models.KnowsPrice(model) }

// TakesEverySteer marks it as an agent.SteerTaker.
func (a *Agent) TakesEverySteer() {}

// CheckTools refuses the name of a tool that cannot exist.
func (a *Agent) CheckTools(names []string) error { return a.current.Load().CheckTools(names) }

// Environment is the daemon's, less the providers' keys.
func (a *Agent) Environment() []string {
	keys := append(a.Models.KeyVariables(), "ANTHROPIC_AUTH_TOKEN", "OPENAI_ADMIN_KEY")
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(keys, name)
	})
}
