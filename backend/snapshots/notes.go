package snapshots

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"switchboard/backend/git"
)

// Notes are what a tree cannot say.
type Notes struct {
	// ignored has the files and folders that were there and ignored. The tree has the small ones among those files.
	ignored map[string]bool
	// skipped has the files that were past a limit or could not be read, and the folders of packages.
	skipped map[string]bool
	// nested has the folders of other repositories.
	nested map[string]bool
	// usual has the usual permissions for each of git's modes, and unusual those of the other files.
	usual, unusual map[string]fs.FileMode
}

func newNotes() Notes {
	return Notes{
		ignored: map[string]bool{},
		skipped: map[string]bool{},
		nested:  map[string]bool{},
		usual:   map[string]fs.FileMode{},
		unusual: map[string]fs.FileMode{},
	}
}

// Ignores reports whether git ignored a path, or a folder above it.
func (n Notes) Ignores(name string) bool { return above(name, n.ignored) != "" }

// LeftOut returns the path at or above another that was there, and may not have been recorded. It is "" if there is none.
func (n Notes) LeftOut(name string) string { return above(name, n.ignored, n.skipped, n.nested) }

// Skipped returns the files that were past a limit or unreadable, and the folders of packages, in order.
func (n Notes) Skipped() []string { return slices.Sorted(maps.Keys(n.skipped)) }

func above(name string, sets ...map[string]bool) string {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		for _, set := range sets {
			if set[name] {
				return name
			}
		}
	}
	return ""
}

// With returns later notes, together with what these know of ignored files and of permissions.
func (n Notes) With(later Notes) Notes {
	joined := later
	joined.ignored = maps.Clone(n.ignored)
	maps.Copy(joined.ignored, later.ignored)
	joined.unusual = maps.Clone(n.unusual)
	maps.Copy(joined.unusual, later.unusual)
	return joined
}

// OtherPermissions returns the files whose permissions may differ between two notes.
func (n Notes) OtherPermissions(other Notes) (names []string) {
	for name := range n.With(other).unusual {
		if n.unusual[name] != other.unusual[name] {
			names = append(names, name)
		}
	}
	return names
}

func (n Notes) permissions(name, mode string) fs.FileMode {
	if perm, noted := n.unusual[name]; noted && modeOf(perm) == mode {
		return perm
	}
	if perm, noted := n.usual[mode]; noted {
		return perm
	}
	if mode == git.ModeExecutable {
		return 0o755
	}
	return 0o644
}

func (n Notes) notePermissions(files []file) {
	var counts [fs.ModePerm + 1]int
	for i := range files {
		if mode := files[i].stat.mode; mode.IsRegular() && files[i].err == nil {
			counts[mode.Perm()]++
		}
	}
	var usual [fs.ModePerm + 1]bool
	// Notes are compared by their unusual files, so the usual permissions change only for many files' sake.
	const many = 100
	n.usual[git.ModeFile], n.usual[git.ModeExecutable] = 0o644, 0o755
	for perm := range fs.ModePerm + 1 {
		if counts[perm] > counts[n.usual[modeOf(perm)]]+many {
			n.usual[modeOf(perm)] = perm
		}
	}
	for _, perm := range n.usual {
		usual[perm] = true
	}
	for i := range files {
		if mode := files[i].stat.mode; mode.IsRegular() && files[i].err == nil && !usual[mode.Perm()] {
			n.unusual[files[i].Path] = mode.Perm()
		}
	}
}

func modeOf(mode fs.FileMode) string {
	switch {
	case mode&fs.ModeSymlink != 0:
		return git.ModeSymlink
	case mode&0o100 != 0:
		return git.ModeExecutable
	}
	return git.ModeFile
}

func (n Notes) sets() map[string]map[string]bool {
	return map[string]map[string]bool{"ignored": n.ignored, "skipped": n.skipped, "nested": n.nested}
}

func (n Notes) modes() map[string]map[string]fs.FileMode {
	return map[string]map[string]fs.FileMode{"usual": n.usual, "unusual": n.unusual}
}

// text has a line for each note: its kind, a number in octal, and a quoted name.
func (n Notes) text() string {
	var rows []string
	for kind, names := range n.sets() {
		for name := range names {
			rows = append(rows, fmt.Sprintf("%s 0 %q\n", kind, name))
		}
	}
	for kind, perms := range n.modes() {
		for name, perm := range perms {
			rows = append(rows, fmt.Sprintf("%s %o %q\n", kind, uint32(perm), name))
		}
	}
	slices.Sort(rows)
	return strings.Join(rows, "")
}

// parseNotes passes over the lines that are no notes.
func parseNotes(text string) Notes {
	n := newNotes()
	sets, modes := n.sets(), n.modes()
	for row := range strings.SplitSeq(text, "\n") {
		kind, rest, _ := strings.Cut(row, " ")
		number, quoted, _ := strings.Cut(rest, " ")
		perm, badNumber := strconv.ParseUint(number, 8, 9)
		name, badName := strconv.Unquote(quoted)
		switch {
		case badNumber != nil || badName != nil:
		case sets[kind] != nil:
			sets[kind][name] = true
		case modes[kind] != nil:
			modes[kind][name] = fs.FileMode(perm)
		}
	}
	return n
}
