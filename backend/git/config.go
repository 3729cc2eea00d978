package git

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"switchboard/internal/fault"
)

const maxConfig = 64 << 10

// WorktreeConfig is a workspace's .switchboard/worktree.yaml.
type WorktreeConfig struct {
	// Copy lists globs, from the repository's top folder, of the files to copy into a new worktree.
	Copy []string `json:"copy"`
	// Setup is a shell line to run in a new worktree, or empty.
	Setup string `json:"setup"`
}

// ReadWorktreeConfig reads a workspace's .switchboard/worktree.yaml, which need not exist. A fault in it is of the
// kind Invalid, and names its line.
func ReadWorktreeConfig(workspace string) (WorktreeConfig, error) {
	config := WorktreeConfig{Copy: []string{}}
	path := filepath.Join(workspace, ".switchboard", "worktree.yaml")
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
		return WorktreeConfig{}, fault.Invalid.Errorf("%s, %s", path, strings.TrimPrefix(err.Error(), "yaml: "))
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

// parse walks the nodes itself, because the decoder's errors speak of Go types.
func (c *WorktreeConfig) parse(data []byte) error {
	refuse := func(at *yaml.Node, why string) error { return fmt.Errorf("line %d: %s", at.Line, why) }
	if err := checkPasted(data); err != nil {
		return err
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	if err := decoder.Decode(&second); err != nil && !errors.Is(err, io.EOF) {
		return err
	} else if err == nil && second.Content[0].Tag != "!!null" {
		return refuse(&second, "a second document begins: remove the --- line")
	}
	top := document.Content[0]
	if top.Kind != yaml.MappingNode && (top.Kind != yaml.ScalarNode || top.Tag != "!!null") {
		return refuse(top, "write the keys copy and setup")
	}
	seen := map[string]bool{}
	for i := 0; i < len(top.Content); i += 2 {
		key, value := top.Content[i], top.Content[i+1]
		switch {
		case seen[key.Value]:
			return refuse(key, key.Value+" is given twice: keep one")
		case key.Value != "copy" && key.Value != "setup":
			return refuse(key, fmt.Sprintf("unknown key %q: the keys are copy and setup", key.Value))
		case value.Tag == "!!null":
		case key.Value == "setup":
			if value.Decode(&c.Setup) != nil {
				return refuse(value, "setup must be a shell line, such as npm ci")
			}
			c.Setup = strings.TrimSpace(c.Setup)
		case value.Kind != yaml.SequenceNode:
			return refuse(value, "copy must be a list, such as [.env]")
		default:
			for _, item := range value.Content {
				if err := checkGlob(item.Value); err != nil {
					return refuse(item, err.Error())
				}
				c.Copy = append(c.Copy, item.Value)
			}
		}
		seen[key.Value] = true
	}
	return nil
}
