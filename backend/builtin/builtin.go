// Package builtin is the agent inside the daemon. It keeps no history of its own: before each request
// to its model, it derives its context from the session's log.
package builtin

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"switchboard/backend/agent"
	"switchboard/backend/builtin/model"
	"switchboard/backend/builtin/tools"
	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/internal/proc"
	"switchboard/sessions"
)

// Name is the agent's name.
const Name = "builtin"

// Config is the built-in agent's part of config.yaml.
type Config struct {
	Providers    map[string]model.Config       `yaml:"providers"`
	DefaultModel string                        `yaml:"default_model"`
	Servers      map[string]tools.ServerConfig `yaml:"mcp_servers"`
	// ExtraDirs are open to the file tools, beside a session's workspace.
	ExtraDirs []string `yaml:"extra_dirs"`
	// ContextFile lets the model edit its own context.
	ContextFile bool `yaml:"context_file"`
	// AutoCompact is on if nil.
	AutoCompact *bool `yaml:"auto_compact"`
	// CompactReserve is how many tokens of the window are kept free. Zero scales it to the window.
	CompactReserve int64 `yaml:"compact_reserve"`
}

// Check returns the first fault, and the keys that lead to it.
func (c Config) Check() ([]string, error) {
	for name, provider := range c.Providers {
		if strings.Contains(name, "/") {
			return []string{"providers", name}, errors.New("a provider's name cannot hold a slash")
		}
		if keys, err := provider.Check(); err != nil {
			return append([]string{"providers", name}, keys...), err
		}
	}
	for name, server := range c.Servers {
		if (len(server.Command) == 0) == (server.URL == "") || len(name) > 32 {
			return []string{"mcp_servers", name}, errors.New("it needs either a command or a url, and a name of at most 32 characters")
		}
	}
	for _, dir := range c.ExtraDirs {
		if full, err := workspace.ExpandHome(dir); err != nil || !filepath.IsAbs(full) {
			return []string{"extra_dirs"}, errors.New("a folder must be an absolute path, or start with ~")
		}
	}
	if c.DefaultModel != "" && !strings.Contains(c.DefaultModel, "/") {
		return []string{"default_model"}, errors.New("write provider/model")
	}
	if c.CompactReserve < 0 {
		return []string{"compact_reserve"}, errors.New("it is a number of tokens, and cannot be negative")
	}
	return nil, nil
}

// Agent implements agent.Open. It is safe for concurrent use.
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
func (a *Agent) Info() agent.Info {
	info := agent.Info{Name: Name, Title: "Built-in", Capabilities: capabilities()}
	if info.Available = len(a.Models.Providers()) > 0 || a.Models.Default() != ""; !info.Available {
		info.Problem = "The built-in agent has no model yet: add a provider in the window's settings, with `switchboard providers add`, or in config.yaml"
	}
	return info
}

// CheckTools refuses the name of a tool that cannot exist.
func (a *Agent) CheckTools(names []string) error { return a.current.Load().CheckTools(names) }

// CheckTools knows a server's tools only by how their names begin, since listing them means starting it.
func (c Config) CheckTools(names []string) error {
	if len(names) == 0 {
		return nil
	}
	var known []string
	for _, tool := range tools.Own() {
		known = append(known, tool.Name)
	}
	const most = 500
	for i, name := range names {
		served := slices.ContainsFunc(slices.Collect(maps.Keys(c.Servers)), func(server string) bool { return strings.HasPrefix(name, tools.Prefix(server)) })
		if i >= most || len(name) > 64 || !served && !slices.Contains(known, name) {
			return fault.Invalid.Errorf("there is no tool %.64q: use %s, or one of an MCP server as `tool/list` names it", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// ToolsResult carries the tools of the built-in agent.
type ToolsResult struct {
	Tools []model.Tool `json:"tools"`
	// One for each MCP server that could not be used.
	Problems []string `json:"problems"`
}

// Tools lists every tool, for which it starts the MCP servers and ends them again.
func (a *Agent) Tools(ctx context.Context, ledger proc.Ledger) ToolsResult {
	set := a.connect(ctx, &tools.Box{Env: a.Environment(), Ledger: ledger})
	defer set.close()
	result := ToolsResult{Problems: append([]string{}, set.problems...)}
	for _, tool := range set.tools {
		result.Tools = append(result.Tools, tool.Tool)
	}
	return result
}

// toolset is the agent's own tools and those of the servers that could be reached.
type toolset struct {
	tools    []tools.Tool
	servers  []*tools.Server
	problems []string
}

func (a *Agent) connect(ctx context.Context, box *tools.Box) toolset {
	configured := a.current.Load().Servers
	names := slices.Sorted(maps.Keys(configured))
	servers, failures := make([]*tools.Server, len(names)), make([]error, len(names))
	var all sync.WaitGroup
	for i, name := range names {
		all.Go(func() { servers[i], failures[i] = box.Connect(ctx, name, configured[name]) })
	}
	all.Wait()
	set := toolset{tools: slices.Clone(a.own)}
	for i, server := range servers {
		if failures[i] != nil {
			set.problems = append(set.problems, failures[i].Error())
		} else {
			set.tools, set.servers = append(set.tools, server.Tools...), append(set.servers, server)
		}
	}
	return set
}

func (s toolset) close() {
	for _, server := range s.servers {
		server.Close()
	}
}

// Environment is the daemon's, less the providers' keys.
func (a *Agent) Environment() []string {
	keys := a.Models.KeyVariables()
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(keys, name)
	})
}
