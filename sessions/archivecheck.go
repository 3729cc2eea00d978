package sessions

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"unicode/utf8"
)

// idSet keeps a hash of each id, which takes a fraction of the room. Two of a million share one in thirty million files.
type idSet struct {
	seed   maphash.Seed
	hashes map[uint64]struct{}
}

// newIDSet returns one with the empty id in it.
func newIDSet() idSet {
	s := idSet{seed: maphash.MakeSeed(), hashes: map[uint64]struct{}{}}
	s.add("")
	return s
}

func (s idSet) add(id string) { s.hashes[maphash.String(s.seed, id)] = struct{}{} }

func (s idSet) has(id string) bool {
	_, found := s.hashes[maphash.String(s.seed, id)]
	return found
}

// archiveCheck is shown an archive's items, and reports of each whether all is well so far.
type archiveCheck struct {
	entries, others                     idSet
	entryCount, turnCount, requestCount int
	first                               error
}

func newArchiveCheck() *archiveCheck { return &archiveCheck{entries: newIDSet(), others: newIDSet()} }

func (c *archiveCheck) note(format string, args ...any) {
	c.first = cmp.Or(c.first, fmt.Errorf(format, args...))
}

var entryKinds = []EntryKind{
	UserEntry, AssistantEntry, ReasoningEntry, ToolEntry, NoticeEntry, CompactionEntry, CheckpointEntry, BranchSummaryEntry, ContextEntry,
}

func (c *archiveCheck) entry(e Entry) bool {
	c.entryCount++
	switch {
	case c.entries.has(e.ID) || len(e.ID) > 64:
		c.note("entry %d has no id, too long a one, or that of another", c.entryCount)
	case !c.entries.has(e.ParentID):
		c.note("the parent of entry %d does not come before it", c.entryCount)
	case !slices.Contains(entryKinds, e.Kind):
		c.note("entry %d is of the unknown kind %.40q", c.entryCount, e.Kind)
	case utf8.RuneCountInString(e.Label) > labelLimit:
		c.note("the label of entry %d is past the limit of %d characters", c.entryCount, labelLimit)
	case (e.Kind == ToolEntry) != (e.Tool != nil) || (e.Kind == CompactionEntry || e.Kind == CheckpointEntry) != (e.Snapshot != nil):
		c.note("entry %d does not hold what its kind, %.40q, should", c.entryCount, e.Kind)
	}
	c.entries.add(e.ID)
	return c.first == nil
}

func (c *archiveCheck) turn(t Turn) bool {
	c.turnCount++
	if c.others.has(t.ID) || !slices.Contains([]TurnStatus{Queued, Running, Completed, Failed, Canceled, Interrupted}, t.Status) {
		c.note("turn %d has no id of its own, or no status", c.turnCount)
	}
	c.others.add(t.ID)
	return c.first == nil
}

func (c *archiveCheck) interaction(i Interaction) bool {
	c.requestCount++
	lacksOptions := slices.ContainsFunc(i.Questions, func(q Question) bool { return q.Options == nil })
	if c.others.has(i.ID) || (i.Status == Pending) != (i.Resolution == nil) || lacksOptions {
		c.note("interaction %d has no id of its own, or is incomplete", c.requestCount)
	}
	c.others.add(i.ID)
	return c.first == nil
}

// end returns the first fault, given the rest of the archive.
func (c *archiveCheck) end(a Archive) error {
	if a.Format != ArchiveFormat {
		return fmt.Errorf("its format is %.40q, and this Switchboard reads %s", a.Format, ArchiveFormat)
	}
	if _, err := ParseMode(string(a.Session.Mode)); err != nil || a.Session.Agent == "" || a.Session.Workspace == "" {
		return cmp.Or(err, errors.New("its session has no agent or no workspace"))
	}
	if c.first == nil && !c.entries.has(a.Session.LeafID) {
		return errors.New("the last entry of its active branch is missing")
	}
	return c.first
}

func (a Archive) check() error {
	c := newArchiveCheck()
	for _, entry := range a.Entries {
		c.entry(entry)
	}
	for _, turn := range a.Turns {
		c.turn(turn)
	}
	for _, interaction := range a.Interactions {
		c.interaction(interaction)
	}
	return c.end(a)
}
