package approvals

import (
	"context"
	"reflect"
	"slices"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"

	"switchboard/backend/agent"
	"switchboard/backend/live"
	"switchboard/backend/policy"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// coveredParts is the most parts of a command whose coverage a card shows.
const coveredParts = 50

// Decide implements live.Decide. Rules come first, then the mode, then what the request itself was granted.
// Plans and questions always go to a person.
func (a *Approvals) Decide(
	s sessions.Session, i *sessions.Interaction, request agent.Request,
) (sessions.InteractionStatus, sessions.Decider) {
	if i.Kind == sessions.PlanKind {
		i.PlanDiff = a.planDiff(s.ID, i.Plan)
	}
	limits := a.limitsNow(s)
	mode := limits.Cap(s.Mode)
	if mode == sessions.ModeSandbox && request.Sandbox == nil {
		mode = sessions.ModeAuto
	}
	var decision policy.Decision
	if isJudged(request) {
		decision = a.judge(s, mode, request)
		decision = keepToPlanning(decision, limits, *request.Tool)
		explain(i, decision)
	}
	by := sessions.Decider{Kind: sessions.ByMode, Name: string(mode)}
	if len(decision.Rules) > 0 {
		by = byRules(decision.Rules)
	}
	switch {
	case decision.Verdict == policy.Allow:
		return sessions.Approved, by
	case decision.Verdict == policy.Deny:
		return sessions.Rejected, by
	case request.Granted != nil && len(decision.Rules) == 0:
		return sessions.Approved, *request.Granted
	}
	return sessions.Pending, sessions.Decider{}
}

// ReadsUnasked reports whether a session's agent has a tool to read a file of its workspace with, and would need nobody's leave in any mode.
func (a *Approvals) ReadsUnasked(s sessions.Session, path string) bool {
	const name = "read"
	if !a.limitsNow(s).HasTool(name) || s.Tools != nil && !slices.Contains(s.Tools, name) {
		return false
	}
	// Agents have many names for reading, so a rule about the path counts whichever tool it names.
	var limits []sessions.Rule
	for _, rule := range a.options.Rules.For(s) {
		if rule.Action != sessions.RuleAllow {
			limits = append(limits, policy.AsAboutReading(rule))
		}
	}
	read := sessions.Tool{Name: name, Kind: sessions.ToolRead, Paths: []string{path}}
	return a.options.Config.Get().Policy.Decide(sessions.ModeAsk, policy.FolderOf(s), read, limits).Verdict == policy.Allow
}

func isJudged(request agent.Request) bool {
	return request.Kind == sessions.ApprovalKind && request.Tool != nil
}

func (a *Approvals) judge(s sessions.Session, mode sessions.Mode, request agent.Request) policy.Decision {
	machine := a.options.Config.Get().Policy
	rules := a.options.Rules.For(s)
	if request.Operators {
		return judgeOperators(machine, s, *request.Tool, rules)
	}
	// A rule that allows a project's commands was made for its own code, which they would not be running here.
	runsStrangersCode := request.Tool.Command != "" && request.Sandbox == nil && a.options.IsForeign(s)
	if runsStrangersCode {
		rules = slices.DeleteFunc(rules, func(r sessions.Rule) bool { return r.Action == sessions.RuleAllow && r.Scope.SessionID == "" })
	}
	decision := machine.Decide(mode, policy.FolderOf(s), *request.Tool, rules)
	if decision.Verdict == policy.Ask && missesHidden(request) {
		decision = machine.Decide(mode, policy.FolderOf(s), *request.Tool, slices.DeleteFunc(rules, policy.Hides))
	}
	if runsStrangersCode && decision.Coverage != nil && decision.Coverage.Obstacle == "" {
		decision.Coverage.Obstacle = "the worktree holds a stranger's code, where only a rule for this one session counts"
	}
	if s.Member != nil && decision.Verdict == policy.Ask && len(decision.Rules) == 0 {
		decision.Verdict = machine.ForMember(mode, s.Workspace, *s.Member, *request.Tool)
	}
	if mode == sessions.ModeSandbox && decision.Verdict != policy.Deny && len(decision.Rules) == 0 {
		return leaveToSandbox(decision, request)
	}
	return decision
}

// missesHidden reports whether a request is a search that cannot reach a denied file, even in a folder that has one.
func missesHidden(request agent.Request) bool {
	isSearch := request.Tool.Kind == sessions.ToolSearch && request.Tool.Command == ""
	return request.SkipsHidden || isSearch && request.Sandbox != nil && request.Sandbox.Holds
}

// leaveToSandbox allows what no rule is about, if the sandbox holds it and it destroys nothing for good.
func leaveToSandbox(decision policy.Decision, request agent.Request) policy.Decision {
	switch {
	case request.Sandbox.Guarded:
		decision.Verdict = policy.Ask
	case !request.Sandbox.Holds || !policy.Contains(*request.Tool):
	case request.Sandbox.Loss == "":
		decision.Verdict = policy.Allow
	case decision.Coverage != nil:
		decision.Coverage.Obstacle = request.Sandbox.Loss
	}
	return decision
}

// judgeOperators judges a command that is no agent's. A rule can deny it, and nothing allows it but a person.
func judgeOperators(machine policy.Policy, s sessions.Session, tool sessions.Tool, rules []sessions.Rule) policy.Decision {
	denying := slices.DeleteFunc(rules, func(r sessions.Rule) bool { return r.Action != sessions.RuleDeny })
	decision := machine.Decide(sessions.ModeYolo, policy.FolderOf(s), tool, denying)
	decision.Coverage = nil
	if decision.Verdict == policy.Allow {
		decision.Verdict = policy.Ask
	}
	return decision
}

// keepToPlanning denies a change under a profile that allows only planning, so that not even a person can let it through.
func keepToPlanning(decision policy.Decision, limits protocol.Profile, tool sessions.Tool) policy.Decision {
	reads := []sessions.ToolKind{sessions.ToolRead, sessions.ToolSearch, sessions.ToolFetch}
	onlyReads := tool.Command == "" && slices.Contains(reads, tool.Kind)
	if decision.Verdict == policy.Ask && limits.MaxMode == sessions.ModePlan && !onlyReads {
		return policy.Decision{Verdict: policy.Deny}
	}
	return decision
}

// explain notes on an approval that goes to a person what the rules make of it.
func explain(i *sessions.Interaction, decision policy.Decision) {
	i.Coverage = nil
	i.AskedBy = nil
	if decision.Verdict != policy.Ask {
		return
	}
	if decision.Coverage != nil && len(decision.Coverage.Parts) <= coveredParts {
		i.Coverage = decision.Coverage
	}
	if len(decision.Rules) > 0 {
		i.AskedBy = new(byRules(decision.Rules))
	}
}

func byRules(rules []sessions.Rule) sessions.Decider {
	by := sessions.Decider{Kind: sessions.ByRule}
	var names []string
	for _, rule := range rules {
		if !slices.Contains(by.RuleIDs, rule.ID) {
			by.RuleIDs = append(by.RuleIDs, rule.ID)
			names = append(names, rule.String())
		}
	}
	by.Name = sessions.Cut(strings.Join(names, "; "), sessions.TitleLimit)
	return by
}

// planDiff shows how a plan differs from the session's last one, unless that was approved.
func (a *Approvals) planDiff(sessionID, plan string) string {
	plans := store.AuditFilter{SessionID: sessionID, Kind: sessions.PlanKind}
	// If it cannot be read, the plan is shown by itself.
	found, _, _ := a.options.Store.Audit(context.Background(), plans, "", 1)
	if len(found) == 0 || found[0].Interaction.Status == sessions.Approved {
		return ""
	}
	last := found[0].Interaction.Plan
	return udiff.Unified("the last plan", "this plan", strings.TrimSpace(last)+"\n", strings.TrimSpace(plan)+"\n")
}

// reconsider settles the pending approvals that rules now decide. What only the mode would decide stays with a person.
func (a *Approvals) reconsider() {
	a.options.Sessions.ChangeAll(func(s *live.Session) {
		state := s.State()
		for _, was := range state.Interactions {
			i, request, err := s.Request(was.ID)
			if err != nil || !isJudged(request) {
				continue
			}
			status, by := a.Decide(state.Session, &i, request)
			if by.Kind == sessions.ByRule {
				s.Settle(i.ID, status, sessions.Resolution{By: by})
			} else if !reflect.DeepEqual(i, was) {
				s.Emit(sessions.InteractionUpdated, sessions.Payload{Interaction: &i})
			}
		}
	})
}

// Suggest proposes rules for a pending approval.
func (a *Approvals) Suggest(_ context.Context, _ sessions.Actor, p protocol.InteractionParams) (protocol.SuggestResult, error) {
	var (
		session sessions.Session
		request agent.Request
	)
	err := a.options.Sessions.Change(p.SessionID, func(s *live.Session) (err error) {
		session = s.State().Session
		_, request, err = s.Request(p.InteractionID)
		return err
	})
	result := protocol.SuggestResult{Rules: []sessions.Rule{}}
	if err != nil || !isJudged(request) || request.Operators {
		return result, err
	}
	suggested := a.options.Config.Get().Policy.Suggest(policy.FolderOf(session), *request.Tool, a.options.Rules.For(session))
	result.Rules = append(result.Rules, suggested...)
	return result, nil
}
