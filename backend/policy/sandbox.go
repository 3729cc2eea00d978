package policy

import (
	"net"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"switchboard/sessions"
)

// Contains reports whether a call that runs in a sandbox needs nobody's leave. A server's tool may act elsewhere.
func Contains(tool sessions.Tool) bool {
	tool.Name = nameOf(tool)
	if tool.Host != "" || tool.Outside || isMCP(tool) {
		return false
	}
	// What a subagent or a skill leads to happens in the same sandbox.
	delegates := slices.Contains([]string{"agent", "task", "skill"}, strings.ToLower(tool.Name))
	return isShell(tool) || tool.Command == "" && (isRead(tool) || isEdit(tool) || tool.Kind == sessions.ToolFetch || delegates)
}

// bearsOn keeps a rule about a host from any other request. Only a rule that says so allows a command to leave a sandbox.
func bearsOn(rule sessions.Rule, tool sessions.Tool) bool {
	if rule.Action == sessions.RuleAllow && tool.Outside != strings.EqualFold(rule.Tool, sessions.OutsideTool) {
		return false
	}
	return rule.Host == ""
}

// judgeHost goes by the rules with a host, and by those that deny or ask about all fetching.
func judgeHost(address string, rules []sessions.Rule) judgement {
	host, port, _ := sessions.ParseHost(address)
	byAction := map[sessions.RuleAction][]sessions.Rule{}
	for _, rule := range rules {
		isAll := kindOf(rule) == sessions.ToolFetch || strings.EqualFold(rule.Tool, sessions.NetworkTool)
		limitsAll := isAll && rule.Action != sessions.RuleAllow && rule.Host == "" && rule.Path == "" && len(rule.Command) == 0
		if limitsAll || rule.MatchesHost(host, port) {
			byAction[rule.Action] = append(byAction[rule.Action], rule)
		}
	}
	switch {
	case byAction[sessions.RuleDeny] != nil:
		return judgement{Decision: Decision{Verdict: Deny, Rules: byAction[sessions.RuleDeny]}}
	case byAction[sessions.RuleAsk] == nil && byAction[sessions.RuleAllow] != nil:
		return judgement{Decision: Decision{Verdict: Allow, Rules: byAction[sessions.RuleAllow][:1]}}
	}
	return judgement{Decision: Decision{Verdict: Ask, Rules: byAction[sessions.RuleAsk]}}
}

func hostRule(address string) sessions.Rule {
	host, port, _ := sessions.ParseHost(address)
	if port != 80 && port != 443 {
		host = net.JoinHostPort(host, strconv.Itoa(int(port)))
	}
	return sessions.Rule{Tool: sessions.NetworkTool, Host: host}
}

// PlainWords returns the words of a call that is one command, with nothing for the shell to do. Otherwise it returns none.
func PlainWords(tool sessions.Tool) []string {
	file, obstacle := parse(tool.Command, syntax.LangBash)
	if obstacle != "" || !isShell(tool) || len(file.Stmts) != 1 {
		return nil
	}
	statement := file.Stmts[0]
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Assigns)+len(statement.Redirs) > 0 || statement.Background || statement.Negated {
		return nil
	}
	words := readWords(tool.Command, call.Args)
	if slices.ContainsFunc(words, isOpen) {
		return nil
	}
	return textsOf(words)
}

// Hides reports whether a sandbox hides the files that a rule names.
func Hides(rule sessions.Rule) bool {
	isAboutReading := rule.Tool == "" || kindOf(rule) == sessions.ToolRead
	return rule.Action == sessions.RuleDeny && rule.Path != "" && isAboutReading
}

// Restraining returns the rules that must be put to what an agent would do unasked.
func Restraining(rules []sessions.Rule) []sessions.Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule sessions.Rule) bool { return rule.Action == sessions.RuleAllow || rule.Host != "" })
}

// Restrain says whether the rules deny a call that an agent would make unasked, want a person asked, or let it be.
// A sandbox hides the files that a rule denies, so there a call that only might reach one is let be.
func (p Policy) Restrain(folder Folder, tool sessions.Tool, rules []sessions.Rule, isSandboxed bool) sessions.RuleAction {
	rules = Restraining(rules)
	verdict := p.Decide(sessions.ModeYolo, folder, tool, rules).Verdict
	if verdict == Ask && isSandboxed {
		verdict = p.Decide(sessions.ModeYolo, folder, tool, slices.DeleteFunc(rules, Hides)).Verdict
	}
	switch verdict {
	case Allow:
		return sessions.RuleAllow
	case Deny:
		return sessions.RuleDeny
	default:
		return sessions.RuleAsk
	}
}

// HiddenGlobs returns, as absolute globs, what the rules keep a session from reading.
func (p Policy) HiddenGlobs(folder Folder, rules []sessions.Rule) (globs []string) {
	s := p.onDisk(folder)
	for _, rule := range rules {
		if !Hides(rule) {
			continue
		}
		above := s
		above.dir = s.join(s.dir, rule.Scope.Workspace)
		for _, from := range []site{s, above} {
			top, rest := from.anchor(rule.Path)
			tops := []string{top}
			if other, found := s.counterpart(top); found {
				tops = append(tops, other)
			}
			for _, top := range tops {
				globs = append(globs, path.Join(globCharacter.ReplaceAllString(top, `\$0`), strings.TrimSuffix(rest, "/**")))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(globs)))
}

// ProtectedNames returns the names under which a workspace can make a later agent, or Switchboard, run something.
func ProtectedNames() []string { return append(slices.Clone(agentConfigs), ".switchboard") }

// IsProtected reports whether a part of a relative path has one of those names.
func IsProtected(path string) bool {
	return IsAgentConfig(path) || hasPart(filepath.FromSlash(path), ".switchboard")
}
