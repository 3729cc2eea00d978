// Package agents is the registry of a machine's agents: the built-in one, the presets and those in config.yaml.
// What is particular to one vendor is in that vendor's file in agents/presets.
package agents

import (
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"sync/atomic"

	"switchboard/backend/acp"
	"switchboard/backend/agent"
	"switchboard/backend/agents/presets"
	"switchboard/backend/builtin"
	"switchboard/internal/proc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Config is the agents' part of config.yaml.
type Config struct {
	Outside map[string]acp.Config
	Builtin builtin.Config
}

// Homes lists where the agents keep their settings and logins.
func (c Config) Homes() []string {
	paths := append(acp.AccountFolders(c.Outside), "~/.agents")
	for _, preset := range presets.All() {
		for _, name := range preset.Homes {
			paths = append(paths, "~/"+name)
		}
		for _, variable := range preset.HomeVariables {
			paths = append(paths, os.Getenv(variable))
			for _, outside := range c.Outside {
				paths = append(paths, outside.Env[variable])
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// ClaudeSettings returns the path of the settings.json from which rules can be imported.
func (c Config) ClaudeSettings() string {
	return presets.ClaudeSettings(func(name string) map[string]string { return c.Outside[name].Env })
}

// of returns the part that concerns one agent, to compare.
func (c Config) of(name string) any {
	if name == builtin.Name {
		return c.Builtin
	}
	return c.Outside[name]
}

// Registry is safe for concurrent use.
type Registry struct {
	Builtin *builtin.Agent

	outside *acp.Catalog
	config  atomic.Pointer[Config]
	ledger  proc.Ledger
	log     *slog.Logger
}

// New returns the agents of a home folder. The processes that it starts by itself are noted in ledger.
// The caller must call Close.
func New(home string, config Config, ledger proc.Ledger, log *slog.Logger) *Registry {
	own := builtin.New(home, config.Builtin)
	outside := acp.NewCatalog(filepath.Join(home, "agents"), config.Outside, own.Models.KeyVariables)
	r := &Registry{Builtin: own, outside: outside, ledger: ledger, log: log}
	r.config.Store(&config)
	return r
}

// Close ends the installations that are running.
func (r *Registry) Close() { r.outside.Close() }

// Configure puts another config.yaml in force, one call at a time. An agent whose part has changed is started
// afresh before its next turn.
func (r *Registry) Configure(next Config) {
	r.outside.Configure(next.Outside)
	if !reflect.DeepEqual(next.Builtin, r.config.Load().Builtin) {
		r.Builtin.Configure(next.Builtin)
	}
	r.config.Store(&next)
}

// Agent finds an agent by its name.
func (r *Registry) Agent(name string) (agent.Agent, error) {
	switch name {
	case builtin.Name:
		return r.Builtin, nil
	case sessions.TeamAgent:
		return team{}, nil
	}
	return r.outside.Agent(name)
}

// Finder is the registry, for a feature that only looks agents up.
type Finder interface {
	Agent(name string) (agent.Agent, error)
}

// As returns an agent, if there is one of that name and it has a capability.
func As[T any](agents Finder, name string) (T, bool) {
	found, _ := agents.Agent(name)
	capable, ok := found.(T)
	return capable, ok
}

// List describes every agent that a session can have, available or not.
func (r *Registry) List() []protocol.AgentInfo { return append(r.outside.List(), r.Builtin.Info()) }

// Install begins to install an agent. The built-in one needs nothing.
func (r *Registry) Install(name, version string) (protocol.AgentInfo, error) {
	if name == builtin.Name {
		return r.Builtin.Info(), nil
	}
	return r.outside.Install(name, version, r.ledger)
}

// AddAccount makes a further account of a preset, which is there after the next Configure.
func (r *Registry) AddAccount(preset, name string) error { return r.outside.AddAccount(preset, name) }

// LoginCommand returns an outside agent's own login, to be run on a terminal.
func (r *Registry) LoginCommand(name string) (*exec.Cmd, error) { return r.outside.LoginCommand(name) }

// LoginIn returns an outside agent's own login, set to write to an empty folder, and the file that it leaves there.
func (r *Registry) LoginIn(name, folder string) (_ *exec.Cmd, file string, _ error) {
	return r.outside.LoginIn(name, folder)
}
