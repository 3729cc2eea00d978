package acp

import (
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	udiff "github.com/aymanbagabas/go-udiff"

	"switchboard/backend/agent"
)

// shownBytes is the size of the largest file that is read to be shown with a request.
const shownBytes = 4 << 20

// replacement is the input of a tool that swaps one piece of a file for another. Agents report such an edit as if
// the two pieces were the whole file.
type replacement struct {
	isSnippet, everywhere bool
}

func replacementIn(input map[string]any) replacement {
	return replacement{
		isSnippet:  input["old_string"] != nil || input["oldString"] != nil || input["old_str"] != nil,
		everywhere: input["replace_all"] == true || input["replaceAll"] == true,
	}
}

// compareWithDisk puts an edit that is yet to be made in its place in the file. That also corrects a diff which
// shows a file as new when it would be overwritten.
func (t *call) compareWithDisk(options agent.Options) {
	if t.placed || len(t.diffs) == 0 {
		return
	}
	how := t.replacement
	for i := range t.diffs {
		diff := &t.diffs[i]
		file, shown := readText(options, diff.Path)
		if diff.OldText == nil {
			diff.OldText = file
			continue
		}
		if !shown || !how.isSnippet {
			continue
		}
		if before, after, found := replaceIn(*file, *diff.OldText, diff.NewText, how.everywhere); found {
			diff.OldText = &before
			diff.NewText = after
			t.placed = true
		}
	}
	t.renderDiff()
}

// compareWithEdited does the same for an edit that was made unasked, where its place is beyond doubt.
func (t *call) compareWithEdited(options agent.Options) {
	if t.placed || len(t.diffs) != 1 || t.diffs[0].OldText == nil || !t.replacement.isSnippet {
		return
	}
	diff := &t.diffs[0]
	file, shown := readText(options, diff.Path)
	if !shown {
		return
	}
	if after, before, found := replaceIn(*file, diff.NewText, *diff.OldText, false); found {
		diff.OldText = &before
		diff.NewText = after
		t.placed = true
		t.renderDiff()
	}
}

// replaceIn returns a file before and after a replacement. Unless that is made everywhere, it must have just one place.
func replaceIn(file, old, replaced string, everywhere bool) (before, after string, found bool) {
	// Agents match a file with Windows line ends against text without them.
	if !strings.Contains(old+replaced, "\r") {
		file = strings.ReplaceAll(file, "\r\n", "\n")
	}
	places := strings.Count(file, old)
	if old == "" || places == 0 || places > 1 && !everywhere {
		return "", "", false
	}
	return file, strings.ReplaceAll(file, old, replaced), true
}

// readText returns the text of an ordinary file, or words that stand for one that is not to be shown, or nil.
func readText(options agent.Options, path string) (_ *string, shown bool) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(options.Workspace, path)
	}
	file, info, err := openOwn(options, path)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	if info.Size() > shownBytes || !options.Shows(path) {
		return new("[the " + strconv.FormatInt(info.Size(), 10) + " bytes that this file holds now]\n"), false
	}
	data, err := io.ReadAll(io.LimitReader(file, shownBytes))
	if err != nil {
		return nil, false
	}
	return new(strings.ToValidUTF8(string(data), "\uFFFD")), true
}

func (t *call) renderDiff() {
	// The end of a snippet is not that of its file.
	snippets := !t.placed && t.replacement.isSnippet
	var all strings.Builder
	for _, diff := range t.diffs {
		path := diff.Path
		if strings.ContainsFunc(path, unicode.IsControl) {
			path = strconv.Quote(path)
		}
		oldPath, before, after := "/dev/null", "", diff.NewText
		if diff.OldText != nil {
			oldPath, before = path, *diff.OldText
		}
		if snippets && before != "" && !strings.HasSuffix(before, "\n") {
			before += "\n"
			after += "\n"
		}
		all.WriteString(udiff.Unified(oldPath, path, before, after))
	}
	t.Diff = all.String()
}
