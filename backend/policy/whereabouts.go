package policy

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// whereaboutsLimit bounds the folders in which a line may run.
const whereaboutsLimit = 64

// whereabouts returns the folders in which a line that begins in one may run a command. If they are too many, it returns some.
func (s site) whereabouts(start string, line scan) (folders []string, isAll bool) {
	// Otherwise any change may fail, be skipped, or be undone as when a subshell ends.
	isStraight := line.chained == len(line.folders)
	folders = []string{start}
	for _, step := range line.folders {
		if isStraight {
			folders = append(folders, s.join(folders[len(folders)-1], step))
		} else {
			for _, from := range slices.Clone(folders) {
				folders = union(folders, []string{s.join(from, step)})
			}
		}
		if len(folders) > whereaboutsLimit {
			return folders, false
		}
	}
	return folders, true
}

// chainedChanges counts the plain cd commands among those that a statement joins with &&.
func chainedChanges(stmt *syntax.Stmt) int {
	if stmt.Negated {
		return 0
	}
	switch command := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		if command.Op == syntax.AndStmt {
			return chainedChanges(command.X) + chainedChanges(command.Y)
		}
	case *syntax.CallExpr:
		if len(command.Args) == 2 && command.Args[0].Lit() == "cd" && command.Args[1].Lit() != "-" {
			return 1
		}
	}
	return 0
}
