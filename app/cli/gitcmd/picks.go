package gitcmd

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// picks is what the command line says about a commit's files.
type picks struct {
	paths, except, whole []string
	all                  bool
}

// show lists what a commit takes and what it leaves, and returns the params that take exactly that.
func (p picks) show(ctx context.Context, hub *connection.Hub, sessionID string) (protocol.CommitParams, error) {
	params := protocol.CommitParams{SessionID: sessionID}
	if p.all && len(p.paths) > 0 {
		return params, fault.Invalid.Errorf("--all takes every file: give no PATH with it")
	}
	params.All = p.all
	own, err := listChanges(ctx, hub, protocol.ChangesParams{SessionID: sessionID, Scope: protocol.ScopeCommit})
	if err != nil && p.all {
		// That needs no snapshot.
		return params, nil
	}
	if err != nil {
		return params, err
	}
	others, err := listChanges(ctx, hub, protocol.ChangesParams{SessionID: sessionID, Scope: protocol.ScopeOthers})
	if err != nil {
		return params, err
	}
	taken, left, err := p.divide(own, others)
	if err != nil {
		return params, err
	}
	params.Seen = []string{}
	for _, file := range taken {
		params.Seen = append(params.Seen, file.Version)
	}
	if !p.all {
		params.CommitChoice = p.choice(own.Root, taken)
	}
	printFiles("This commits:", taken)
	printFiles("This stays uncommitted:", left)
	return params, p.checkTaken(own.Root, taken, left)
}

func (p picks) divide(own, others protocol.ChangesResult) (taken, left []protocol.ChangedFile, _ error) {
	root := own.Root
	for _, given := range slices.Concat(p.paths, p.except, p.whole) {
		if !slices.ContainsFunc(slices.Concat(own.Files, others.Files), func(f protocol.ChangedFile) bool { return isUnder(root, f, given) }) {
			return nil, nil, fault.NotFound.Errorf("%q has no uncommitted change: give a path from %s", given, root)
		}
	}
	for _, file := range own.Files {
		isWanted := len(p.paths) == 0 || isUnder(root, file, p.paths...) || isUnder(root, file, p.whole...)
		if isWanted && !isUnder(root, file, p.except...) {
			taken = append(taken, file)
		} else {
			left = append(left, file)
		}
	}
	for _, file := range others.Files {
		isNamed := !file.Mixed && slices.ContainsFunc(p.paths, func(given string) bool {
			return inCheckout(root, given) == strings.TrimSuffix(file.Path, "/")
		})
		if (p.all || isNamed || isUnder(root, file, p.whole...)) && !isUnder(root, file, p.except...) {
			taken = append(taken, file)
		} else {
			left = append(left, file)
		}
	}
	return taken, left, nil
}

func (p picks) choice(root string, taken []protocol.ChangedFile) protocol.CommitChoice {
	choice := protocol.CommitChoice{Paths: []string{}}
	for _, file := range taken {
		if isUnder(root, file, p.whole...) {
			choice.Whole = append(choice.Whole, file.Path)
		} else {
			choice.Paths = append(choice.Paths, file.Path)
		}
	}
	return choice
}

func (p picks) checkTaken(root string, taken, left []protocol.ChangedFile) error {
	var entangled []string
	for _, file := range taken {
		if file.Entangled && !p.all && !isUnder(root, file, p.whole...) {
			entangled = append(entangled, file.Path)
		}
	}
	if len(entangled) > 0 {
		return fault.Invalid.Errorf("nothing was committed, because in %s the session's changes cannot be told from others': "+
			"add --whole PATH to take both, or --except PATH", terminal.Line(sessions.Few(entangled)))
	}
	if len(taken) == 0 && len(left) > 0 {
		return fault.Invalid.Errorf("there is nothing to commit of this session's: name other files as PATH, or add --all")
	}
	return nil
}

func printFiles(heading string, files []protocol.ChangedFile) {
	const most = 100
	if len(files) == 0 {
		return
	}
	output.Remark("%s", heading)
	fmt.Fprint(os.Stderr, output.Indent("  ", changeList(protocol.ChangesResult{Files: files[:min(len(files), most)]})))
	if len(files) > most {
		output.Remark("  and %d more", len(files)-most)
	}
}
