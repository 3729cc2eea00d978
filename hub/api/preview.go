package api

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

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
	all, seen := slices.Concat(proposed, s.Rules.Own().Rules), 0
	err = s.eachRequest(ctx, store.AuditFilter{Kind: sessions.ApprovalKind}, func(r protocol.AuditRecord) bool {
		i := r.Interaction
		seen++
		if i.Tool == nil || i.Imported {
			return seen < previewDepth
		}
		session := sessions.Session{ID: i.SessionID, Machine: r.Machine, MachineID: r.MachineID, Workspace: r.Workspace}
		if r.Origin != "" {
			session.Worktree = &sessions.SessionWorktree{Origin: r.Origin}
		}
		applying := slices.DeleteFunc(slices.Clone(all), func(rule sessions.Rule) bool { return !rule.Applies(session, time.Now()) })
		deciding := policy.Replay(policy.FolderOf(session), s.uncut(*i.Tool), applying).Rules
		if slices.ContainsFunc(deciding, func(rule sessions.Rule) bool { return strings.HasPrefix(rule.ID, "proposed ") }) {
			result.Count++
			if i.Status == sessions.Pending {
				result.Pending++
			}
			if i.Status == sessions.Rejected && i.Resolution.By.Kind == sessions.ByPerson {
				result.Rejected, rejected = result.Rejected+1, append(rejected, r)[:min(len(rejected)+1, previewShown)]
			} else if len(others) < previewShown {
				others = append(others, r)
			}
		}
		return seen < previewDepth
	})
	result.Requests = append(append([]protocol.AuditRecord{}, rejected...), others...)[:min(result.Count, previewShown)]
	return result, err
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
