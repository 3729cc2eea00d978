package daemon

import (
	"os"
	"reflect"
	"sync"

	"switchboard/backend/agents"
	"switchboard/backend/config"
	"switchboard/backend/policy"
)

// reloader returns what puts config.yaml in force again, and says which changes need a restart.
// A file with a fault changes nothing.
func (d *daemon) reloader(registry *agents.Registry, current *config.Current) func() ([]string, error) {
	var mu sync.Mutex
	return func() ([]string, error) {
		mu.Lock()
		defer mu.Unlock()
		next, err := LoadConfig(d.home)
		if err != nil {
			return nil, err
		}
		registry.Configure(next.agents())
		current.Set(d.sessionConfig(next))
		afterRestart := []string{}
		if !reflect.DeepEqual(next.Network, d.config.Network) {
			afterRestart = append(afterRestart, "the listener for other machines")
		}
		if next.Store != d.config.Store {
			afterRestart = append(afterRestart, "the store")
		}
		return afterRestart, nil
	}
}

func (c Config) agents() agents.Config { return agents.Config{Outside: c.Agents, Builtin: c.Builtin} }

func (d *daemon) sessionConfig(c Config) config.Config {
	// Without it, the program is still known by its usual names.
	program, _ := os.Executable()
	return config.Config{
		Policy: policy.Policy{
			Home: string(d.home), Worktrees: d.home.Path("worktrees"), AgentHomes: c.agents().Homes(), Program: program,
		},
		Profiles: c.Profiles, DefaultAgent: c.DefaultAgent, DefaultMode: c.mode, DefaultBehavior: c.DefaultBehavior,
		ApprovalTimeout: c.ApprovalTimeout, IdleTimeout: c.idle, TrashTime: c.trash, EmptyTime: c.empty,
		PullInterval: c.pulls, Sandbox: c.Sandbox, ModeUnchosen: c.DefaultMode == "",
		AutoTitles: c.AutoTitles == nil || *c.AutoTitles,
	}
}
