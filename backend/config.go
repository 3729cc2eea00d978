package backend

import (
	"cmp"
	"time"

	"switchboard/backend/policy"
	"switchboard/backend/profile"
	"switchboard/sessions"
)

// Config is what can change while a backend runs.
type Config struct {
	Policy   policy.Policy
	Profiles profile.Set
	// DefaultAgent may be empty.
	DefaultAgent string
	// DefaultMode is ask if empty.
	DefaultMode sessions.Mode
	// DefaultBehavior is newTurn if empty.
	DefaultBehavior sessions.Behavior
	// ApprovalTimeout is the default for new sessions. If empty, requests wait for ever.
	ApprovalTimeout string
	// IdleTimeout is how long an idle agent's process is kept. Zero means 15 minutes.
	IdleTimeout time.Duration
	// TrashTime is how long a session stays in the trash. Zero means 30 days.
	TrashTime time.Duration
	// EmptyTime is how long a session that was never used is kept. Zero means an hour.
	EmptyTime time.Duration
}

func (c Config) withDefaults() *Config {
	c.DefaultMode = cmp.Or(c.DefaultMode, sessions.ModeAsk)
	c.DefaultBehavior = cmp.Or(c.DefaultBehavior, sessions.NewTurn)
	c.IdleTimeout = cmp.Or(c.IdleTimeout, 15*time.Minute)
	c.TrashTime = cmp.Or(c.TrashTime, 30*24*time.Hour)
	c.EmptyTime = cmp.Or(c.EmptyTime, time.Hour)
	return &c
}

// Config returns the present configuration, which is not to be changed.
func (b *Backend) Config() *Config { return b.config.Load() }

// Configure replaces it. The processes of the agents for which changed says so are started afresh,
// and resumed, before their next turn.
func (b *Backend) Configure(config Config, changed func(agent string) bool) {
	b.config.Store(config.withDefaults())
	b.everyLive(func(s *session) {
		if s.agent != nil && changed(s.state.Session.Agent) {
			s.agent.outdated = true
		}
	})
}
