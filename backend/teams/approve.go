package teams

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"switchboard/backend/agent"
	"switchboard/internal/setting"
	"switchboard/sessions"
)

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
	if err := setting.Load(ctx, t.Store, key, &all); err != nil || len(more) == 0 {
		return all, err
	}
	maps.Copy(all, more)
	return all, setting.Save(t.Store, key, all)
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
	results, err := together(r.Log, r.workers, func(w sessions.Worker) (none result, _ error) {
		// The run's own definition is the one that was read at its start, so a later edit changes nothing here.
		definition, _ := json.Marshal([]any{w.Command, w.Artifacts, w.Agent, w.Mode})
		name := strings.ToLower(w.Name)
		was, seen := known[name]
		next := approved{string(definition), "nobody", w.Kind == sessions.GateStep}
		tool := asCommand(w, "Let the roster's gate "+w.Name+" run, now and in later runs", r.session.Workspace)
		tool.Name = rosterTool
		switch {
		case was.Definition == next.Definition:
			return result{output: was.By}, nil
		case w.Kind == sessions.AgentStep && was.Gate:
			how := strings.TrimSuffix(w.Agent+", "+string(w.Mode), ", ")
			title := fmt.Sprintf("The roster's gate %s has become an agent (%s). Let it work like this", w.Name, how)
			tool = described(title+", now and in later runs", "worker", w)
		case w.Kind == sessions.AgentStep && slices.Contains([]sessions.Mode{"", sessions.ModePlan, sessions.ModeAsk}, w.Mode):
			return none, nil
		case w.Kind == sessions.AgentStep:
			title := fmt.Sprintf("Let the roster's agent %s (%s) work in %s mode", w.Name, w.Agent, w.Mode)
			tool = described(title+", now and in later runs", "worker", w)
		case seen:
			tool.Title = "The roster's gate " + w.Name + " has changed. Let it run like this, now and in later runs"
		}
		if seen || w.Kind == sessions.AgentStep || len(w.Command) > 0 {
			answer, err := r.ask(ctx, agent.Request{Kind: sessions.ApprovalKind, Title: tool.Title, Tool: tool})
			next.By = answer.By.Name
			if err != nil || answer.Status != sessions.Approved {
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

// rosterTool tells the approval of a gate from a run of it. The window goes by this name.
const rosterTool = "team-roster"
