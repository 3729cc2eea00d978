package store

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/doubles/loggen"
	"switchboard/internal/database"
	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
)

// stage writes all of a log but its last event, which it returns.
func stage(t *testing.T, w *Writer, log []sessions.Event) Record {
	var records []Record
	for _, e := range log {
		records = append(records, must(Encode(e, "epoch")))
	}
	for slice := range slices.Chunk(records[:len(records)-1], 100) {
		check(t, w.Stage(slice))
	}
	return records[len(records)-1]
}

// allThatIsSeen makes each read that names no session.
func allThatIsSeen(t *testing.T, s *Store) []any {
	ctx := t.Context()
	pending, page, err := s.Pending(ctx, "", "", 100)
	check(t, err)
	events, _, err := s.EventsAfter(ctx, 0, 100)
	check(t, err)
	overview, changes := must(s.Overview(ctx)), must(s.ChangesAfter(ctx, 0))
	return []any{
		pending, page, events, overview.Sessions, overview.Interactions, changes.Interactions, must(s.Turns(ctx, "", false)),
		must(s.CountAudit(ctx, AuditFilter{Kind: sessions.ApprovalKind})), must(s.Uses(ctx)), found(t, s, "plain", "", 10), must(s.Unsettled(ctx, "m1")),
	}
}

func wantNoRows(t *testing.T, s *Store) {
	for _, table := range []string{"log", "entries", "turns", "interactions", "epochs", "search", "meta WHERE key LIKE 'unlisted%'"} {
		same(t, "the rows of "+table, must(list(t.Context(), s.db, scanValue[int], `SELECT count(*) FROM `+table)), []int{0})
	}
}

func aStagedLogIsSeenWholeOrNotAtAll(t *testing.T, s *Store) {
	nothing, log := allThatIsSeen(t, s), loggen.Log(3, "s", 1500)
	w := must(s.Writer(t.Context(), "s"))
	stage(t, w, log)
	same(t, "while it is staged", allThatIsSeen(t, s), nothing)
	w.Abandon()
	wantNoRows(t, s)

	w = must(s.Writer(t.Context(), "s"))
	w.Append(stage(t, w, log))
	check(t, w.Sync())
	same(t, "once it is listed", must(s.Transcript(t.Context(), "s", "", 10_000)), sessions.Fold(log))
	same(t, "the list", must(s.CountSessions(t.Context(), Filter{Status: sessions.Fold(log).Session.Status})), 1)

	finish := must(s.BeginPurge(t.Context(), blobs.New(filesOf(t, s)), Removals(byAnn, "s")))
	same(t, "while it is purged", allThatIsSeen(t, s), nothing)
	check(t, finish())
	wantNoRows(t, s)
}

func aCreationEndsWithItsEpoch(t *testing.T, s *Store) {
	log, creation := loggen.Log(3, "s", 30), NewCreationEpoch()
	w := must(s.Writer(t.Context(), "s"))
	first, later := must(Encode(log[0], creation)), must(Encode(log[20], "later"))
	for _, e := range log[:20] {
		w.Append(must(Encode(e, creation)))
	}
	check(t, w.Sync())
	same(t, "while nothing follows", must(s.CreationEnd(t.Context(), "s", first)), int64(20))
	w.Append(later)
	check(t, w.Sync())
	same(t, "once something does", must(s.CreationEnd(t.Context(), "s", first)), int64(20))
	same(t, "for a later event", must(s.CreationEnd(t.Context(), "s", later)), int64(0))
	check(t, s.Purge(t.Context(), blobs.New(filesOf(t, s)), Removals(byAnn, "s")))
	_, err := s.CreationEnd(t.Context(), "s", first)
	same(t, "after a purge", fault.KindOf(err), fault.NotFound)
}

func aCopyThatAPurgeOvertakesSaysSo(t *testing.T, s *Store) {
	files := blobs.New(filesOf(t, s))
	say(t, s, "s", "Soon gone.")
	_, err := files.PutBrief("s", func(w io.Writer) error {
		must(w.Write(make([]byte, 2*filePart)))
		return s.Purge(t.Context(), files, Removals(byAnn, "s"))
	})
	same(t, "the error", err, blobs.ErrPurged)
}

func collect[T any](items iter.Seq2[T, error]) []T {
	all := []T{}
	for item, err := range items {
		all = append(all, must(item, err))
	}
	return all
}

func aSourceEqualsTheArchive(t *testing.T, s *Store) {
	for seed := range uint64(5) {
		id := fmt.Sprint("s", seed)
		check(t, appendAll(must(s.Writer(t.Context(), id)), loggen.Log(seed, id, 700)))
		want, source := must(s.Archive(t.Context(), id)), must(s.Source(t.Context(), id))
		same(t, "the entries", collect(source.EachEntry), want.Entries)
		same(t, "the turns", collect(source.EachTurn), want.Turns)
		same(t, "the interactions", collect(source.EachInteraction), want.Interactions)
		branch := append([]sessions.Entry{}, sessions.Path(want.Entries, want.Session.LeafID)...)
		same(t, "the branch", collect(must(s.BranchSource(t.Context(), id, nil)).EachEntry), branch)
	}
}

func TestWhatWasStagedAtACrashGoesAtTheNextStart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	s := must(Open(t.Context(), path))
	stage(t, must(s.Writer(t.Context(), "s")), loggen.Log(3, "s", 500))
	check(t, s.Close())
	same(t, "a check", must(Check(t.Context(), path, true)).Stale, []string(nil))
	check(t, must(Open(t.Context(), path)).Close())
	s = must(Open(t.Context(), path))
	defer s.Close()
	wantNoRows(t, s)
}

func TestAScrubInSlicesLeavesNoTextAndHarmsNoOther(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	s := must(Open(t.Context(), path))
	// Sessions that grow side by side share pages, which split and merge as their streamed text is dropped.
	var logs [4][]sessions.Event
	var writers [4]*Writer
	for i, id := range []string{"a", "secret", "b", "c"} {
		logs[i], writers[i] = loggen.Log(uint64(i), id, 2500), must(s.Writer(t.Context(), id))
	}
	for step := range 2500 {
		for i, log := range logs {
			e := log[step]
			if e.SessionID == "secret" {
				addPassword(e.Payload)
				e.Payload.Text += strings.Repeat(password, min(len(e.Payload.Text), 1)*(step%7)*100)
			}
			writers[i].Append(must(Encode(e, "epoch")))
		}
	}
	for _, w := range writers {
		check(t, w.Sync())
	}
	before := must(s.Archive(t.Context(), "b"))
	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := range 50 {
			say(t, s, fmt.Sprint("meanwhile", i), "Written during the scrub.")
			time.Sleep(time.Millisecond)
		}
	}()
	purgePassword(t, s)
	<-done
	same(t, "whether it was too large to be written afresh", must(list(t.Context(), s.db, scanValue[int], `PRAGMA page_count`))[0] > smallFile, true)
	same(t, "the files with the password", filesWithPassword(t, filepath.Dir(path)), []string{})
	same(t, "another session", must(s.Archive(t.Context(), "b")), before)
	check(t, database.Verify(t.Context(), s.pool))
	check(t, s.Close())
	same(t, "a check", must(Check(t.Context(), path, true)).Stale, []string(nil))
}

func TestOnlyTheGapOfATreesPageIsWiped(t *testing.T) {
	leaf := slices.Concat([]byte{13, 0, 0, 0, 1, 0, 14, 0, 0, 14}, []byte("lost"), []byte("cell"))
	overflow := slices.Concat([]byte{0, 0, 0, 0, 1, 0, 14, 0, 0, 14}, []byte("kept"), []byte("kept"))
	same(t, "what was wiped", []bool{wipeGap(leaf), wipeGap(leaf), wipeGap(overflow)}, []bool{true, false, false})
	same(t, "the leaf", bytes.HasSuffix(leaf, []byte("\x0e\x00\x00\x00\x00cell")), true)
}

func TestTheBlobsOfAPurgeThatACrashCutShortGoWithTheNextSweep(t *testing.T) {
	path, files := filepath.Join(t.TempDir(), "test.db"), blobs.New(durable.Folder(t.TempDir()))
	output, upload, draft := must(files.Put([]byte("output"))), must(files.Put([]byte("upload"))), must(files.Put([]byte("draft")))
	files.Release(output, upload, draft)
	s := must(Open(t.Context(), path))
	w := must(s.Writer(t.Context(), "s"))
	w.Append(stage(t, w, loggen.Log(3, "s", 50)))
	check(t, w.Sync())
	check(t, s.exec(`INSERT INTO blob_refs (session, blob) VALUES (?, ?)`, w.written.key, output))
	check(t, s.MarkLoose(upload))
	must(s.BeginPurge(t.Context(), files, Removals(byAnn, "s")))
	check(t, s.Close())
	check(t, must(Open(t.Context(), path)).Close())

	s = must(Open(t.Context(), path))
	defer s.Close()
	check(t, s.Sweep(t.Context(), files))
	same(t, "which are gone", []bool{files.Lacks(output), files.Lacks(upload), files.Lacks(draft)}, []bool{true, true, false})
	same(t, "the marks", must(list(t.Context(), s.db, scanValue[string], `SELECT key FROM meta WHERE key LIKE 'loose%'`)), []string{})
}
