package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"switchboard/internal/names"

	"go.yaml.in/yaml/v3"

	"switchboard/app/homedir"
	"switchboard/backend/acp"
	"switchboard/backend/builtin"
	"switchboard/backend/config"
	"switchboard/backend/profile"
	"switchboard/hub/network"
	"switchboard/internal/fault"
	"switchboard/internal/yamlfile"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

// Config is config.yaml. Every key is optional.
type Config struct {
	// An agent of your own, a further account, or what to change about the preset of this name.
	Agents map[string]acp.Config `yaml:"agents"`
	// The agent of a new session that names none. Without it, that is the first one available.
	DefaultAgent string `yaml:"default_agent"`
	// The mode of a new session: ask, auto, sandbox, yolo or plan. Without it you are asked once, and scripts get ask.
	DefaultMode string `yaml:"default_mode"`
	// What a prompt does during a turn: newTurn (the default), followUp or steer.
	DefaultBehavior sessions.Behavior `yaml:"default_behavior"`
	// How long a new session's requests wait for an answer before they are refused. Without it, they wait for ever.
	ApprovalTimeout string `yaml:"approval_timeout"`
	// How long an idle agent's process is kept. The default is 15m.
	IdleTimeout string `yaml:"idle_timeout"`
	// How long a deleted session stays in the trash. The default is 720h, which is 30 days.
	TrashTime string `yaml:"trash_time"`
	// How long a session is kept that has no name and never had a prompt. The default is 1h.
	EmptySessionTime string `yaml:"empty_session_time"`
	// How often GitHub is asked about a pull request that is active. The default is 1m.
	PullInterval string `yaml:"pull_request_interval"`
	// Whether an agent that gives no title is asked for one, which takes a short request. The default is true.
	AutoTitles *bool `yaml:"auto_titles"`
	// What each session and team run may spend, unless it has a budget of its own. Without it there is no limit.
	Budget sessions.Budget `yaml:"budget"`
	// What all sessions of the machine may spend in a day. It has only cost and tokens.
	DailyBudget sessions.Budget `yaml:"daily_budget"`
	// How often in a row a call may have the same result before its session is stopped. The default is 25, and 0 stops none.
	LoopLimit *int `yaml:"loop_limit"`
	// Whether work that a usage limit holds goes on when the limit resets. The default is true.
	ResumeAfterLimit *bool `yaml:"resume_after_limit"`
	// How many outside agents may work at once. By default they may fill half of the memory, at 570 MB each.
	MaxAgents *int `yaml:"max_agents"`
	// How many outside agents may run at once, with those that wait for you or for a timer. By default they may fill the memory,
	// or be twice max_agents if that is more.
	MaxOpenAgents *int `yaml:"max_open_agents"`
	// An execution profile, which restricts a session, a device or a hub. What it leaves out is not restricted.
	Profiles profile.Set `yaml:"profiles"`
	// What an agent in the sandbox gets beyond the usual.
	Sandbox config.Sandbox `yaml:"sandbox"`
	// The URL of a PostgreSQL database, which makes this daemon a team hub. SWITCHBOARD_STORE comes before it.
	Store   string           `yaml:"store"`
	Network network.Settings `yaml:",inline"`
	Builtin builtin.Config   `yaml:",inline"`

	mode                      sessions.Mode
	idle, trash, empty, pulls time.Duration
}

// LoadConfig reads a home's config.yaml. A fault in it is of the kind Invalid, and names its line.
func LoadConfig(home homedir.Home) (Config, error) {
	config, _, err := readConfig(home)
	return config, err
}

// readConfig is LoadConfig, and also returns the text that it read.
func readConfig(home homedir.Home) (Config, []byte, error) {
	data, err := os.ReadFile(home.ConfigFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Config{}, nil, fault.Invalid.Errorf("%v", err)
	}
	config, err := parseConfig(data)
	if err != nil {
		return config, nil, fault.Invalid.Errorf("%s, %v", home.ConfigFile(), err)
	}
	return config, data, nil
}

func parseConfig(data []byte) (Config, error) {
	var config Config
	if err := yamlfile.Decode(data, &config); err != nil {
		return config, err
	}
	keys, err := checkFilled(data)
	if err == nil {
		keys, err = config.check()
	}
	if err != nil {
		return config, fmt.Errorf("line %d: %s: %w", lineOf(data, keys), strings.Join(keys, "."), err)
	}
	return config, nil
}

// StoreURL returns the database that makes the daemon a team hub, or "".
func (c Config) StoreURL() string { return cmp.Or(os.Getenv("SWITCHBOARD_STORE"), c.Store) }

// checkFilled refuses a profile's key with no value, which would look like a restriction and be none.
func checkFilled(data []byte) (keys []string, _ error) {
	var file struct{ Profiles map[string]map[string]any }
	// It has been decoded once, and more strictly.
	_ = yaml.Unmarshal(data, &file)
	for name, p := range file.Profiles {
		for key, value := range p {
			if value == nil {
				return []string{"profiles", name, key}, errors.New("it has no value: give one, such as [] for no tools, or remove the key")
			}
		}
	}
	return nil, nil
}

// check returns the first fault in the values, and the keys that lead to it.
func (c *Config) check() (keys []string, err error) {
	for name, agent := range c.Agents {
		if err := agent.Check(name); err != nil {
			return []string{"agents", name}, err
		}
	}
	_, configured := acp.WithAccounts(c.Agents)[c.DefaultAgent]
	isKnown := configured || c.DefaultAgent == builtin.Name || acp.IsPreset(c.DefaultAgent)
	if c.DefaultAgent != "" && !isKnown {
		return []string{"default_agent"}, fmt.Errorf("there is no agent %q: name a preset in lower case, or one under agents", c.DefaultAgent)
	}
	c.mode, err = sessions.ParseMode(cmp.Or(c.DefaultMode, "ask"))
	if err != nil {
		return []string{"default_mode"}, err
	}
	err = cmp.Or(c.DefaultBehavior, sessions.NewTurn).Check()
	if err != nil {
		return []string{"default_behavior"}, err
	}
	_, err = sessions.ParseTimeout(c.ApprovalTimeout)
	if err != nil {
		return []string{"approval_timeout"}, err
	}
	for name, p := range c.Profiles {
		if !names.Valid(name) {
			return []string{"profiles", name}, errors.New("a name takes up to 64 letters, digits, dots, dashes and underscores")
		}
		if key, err := profile.Check(&p, c.Builtin.CheckTools); err != nil {
			return []string{"profiles", name, key}, err
		}
		c.Profiles[name] = p
	}
	if keys, err := c.checkLimits(); err != nil {
		return keys, err
	}
	if keys, err := c.Builtin.Check(); err != nil {
		return keys, err
	}
	if key, err := c.Sandbox.Check(); err != nil {
		return []string{"sandbox", key}, err
	}
	if key, err := c.Network.Check(); err != nil {
		return []string{key}, err
	}
	if _, err := store.NewPostgres(c.Store); err != nil && c.Store != "" {
		return []string{"store"}, err
	}
	c.trash, err = sessions.ParseTimeout(c.TrashTime)
	if err != nil {
		return []string{"trash_time"}, err
	}
	c.empty, err = sessions.ParseTimeout(c.EmptySessionTime)
	if err != nil {
		return []string{"empty_session_time"}, err
	}
	if c.pulls, err = sessions.ParseTimeout(c.PullInterval); err != nil {
		return []string{"pull_request_interval"}, err
	}
	c.idle, err = sessions.ParseTimeout(c.IdleTimeout)
	return []string{"idle_timeout"}, err
}

// checkLimits is check for what bounds the work that nobody watches.
func (c *Config) checkLimits() (keys []string, _ error) {
	if part, err := c.Budget.Check(); err != nil {
		return []string{"budget", string(part)}, err
	}
	if part, err := c.DailyBudget.Check(); err != nil {
		return []string{"daily_budget", string(part)}, err
	}
	switch {
	case c.DailyBudget.Time != "":
		return []string{"daily_budget", "time"}, errors.New("a day's budget has only cost and tokens")
	case c.LoopLimit != nil && *c.LoopLimit != 0 && *c.LoopLimit < 3:
		return []string{"loop_limit"}, errors.New("give a number from 3 up, or 0 to stop no loop")
	case c.MaxAgents != nil && *c.MaxAgents < 1:
		return []string{"max_agents"}, errors.New("give a number from 1 up, or remove the key to go by the machine's memory")
	case c.MaxOpenAgents != nil && *c.MaxOpenAgents < 1:
		return []string{"max_open_agents"}, errors.New("give a number from 1 up, or remove the key to go by the machine's memory")
	}
	return nil, nil
}

// lineOf returns the line of the key that a path of keys leads to, in a file that has been decoded once.
func lineOf(data []byte, keys []string) (line int) {
	var document yaml.Node
	_ = yaml.Unmarshal(data, &document)
	node := document.Content[0]
	for _, key := range keys {
		for i := 0; i+1 < len(node.Content); i += 2 {
			if node.Content[i].Value == key {
				line, node = node.Content[i].Line, node.Content[i+1]
				break
			}
		}
	}
	return line
}
