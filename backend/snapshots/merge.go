package snapshots

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"switchboard/backend/git"
	"switchboard/sessions/protocol"
)

// Side is one of the two that are merged.
type Side int

// Ours is the snapshot that is carried onto, and Theirs the change that is carried.
const (
	Ours Side = iota
	Theirs
)

func isRegular(b git.Blob) bool { return b.Mode == git.ModeFile || b.Mode == git.ModeExecutable }

func (f *Folder) merge(ctx context.Context, row git.Row, ours git.Blob, prefer Side) (_ change, clean bool, _ error) {
	preferred := change{blob: [...]git.Blob{Ours: ours, Theirs: row.New}[prefer]}
	if !isRegular(row.Old) || !isRegular(row.New) || !isRegular(ours) {
		return preferred, false, nil
	}
	mode := ours.Mode
	if row.New.Mode != row.Old.Mode {
		mode = row.New.Mode
	}
	switch {
	case ours.ID == row.Old.ID:
		return change{blob: git.Blob{Mode: mode, ID: row.New.ID}}, true, nil
	case row.New.ID == row.Old.ID || row.New.ID == ours.ID:
		return change{blob: git.Blob{Mode: mode, ID: ours.ID}}, true, nil
	}
	var texts [3][]byte
	err := f.Read(ctx, []string{row.Old.ID, ours.ID, row.New.ID}, func(i int, content []byte) error {
		texts[i] = content
		return nil
	})
	isOpaque := func(content []byte) bool { return bytes.IndexByte(content, 0) >= 0 || git.IsPointer(content) }
	if err != nil || slices.ContainsFunc(texts[:], isOpaque) {
		return preferred, false, err
	}
	ourHunks, err := f.hunks(ctx, row.Old, ours)
	if err != nil {
		return preferred, false, err
	}
	theirHunks, err := f.hunks(ctx, row.Old, row.New)
	if err != nil {
		return preferred, false, err
	}
	all := slices.Concat(replacements(ourHunks, texts[1], Ours), replacements(theirHunks, texts[2], Theirs))
	merged, clean := mergeLines(linesOf(texts[0]), all, prefer)
	return withContent(mode, merged), clean, nil
}

// hunks returns the runs of lines in which two blobs differ.
func (f *Folder) hunks(ctx context.Context, from, to git.Blob) ([]protocol.Hunk, error) {
	patch, err := f.private.Output(ctx, "diff", "--unified=0", "--text", "--no-color", "--no-ext-diff", from.ID, to.ID)
	return protocol.Hunks(patch), err
}

// bounds turns one side of a hunk into indexes. A side with no lines is numbered by the line before it.
func bounds(start, count int) (from, to int) {
	if count > 0 {
		start--
	}
	return start, start + count
}

func linesOf(content []byte) [][]byte { return slices.Collect(bytes.Lines(content)) }

// replacement is what one side puts in the place of some lines of the base.
type replacement struct {
	from, to int
	text     []byte
	side     Side
}

func replacements(hunks []protocol.Hunk, content []byte, side Side) (all []replacement) {
	lines := linesOf(content)
	for _, h := range hunks {
		from, to := bounds(h.OldStart, h.OldLines)
		first, last := bounds(h.NewStart, h.NewLines)
		all = append(all, replacement{from: from, to: to, text: bytes.Join(lines[first:last], nil), side: side})
	}
	return all
}

// mergeLines makes both sides' replacements. Unlike git's merge it lets them be next to each other, as when two
// people add to the end of a file in turn. They conflict if they share a line, or both add at the same place.
func mergeLines(base [][]byte, all []replacement, prefer Side) (merged []byte, clean bool) {
	slices.SortStableFunc(all, func(a, b replacement) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	clean = true
	done := 0
	for len(all) > 0 {
		from, to, count := all[0].from, all[0].to, 1
		for count < len(all) && (all[count].from < to || all[count].to == from) {
			to = max(to, all[count].to)
			count++
		}
		text, agreed := settle(base, all[:count], to, prefer)
		merged = append(merged, bytes.Join(base[done:from], nil)...)
		// Nothing can follow a last line that has no line break.
		runsOn := len(text) > 0 && len(merged) > 0 && !bytes.HasSuffix(merged, []byte("\n"))
		if runsOn {
			merged = append(merged, '\n')
		}
		merged = append(merged, text...)
		clean = clean && agreed && !runsOn
		all, done = all[count:], to
	}
	return append(merged, bytes.Join(base[done:], nil)...), clean
}

// settle returns what takes the place of the lines that some overlapping replacements cover.
func settle(base [][]byte, group []replacement, to int, prefer Side) (text []byte, agreed bool) {
	if len(group) == 1 {
		return group[0].text, true
	}
	var texts [2][]byte
	for side := range texts {
		done := group[0].from
		for _, r := range group {
			if r.side == Side(side) {
				texts[side] = slices.Concat(texts[side], bytes.Join(base[done:r.from], nil), r.text)
				done = r.to
			}
		}
		texts[side] = append(texts[side], bytes.Join(base[done:to], nil)...)
	}
	return texts[prefer], bytes.Equal(texts[Ours], texts[Theirs])
}

// Unpatch returns the new content of a file with one hunk of its diff taken back, if that hunk fits the two.
func Unpatch(older, newer []byte, h protocol.Hunk) (content []byte, fits bool) {
	oldLines, newLines := linesOf(older), linesOf(newer)
	oldFrom, oldTo := bounds(h.OldStart, h.OldLines)
	newFrom, newTo := bounds(h.NewStart, h.NewLines)
	if min(oldFrom, newFrom) < 0 || oldTo < oldFrom || newTo < newFrom || oldTo > len(oldLines) || newTo > len(newLines) {
		return nil, false
	}
	return bytes.Join(slices.Concat(newLines[:newFrom], oldLines[oldFrom:oldTo], newLines[newTo:]), nil), true
}
