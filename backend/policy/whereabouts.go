package policy

import (
	"os"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// whereaboutsLimit bounds the folders in which a line may run.
const whereaboutsLimit = 64

// furtherRounds is how often a loop is followed again.
const furtherRounds = 2

// ownShell are the commands with which a change of folder lasts.
const ownShell = " cd pushd eval builtin command time source . "

// walk follows a line from folder to folder. Unlike a line, it takes any syntax, and errs towards too many folders.
type walk struct {
	site site
	seen []string
}

// whereabouts returns the folders in which a line that begins in one may run a command. If they are too many, it returns some.
func (s site) whereabouts(start, command string, scanned scan) (folders []string, isAll bool) {
	w := walk{site: s, seen: []string{start}}
	if len(scanned.folders) > 0 {
		w.script(command, w.seen, 0)
	}
	return w.seen, len(w.seen) <= whereaboutsLimit
}

func (w *walk) script(source string, from []string, depth int) {
	if file, _ := parse(source, syntax.LangBash); file != nil {
		w.list(source, file.Stmts, from, depth)
	}
}

func (w *walk) list(source string, stmts []*syntax.Stmt, from []string, depth int) []string {
	for _, stmt := range stmts {
		from = union(w.statement(source, stmt, from, depth))
	}
	return from
}

// statement returns the folders that the shell may be in once it has succeeded, and once it has failed.
func (w *walk) statement(source string, stmt *syntax.Stmt, from []string, depth int) (succeeded, failed []string) {
	succeeded, failed = w.command(source, stmt, from, depth)
	switch {
	case stmt.Background:
		return from, from
	case stmt.Negated:
		return failed, succeeded
	}
	return succeeded, failed
}

func (w *walk) command(source string, stmt *syntax.Stmt, from []string, depth int) (succeeded, failed []string) {
	if len(w.seen) > whereaboutsLimit {
		return from, from
	}
	switch command := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		return w.joined(source, command, from, depth)
	case *syntax.Subshell:
		w.list(source, command.Stmts, from, depth)
		return from, from
	case *syntax.CallExpr:
		return w.call(source, stmt, command, from, depth)
	}
	after := w.anyWay(source, stmt, from, depth)
	if isLoop(stmt) {
		for range furtherRounds {
			after = w.anyWay(source, stmt, after, depth)
		}
	}
	return after, after
}

func isLoop(stmt *syntax.Stmt) bool {
	switch stmt.Cmd.(type) {
	case *syntax.ForClause, *syntax.WhileClause:
		return true
	}
	return false
}

func (w *walk) joined(source string, both *syntax.BinaryCmd, from []string, depth int) (succeeded, failed []string) {
	succeeded, failed = w.statement(source, both.X, from, depth)
	switch both.Op {
	case syntax.AndStmt:
		good, bad := w.statement(source, both.Y, succeeded, depth)
		return good, union(failed, bad)
	case syntax.OrStmt:
		good, bad := w.statement(source, both.Y, failed, depth)
		return union(succeeded, good), bad
	}
	// In zsh, a cd at the end of a pipe lasts.
	after := union(from, union(w.statement(source, both.Y, from, depth)))
	return after, after
}

func (w *walk) call(source string, stmt *syntax.Stmt, call *syntax.CallExpr, from []string, depth int) (succeeded, failed []string) {
	var p part
	p.read(source, call)
	if script, _, ok := p.inlineScript(); ok && depth < depthLimit {
		w.script(script, from, depth+1)
		return from, from
	}
	isPlainChange := len(p.words) == 2 && p.words[0] == "cd" && p.obstacle == "" && statementObstacle(source, stmt) == ""
	switch {
	case slices.Equal(p.words, []string{"cd", "-"}), len(p.words) > 0 && p.words[0] == "popd":
		return w.seen, w.seen
	case isPlainChange:
		return w.change(from, p.words[1])
	}
	after := w.anyWay(source, stmt, from, depth)
	if len(p.words) == 0 || !listed(ownShell, p.words[0]) {
		return from, from
	}
	return after, after
}

// change takes a folder that is there for one that can be entered.
func (w *walk) change(from []string, step string) (succeeded, failed []string) {
	for _, folder := range from {
		next := w.site.join(folder, step)
		succeeded = append(succeeded, next)
		if !w.site.hasFolder(next) {
			failed = append(failed, folder)
		}
	}
	w.seen = union(w.seen, succeeded)
	return succeeded, failed
}

func (s site) hasFolder(path string) bool {
	if !s.disk {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// anyWay returns where a statement leads if each of its changes of folder may be made, or not.
func (w *walk) anyWay(source string, stmt *syntax.Stmt, from []string, depth int) []string {
	var inner scan
	inner.node(source, stmt, depth)
	for _, step := range inner.folders {
		if len(w.seen) > whereaboutsLimit {
			break
		}
		entered, _ := w.change(from, step)
		from = union(from, entered)
	}
	return from
}
