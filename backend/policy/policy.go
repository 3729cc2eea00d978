// Package policy decides whether what an agent asks to do is allowed, refused or shown to a person.
package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/backend/workspace"
	"switchboard/sessions"
)

// Verdict is what becomes of a request.
type Verdict int

// The verdicts.
const (
	Ask Verdict = iota
	Allow
	Deny
)

// Decision is a verdict and its grounds.
type Decision struct {
	Verdict Verdict
	// Rules are those that decided. There are none when the mode did.
	Rules []sessions.Rule
	// Coverage is set for a command.
	Coverage *sessions.Coverage
}

// Policy holds what is the same for all sessions of a machine. Only yolo mode touches Home, AgentHomes or Program unasked.
type Policy struct {
	// Home is Switchboard's.
	Home string
	// Worktrees is a folder in Home whose sub-folders are ordinary workspaces to the sessions that work in them.
	Worktrees string
	// AgentHomes are where the agents keep their configuration.
	AgentHomes []string
	// Program is the path of Switchboard's own executable.
	Program string
}

// Decide judges an approval by the whole of its tool call. The rules are those that apply to the session.
func (p Policy) Decide(mode sessions.Mode, folder Folder, tool sessions.Tool, rules []sessions.Rule) Decision {
	d, verdict := p.onDisk(folder).judge(tool, rules).Decision, p.byMode(mode, folder.Dir, tool)
	if p.readsAttached(folder, tool) {
		verdict = Allow
	}
	if mode == sessions.ModePlan && AsksInPlan(tool) {
		if d.Verdict == Allow || d.Verdict == Ask && verdict == Deny {
			d.Rules = nil
		}
		if d.Coverage != nil && len(rules) > 0 {
			d.Coverage.Obstacle = cmp.Or(d.Coverage.Obstacle, "the session is in plan mode")
		}
	}
	if len(d.Rules) == 0 {
		d.Verdict = verdict
	}
	return d
}

// Replay judges a past request, perhaps another machine's, by rules alone: with none that decides, it asks.
// It reads no file, so it follows no link, and knows guarded places only by their usual names.
func Replay(folder Folder, tool sessions.Tool, rules []sessions.Rule) Decision {
	return onPaper(folder).judge(tool, rules).Decision
}

func editsFreely(mode sessions.Mode) bool {
	return mode == sessions.ModeAuto || mode == sessions.ModeSandbox
}

func isRead(tool sessions.Tool) bool {
	return tool.Kind == sessions.ToolRead || tool.Kind == sessions.ToolSearch
}

func isEdit(tool sessions.Tool) bool {
	return tool.Kind == sessions.ToolEdit || tool.Kind == sessions.ToolDelete || tool.Kind == sessions.ToolMove
}

// understood reports whether a tool's paths are all that it touches. What an agent calls a read may be
// a command that it only guessed the meaning of, and a move has two ends.
func understood(tool sessions.Tool) bool {
	return tool.Command == "" && len(tool.Paths) > 0 && (tool.Kind != sessions.ToolMove || len(tool.Paths) > 1)
}

func (p Policy) byMode(mode sessions.Mode, dir string, tool sessions.Tool) Verdict {
	reads, edits := isRead(tool), isEdit(tool)
	every := func(test func(dir, path string) bool) bool {
		base, ok := workspace.RealPath(dir, cmp.Or(tool.Cwd, "."))
		return understood(tool) && ok && !slices.ContainsFunc(tool.Paths, func(path string) bool {
			// An agent may take a relative path from either folder.
			fromBase, ok := workspace.RealPath(base, path)
			fromDir, also := workspace.RealPath(dir, path)
			return !ok || !also || !test(dir, fromBase) || !test(dir, fromDir) || mode != sessions.ModePlan && edits && namesGuarded(dir, path)
		})
	}
	switch {
	case mode == sessions.ModeYolo:
		return Allow
	case mode == sessions.ModePlan && edits:
		if tool.Kind == sessions.ToolEdit && every(p.isPlanFile) {
			return Allow
		}
		return Deny
	case reads && !patternLeaves(tool) && every(p.readable), edits && editsFreely(mode) && every(p.editable):
		return Allow
	}
	return Ask
}

// Shows reports whether a file may be copied into the log to show what a request would do, which
// happens before anybody has decided anything.
func (p Policy) Shows(dir, path string) bool {
	resolved, ok := workspace.RealPath(dir, path)
	return ok && (p.readable(dir, resolved) || p.isPlanFile(dir, resolved))
}

// realPaths returns where places lead, in lower case, since some file systems ignore it.
func realPaths(dir string, places ...string) (paths []string) {
	for _, place := range places {
		// Most are names that the workspace does not have, and resolving one looks at every folder above it.
		if file := filepath.Join(dir, place); place == filepath.Base(place) && place != "~" {
			if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) {
				paths = append(paths, strings.ToLower(file))
				continue
			}
		}
		resolved, ok := workspace.RealPath(dir, place)
		// A link to nothing leads to a file that is still to be made.
		if target, err := os.Readlink(filepath.Join(dir, place)); !ok && err == nil {
			resolved, ok = workspace.RealPath(dir, target)
		}
		if ok {
			paths = append(paths, strings.ToLower(resolved))
		}
	}
	return paths
}

func withinAny(places []string, path string) bool {
	return slices.ContainsFunc(places, func(place string) bool { return within(place, strings.ToLower(path)) })
}

func (p Policy) isWorktree(dir string) bool {
	folder, ok := workspace.RealPath(dir, p.Worktrees)
	return ok && dir != folder && within(folder, dir)
}

func (p Policy) readable(dir, path string) bool {
	path = belowAsInOuterCheckout(dir, path)
	homes := realPaths(dir, p.AgentHomes...)
	if !p.isWorktree(dir) {
		homes = append(homes, realPaths(dir, p.Home)...)
	}
	// A search of a folder reads all that is below it.
	holdsHome := slices.ContainsFunc(homes, func(home string) bool { return within(strings.ToLower(path), home) })
	guarded := slices.Concat(homes, realPaths(dir, agentConfigs...))
	return within(dir, path) && !IsAgentConfig(path[len(dir):]) && !holdsHome && !withinAny(guarded, path)
}

// editable refuses a folder, since moving or deleting one takes along whatever it holds.
func (p Policy) editable(dir, path string) bool {
	guarded := realPaths(dir, ".git", ".switchboard", p.Program)
	return p.readable(dir, path) && !isFolder(path) && !namesGuarded(dir, path) && !withinAny(guarded, path)
}

// namesGuarded goes by the names in a path, whether or not its links have been resolved.
func namesGuarded(dir, path string) bool {
	inside := asInOuterCheckout(strings.TrimPrefix(filepath.FromSlash(path), dir))
	if hasPart(filepath.FromSlash(path), "..") {
		inside = strings.TrimPrefix(filepath.FromSlash(path), dir)
	}
	return IsAgentConfig(inside) || hasPart(inside, ".switchboard") || hasPart(path, ".git")
}

// patternLeaves reports whether a search's glob could match outside the folder that it names, or cannot be made out.
func patternLeaves(tool sessions.Tool) bool {
	var arguments struct{ Pattern, Glob, Include string }
	if len(tool.Input) > 0 && json.Unmarshal(tool.Input, &arguments) != nil {
		return true
	}
	// Its pattern is for the files' content.
	if strings.EqualFold(tool.Name, "grep") {
		arguments.Pattern = ""
	}
	return slices.ContainsFunc([]string{arguments.Pattern, arguments.Glob, arguments.Include}, func(pattern string) bool {
		return filepath.IsAbs(pattern) || strings.HasPrefix(pattern, "~") || strings.Contains(pattern, "..") ||
			strings.Contains(pattern, "{/") || strings.Contains(pattern, ",/")
	})
}
