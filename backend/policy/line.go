package policy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	partLimit   = 100
	folderLimit = 16
)

// line is a command line as the rules that allow see it. It errs towards finding an obstacle.
type line struct {
	site     site
	parts    []part
	obstacle string
}

// part is one command of a line.
type part struct {
	text             string
	variables, words []string
	// folders are those in which it may run.
	folders []string
	scan    scan
	// free is set for a cd within the workspace.
	free bool
	// piped is set if its input is the output of the command before it.
	piped    bool
	obstacle string
}

func (l *line) block(obstacle string) { l.obstacle = cmp.Or(l.obstacle, obstacle) }

func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

func (l *line) script(source string, language syntax.LangVariant, folders []string, depth int) {
	file, obstacle := parse(source, language)
	l.block(obstacle)
	if file == nil {
		return
	}
	for _, stmt := range file.Stmts {
		folders = union(l.statement(source, stmt, folders, depth))
	}
}

// statement returns the folders that the shell may be in once it has succeeded, and once it has failed.
func (l *line) statement(source string, stmt *syntax.Stmt, folders []string, depth int) (succeeded, failed []string) {
	if len(l.parts) >= partLimit || len(folders) > folderLimit {
		l.block(tooMuch)
		return folders, folders
	}
	outer := statementObstacle(source, stmt)
	l.block(outer)
	if both, ok := stmt.Cmd.(*syntax.BinaryCmd); ok {
		succeeded, failed = l.statement(source, both.X, folders, depth)
		switch both.Op {
		case syntax.AndStmt:
			good, bad := l.statement(source, both.Y, succeeded, depth)
			return good, union(failed, bad)
		case syntax.OrStmt:
			good, bad := l.statement(source, both.Y, failed, depth)
			return union(succeeded, good), bad
		}
		next := len(l.parts)
		// In zsh, a cd at the end of a pipe lasts.
		folders = union(folders, union(l.statement(source, both.Y, folders, depth)))
		if len(l.parts) == next+1 {
			l.parts[next].piped = takesPipe(l.parts[next], source, both.Y)
		}
		return folders, folders
	}

	p := part{text: statementText(source, stmt), folders: folders, obstacle: outer}
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		p.read(source, call)
	}
	if script, language, ok := p.inlineScript(); ok && depth < depthLimit {
		l.script(script, language, folders, depth+1)
		return folders, folders
	}
	p.scan.node(source, stmt, depth)
	succeeded = folders
	if p.obstacle == "" && p.words[0] == "cd" {
		succeeded, p.free = l.changeFolder(p)
		if !p.free {
			succeeded, p.obstacle = folders, "it changes to a folder that is not known to be in the workspace"
		}
	}
	if p.obstacle == "" {
		p.obstacle = cmp.Or(p.scan.hidden, programObstacle(p.words))
	}
	p.obstacle = cmp.Or(p.obstacle, l.site.guardedPart(p))
	l.block(p.obstacle)
	l.parts = append(l.parts, p)
	return succeeded, folders
}

func statementText(source string, stmt *syntax.Stmt) string {
	end := stmt.Pos()
	if stmt.Cmd != nil {
		end = stmt.Cmd.End()
	}
	for _, redirect := range stmt.Redirs {
		if redirect.Word.End().After(end) {
			end = redirect.Word.End()
		}
	}
	return sourceOf(source, stmt.Pos(), end)
}

var harmlessRedirect = regexp.MustCompile(`^([12]?>&[12]|[12]?>>? */dev/null|&> */dev/null|< */dev/null)$`)

func statementObstacle(source string, stmt *syntax.Stmt) string {
	if stmt.Background || stmt.Coprocess || stmt.Disown {
		return "it runs a command in the background"
	}
	for _, redirect := range stmt.Redirs {
		switch {
		case redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc || redirect.Op == syntax.WordHdoc:
			return "it feeds text to a command"
		case !harmlessRedirect.MatchString(sourceOf(source, redirect.Pos(), redirect.Word.End())):
			return "it redirects to or from a file"
		case redirect.Op == syntax.RdrAll && stmt.Cmd != nil && stmt.Cmd.End().After(redirect.Pos()):
			return "it has words after &>, which some shells run as a command"
		}
	}
	switch command := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		if !stmt.Negated {
			return ""
		}
	case *syntax.BinaryCmd:
		if !stmt.Negated && command.Op != syntax.PipeAll {
			return ""
		}
	case *syntax.DeclClause:
		return "it sets a variable"
	case *syntax.TimeClause:
		return "it runs a command through time"
	}
	return "it is more than commands joined by &&, ||, ; or |"
}

func (p *part) read(source string, call *syntax.CallExpr) {
	for _, assign := range call.Assigns {
		if assign.Append || assign.Index != nil || assign.Array != nil || assign.Name == nil || len(call.Args) == 0 {
			p.obstacle = cmp.Or(p.obstacle, "it sets a variable")
			continue
		}
		value := readWord(source, assign.Value)
		p.variables, p.obstacle = append(p.variables, assign.Name.Value+"="+value.text), cmp.Or(p.obstacle, value.obstacle)
	}
	printsStatus := exitStatus.MatchString(sourceOf(source, call.Pos(), call.End()))
	for _, w := range readWords(source, call.Args) {
		if printsStatus && len(p.words) > 0 && p.words[0] == "echo" {
			w.obstacle = ""
		}
		p.words, p.obstacle = append(p.words, w.text), cmp.Or(p.obstacle, w.obstacle)
	}
	p.words = withoutTimeout(p.words)
}

// exitStatus matches a command that prints the last one's status among plain words.
var exitStatus = regexp.MustCompile(`^echo ([\w :=.]*\$\?[\w :=.]*|"[\w :=.]*\$\?[\w :=.]*")$`)

var plainDuration = regexp.MustCompile(`^\d+(\.\d+)?[smhd]?$`)

// withoutTimeout sees through `timeout 60 COMMAND`, which does only what that command does. It cannot run the shell's cd.
func withoutTimeout(words []string) []string {
	if len(words) < 3 || words[0] != "timeout" || !plainDuration.MatchString(words[1]) || words[2] == "cd" || isOption(words[2]) {
		return words
	}
	return words[2:]
}

var (
	systemShell = regexp.MustCompile(`^(?:/bin/|/usr/bin/|/usr/local/bin/|/opt/homebrew/bin/)?(bash|zsh|sh|dash)$`)
	scriptFlags = regexp.MustCompile(`^(-c|-lc|-cl|-l -c|--login -c)$`)
)

// inlineScript sees through `bash -lc SCRIPT`, in which agents wrap their commands.
func (p *part) inlineScript() (string, syntax.LangVariant, bool) {
	last := len(p.words) - 1
	if p.obstacle != "" || len(p.variables) > 0 || last < 2 || isOption(p.words[last]) {
		return "", 0, false
	}
	m, language := systemShell.FindStringSubmatch(p.words[0]), syntax.LangBash
	if m != nil && (m[1] == "sh" || m[1] == "dash") {
		language = syntax.LangPOSIX
	}
	return p.words[last], language, m != nil && scriptFlags.MatchString(strings.Join(p.words[1:last], " "))
}

func (l *line) changeFolder(p part) (folders []string, ok bool) {
	if len(p.words) != 2 || len(p.variables) > 0 || p.words[1] == "" || strings.ContainsAny(p.words[1][:1], "-+~") {
		return nil, false
	}
	for _, from := range p.folders {
		if !l.site.isWorkFolder(from, p.words[1]) {
			return nil, false
		}
		folders = append(folders, l.site.join(from, p.words[1]))
	}
	return folders, true
}

// programObstacle says why no rule allows a command, however many of its words the rule names.
func programObstacle(words []string) string {
	switch program, runner := programOf(words[0]), runnerLength(words); {
	case listed(wrappers, program), listed(shells, program) && (len(words) == 1 || isOption(words[1]) || isInput(words[1])):
		return "it runs a command through " + program
	case listed(builtins, program), program == "cd" && words[0] != "cd":
		return "it changes the shell with " + program
	case runner > 0 && runner < len(words):
		if i := slices.IndexFunc(words[runner:], func(text string) bool { return !isOption(text) }); i >= 0 {
			return programObstacle(words[runner+i:])
		}
	}
	return ""
}
