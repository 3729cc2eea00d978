package git

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"switchboard/internal/fault"
	"switchboard/internal/yamlfile"
	"switchboard/sessions/protocol"
)

const maxConfig = 64 << 10

// WorktreeConfig is a workspace's .switchboard/worktree.yaml.
type WorktreeConfig struct {
	// Copy lists globs, from the repository's top folder, of the files to copy into a new worktree.
	Copy []string `json:"copy"`
	// Setup is a shell line to run in a new worktree, or empty.
	Setup string `json:"setup"`
	// Run has the named commands that a person can start, in the file's order.
	Run []protocol.ConfiguredCommand `json:"run,omitempty"`
	// Teardown is a shell line to run before a worktree is removed, or empty.
	Teardown string `json:"teardown,omitempty"`
}

// WorktreeConfigName is where that file lies in a workspace.
var WorktreeConfigName = filepath.Join(".switchboard", "worktree.yaml")

// CheckWorktreeConfig refuses a text that could not be read as that file.
func CheckWorktreeConfig(text string) error {
	if len(text) > maxConfig {
		return fault.TooLarge.Errorf("worktree.yaml can have %d KiB at most", maxConfig>>10)
	}
	if err := new(WorktreeConfig).parse([]byte(text)); err != nil {
		return fault.Invalid.Errorf("worktree.yaml, %v", err)
	}
	return nil
}

// ReadWorktreeConfig reads a workspace's .switchboard/worktree.yaml, which need not exist. A fault in it is of the
// kind Invalid, and names its line.
func ReadWorktreeConfig(workspace string) (WorktreeConfig, error) {
	config := WorktreeConfig{Copy: []string{}}
	path := filepath.Join(workspace, WorktreeConfigName)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || !isFolder(filepath.Dir(path)) {
		return config, nil
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxConfig) {
		return config, fault.Invalid.Errorf("%s must be a file of %d KiB at most", path, maxConfig>>10)
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = config.parse(data)
	}
	if err != nil {
		return WorktreeConfig{}, fault.Invalid.Errorf("%s, %v", path, err)
	}
	return config, nil
}

// checkPasted names what comes along from a web page or a chat, which YAML would misread or refuse with no cause given.
func checkPasted(data []byte) error {
	for i, line := range strings.Split(strings.TrimPrefix(string(data), "\uFEFF"), "\n") {
		if strings.HasPrefix(line, "```") {
			return fmt.Errorf("line %d: remove this Markdown fence", i+1)
		}
		if code, _, _ := strings.Cut(line, "#"); strings.ContainsRune(code, '\u00a0') {
			return fmt.Errorf("line %d: there is a no-break space (U+00A0): type a plain one", i+1)
		}
	}
	return nil
}

func refuse(at *yaml.Node, why string) error { return fmt.Errorf("line %d: %s", at.Line, why) }

// parse walks the nodes itself, because the decoder's errors speak of Go types.
func (c *WorktreeConfig) parse(data []byte) error {
	if err := checkPasted(data); err != nil {
		return err
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return yamlfile.Explain(err)
	}
	if err := decoder.Decode(&second); err != nil && !errors.Is(err, io.EOF) {
		return yamlfile.Explain(err)
	} else if err == nil && second.Content[0].Tag != "!!null" {
		return refuse(&second, "a second document begins: remove the --- line")
	}
	top := document.Content[0]
	if top.Kind != yaml.MappingNode && (top.Kind != yaml.ScalarNode || top.Tag != "!!null") {
		return refuse(top, "write the keys copy, setup, run and teardown")
	}
	return eachKey(top, c.parseKey)
}

func eachKey(mapping *yaml.Node, read func(key, value *yaml.Node) error) error {
	seen := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := pair[0]
		if seen[key.Value] {
			return refuse(key, key.Value+" is given twice: keep one")
		}
		seen[key.Value] = true
		if err := read(key, pair[1]); err != nil {
			return err
		}
	}
	return nil
}

func (c *WorktreeConfig) parseKey(key, value *yaml.Node) error {
	switch key.Value {
	case "copy":
		return c.parseCopy(value)
	case "setup":
		return parseLine(key, value, &c.Setup, "npm ci")
	case "run":
		return c.parseRun(value)
	case "teardown":
		return parseLine(key, value, &c.Teardown, "docker compose down")
	}
	return refuse(key, fmt.Sprintf("unknown key %q: the keys are copy, setup, run and teardown", key.Value))
}

func parseLine(key, value *yaml.Node, line *string, example string) error {
	if value.Decode(line) != nil {
		return refuse(value, key.Value+" must be a shell line, such as "+example)
	}
	*line = strings.TrimSpace(*line)
	return nil
}

func (c *WorktreeConfig) parseCopy(value *yaml.Node) error {
	if value.Kind != yaml.SequenceNode && value.Tag != "!!null" {
		return refuse(value, "copy must be a list, such as [.env]")
	}
	for _, item := range value.Content {
		if err := checkGlob(item.Value); err != nil {
			return refuse(item, err.Error())
		}
		c.Copy = append(c.Copy, item.Value)
	}
	return nil
}

var runName = regexp.MustCompile(`^\pL[\pL\pN_:.-]{0,39}$`)

const mostRunCommands = 20

func (c *WorktreeConfig) parseRun(run *yaml.Node) error {
	if run.Kind != yaml.MappingNode && run.Tag != "!!null" {
		return refuse(run, "run must name its commands, such as {dev: npm run dev}")
	}
	if len(run.Content) > 2*mostRunCommands {
		return refuse(run, fmt.Sprintf("run can have %d commands at most", mostRunCommands))
	}
	return eachKey(run, func(key, value *yaml.Node) error {
		if !runName.MatchString(key.Value) {
			return refuse(key, "a name under run is one word of up to 40 characters that begins with a letter, such as dev")
		}
		named := protocol.ConfiguredCommand{Name: key.Value}
		if err := parseLine(key, value, &named.Command, "npm run dev"); err != nil {
			return err
		}
		if named.Command == "" {
			return refuse(key, key.Value+" has no command")
		}
		c.Run = append(c.Run, named)
		return nil
	})
}
