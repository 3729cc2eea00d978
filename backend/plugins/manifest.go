package plugins

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"switchboard/internal/fault"
	"switchboard/internal/yamlfile"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	manifestFile  = "plugin.yaml"
	manifestLimit = 64 << 10
)

var commandName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

type manifest struct {
	Description string
	Run         []string
	Commands    []sessions.SlashCommand
	Context     bool
	Footer      bool
	Events      []sessions.EventType
}

// broken returns a plugin that does nothing but show its fault.
func broken(dir, file string, err error) *plugin {
	p := newPlugin(dir, file, manifest{})
	p.Fault = strings.Join(strings.Fields(fault.Text(err)), " ")
	return p
}

func newPlugin(dir, file string, m manifest) *plugin {
	p := &plugin{dir: dir, argv: m.Run, lanes: newLanes(), Plugin: protocol.Plugin{
		Name: filepath.Base(dir), Description: line(m.Description), File: file, Context: m.Context, Footer: m.Footer,
		Commands: append([]sessions.SlashCommand{}, m.Commands...), Events: append([]sessions.EventType{}, m.Events...),
	}}
	p.inbox = &inbox{owner: p}
	return p
}

func load(dir string) *plugin {
	file := filepath.Join(dir, manifestFile)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), manifestFile) {
			file = filepath.Join(dir, entry.Name())
		}
	}
	m, err := readManifest(file)
	if err == nil {
		err = m.settle(dir)
	}
	if err != nil {
		return broken(dir, file, err)
	}
	return newPlugin(dir, file, m)
}

func readManifest(path string) (m manifest, err error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return m, errors.New("there is no such file: write the manifest, or remove the folder")
	}
	if info.Size() > manifestLimit {
		return m, fmt.Errorf("it is larger than %d KiB: shorten it", manifestLimit>>10)
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = yamlfile.Decode(data, &m)
	}
	return m, err
}

// settle checks a manifest, tidies its commands, and finds its program.
func (m *manifest) settle(dir string) (err error) {
	if len(m.Run) == 0 || m.Run[0] == "" {
		return errors.New("it names no program: add one, as in `run: [sh, plugin.sh]`")
	}
	if len(m.Commands) == 0 && len(m.Events) == 0 && !m.Context && !m.Footer {
		return errors.New("it asks for nothing: add commands, context, footer or events")
	}
	for i, c := range m.Commands {
		name := strings.ToLower(strings.TrimPrefix(c.Name, "/"))
		if !commandName.MatchString(name) {
			return fmt.Errorf("%.80q cannot name a command: use at most 64 letters, digits, hyphens and underscores", c.Name)
		}
		m.Commands[i] = sessions.SlashCommand{Name: name, Description: line(c.Description), Hint: line(c.Hint)}
	}
	if i := slices.IndexFunc(m.Events, func(t sessions.EventType) bool { return t.Fields() == nil }); i >= 0 {
		return fmt.Errorf("there is no event %.80q: name a type from the protocol reference, such as turn.finished", m.Events[i])
	}
	program := m.Run[0]
	if !filepath.IsAbs(program) {
		if !filepath.IsLocal(program) {
			return fmt.Errorf("%.200q is outside the plugin's folder: move it in, or give its absolute path", program)
		}
		if _, err := os.Stat(filepath.Join(dir, program)); err == nil || filepath.Base(program) != program {
			if program, err = filepath.Abs(filepath.Join(dir, program)); err != nil {
				return err
			}
		}
	}
	if m.Run[0], err = exec.LookPath(program); err != nil {
		return fmt.Errorf("its program cannot be run (%w): install it, or make it executable", err)
	}
	return nil
}
