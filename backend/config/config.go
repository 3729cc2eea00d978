// Package config holds the settings of a machine's sessions that can change while the daemon runs.
package config

import (
	"cmp"
	"sync/atomic"
	"time"

	"switchboard/backend/policy"
	"switchboard/backend/profile"
	"switchboard/sessions"
)

// Config is one version of them.
type Config struct {
	Policy   policy.Policy
	Profiles profile.Set
	// DefaultAgent may be empty.
	DefaultAgent string
	// DefaultMode is ask if empty.
	DefaultMode sessions.Mode
	// ModeUnchosen is set if config.yaml names none.
	ModeUnchosen bool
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
	// PullInterval is how often an active pull request is read. Zero means a minute.
	PullInterval time.Duration
	// AutoTitles is set if an agent that gives no title is asked for one.
	AutoTitles bool
	Sandbox    Sandbox
	// Budget is the default of each session and team run, and DailyBudget limits all of them together.
	Budget, DailyBudget sessions.Budget
	// LoopLimit is how often a call may have the same result before its session is stopped. Zero means any number of times.
	LoopLimit int
	// ResumeAfterLimit is set if work that a usage limit holds goes on at the reset.
	ResumeAfterLimit bool
	// MaxAgents is how many outside agents may work at once. Zero means as many as the machine's memory suits.
	MaxAgents int
	// MaxOpenAgents is how many may run at once, with those that wait. Zero means as many as the memory holds.
	MaxOpenAgents int

	// outdated is closed once another version is in force.
	outdated chan struct{}
}

// UsualLoopLimit is LoopLimit where config.yaml gives none.
const UsualLoopLimit = 25

// Outdated returns a channel that is closed once another version is in force.
func (c *Config) Outdated() <-chan struct{} { return c.outdated }

// Current holds the version that is in force. It is safe for concurrent use.
type Current struct{ config atomic.Pointer[Config] }

// New puts a first version in force.
func New(first Config) *Current {
	c := &Current{}
	c.Set(first)
	return c
}

// Get returns the version that is in force, which is not to be changed.
func (c *Current) Get() *Config { return c.config.Load() }

// Set puts another version in force.
func (c *Current) Set(next Config) {
	next.DefaultMode = cmp.Or(next.DefaultMode, sessions.ModeAsk)
	next.DefaultBehavior = cmp.Or(next.DefaultBehavior, sessions.NewTurn)
	next.IdleTimeout = cmp.Or(next.IdleTimeout, 15*time.Minute)
	next.TrashTime = cmp.Or(next.TrashTime, 30*24*time.Hour)
	next.EmptyTime = cmp.Or(next.EmptyTime, time.Hour)
	next.PullInterval = cmp.Or(next.PullInterval, time.Minute)
	next.MaxAgents = cmp.Or(next.MaxAgents, UsualMaxAgents())
	next.MaxOpenAgents = cmp.Or(next.MaxOpenAgents, max(AgentsThatFit(), 2*next.MaxAgents))
	next.outdated = make(chan struct{})
	if last := c.config.Swap(&next); last != nil {
		close(last.outdated)
	}
}
