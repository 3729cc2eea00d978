package api

import (
	"context"
	"slices"
	"time"

	"switchboard/backend/offers"
	"switchboard/backend/policy"
	"switchboard/hub"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// isAgents tells an agent's request from a command that a person typed or a project's set-up ran.
func isAgents(i sessions.Interaction) bool { return i.Tool.Name != "shell" }

// wasAsked reports whether an agent's request waited for a person.
func wasAsked(i sessions.Interaction) bool {
	switch {
	case !isAgents(i):
		return false
	case i.Resolution == nil, i.Status == sessions.Expired, i.Status == sessions.Withdrawn:
		return true
	case i.Resolution.By.Kind == sessions.ByRule:
		// These are noted only on a request that waits, so the rule was saved meanwhile.
		return i.Coverage != nil || i.AskedBy != nil
	}
	return i.Resolution.By.Kind == sessions.ByPerson
}

// isPastPrompt reports whether a request waited for a person, and has ended.
func isPastPrompt(i sessions.Interaction) bool { return wasAsked(i) && i.Status != sessions.Pending }

func (s Services) summarizeAudit(
	ctx context.Context, _ sessions.Actor, p protocol.SummaryParams,
) (result protocol.AuditSummaryResult, _ error) {
	filter, err := s.auditFilter(ctx, protocol.AuditFilterParams{Machine: p.Machine, Since: p.Since})
	if err != nil {
		return result, err
	}
	err = s.eachApproval(ctx, filter, func(r protocol.AuditRecord) {
		i := r.Interaction
		if !isAgents(i) {
			return
		}
		result.Requests++
		switch {
		case wasAsked(i):
			result.Asked++
		case i.Resolution.By.Kind == sessions.ByRule:
			result.ByRule++
		case i.Resolution.By.Kind == sessions.ByMode:
			result.ByMode++
		}
	})
	return result, err
}

func (m Machine) projectRules(_ context.Context, actor sessions.Actor, p protocol.WorkspaceParams) (protocol.ProjectRulesResult, error) {
	dir, _, err := m.Checkouts.Locate(actor, p.Workspace)
	if err != nil {
		return protocol.ProjectRulesResult{}, err
	}
	return offers.FromProject(dir)
}

func (s Services) proposeRules(ctx context.Context, actor sessions.Actor, p protocol.ProposeParams) (protocol.ProposeResult, error) {
	scope, err := s.resolveScope(ctx, actor, sessions.RuleScope{Machine: p.Machine, Workspace: p.Workspace})
	if err != nil {
		return protocol.ProposeResult{}, err
	}
	project, err := s.readProject(ctx, actor, p)
	if err != nil {
		return protocol.ProposeResult{}, err
	}
	rules := s.rulesOn(ctx, actor, p.Machine)
	prompts, err := s.promptsIn(ctx, scope, rules)
	if err != nil {
		return protocol.ProposeResult{}, err
	}
	newSession := sessions.Session{Machine: scope.Machine, MachineID: scope.MachineID, Workspace: scope.Workspace}
	if scope.MachineID == "" {
		here, _ := s.Hub.Machine(ctx, "")
		newSession.Machine = here.Name
		newSession.MachineID = here.ID
	}
	inForce := slices.DeleteFunc(rules, func(rule sessions.Rule) bool { return !rule.Applies(newSession, time.Now()) })
	result := offers.Propose(offers.Uncovered(project.Offers, policy.FolderOf(newSession), inForce), prompts)
	result.Scope = scope
	result.Skipped = append(result.Skipped, project.Skipped...)
	return result, nil
}

// readProject makes do without the files of a machine that is away, since the audit is here.
func (s Services) readProject(ctx context.Context, actor sessions.Actor, p protocol.ProposeParams) (protocol.ProjectRulesResult, error) {
	if p.Workspace == "" {
		return protocol.ProjectRulesResult{}, nil
	}
	where := protocol.WorkspaceParams(p)
	project, err := hub.Call(ctx, s.Hub, actor, protocol.RuleProject, where)
	if fault.KindOf(err) == fault.MachineOffline {
		return protocol.ProjectRulesResult{Skipped: []string{"the project's own files: its machine is offline"}}, nil
	}
	return project, err
}

// rulesOn returns all that hold on a machine, or only this hub's if it cannot be asked.
func (s Services) rulesOn(ctx context.Context, actor sessions.Actor, machine string) (rules []sessions.Rule) {
	listed, err := hub.Call(ctx, s.Hub, actor, protocol.RuleList, protocol.MachineParams{Machine: machine})
	if err != nil {
		return slices.Clone(s.Rules.Own().Rules)
	}
	for _, rule := range listed.Rules {
		rules = append(rules, rule.Rule)
	}
	return rules
}

func (s Services) promptsIn(ctx context.Context, scope sessions.RuleScope, rules []sessions.Rule) (prompts []offers.Prompt, _ error) {
	scoped := sessions.Rule{Action: sessions.RuleAllow, Scope: scope}
	err := s.eachApproval(ctx, store.AuditFilter{}, func(r protocol.AuditRecord) {
		if isPastPrompt(r.Interaction) && scoped.Applies(sessionOf(r), time.Now()) {
			prompts = append(prompts, s.pastRequest(r, rules))
		}
	})
	return prompts, err
}
