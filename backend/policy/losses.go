package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"switchboard/sessions"
)

// Harm is what a command plainly does that a snapshot may not undo. It guards against accidents, and a script can do the same unseen.
type Harm struct {
	// Loss says what it destroys whatever the files are, if anything.
	Loss string
	// Removed has the absolute paths that it deletes, each of which may be a glob.
	Removed []string
}

// HarmOf reads a call.
func HarmOf(folder Folder, tool sessions.Tool) Harm {
	s := onPaper(folder)
	// It is asked on the session's machine.
	s.disk = true
	var line scan
	line.script(tool.Command, 0)
	folders, isAll := s.whereabouts(s.join(s.dir, cmp.Or(tool.Cwd, ".")), tool.Command, line)
	var harm Harm
	for _, call := range line.calls {
		switch programOf(call[0].text) {
		case "git":
			harm.Loss = cmp.Or(harm.Loss, gitLoss(call[1:]))
		case "rm", "shred", "unlink":
			for _, name := range operandsOf(call[1:]) {
				for _, from := range folders {
					harm.Removed = append(harm.Removed, s.join(from, name))
				}
			}
		}
	}
	if !isAll && len(harm.Removed) > 0 {
		return Harm{Loss: "it changes folder too often to tell what it deletes"}
	}
	for _, removed := range harm.Removed {
		if hasPart(removed, ".git") && path.Ext(removed) != ".lock" && under(s.dir, removed) {
			harm.Loss = cmp.Or(harm.Loss, "it deletes part of the repository")
		}
	}
	return harm
}

func operandsOf(words []word) []string { return slices.DeleteFunc(textsOf(words), isOption) }

func gitLoss(words []word) string {
	for len(words) > 1 && isOption(words[0].text) {
		if words[0].text == "-C" || words[0].text == "-c" {
			words = words[1:]
		}
		words = words[1:]
	}
	if len(words) == 0 {
		return ""
	}
	command, arguments := words[0].text, words[1:]
	has := func(options ...string) bool {
		return slices.ContainsFunc(options, func(option string) bool { return hasOption(arguments, option) })
	}
	operands := append(operandsOf(arguments), "")
	// A further one names the branch to rebase.
	rebaseOperands := 2
	if slices.Contains(textsOf(arguments), "--onto") {
		rebaseOperands++
	}
	switch {
	case command == "branch" && has("-D", "-f", "-M", "-C"), command == "checkout" && has("-B"),
		command == "switch" && has("-C", "--force-create"), command == "tag" && has("-d", "--delete", "-f"),
		command == "update-ref", command == "filter-branch", command == "filter-repo", command == "rebase" && has("--update-refs"),
		command == "push" && operands[0] == ".", command == "fetch" && slices.ContainsFunc(textsOf(arguments), namesTarget),
		command == "branch" && has("-m", "--move") && len(operands) > 2, command == "rebase" && len(operands) > rebaseOperands:
		return "it moves or deletes a branch or a tag"
	case command == "stash" && (operands[0] == "drop" || operands[0] == "clear"):
		return "it throws a stash away"
	case command == "prune", command == "gc", command == "repack", command == "reflog" && (operands[0] == "expire" || operands[0] == "delete"):
		return "it can throw commits away"
	case command == "reset" && has("--hard") && operands[0] != "" && operands[0] != "HEAD":
		return "it takes commits off the branch"
	case command == "clean" && has("-x", "-X") && !has("-n", "--dry-run"):
		return "it deletes ignored files, which snapshots may lack"
	}
	return ""
}

// namesTarget tells a refspec with a local branch from an address.
func namesTarget(word string) bool {
	return strings.Contains(word, ":") && !strings.Contains(word, "://") && !strings.Contains(word, "@") && !strings.HasPrefix(word, "-")
}
