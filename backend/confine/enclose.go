package confine

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"

	"switchboard/backend/agent"
	"switchboard/backend/agents"
	"switchboard/backend/sandbox"
	"switchboard/internal/proc"
	"switchboard/sessions"
)

// passing begins the names of the private folders of a sandbox that holds one command, or one side question.
const passing = "passing-"

// removeLeftovers removes those that a crash has left.
func removeLeftovers(home string) {
	for _, folder := range []string{gitFolders(home), transcriptFolders(home)} {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if isPassing, _ := filepath.Match(passing+"*", entry.Name()); isPassing {
				_ = os.RemoveAll(filepath.Join(folder, entry.Name()))
			}
		}
	}
}

// Enclose makes a sandbox like that of a session's agent, but without its login, for one command that ends by itself.
// Its requests go to the host.
func (c *Confine) Enclose(ctx context.Context, s sessions.Session, host agent.Asker, ledger proc.Ledger) (sandbox.Room, error) {
	return c.enclose(ctx, s, host, ledger, false)
}

// EncloseServer is Enclose for a command that goes on, and so is not left with a new file that a rule denies.
func (c *Confine) EncloseServer(ctx context.Context, s sessions.Session, host agent.Asker, ledger proc.Ledger) (sandbox.Room, error) {
	return c.enclose(ctx, s, host, ledger, true)
}

func (c *Confine) enclose(
	ctx context.Context, s sessions.Session, host agent.Asker, ledger proc.Ledger, isServer bool,
) (sandbox.Room, error) {
	cell := c.newCell(s, agent.Options{Ledger: ledger}, host)
	cell.key = passing + rand.Text()
	life, end := context.WithCancelCause(ctx)
	if err := cell.open(ctx, func(string) { end(sandbox.ErrExposed) }); err != nil {
		end(nil)
		return sandbox.Room{}, err
	}
	if !isServer {
		cell.lookout.setRunning(cell.key, true)
	}
	cell.setActivity(func(a *activity) { a.TurnBegan, a.IsInTurn = cell.began, true })
	cell.earlier()
	done := func() {
		end(nil)
		cell.close()
	}
	return sandbox.Room{Ledger: cell.ledger(), Life: life, Close: done}, nil
}

// ForAside returns the agent that answers a session's side questions. It is in a sandbox if the session's is, and so has
// the same login.
func (c *Confine) ForAside(s sessions.Session, chosen agent.Agent) agent.Agent {
	if _, isProgram := agents.As[agent.Program](c.options.Agents, s.Agent); !isProgram || !c.Holds(s) {
		return chosen
	}
	return confinedAgent{Agent: chosen, confine: c, session: s}
}

// confinedAgent is an agent all of whose programs start in a sandbox.
type confinedAgent struct {
	agent.Agent
	confine *Confine
	session sessions.Session
}

func (a confinedAgent) Start(ctx context.Context, options agent.Options, host agent.Host) (agent.Conversation, error) {
	cell := a.confine.newCell(a.session, options, host)
	if program, isProgram := agents.As[agent.Program](a.confine.options.Agents, a.session.Agent); isProgram {
		cell.needs = program.Needs()
		cell.whole = true
	}
	if options.Aside {
		folder, err := filepath.EvalSymlinks(options.Workspace)
		if err != nil {
			return nil, err
		}
		options.Workspace = folder
		cell.session = sessions.Session{ID: a.session.ID, Agent: a.session.Agent, Workspace: folder}
		cell.key = passing + rand.Text()
	}
	exposed := cell.askRenewal
	if options.Aside {
		// It has no tools.
		exposed = nil
	}
	if err := cell.open(ctx, exposed); err != nil {
		return nil, err
	}
	options.Ledger = cell.ledger()
	options.Sandbox = cell
	if options.Equipment != nil {
		// The gate knows whose it is, so no credential goes in.
		inside := *options.Equipment
		inside.Command = []string{sandbox.Program(), sandbox.ToolsCommand}
		inside.Env = map[string]string{}
		options.Equipment = &inside
	}
	conversation, err := a.Agent.Start(ctx, options, confinedHost{Host: host, cell: cell})
	if err != nil {
		cell.close()
		return nil, err
	}
	if !options.Aside {
		a.confine.setCell(a.session.ID, cell)
	}
	return confinedConversation{Conversation: conversation, cell: cell}, nil
}

type confinedConversation struct {
	agent.Conversation
	cell *cell
}

func (c confinedConversation) Outdated() bool {
	perishable, ok := c.Conversation.(agent.Perishable)
	return ok && perishable.Outdated()
}

func (c confinedConversation) LacksRules() bool {
	perishable, ok := c.Conversation.(agent.Perishable)
	return ok && perishable.LacksRules()
}

func (c confinedConversation) Close() error {
	defer c.cell.close()
	if !c.cell.options.Aside {
		defer c.cell.confine.setCell(c.cell.session.ID, nil)
	}
	return c.Conversation.Close()
}
