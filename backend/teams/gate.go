package teams

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"switchboard/backend/agent"
	"switchboard/backend/builtin/tools"
	"switchboard/internal/jsonrpc"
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
		dir, tree := head.Session.Workspace, ""
		if repo, err := r.Checkouts.Of(r.ctx, sessions.Actor{}, head.Session); err == nil {
			// Without it, the result is tied to nothing, and shown so.
			tree, _ = r.Checkouts.Record(r.ctx, repo, r.session.ID, s.key)
		}
		if err := s.update(func(a *sessions.Attempt) { a.Tree = tree }); err != nil {
			return "", "", err
		}
		output, failed, err := s.runCommand(gate, dir)
		for _, name := range gate.Artifacts {
			if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
				failed = errors.Join(failed, fmt.Errorf("%s does not exist", name))
			}
		}
		if failed != nil {
			return fail, strings.TrimLeft(strings.TrimRight(output, "\n")+"\n"+failed.Error(), "\n"), err
		}
		return pass, output, err
	})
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
	limit, _ := timeoutOf(gate)
	box := tools.Box{Workspace: dir, Env: s.Env(), Ledger: s.Store}
	output, failed = box.Exec(s.ctx, gate.Command, limit.Seconds(), func(output string) { s.show(sessions.ToolRunning, strings.ToValidUTF8(output, "\uFFFD")) })
	return output, failed, nil
}

// approved is what was last approved under a worker's name in a workspace.
type approved struct {
	Definition string `json:"definition"`
	By         string `json:"by"`
	Gate       bool   `json:"gate,omitempty"`
}

// approvals reads those of a workspace, and adds more.
func (t *Teams) approvals(ctx context.Context, origin string, more map[string]approved) (map[string]approved, error) {
	t.approving.Lock()
	defer t.approving.Unlock()
	key, all := "roster of "+origin, map[string]approved{}
	text, err := t.backend.Store.Setting(ctx, key)
	if err = cmp.Or(err, json.Unmarshal([]byte(cmp.Or(text, "{}")), &all)); err != nil || len(more) == 0 {
		return all, err
	}
	maps.Copy(all, more)
	data, _ := json.Marshal(all)
	return all, t.backend.Store.SetSetting(key, string(data))
}

// approveRoster has a person approve each gate's command and each loose mode, and any gate that has changed.
func (r *run) approveRoster() error {
	known, err := r.teams.approvals(r.ctx, r.session.Origin(), nil)
	if err != nil {
		return err
	}
	// One refusal settles it, and withdraws the other requests.
	ctx, refuse := context.WithCancelCause(r.ctx)
	defer refuse(nil)
	results, err := together(r.workers, func(w sessions.Worker) (none result, _ error) {
		// The run's own definition is the one that was read at its start, so a later edit changes nothing here.
		definition, _ := json.Marshal([]any{w.Command, w.Artifacts, w.Agent, w.Mode})
		name := strings.ToLower(w.Name)
		was, seen := known[name]
		next := approved{string(definition), "nobody", w.Kind == sessions.GateStep}
		tool := asCommand(w, "Let the roster's gate "+w.Name+" run, now and in later runs", r.session.Workspace)
		switch {
		case was.Definition == next.Definition:
			return result{output: was.By}, nil
		case w.Kind == sessions.AgentStep && was.Gate:
			tool = described(fmt.Sprintf("The roster's gate %s has become an agent (%s). Let it work like this, now and in later runs", w.Name, strings.TrimSuffix(w.Agent+", "+string(w.Mode), ", ")), "worker", w)
		case w.Kind == sessions.AgentStep && w.Mode != sessions.ModeAuto && w.Mode != sessions.ModeYolo:
			return none, nil
		case w.Kind == sessions.AgentStep:
			tool = described(fmt.Sprintf("Let the roster's agent %s (%s) work in %s mode, now and in later runs", w.Name, w.Agent, w.Mode), "worker", w)
		case seen:
			tool.Title = "The roster's gate " + w.Name + " has changed. Let it run like this, now and in later runs"
		}
		if seen || w.Kind == sessions.AgentStep || len(w.Command) > 0 {
			answer, err := r.ask(ctx, agent.Request{Kind: sessions.ApprovalKind, Title: tool.Title, Tool: tool})
			if next.By = answer.By.Name; err != nil || answer.Status != sessions.Approved {
				refuse(cmp.Or(err, fmt.Errorf("nothing was run, because the roster's %s was %s", w.Name, answer.Status)))
				return none, context.Cause(ctx)
			}
		}
		_, err := r.teams.approvals(r.ctx, r.session.Origin(), map[string]approved{name: next})
		return result{output: next.By}, err
	})
	r.grants = map[string]sessions.Decider{}
	for i, w := range r.workers {
		r.grants[w.Name] = sessions.Decider{Kind: sessions.BySystem, Name: "a gate that " + results[i].output + " has approved"}
	}
	return err
}
