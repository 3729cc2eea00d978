package api

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"switchboard/backend/policy"
	"switchboard/backend/rules"
	"switchboard/hub"
	"switchboard/internal/fault"
	"switchboard/internal/invisible"
	"switchboard/internal/userpath"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// describeRules checks rules, and spells their scopes as sessions do.
func (s Services) describeRules(ctx context.Context, actor sessions.Actor, p protocol.RulesParams) (described []sessions.Rule, _ error) {
	if len(p.Rules) == 0 || len(p.Rules) > rules.Limit {
		return nil, fault.Invalid.Errorf("give between 1 and 1,000 rules")
	}
	scopes := map[sessions.RuleScope]sessions.RuleScope{}
	for _, given := range p.Rules {
		rule := sessions.Rule{
			Action: given.Action, Command: given.Command, Path: given.Path, Tool: given.Tool, Host: given.Host,
			ExpiresAt: given.ExpiresAt.UTC(), CreatedBy: actor.Device,
		}
		if rule.Host != "" {
			rule.Tool = cmp.Or(rule.Tool, sessions.NetworkTool)
		}
		var err error
		if _, known := scopes[given.Scope]; !known {
			scopes[given.Scope], err = s.resolveScope(ctx, actor, given.Scope)
		}
		rule.Scope = scopes[given.Scope]
		if !rule.ExpiresAt.IsZero() && rule.ExpiresAt.Before(time.Now()) {
			err = fault.Invalid.Errorf("the rule would have expired already")
		}
		err = cmp.Or(err, rule.CheckNew())
		if err != nil {
			return nil, err
		}
		described = append(described, rule)
	}
	return described, nil
}

func (s Services) resolveScope(ctx context.Context, actor sessions.Actor, scope sessions.RuleScope) (sessions.RuleScope, error) {
	if scope.SessionID != "" {
		head, err := s.Hub.Store.Head(ctx, scope.SessionID)
		return sessions.RuleScope{Machine: head.Session.Machine, MachineID: head.Session.MachineID, SessionID: scope.SessionID}, err
	}
	if scope.MachineID != "" {
		kept, err := s.Hub.Store.Machine(ctx, scope.MachineID)
		scope.Machine = kept.Name
		if err != nil {
			return scope, err
		}
	}
	machine, err := s.Hub.Machine(ctx, scope.Machine)
	if scope.Machine != "" {
		scope.Machine, scope.MachineID = machine.Name, machine.ID
	}
	if err == nil && scope.Workspace != "" {
		// A folder that cannot be looked at now is taken as it is written.
		where := protocol.WorkspaceParams{Machine: scope.Machine, Workspace: scope.Workspace}
		folder, _ := hub.Call(ctx, s.Hub, actor, protocol.GetWorkspaceState, where)
		if folder.Path == "" && invisible.In(scope.Workspace) {
			return scope, fault.Invalid.Errorf("the folder was not found, and has an invisible character: "+
				"type %.200s again without it", invisible.Show(scope.Workspace))
		}
		scope.Workspace = cmp.Or(folder.Origin, folder.Path, scope.Workspace)
	}
	return scope, err
}

func (s Services) addRules(ctx context.Context, actor sessions.Actor, p protocol.RulesParams) (result protocol.RulesResult, _ error) {
	wanted, err := s.describeRules(ctx, actor, p)
	if err == nil {
		result.Warnings, err = s.warnOf(ctx, wanted)
	}
	if err == nil {
		result.Rules, err = s.Rules.Add(wanted)
	}
	if err == nil {
		result.Behind, err = s.Fleet.SendRules(ctx)
	}
	return result, err
}

func (s Services) removeRule(ctx context.Context, actor sessions.Actor, p protocol.RuleIDParams) (result protocol.RuleResult, err error) {
	result.Rule, err = s.Rules.Remove(p.RuleID, func(rule sessions.Rule) error {
		if rule.Action != sessions.RuleAllow && actor.Role != sessions.Admin {
			return fault.Forbidden.Errorf("only an admin can remove a rule that denies or asks")
		}
		return nil
	})
	if err == nil {
		result.Behind, err = s.Fleet.SendRules(ctx)
	}
	return result, err
}

func (l Local) listRules(ctx context.Context, actor sessions.Actor, _ protocol.MachineParams) (protocol.ListRulesResult, error) {
	uses, err := l.Hub.Store.Uses(ctx)
	own := l.Rules.Own()
	result := protocol.ListRulesResult{Rules: []protocol.ListedRule{}, Version: own.Version}
	for _, set := range append([]rules.Received{{RuleSet: own}}, l.Rules.Hubs()...) {
		for _, rule := range set.Rules {
			folder := rule.Scope.Workspace
			if rule.Scope.SessionID != "" {
				head, _ := l.Hub.Store.Head(ctx, rule.Scope.SessionID)
				folder = cmp.Or(head.Session.Origin(), "gone")
			}
			if (rule.ExpiresAt.IsZero() || rule.ExpiresAt.After(time.Now())) && (folder == "" || actor.Sees(folder)) {
				used := uses[rule.ID]
				result.Rules = append(result.Rules, protocol.ListedRule{Rule: rule, Hub: set.Hub, Uses: used.Count, LastUsedAt: used.Last})
			}
		}
	}
	return result, err
}

func (l Local) offers(_ context.Context, actor sessions.Actor, p protocol.OffersParams) (protocol.OffersResult, error) {
	result := protocol.OffersResult{Starters: protocol.Starters(), Claude: []sessions.Rule{}, Skipped: []string{}}
	settings := []byte(p.ClaudeSettings)
	path, err := userpath.Expand(l.ClaudeSettings)
	if err == nil && len(settings) == 0 && actor.Sees(path) {
		settings, err = os.ReadFile(path)
	}
	if err == nil && len(settings) > 0 {
		var skipped []string
		var found []sessions.Rule
		found, skipped, err = policy.FromClaude(settings)
		result.Claude, result.Skipped = append(result.Claude, found...), append(result.Skipped, skipped...)
	}
	if p.ClaudeSettings != "" {
		return result, err
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		result.Skipped = append(result.Skipped, path+": "+err.Error())
	}
	return result, nil
}

func (s Services) addRule(ctx context.Context, actor sessions.Actor, p protocol.RuleParams) (protocol.RuleResult, error) {
	added, err := s.addRules(ctx, actor, protocol.RulesParams{Rules: []protocol.RuleParams{p}})
	if err != nil {
		return protocol.RuleResult{}, err
	}
	return protocol.RuleResult{Rule: added.Rules[0], Behind: added.Behind, Warnings: added.Warnings}, nil
}
