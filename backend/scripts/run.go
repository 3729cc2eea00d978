package scripts

import (
	"context"
	"maps"

	"switchboard/backend/agent"
	"switchboard/backend/live"
	"switchboard/backend/sandbox"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/internal/proc"
	"switchboard/internal/setting"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	settingName = "scripts"
	// These begin the keys of approvals.
	runKey, teardownKey = "run", "remove"
)

type approval struct {
	Command string `json:"command"`
	By      string `json:"by"`
}

// run is a command that is about to run for a session. A worktree whose sessions are gone has a stand-in with no id.
type run struct {
	*Scripts
	protocol.ConfiguredCommand
	session sessions.Session
	inside  bool
	// key is what its approval is kept under. It is empty where an approval holds only once, and no earlier one counts.
	key string
}

func (sc *Scripts) newRun(s sessions.Session, command protocol.ConfiguredCommand, kind string) run {
	r := run{Scripts: sc, ConfiguredCommand: command, session: s}
	if s.ID == "" {
		// Its files may be the work of an agent that was trusted only with a sandbox.
		return r
	}
	r.inside = sc.options.Sandboxes.Requires(s) || sc.options.Sandboxes.Holds(s)
	if !sc.options.Checkouts.IsForeign(s) {
		r.key = kind + " " + command.Name + " " + s.Origin()
	}
	return r
}

// granted returns what spares a person the question, if anything does.
func (r run) granted() *sessions.Decider {
	if r.inside && r.session.Mode == sessions.ModeSandbox {
		return &sessions.Decider{Kind: sessions.ByMode, Name: string(sessions.ModeSandbox)}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := r.approved[r.key]; last.Command == r.Command {
		return new(sessions.SystemDecider("a command in worktree.yaml that " + last.By + " has approved"))
	}
	return nil
}

func (r run) describe() protocol.Script {
	return protocol.Script{ConfiguredCommand: r.ConfiguredCommand, NeedsApproval: r.granted() == nil, Sandboxed: r.inside}
}

// approve refuses the command unless it was approved before or is the one that the actor has seen, and no rule denies it.
func (r run) approve(actor sessions.Actor, seen string) error {
	if err := r.options.CheckByHand(r.session); err != nil {
		return err
	}
	if granted := r.granted(); granted != nil {
		return r.decide(*granted)
	}
	if seen != r.Command {
		return fault.Forbidden.Errorf("the command %s in worktree.yaml needs a person's approval as it is now: %.300s", r.Name, r.Command)
	}
	if err := r.decide(actor.Decider()); err != nil {
		return err
	}
	return r.remember(actor.Device)
}

// remember keeps no approval that was given for a sandbox.
func (r run) remember(by string) error {
	if r.key == "" || r.inside {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	next := maps.Clone(r.approved)
	next[r.key] = approval{r.Command, by}
	if err := setting.Save(r.options.Store, settingName, next); err != nil {
		return err
	}
	r.approved = next
	return nil
}

// decide puts the command before the deny rules, and the decision in the audit.
func (r run) decide(granted sessions.Decider) error {
	input, _ := jsonrpc.Marshal(map[string]string{"command": r.Command})
	tool := sessions.Tool{
		Name: "shell", Kind: sessions.ToolExecute, Title: r.Command, Status: sessions.ToolCompleted,
		Input: input, Command: r.Command, Cwd: r.session.Workspace,
	}
	request := agent.Request{Kind: sessions.ApprovalKind, Tool: &tool, Operators: true, Granted: &granted}
	asked := sessions.Interaction{
		ID: sessions.NewID(), SessionID: r.session.ID, CreatedAt: sessions.Now(), Kind: sessions.ApprovalKind, Status: sessions.Pending,
		Title: "Run " + r.Name + " from .switchboard/worktree.yaml",
	}
	status, by := r.options.Decide(r.session, &asked, request)
	if r.session.ID != "" {
		err := r.options.Sessions.Change(r.session.ID, func(s *live.Session) error {
			asked.Tool = s.Entries.Preview(tool)
			s.Emit(sessions.InteractionRequested, sessions.Payload{Interaction: &asked})
			s.Settle(asked.ID, status, sessions.Resolution{By: by})
			return nil
		})
		if err != nil {
			return err
		}
	}
	if status != sessions.Approved {
		return fault.Forbidden.Errorf("the command %s in worktree.yaml is denied by the %s %s", r.Name, by.Kind, by.Name)
	}
	return nil
}

// encloser is one of the ways in which Sandboxes makes a room.
type encloser func(context.Context, sessions.Session, agent.Asker, proc.Ledger) (sandbox.Room, error)

// room returns where the command is to be started.
func (r run) room(ctx context.Context, enclose encloser) (sandbox.Room, error) {
	ledger := proc.With(proc.For(r.options.Store, r.session.ID), r.options.Ports.ForScript(r.session))
	if !r.inside {
		return sandbox.NoRoom(ctx, ledger), nil
	}
	return enclose(ctx, r.session, asker{r.options.Sessions, r.session.ID}, ledger)
}

// asker takes a sandbox's requests to a session, whether or not that has an agent.
type asker struct {
	sessions  *live.Sessions
	sessionID string
}

func (a asker) Ask(ctx context.Context, request agent.Request) <-chan agent.Answer {
	answer := make(chan agent.Answer, 2)
	request.Lasting = true
	err := a.sessions.Change(a.sessionID, func(s *live.Session) error {
		s.Ask(ctx, request, answer)
		return nil
	})
	if err != nil {
		answer <- agent.Answer{Status: sessions.Withdrawn, By: sessions.SystemDecider(err.Error())}
	}
	return answer
}

func (a asker) Notice(text string) {
	// A session that is gone needs none.
	_ = a.sessions.Change(a.sessionID, func(s *live.Session) error {
		s.Add(sessions.Notice(text))
		return nil
	})
}
