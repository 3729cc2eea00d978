package api

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"switchboard/backend/offers"
	"switchboard/backend/policy"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

const (
	previewDepth = 5000
	previewShown = 30
)

func (s Services) previewRules(ctx context.Context, actor sessions.Actor, p protocol.RulesParams) (result protocol.PreviewResult, _ error) {
	proposed, err := s.describeRules(ctx, actor, p)
	if err == nil {
		result.Warnings, err = s.warnOf(ctx, proposed)
	}
	if err != nil {
		return result, err
	}
	for i := range proposed {
		proposed[i].ID = "proposed " + strconv.Itoa(i)
	}
	var rejected, others []protocol.AuditRecord
	own := s.Rules.Own().Rules
	err = s.eachApproval(ctx, store.AuditFilter{}, func(r protocol.AuditRecord) {
		added := applying(proposed, r)
		if len(added) == 0 {
			return
		}
		i := r.Interaction
		past := s.pastRequest(r, own)
		decision := policy.Replay(past.Folder, past.Tool, slices.Concat(added, past.Rules))
		if isPastPrompt(i) {
			result.Prompts++
			if decision.Verdict == policy.Allow && past.IsOpen() {
				result.Saved++
			}
		}
		if !slices.ContainsFunc(decision.Rules, isProposed) {
			return
		}
		if decision.Verdict == policy.Allow && s.isHeldByPlan(ctx, i) {
			result.HeldByPlan++
			return
		}
		result.Count++
		if i.Status == sessions.Pending {
			result.Pending++
		}
		if past.Rejected {
			result.Rejected++
		}
		if past.Rejected && len(rejected) < previewShown {
			rejected = append(rejected, r)
		} else if !past.Rejected && len(others) < previewShown {
			others = append(others, r)
		}
	})
	result.Requests = append(append([]protocol.AuditRecord{}, rejected...), others...)[:min(result.Count, previewShown)]
	return result, err
}

func isProposed(rule sessions.Rule) bool { return strings.HasPrefix(rule.ID, "proposed ") }

// isHeldByPlan reports whether a request is pending, and stays so whatever rules allow it.
func (s Services) isHeldByPlan(ctx context.Context, i sessions.Interaction) bool {
	if i.Status != sessions.Pending || !policy.AsksInPlan(*i.Tool) {
		return false
	}
	head, err := s.Hub.Store.Head(ctx, i.SessionID)
	return err == nil && head.Session.Mode == sessions.ModePlan
}

// eachApproval visits those of the last approvals that were made here for a tool, newest first.
func (s Services) eachApproval(ctx context.Context, filter store.AuditFilter, visit func(protocol.AuditRecord)) error {
	filter.Kind = sessions.ApprovalKind
	seen := 0
	return s.eachRequest(ctx, filter, func(r protocol.AuditRecord) bool {
		if r.Interaction.Tool != nil && !r.Interaction.Imported {
			visit(r)
		}
		seen++
		return seen < previewDepth
	})
}

// sessionOf returns as much of a request's session as rules go by.
func sessionOf(r protocol.AuditRecord) sessions.Session {
	session := sessions.Session{ID: r.Interaction.SessionID, Machine: r.Machine, MachineID: r.MachineID, Workspace: r.Workspace}
	if r.Origin != "" {
		session.Worktree = &sessions.SessionWorktree{Origin: r.Origin}
	}
	return session
}

// applying returns the rules that are in force for a request's session.
func applying(rules []sessions.Rule, r protocol.AuditRecord) []sessions.Rule {
	session := sessionOf(r)
	now := time.Now()
	return slices.DeleteFunc(slices.Clone(rules), func(rule sessions.Rule) bool { return !rule.Applies(session, now) })
}

func (s Services) pastRequest(r protocol.AuditRecord, rules []sessions.Rule) offers.Prompt {
	i := r.Interaction
	byPerson := i.Resolution != nil && i.Resolution.By.Kind == sessions.ByPerson
	return offers.Prompt{
		Folder:   policy.FolderOf(sessionOf(r)),
		Tool:     s.uncut(*i.Tool),
		Rules:    applying(rules, r),
		Approved: byPerson && i.Status == sessions.Approved,
		Rejected: byPerson && i.Status == sessions.Rejected,
	}
}

// warnOf says which rules are dangerously broad, and which name a tool that is neither known nor among the last approvals.
func (s Services) warnOf(ctx context.Context, rules []sessions.Rule) (warnings []string, err error) {
	warnings = []string{}
	for _, rule := range rules {
		if warning := policy.Warning(rule); warning != "" {
			warnings = append(warnings, rule.String()+": "+warning)
		}
	}
	unknown, seen := slices.DeleteFunc(slices.Clone(rules), policy.HasKnownTool), 0
	if len(unknown) > 0 {
		err = s.eachRequest(ctx, store.AuditFilter{Kind: sessions.ApprovalKind}, func(r protocol.AuditRecord) bool {
			i := r.Interaction
			unknown = slices.DeleteFunc(unknown, func(rule sessions.Rule) bool {
				return i.Tool != nil && !i.Imported && policy.Names(rule, *i.Tool)
			})
			seen++
			return len(unknown) > 0 && seen < previewDepth
		})
	}
	for _, rule := range unknown {
		const advice = "No tool of this name has asked for approval here. Check its spelling, or the rule will match nothing."
		warnings = append(warnings, rule.String()+": "+advice)
	}
	return warnings, err
}

// uncut puts back what a request's event left out of its input, as far as this hub has that.
func (s Services) uncut(tool sessions.Tool) sessions.Tool {
	for field, put := range map[string]func(string){
		"command": func(text string) { tool.Command = text },
		"paths":   func(text string) { tool.Paths = strings.Split(text, "\n") },
		"input":   func(text string) { tool.Input = json.RawMessage(text) },
	} {
		if data, err := s.Hub.Blobs.Get(tool.Truncated[field]); err == nil && (field != "input" || json.Valid(data)) {
			put(string(data))
			tool.Truncated = maps.Clone(tool.Truncated)
			delete(tool.Truncated, field)
		}
	}
	return tool
}
