package policy

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"switchboard/sessions"
)

const partTextLimit = 1 << 10

// unquoted returns the line that an agent has passed on quoted as one word.
// Unless a file in its folder has that name, the word can stand for nothing else.
func (s site) unquoted(tool sessions.Tool) string {
	file, obstacle := parse(tool.Command, syntax.LangBash)
	if file == nil || len(file.Stmts) != 1 {
		return tool.Command
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 1 || len(call.Args[0].Parts) < 2 || sourceOf(tool.Command, call.Args[0].Pos(), call.Args[0].End()) != tool.Command {
		return tool.Command
	}
	w := readWord(tool.Command, call.Args[0])
	if obstacle != "" || w.obstacle != "" || !strings.ContainsAny(w.text, " \t\n'\"$`") {
		return tool.Command
	}
	if s.disk {
		if _, err := os.Lstat(s.absolute(s.join(s.dir, cmp.Or(tool.Cwd, ".")), w.text)); err == nil {
			return tool.Command
		}
	}
	return w.text
}

var tightEnd = regexp.MustCompile(`(\n\w+)(\)"[^)]*)$`)

// closeMessage puts the )" of a message's EOF)" on the next line. Bash takes both forms, the parser only that one.
func closeMessage(source string) string {
	if file, _ := parse(source, syntax.LangBash); file == nil && len(source) <= lineLimit {
		return tightEnd.ReplaceAllString(source, "$1\n$2")
	}
	return source
}

func (s site) judgeCommand(whole *suspect, input map[string]any, allows, limits []sessions.Rule) (j judgement) {
	tool, l := whole.tool, line{site: s}
	start := []string{s.join(s.dir, cmp.Or(tool.Cwd, "."))}
	if !s.isWorkFolder(s.dir, cmp.Or(tool.Cwd, ".")) {
		l.block("it runs outside the workspace")
	}
	if slices.ContainsFunc(foldersIn(tool, input), func(folder string) bool { return s.join(s.dir, folder) != start[0] }) {
		l.block("it names more than one folder to run in")
	}
	if variables, _ := input["env"].(map[string]any); len(variables) > 0 {
		l.block("it sets a variable")
	}
	l.script(tool.Command, syntax.LangBash, start, 0)
	l.block(whole.scan.hidden)
	if l.obstacle == "" {
		var named scan
		named.arguments(literals(append([]string{tool.Cwd}, tool.Paths...)...))
		l.block(s.guardedNames(named.names, []string{s.dir}, true))
	}
	// There a filter's name may stand for another program, or for a file in the folder.
	mayBeWindows := s.windows || listed(" powershell pwsh cmd ", strings.ToLower(tool.Name))
	if mayBeWindows && !sameOnWindows(tool.Command, l.parts) {
		l.block("PowerShell or cmd may read it differently")
	}

	j.Coverage = &sessions.Coverage{}
	for _, p := range l.parts {
		covered := sessions.CoveredPart{Text: sessions.Cut(p.text, partTextLimit)}
		whole.folders = union(whole.folders, p.folders)
		verdict, deciding, _ := (&suspect{site: s, tool: tool, scan: p.scan, folders: p.folders}).limit(limits)
		switch {
		case verdict == Deny:
			covered.Action, covered.RuleID = sessions.RuleDeny, deciding[0].ID
		case deciding != nil:
			covered.Action, covered.RuleID = sessions.RuleAsk, deciding[0].ID
		case p.obstacle != "":
		case p.free, p.isFilter() && isShell(tool) && !mayBeWindows:
			covered.Action = sessions.RuleAllow
		default:
			if rule, ok, obstacle := cover(p, tool, allows); ok {
				covered.Action, covered.RuleID = sessions.RuleAllow, rule.ID
				j.add(rule)
			} else {
				l.block(obstacle)
				j.openParts = append(j.openParts, p)
			}
		}
		j.Coverage.Parts = append(j.Coverage.Parts, covered)
	}
	j.Coverage.Obstacle = l.obstacle
	if l.obstacle != "" {
		j.openParts = nil
	} else if j.Rules != nil && !slices.ContainsFunc(j.Coverage.Parts, func(p sessions.CoveredPart) bool { return p.Action != sessions.RuleAllow }) {
		j.Verdict = Allow
	}
	return j
}

// sameOnWindows reports whether a line is free of what only PowerShell and cmd act on, and of quoting that they lack.
func sameOnWindows(source string, parts []part) bool {
	return !strings.ContainsAny(source, "\\`%^@#$(){}‘’‚‛“”„") && !slices.ContainsFunc(parts, func(p part) bool {
		return strings.ContainsAny(strings.Join(slices.Concat(p.variables, p.words), ""), ";&|<>'\"\n")
	})
}

// cover finds the rule that allows a command. Without one, it may say what no rule for the command's name would allow.
func cover(p part, tool sessions.Tool, allows []sessions.Rule) (_ sessions.Rule, ok bool, obstacle string) {
	for _, rule := range allows {
		variables, wanted := rule.Words()
		words := p.words
		if len(words) > 1 && words[0] == "git" && words[1] == "--no-pager" && !slices.Contains(wanted, "--no-pager") {
			words = slices.Concat(words[:1], words[2:])
		}
		unnamed := slices.ContainsFunc(p.variables, func(variable string) bool {
			name, _, _ := strings.Cut(variable, "=")
			return !slices.Contains(variables, variable) && !slices.Contains(variables, name+"=*")
		})
		if rule.Path == "" && allowsTool(rule, tool) && !unnamed && len(wanted) <= len(words) && slices.Equal(wanted, words[:len(wanted)]) && beyond(words, len(wanted)) == "" {
			return rule, true, ""
		}
	}
	if option, risky := riskyOption(p.words, 1); risky {
		obstacle = optionObstacle(option)
	}
	return sessions.Rule{}, false, obstacle
}

func optionObstacle(option string) string {
	return fmt.Sprintf("%q can run a program, write a file or work elsewhere, so a rule has to name it", sessions.Cut(option, 60))
}

// beyond says what a command does that a rule for so many of its words does not stand for.
func beyond(words []string, named int) string {
	if option, risky := riskyOption(words, named); risky {
		return optionObstacle(option)
	}
	runner := runnerLength(words)
	if runner == 0 {
		return ""
	}
	i := slices.IndexFunc(words[runner:], func(text string) bool { return !isOption(text) })
	if i < 0 || named <= runner+i {
		return "it runs a program that the rule does not name"
	}
	return beyond(words[runner+i:], named-runner-i)
}
