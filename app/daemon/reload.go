package daemon

import (
	"cmp"
	"context"
	"os"
	"reflect"
	"sync"

	"switchboard/backend/agents"
	"switchboard/backend/config"
	"switchboard/backend/policy"
	"switchboard/backend/settings"
)

// watchSettings keeps config.yaml in force until stop is called.
func (d *daemon) watchSettings(ctx context.Context, registry *agents.Registry, current *config.Current) (_ *settings.File, stop func()) {
	parse := func(data []byte) (func() []string, error) {
		next, err := parseConfig(data)
		apply := func() []string {
			registry.Configure(next.agents())
			current.Set(d.sessionConfig(next))
			return d.needsRestart(next)
		}
		return apply, err
	}
	file := settings.New(d.home.ConfigFile(), d.configText, parse, d.Log)
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { file.Watch(ctx) })
	return file, func() {
		cancel()
		watching.Wait()
	}
}

func (d *daemon) needsRestart(next Config) []string {
	changed := []string{}
	if !reflect.DeepEqual(next.Network, d.config.Network) {
		changed = append(changed, "the listener for other machines")
	}
	if next.Store != d.config.Store {
		changed = append(changed, "the store")
	}
	return changed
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
		AutoTitles: c.AutoTitles == nil || *c.AutoTitles, Budget: c.Budget, DailyBudget: c.DailyBudget,
		LoopLimit: *cmp.Or(c.LoopLimit, new(config.UsualLoopLimit)), MaxAgents: *cmp.Or(c.MaxAgents, new(0)),
		ResumeAfterLimit: c.ResumeAfterLimit == nil || *c.ResumeAfterLimit, MaxOpenAgents: *cmp.Or(c.MaxOpenAgents, new(0)),
	}
}
