package acp

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

// A provider's key in the daemon's environment is there for the built-in agent. Claude Code would prefer it to
// the user's subscription, so every agent starts without it, and gets it only if it then has no login.

const loginReportTime = 15 * time.Second

// loginReport is what an agent says of its login, in an extension that the Claude Code and Codex adapters have.
type loginReport struct {
	// Kind is none, account, api_key, gateway or external.
	Kind  string
	Label string
}

// login is what is known of how an agent pays.
type login struct {
	loggedIn *bool
	label    string
	// keys names the variables with a provider's key that it uses.
	keys []string
}

// withheldKeys lists the variables that the agent's environment lacks.
func (p *program) withheldKeys() []string {
	return slices.DeleteFunc(p.providerKeys(), func(name string) bool {
		_, named := p.config.Env[name]
		return named || os.Getenv(name) == ""
	})
}

// spareKeys lists the withheld variables that the agent could use in place of a login.
// A further account gets none, since it is there for its login.
func (p *program) spareKeys() []string {
	if p.isAccount() {
		return nil
	}
	return p.usable(p.withheldKeys())
}

// hasKey reports whether it is worth starting the agent again, on a key, if it has no login.
func (p *program) hasKey() bool { return len(p.spareKeys()) > 0 || p.keyToLogInWith() != "" }

// keyToLogInWith names the variable with a key that the agent uses only when it is told to, if there is one.
func (p *program) keyToLogInWith() string {
	if p.KeyLogin == nil {
		return ""
	}
	env := p.environment()
	for _, name := range p.KeyLogin.Variables {
		isSet := slices.ContainsFunc(env, func(pair string) bool { return strings.HasPrefix(pair, name+"=") && pair != name+"=" })
		if isSet || slices.Contains(p.spareKeys(), name) {
			return name
		}
	}
	return ""
}

// logInByKey tells an agent that was started on a key to use it, if it has to be told.
func (c *conversation) logInByKey(ctx context.Context) error {
	if !c.onKey || c.program.keyToLogInWith() == "" {
		return nil
	}
	c.awaitLogin(ctx)
	if report := c.loginReport.Load(); report != nil && report.Kind != "none" {
		return nil
	}
	if c.keyProblem != nil {
		c.noteLogin(false)
		return fault.Unauthorized.Errorf("%s is not logged in, and %v: %s", c.program.Title, c.keyProblem, c.loginAdvice())
	}
	return c.peer.Call(ctx, "authenticate", object{"methodId": c.program.KeyLogin.Method}, nil)
}

// namedKeys lists the variables that its env hands over.
func (p *program) namedKeys() []string {
	return p.usable(slices.DeleteFunc(p.providerKeys(), func(name string) bool { return p.config.Env[name] == "" }))
}

func (p *program) usable(keys []string) []string {
	return slices.DeleteFunc(keys, func(name string) bool { return p.OnlyKey != "" && name != p.OnlyKey })
}

// environment is the daemon's without the withheld keys, under the preset's and the user's settings.
func (p *program) environment() []string {
	withheld := p.withheldKeys()
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(withheld, name)
	})
	for _, settings := range []map[string]string{p.Env, p.ownEnv()} {
		for name, value := range settings {
			// This passes on the daemon's own value, so that config.yaml need not hold a secret.
			if value != "$"+name {
				env = append(env, name+"="+value)
			}
		}
	}
	return env
}

// lacksLogin reports whether an agent that has shaken hands is known to have no login of its own.
func (c *conversation) lacksLogin(ctx context.Context) bool {
	if c.program.HasLogin != nil {
		return !c.program.HasLogin(c.program.ownEnv())
	}
	if !c.reportsLogin {
		return false
	}
	c.awaitLogin(ctx)
	report := c.loginReport.Load()
	// A gateway is a provider in the agent's own configuration, which takes its key from the environment.
	return report != nil && (report.Kind == "none" || report.Kind == "gateway")
}

func (c *conversation) awaitLogin(ctx context.Context) {
	select {
	case <-c.loginKnown:
	case <-time.After(loginReportTime):
	case <-c.Ended():
	case <-ctx.Done():
	}
}

// hearLogin is called with mu held.
func (c *conversation) hearLogin(report loginReport) {
	first := c.loginReport.Swap(&report) == nil
	c.usage.Notional = report.Kind == "account"
	c.noteLogin(report.Kind != "none")
	if first {
		close(c.loginKnown)
	}
}

func (c *conversation) noteLogin(loggedIn bool) {
	// A sandbox has a login of its own, which says nothing of the usual one.
	if c.options.Sandbox != nil {
		return
	}
	report := cmp.Or(c.loginReport.Load(), &loginReport{})
	next := login{loggedIn: &loggedIn}
	if loggedIn {
		next.label = sessions.Cut(report.Label, 100)
	}
	if loggedIn && report.Kind != "account" && report.Kind != "external" {
		next.keys = slices.Concat(c.program.namedKeys(), c.handedKeys)
		if name := c.program.keyToLogInWith(); c.onKey && name != "" && report.Kind == "api_key" {
			next.keys = []string{name}
		}
	}
	c.program.mu.Lock()
	defer c.program.mu.Unlock()
	c.program.lastLogin = next
}
