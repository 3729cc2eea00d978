package builtin

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/backend/builtin/model"
	"switchboard/backend/builtin/tools"
	"switchboard/internal/fault"
	"switchboard/internal/invisible"
	"switchboard/internal/userpath"
)

// Config is the built-in agent's part of config.yaml.
type Config struct {
	// A provider of models for the built-in agent.
	Providers map[string]model.Config `yaml:"providers"`
	// The model of a new session of the built-in agent, as provider/model.
	DefaultModel string `yaml:"default_model"`
	// An MCP server of the built-in agent. It has either a command or a url.
	Servers map[string]tools.ServerConfig `yaml:"mcp_servers"`
	// Folders beside the workspace that the built-in agent's file tools can reach. Only yolo uses them unasked.
	ExtraDirs []string `yaml:"extra_dirs"`
	// Whether the built-in agent's model may edit its own context. The default is false.
	ContextFile bool `yaml:"context_file"`
	// Whether the built-in agent summarises its earlier messages when its window is nearly full. The default is true.
	AutoCompact *bool `yaml:"auto_compact"`
	// How many tokens of the window are kept free. By default that is the larger of 16,384 and a tenth of the window,
	// but at most a quarter of it.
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
		if full, err := userpath.Expand(dir); err != nil || !filepath.IsAbs(full) {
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
		if invisible.In(name) {
			return fault.Invalid.Errorf("a tool's name has an invisible character: type %.100s again without it", invisible.Show(name))
		}
		served := slices.ContainsFunc(slices.Collect(maps.Keys(c.Servers)), func(server string) bool { return strings.HasPrefix(name, tools.Prefix(server)) })
		if i >= most || len(name) > 64 || !served && !slices.Contains(known, name) {
			return fault.Invalid.Errorf("there is no tool %.64q: use %s, or one of an MCP server as `mcp__SERVER__TOOL`", name, strings.Join(known, ", "))
		}
	}
	return nil
}
