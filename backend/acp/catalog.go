// Package acp runs outside agents, speaking version 1 of the Agent Client Protocol over their standard streams.
package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"switchboard/backend/agent"
	"switchboard/backend/agents/presets"
	"switchboard/internal/fault"
	"switchboard/internal/userpath"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const nodeMissing = "Node.js is not on the daemon's PATH: install version 20 or newer, " +
	"then run `switchboard stop` and start Switchboard again"

// Config is an agent's part of config.yaml.
type Config struct {
	// The preset of which it is a further account, with a login of its own.
	Preset string `yaml:"preset"`
	// The program that speaks ACP, with its arguments. It may be left out for a preset or an account.
	Command []string `yaml:"command"`
	// More variables for its environment. The value $NAME hands over one of the daemon's, such as a provider's key.
	Env map[string]string `yaml:"env"`
	// The agent's own mode in which it asks before it acts, if that is none of read-only, default, manual, approve,
	// ask and build.
	Mode string `yaml:"mode"`
}

// Catalog is the outside agents of one machine. It is safe for concurrent use.
type Catalog struct {
	dir string
	// providerKeys lists the variables that hold the built-in agent's keys.
	providerKeys func() []string
	node         nodeVersion
	programs     atomic.Pointer[[]*program]

	ctx      context.Context
	stop     context.CancelFunc
	installs sync.WaitGroup
}

// program is one agent, and implements agent.Agent.
type program struct {
	presets.Preset
	config Config
	// vendor names the preset whose handling it gets, if any.
	vendor string
	// installDir is the folder under which the presets are installed.
	installDir   string
	providerKeys func() []string
	node         *nodeVersion
	*learned
}

// learned is what has become known of an agent since the daemon started.
type learned struct {
	mu           sync.Mutex
	capabilities sessions.Capabilities
	installation *protocol.Installation
	lastLogin    login
	recognised   *presets.Preset
	quota        []protocol.Quota
	// gaveCost is set once it has reported one.
	gaveCost bool
	// rates holds what a unit of a request's weight has cost, for each model.
	rates map[string]float64
}

// dir is where its preset is installed, if it is.
func (p *program) dir() string { return filepath.Join(p.installDir, cmp.Or(p.vendor, p.Name)) }

// pinned is the version of the package that is installed under its name.
func (p *program) pinned() string {
	named, _ := presetWhere(func(other presets.Preset) bool { return other.Name == p.Name })
	return named.Version
}

// IsPreset reports whether an agent of this name exists without being configured.
func IsPreset(name string) bool {
	return slices.ContainsFunc(presets.All(), func(p presets.Preset) bool { return p.Name == name })
}

// NewCatalog returns the presets, which are installed under dir, and the configured agents.
func NewCatalog(dir string, configured map[string]Config, providerKeys func() []string) *Catalog {
	c := &Catalog{dir: dir, providerKeys: providerKeys}
	c.ctx, c.stop = context.WithCancel(context.Background())
	c.programs.Store(new([]*program))
	c.Configure(configured)
	return c
}

// Configure replaces what config.yaml says of the agents. Conversations that have begun go on as they are.
func (c *Catalog) Configure(configured map[string]Config) {
	configured = WithAccounts(configured)
	var programs []*program
	for _, p := range presets.All() {
		programs = append(programs, c.newProgram(p, configured[p.Name]))
	}
	for _, name := range slices.Sorted(maps.Keys(configured)) {
		if !IsPreset(name) {
			programs = append(programs, c.newProgram(presets.Preset{Name: name, Title: name}, configured[name]))
		}
	}
	for i, p := range programs {
		if known, err := c.find(p.Name); err == nil && reflect.DeepEqual(known.config, p.config) {
			programs[i] = known
		}
	}
	c.programs.Store(&programs)
}

func (c *Catalog) newProgram(named presets.Preset, config Config) *program {
	p := &program{Preset: named, config: config, installDir: c.dir, providerKeys: c.providerKeys, node: &c.node, learned: &learned{}}
	if named.Package != "" {
		p.vendor = named.Name
	}
	if vendor, known := presetWhere(func(other presets.Preset) bool { return other.Name == config.Preset }); known {
		p = p.as(vendor)
		p.Title = vendor.Title + " (" + named.Name + ")"
	} else if vendor, known := presetRunning(config.Command); known {
		p = p.as(vendor)
	}
	if p.vendor != "" {
		p.capabilities = sessions.Capabilities{Images: true, Plan: true, Steer: p.Steers, Resume: true}
	}
	return p
}

// Close ends the installations that are running.
func (c *Catalog) Close() {
	c.stop()
	c.installs.Wait()
}

// List describes every agent.
func (c *Catalog) List() (infos []protocol.AgentInfo) {
	for _, p := range *c.programs.Load() {
		infos = append(infos, p.Info())
	}
	return infos
}

// Agent finds an agent by its name.
func (c *Catalog) Agent(name string) (agent.Agent, error) { return c.find(name) }

func (c *Catalog) find(name string) (*program, error) {
	var names []string
	for _, p := range *c.programs.Load() {
		if p.Name == name {
			return p, nil
		}
		names = append(names, p.Name)
	}
	return nil, fault.Invalid.Errorf("there is no agent %.64q: use one of %s, builtin, "+
		"or add it under Agents in Settings", name, strings.Join(names, ", "))
}

// LoginCommand returns the vendor's own login, to be run on a terminal.
func (c *Catalog) LoginCommand(name string) (*exec.Cmd, error) {
	p, err := c.find(name)
	if err != nil {
		return nil, err
	}
	p = p.current()
	if p.Login == nil {
		return nil, fault.Unsupported.Errorf("Switchboard does not know how %s logs in: use its own command", p.Title)
	}
	words := p.Login
	remote := os.Getenv("SSH_CONNECTION") != "" || runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == ""
	if remote && p.RemoteLogin != nil {
		words = p.RemoteLogin
	}
	cmd, err := p.vendorCommand(words)
	if err != nil {
		return nil, err
	}
	if remote {
		cmd.Env = append(cmd.Env, "NO_BROWSER=true")
	}
	return cmd, p.makeAccountFolder()
}

func (p *program) Info() protocol.AgentInfo {
	_, err := p.agentCommand()
	info := protocol.AgentInfo{Name: p.Name, Title: p.Title, Preset: p.vendor, Available: err == nil, Warning: p.nodeWarning()}
	if err != nil {
		info.Problem = fault.Text(err)
	}
	if p.Package != "" {
		info.Package = p.Package + "@" + p.pinned()
	}
	if p.Package != "" || p.isAccount() {
		info.Version = p.manifest().Version
	}
	vendor, _ := presetWhere(func(other presets.Preset) bool { return other.Name == p.vendor })
	p.mu.Lock()
	defer p.mu.Unlock()
	info.Capabilities = p.capabilities
	info.Install = p.installation
	info.Quota = currentQuota(p.quota)
	info.NoCost = !vendor.GivesCost && !p.gaveCost
	info.LoggedIn, info.Login, info.Keys = p.lastLogin.loggedIn, p.lastLogin.label, p.lastLogin.keys
	return info
}

// manifest is a package's package.json.
type manifest struct {
	Version string
	Engines struct{ Node string }
}

// manifest returns that of its preset's package, which is empty unless Switchboard has installed it.
func (p *program) manifest() manifest {
	var installed manifest
	vendor, _ := presetWhere(func(other presets.Preset) bool { return other.Name == p.vendor })
	data, _ := os.ReadFile(filepath.Join(p.dir(), "node_modules", vendor.Package, "package.json"))
	_ = json.Unmarshal(data, &installed)
	return installed
}

func (p *program) agentCommand() (*exec.Cmd, error) {
	words := p.config.Command
	if len(words) == 0 {
		return p.vendorCommand(p.Command)
	}
	path, err := userpath.Expand(words[0])
	if err == nil {
		path, err = exec.LookPath(path)
	}
	if err == nil {
		// The agent starts in its workspace, which must not decide what a relative path runs.
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, fmt.Errorf("the command of %s cannot be run (%w): install it, or correct it under Agents in Settings (agents.%s.command in config.yaml)",
			p.Title, err, p.Name)
	}
	return p.cmd(path, words[1:]), nil
}

// vendorCommand finds a program of the preset's package: the one that Switchboard installed, or else one on the PATH.
func (p *program) vendorCommand(words []string) (*exec.Cmd, error) {
	modules := filepath.Join(p.dir(), "node_modules")
	for _, pattern := range p.Native {
		// The patterns are well formed.
		if found, _ := fs.Glob(os.DirFS(modules), pattern); len(found) > 0 {
			if path, err := exec.LookPath(filepath.Join(modules, found[0], words[0])); err == nil {
				return p.cmd(path, words[1:]), nil
			}
		}
	}
	path, err := exec.LookPath(filepath.Join(modules, ".bin", words[0]))
	if err != nil || p.Native != nil {
		path, err = exec.LookPath(words[0])
	} else if _, err := exec.LookPath("node"); err != nil {
		return nil, fault.Invalid.Errorf("%s", nodeMissing)
	}
	if err != nil {
		return nil, fault.Invalid.Errorf("%s is not installed: install it on the Agents page, or run `switchboard agents install %s`", p.Title, p.vendor)
	}
	return p.cmd(path, words[1:]), nil
}

func (p *program) cmd(path string, args []string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Env = p.environment()
	return cmd
}

// loginAdvice says what to do about an agent that is not logged in.
func (c *conversation) loginAdvice() string {
	p := c.program
	if p.Login == nil {
		return "log in with its own command on its machine, then try again"
	}
	if c.options.Sandbox != nil {
		return "the sandbox has a login of its own, so log it in on the Agents page, or run `switchboard agents login " +
			p.Name + " --sandbox` on its machine, then try again"
	}
	return "log it in on the Agents page, or run `switchboard agents login " + p.Name + "` on its machine, then try again"
}
