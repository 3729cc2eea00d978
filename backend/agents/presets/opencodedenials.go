package presets

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"
)

// opencode takes the last rule that matches, and a key of OPENCODE_PERMISSION replaces the same key of the user's.
// So the user's rules are given again after Switchboard's, with "ask" for each "allow".

// opencodeLastAsk ends the keys that make it ask.
const opencodeLastAsk = `"*_*":"ask",`

// keepOpencodeDenials has opencode itself merge the many files that it takes settings from.
func keepOpencodeDenials(ctx context.Context, cmd *exec.Cmd, query Query) error {
	at := slices.IndexFunc(cmd.Env, func(setting string) bool {
		return strings.HasPrefix(setting, opencodePermission+"=") && strings.Contains(setting, opencodeLastAsk)
	})
	subcommand := slices.Index(cmd.Args, "acp")
	if at < 0 || subcommand < 0 {
		return nil
	}
	var config struct{ Permission members }
	err := query(ctx, &config, func(debug *exec.Cmd) {
		debug.Args = append(debug.Args[:subcommand], "debug", "config")
		debug.Env = append(debug.Env, opencodePermission+"={}", "OPENCODE_PURE=1")
	})
	if err != nil {
		return fmt.Errorf("its own permissions could not be read, because `opencode debug config` failed: %w", err)
	}
	var ours members
	if err := json.Unmarshal([]byte(strings.TrimPrefix(cmd.Env[at], opencodePermission+"=")), &ours); err != nil {
		return fmt.Errorf("%s: %w", opencodePermission, err)
	}
	again, err := restate(config.Permission, ours)
	if err != nil {
		return fmt.Errorf("its own permissions could not be read: %w", err)
	}
	if len(again) > 0 {
		cmd.Env[at] = strings.Replace(cmd.Env[at], opencodeLastAsk, opencodeLastAsk+again.text()+",", 1)
	}
	return nil
}

// restate returns those of the user's rules that ours would override, under keys that no user writes.
func restate(theirs, ours members) (members, error) {
	var again members
	patternsOf := map[string]members{}
	for _, rule := range theirs {
		patterns := members{{"*", rule.value}}
		if bytes.HasPrefix(rule.value, []byte("{")) {
			if err := json.Unmarshal(rule.value, &patterns); err != nil {
				return nil, err
			}
		}
		for _, tool := range overridden(rule.key, ours) {
			for _, pattern := range patterns {
				action := bytes.Replace(pattern.value, []byte("allow"), []byte("ask"), 1)
				patternsOf[tool] = patternsOf[tool].endingWith(pattern.key, action)
			}
			// A final " *" also matches nothing at all.
			again = again.endingWith(tool+" *", []byte("{"+patternsOf[tool].text()+"}"))
		}
	}
	return again, nil
}

// overridden returns the tools that a key of the user's names, among those for which ours ask.
func overridden(key string, ours members) []string {
	var tools []string
	for _, rule := range ours {
		if matches, _ := path.Match(key, rule.key); matches && string(rule.value) == `"ask"` {
			tools = append(tools, rule.key)
		}
	}
	if tools == nil && strings.ContainsAny(key, "_*") {
		return []string{key}
	}
	return tools
}

// members is a JSON object whose order matters.
type members []member

type member struct {
	key   string
	value json.RawMessage
}

func (m *members) UnmarshalJSON(data []byte) error {
	*m = nil
	decoder := json.NewDecoder(bytes.NewReader(data))
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		next := member{key: fmt.Sprint(key)}
		if err := decoder.Decode(&next.value); err != nil {
			return err
		}
		*m = append(*m, next)
	}
	return nil
}

func (m members) endingWith(key string, value json.RawMessage) members {
	others := slices.DeleteFunc(m, func(other member) bool { return other.key == key })
	return append(others, member{key, value})
}

// text leaves out the braces.
func (m members) text() string {
	var parts []string
	for _, one := range m {
		// A text can always be encoded.
		key, _ := json.Marshal(one.key)
		parts = append(parts, string(key)+":"+string(one.value))
	}
	return strings.Join(parts, ",")
}
