package acp

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"switchboard/backend/agent"
)

// Every vendor's settings name a model's address, and the variable with its key, in one of these ways.
var (
	modelAddress = regexp.MustCompile(`(?i)base_?url"?\s*[:=]\s*["']?(https?://[^\s"']+)`)
	keyVariable  = regexp.MustCompile(`(?i)(?:env_?key"?\s*[:=]\s*["']|\{env:)(\w+)`)
)

// Needs implements agent.Program.
func (p *program) Needs() agent.Needs {
	p = p.current()
	own := p.Sandbox
	needs := agent.Needs{
		State: p.stateFolder(), Conversation: own.Conversation, Readable: p.programFiles(),
		NotAsRoot: own.NotAsRoot, Ignores: own.Ignores, Continues: own.Continues, TurnEnd: own.TurnEnd,
		Hosts: strings.Fields(own.Hosts), Quiet: strings.Fields(own.Quiet),
		Variables: slices.Concat(p.spareKeys(), slices.Collect(maps.Keys(p.config.Env)), slices.Collect(maps.Keys(p.Env))),
	}
	if p.Screen != nil || p.Rules.File != nil {
		// If it cannot be made, giving the agent its rules says so.
		_ = os.MkdirAll(p.hooksFolder(), 0o700)
		needs.Readable = append(needs.Readable, p.hooksFolder())
	}
	needs.Transcripts = strings.Fields(own.Transcripts)
	if own.DatabaseVariable != "" {
		needs.Env = []string{own.DatabaseVariable + "=" + filepath.Join(needs.State, own.Database)}
	}
	var texts []string
	for _, pair := range p.environment() {
		name, _, _ := strings.Cut(pair, "=")
		_, isNamed := p.config.Env[name]
		isOwn := slices.ContainsFunc(strings.Fields(own.Variables), func(start string) bool { return strings.HasPrefix(name, start) })
		if isOwn || isNamed || name == p.AccountVariable {
			needs.Variables = append(needs.Variables, name)
			texts = append(texts, pair)
		}
	}
	for _, path := range p.settingsFiles() {
		needs.Readable = append(needs.Readable, path)
		if strings.HasSuffix(path, ".toml") || strings.Contains(filepath.Ext(path), "json") {
			// Most do not exist.
			content, _ := os.ReadFile(path)
			texts = append(texts, string(content))
		}
	}
	all := strings.Join(texts, "\n")
	for _, found := range keyVariable.FindAllStringSubmatch(all, -1) {
		needs.Variables = append(needs.Variables, found[1])
	}
	for _, found := range modelAddress.FindAllStringSubmatch(all, -1) {
		if address, err := url.Parse(found[1]); err == nil {
			port := cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme])
			needs.Hosts = append(needs.Hosts, net.JoinHostPort(address.Hostname(), port))
		}
	}
	return needs
}

// stateFolder is where the agent keeps its login outside a sandbox. It is "" if that is not known.
func (p *program) stateFolder() string {
	if p.Sandbox.State == "" {
		return ""
	}
	if moved := cmp.Or(p.ownEnv()[p.AccountVariable], os.Getenv(p.AccountVariable)); filepath.IsAbs(moved) {
		return filepath.Join(moved, p.Sandbox.BelowAccount)
	}
	// A daemon with no home has no sandbox.
	home, _ := os.UserHomeDir()
	return filepath.Join(home, p.Sandbox.State)
}

func (p *program) settingsFiles() (paths []string) {
	for name := range strings.FieldsSeq(p.Sandbox.Settings) {
		paths = append(paths, filepath.Join(p.stateFolder(), name))
	}
	home, _ := os.UserHomeDir()
	for glob := range strings.FieldsSeq(p.Sandbox.HomeSettings) {
		// The globs are well formed.
		found, _ := doublestar.Glob(os.DirFS(home), glob)
		for _, name := range found {
			paths = append(paths, filepath.Join(home, name))
		}
	}
	return paths
}

// programFiles has its installation, and the files that its command line names.
func (p *program) programFiles() []string {
	files := []string{p.dir()}
	cmd, err := p.agentCommand()
	if err != nil {
		return files
	}
	for _, word := range append([]string{cmd.Path}, cmd.Args[1:]...) {
		real, err := filepath.EvalSymlinks(word)
		info, _ := os.Stat(real)
		if err != nil || !filepath.IsAbs(word) || info == nil || info.IsDir() {
			continue
		}
		if above, _, isPackage := strings.Cut(real, "/node_modules/"); isPackage {
			real = above + "/node_modules"
		}
		files = append(files, real)
	}
	return files
}

// mayUseKey reports whether an agent that has no login is started again on a key. In a sandbox, one that is logged in
// outside is not: it would begin to pay by the token unasked.
func (p *program) mayUseKey(options agent.Options) bool {
	if options.Sandbox != nil && p.Sandbox.Login != "" {
		if _, err := os.Stat(filepath.Join(p.stateFolder(), p.Sandbox.Login)); err == nil {
			return false
		}
	}
	return p.hasKey()
}

// LoginIn returns the vendor's own login, set to write to an empty folder, and the file that it then leaves there.
func (c *Catalog) LoginIn(name, folder string) (_ *exec.Cmd, file string, _ error) {
	cmd, err := c.LoginCommand(name)
	if err != nil {
		return nil, "", err
	}
	p, _ := c.find(name)
	p = p.current()
	cmd.Env = append(cmd.Env, p.AccountVariable+"="+folder)
	return cmd, filepath.Join(folder, p.Sandbox.BelowAccount, p.Sandbox.Login), nil
}

// bring gives an agent in a sandbox a conversation that it has had outside, and reports whether there was one.
func (c *conversation) bring(ref, lastReply string) bool {
	return c.options.Sandbox != nil && c.options.Sandbox.Bring(ref, lastReply)
}

// openOwn opens an ordinary file by the path under which the agent knows it.
func openOwn(options agent.Options, path string) (*os.File, fs.FileInfo, error) {
	// A pipe must not hold the daemon up.
	open := func(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) }
	if options.Sandbox != nil {
		open = options.Sandbox.Open
	}
	file, err := open(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, nil, cmp.Or(err, errors.New("it is no plain file"))
	}
	return file, info, nil
}
