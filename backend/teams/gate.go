package teams

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"switchboard/backend/agent"
	"switchboard/backend/builtin/tools"
	"switchboard/backend/sandbox"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/internal/proc"
	"switchboard/sessions"
)

// described returns a request that is about no command.
func described(title, field string, value any) *sessions.Tool {
	input, _ := jsonrpc.Marshal(map[string]any{field: value})
	return &sessions.Tool{Name: "team", Kind: sessions.ToolOther, Title: title, Status: sessions.ToolPending, Input: input}
}

// asCommand shows a gate's words as a shell would need them, which is also how deny rules read them.
func asCommand(gate sessions.Worker, title, dir string) *sessions.Tool {
	tool := described(title, "gate", gate)
	var words []string
	for _, word := range gate.Command {
		// Only a word with a null byte cannot be quoted, and it cannot be run either.
		quoted, _ := syntax.Quote(word, syntax.LangBash)
		words = append(words, quoted)
	}
	if words != nil {
		tool.Kind, tool.Command, tool.Cwd = sessions.ToolExecute, strings.Join(words, " "), dir
	}
	return tool
}

// gate runs a gate in the workspace, or on one agent's result.
func (r *run) gate(step sessions.Step, agentName string) (result, error) {
	gate, _ := r.workers.find(step.Worker)
	a := sessions.Attempt{Step: step.Name, Kind: step.Kind, For: agentName, SessionID: r.plan.Members[agentName]}
	return r.attempt(a, strings.TrimSuffix(step.Name+" on "+agentName, " on "), func(s *slot) (string, string, error) {
		head, err := r.Store.Head(r.ctx, cmp.Or(a.SessionID, r.session.ID))
		if err != nil {
			return "", "", err
		}
		dir := head.Session.Workspace
		output, failed, err := s.check(gate, head.Session, !r.isBesideAgent(step))
		for _, name := range gate.Artifacts {
			if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
				failed = errors.Join(failed, fmt.Errorf("%s does not exist", name))
			}
		}
		if failed != nil {
			return fail, strings.TrimLeft(strings.TrimRight(output, "\n")+"\n"+fault.Text(failed), "\n"), err
		}
		return pass, output, err
	})
}

// isBesideAgent reports whether a step is in a group with one that an agent does.
func (r *run) isBesideAgent(step sessions.Step) bool {
	return slices.ContainsFunc(r.plan.Steps, func(group sessions.Step) bool {
		return slices.ContainsFunc(group.Parallel, func(inner sessions.Step) bool { return inner.Name == step.Name }) &&
			slices.ContainsFunc(group.Parallel, func(inner sessions.Step) bool { return inner.Kind == sessions.AgentStep })
	})
}

// check runs a gate on a session's files, and ties the attempt to them. If no agent is at work there meanwhile,
// what changes is the gate's by-product, and nobody's work.
func (s *slot) check(gate sessions.Worker, of sessions.Session, alone bool) (output string, failed, _ error) {
	if alone {
		done := s.Checkouts.Apart(s.ctx, of)
		defer done(context.WithoutCancel(s.ctx))
	}
	// Without it, the result is tied to nothing, and shown so.
	tree, _ := s.Checkouts.Record(s.ctx, of, s.session.ID)
	if err := s.update(func(a *sessions.Attempt) { a.Tree = tree }); err != nil {
		return "", nil, err
	}
	output, failed, err := s.runCommand(gate, of.Workspace)
	if err != nil || !alone || tree == "" {
		return output, failed, err
	}
	// The files that a member has added meanwhile are no by-product.
	if woke, err := s.wokeSince(s.current()); err != nil || woke {
		return output, failed, err
	}
	if grown := s.Checkouts.RecordIfOnlyGrown(s.ctx, of, s.session.ID, tree); grown != "" {
		err = s.update(func(a *sessions.Attempt) { a.Tree = grown })
	}
	return output, failed, err
}

func (s *slot) runCommand(gate sessions.Worker, dir string) (output string, failed, _ error) {
	if len(gate.Command) == 0 {
		return "", nil, nil
	}
	tool := asCommand(gate, s.shown.Title, dir)
	s.shown.Kind, s.shown.Command, s.shown.Cwd = tool.Kind, tool.Command, dir
	answer, err := s.ask(s.ctx, agent.Request{Kind: sessions.ApprovalKind, CallID: s.key, Title: tool.Title, Tool: tool, Granted: new(s.grants[gate.Name])})
	if err != nil || answer.Status != sessions.Approved {
		return "", nil, cmp.Or(err, fmt.Errorf("the gate %s was %s by %s", gate.Name, answer.Status, answer.By.Name))
	}
	for renewals := 0; ; renewals++ {
		output, failed, err = s.runOnce(gate, dir)
		// Only a change outside ends it so, which says nothing of the work.
		if !errors.Is(failed, sandbox.ErrExposed) || renewals == sandbox.MostRenewals {
			return output, failed, err
		}
	}
}

func (s *slot) runOnce(gate sessions.Worker, dir string) (output string, failed, _ error) {
	member, isConfined, err := s.confinedIn(dir)
	if err != nil {
		return "", nil, err
	}
	room := sandbox.NoRoom(s.ctx, proc.For(s.Store, s.session.ID))
	if isConfined {
		room, err = s.Sandboxes.Enclose(s.ctx, member, s.host, room.Ledger)
		if err != nil {
			return "", nil, err
		}
	}
	defer room.Close()
	limit, _ := timeoutOf(gate)
	box := tools.Box{Workspace: dir, Env: s.Env(), Ledger: room.Ledger}
	show := func(output string) { s.show(sessions.ToolRunning, strings.ToValidUTF8(output, "\uFFFD")) }
	output, failed = box.Exec(room.Life, gate.Command, limit.Seconds(), show)
	return output, room.Explain(failed), nil
}

// confinedIn returns a member that works in a folder from a sandbox. A gate would run what that has written.
func (r *run) confinedIn(dir string) (_ sessions.Session, found bool, _ error) {
	for _, name := range slices.Sorted(maps.Keys(r.plan.Members)) {
		head, err := r.Store.Head(r.ctx, r.plan.Members[name])
		if err != nil {
			return sessions.Session{}, false, err
		}
		if head.Session.Workspace == dir && r.Sandboxes.Holds(head.Session) {
			return head.Session, true, nil
		}
	}
	return sessions.Session{}, false, nil
}
