package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"switchboard/sessions"
)

// judgement is what rules alone make of a request.
type judgement struct {
	Decision
	// What another allow rule could cover: commands, resolved paths, or a tool by its name.
	openParts []part
	openPaths []string
	openTool  string
}

func (j *judgement) add(rule sessions.Rule) {
	if !slices.ContainsFunc(j.Rules, func(other sessions.Rule) bool { return reflect.DeepEqual(rule, other) }) {
		j.Rules = append(j.Rules, rule)
	}
}

func (s site) judge(tool sessions.Tool, rules []sessions.Rule) judgement {
	if tool.Host != "" {
		return judgeHost(tool.Host, rules)
	}
	var allows, limits []sessions.Rule
	for _, rule := range rules {
		if !bearsOn(rule, tool) {
			continue
		}
		if rule.Action != sessions.RuleAllow {
			limits = append(limits, rule)
		} else if rule.Check() == nil {
			allows = append(allows, rule)
		}
	}
	var input map[string]any
	// Input that is no object names nothing.
	_ = json.Unmarshal(tool.Input, &input)
	if tool.Command != "" {
		tool.Cwd = cmp.Or(foldersIn(tool, input)...)
		if mayBeQuoted(input) {
			tool.Command = s.unquoted(tool)
		}
		tool.Command = closeMessage(tool.Command)
	}
	tool.Name = nameOf(tool)
	whole := s.suspect(tool, input)

	var j judgement
	switch {
	case tool.Command != "":
		j = s.judgeCommand(whole, input, allows, limits)
	case isRead(tool) || isEdit(tool):
		j = s.judgePaths(tool, allows)
	case whole.scan.hidden == "" && s.guardedNames(whole.scan.names, whole.folders, true) == "":
		if i := slices.IndexFunc(allows, func(rule sessions.Rule) bool {
			return len(rule.Command) == 0 && rule.Path == "" && allowsTool(rule, tool)
		}); i >= 0 {
			j.Verdict, j.Rules = Allow, allows[i:i+1]
		} else {
			j = s.judgePaths(tool, slices.DeleteFunc(allows, func(rule sessions.Rule) bool { return rule.Tool == "" }))
			j.openPaths = nil
			if j.Verdict != Allow && (isMCP(tool) || tool.Kind == sessions.ToolOther && len(tool.Paths) == 0) {
				j.openTool = tool.Name
			}
		}
	}
	if verdict, deciding, sure := whole.limit(limits); len(deciding) > 0 {
		if j.Coverage != nil && !sure {
			j.Coverage.Obstacle = cmp.Or(j.Coverage.Obstacle, fmt.Sprintf("the rule %q may be about it", deciding[0]))
		}
		return judgement{Decision: Decision{verdict, deciding, j.Coverage}}
	}
	if j.Verdict != Allow {
		j.Rules = nil
	}
	return j
}

func (s site) suspect(tool sessions.Tool, input map[string]any) *suspect {
	base := s.join(s.dir, cmp.Or(tool.Cwd, "."))
	whole := &suspect{site: s, tool: tool, folders: union([]string{s.dir}, []string{base})}
	for _, file := range tool.Paths {
		whole.scan.name(name{text: strings.TrimPrefix(file, "file://")})
	}
	switch {
	case tool.Command != "":
		whole.scan.script(tool.Command, 0)
		folders, isAll := s.whereabouts(base, tool.Command, whole.scan)
		whole.folders = union(whole.folders, folders)
		if !isAll {
			whole.scan.hide(tooMuch)
		}
	case tool.Kind == sessions.ToolSearch && len(tool.Paths) == 0:
		whole.scan.name(name{text: "."})
	case tool.Kind == sessions.ToolExecute && !isMCP(tool):
		whole.scan.hide("its command is not known")
	case !isRead(tool) && !isEdit(tool):
		whole.scan.values(input)
	}
	return whole
}

// values takes every line of text in an unknown tool's input for a path.
func (s *scan) values(value any) {
	switch value := value.(type) {
	case string:
		if !strings.Contains(value, "\n") {
			s.name(name{text: strings.TrimPrefix(value, "file://")})
		}
	case []any:
		for _, item := range value {
			s.values(item)
		}
	case map[string]any:
		for _, item := range value {
			s.values(item)
		}
	}
}

// limit returns the rules that deny a request, or else those that make it ask, and whether any is surely about it.
func (s *suspect) limit(rules []sessions.Rule) (verdict Verdict, deciding []sessions.Rule, sure bool) {
	var denying []sessions.Rule
	for _, rule := range rules {
		if found := s.match(rule); found == yes && rule.Action == sessions.RuleDeny {
			denying = append(denying, rule)
		} else if found != no {
			deciding, sure = append(deciding, rule), sure || found == yes
		}
	}
	if denying != nil {
		return Deny, denying, true
	}
	return Ask, deciding, sure
}

func isMCP(tool sessions.Tool) bool { return strings.HasPrefix(strings.ToLower(tool.Name), "mcp") }

// isShell tells the agent's own shell from another tool that has an argument named "command".
func isShell(tool sessions.Tool) bool {
	return tool.Command != "" && (tool.Kind == sessions.ToolExecute || isRead(tool)) && !isMCP(tool)
}

func allowsTool(rule sessions.Rule, tool sessions.Tool) bool {
	switch kind := kindOf(rule); {
	case rule.Tool == "":
		return tool.Command == "" || isShell(tool)
	case kind == "":
		return hasName(rule, tool)
	case kind == sessions.ToolExecute:
		return isShell(tool)
	default:
		return kind == tool.Kind && tool.Command == ""
	}
}

func (s site) judgePaths(tool sessions.Tool, allows []sessions.Rule) (j judgement) {
	base, ok := s.resolve(s.dir, cmp.Or(tool.Cwd, "."))
	if !ok || !understood(tool) || len(tool.Paths) > nameLimit || isRead(tool) && patternLeaves(tool) {
		return judgement{}
	}
	for _, file := range tool.Paths {
		// An agent may take a relative path from either folder.
		for _, folder := range union([]string{base}, []string{s.dir}) {
			resolved, ok := s.resolve(folder, file)
			// Moving or deleting a folder takes along whatever it holds.
			if !ok || s.guardedNames(map[name]bool{{text: file}: true}, []string{folder}, !isRead(tool)) != "" || isEdit(tool) && s.disk && isFolder(resolved) {
				return judgement{}
			}
			if i := slices.IndexFunc(allows, func(rule sessions.Rule) bool {
				return len(rule.Command) == 0 && allowsTool(rule, tool) && (rule.Path == "" || s.permits(rule.Path, resolved))
			}); i >= 0 {
				j.add(allows[i])
			} else {
				j.openPaths = append(j.openPaths, resolved)
			}
		}
	}
	if j.openPaths == nil {
		j.Verdict = Allow
	}
	return j
}
