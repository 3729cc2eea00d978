package store

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"switchboard/e2e/doubles/loggen"
	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/protocol"
	"switchboard/sessions/search"
)

// conform runs what every kind of database has to pass.
func conform(t *testing.T, open func(*testing.T) *Store) {
	for name, test := range map[string]func(*testing.T, *Store){
		"ReadTablesEqualTheFold":                     readTablesEqualTheFold,
		"OnlyTheDeltasOfCompletedEntriesLeaveTheLog": onlyTheDeltasOfCompletedEntriesLeaveTheLog,
		"QueuedWritesShareACommit":                   queuedWritesShareACommit,
		"ABadWriteFailsAlone":                        aBadWriteFailsAlone,
		"RecordsKnowTheirEpoch":                      recordsKnowTheirEpoch,
		"SearchTakesAnyText":                         searchTakesAnyText,
		"WholeWordsComeFirst":                        wholeWordsComeFirst,
		"AnInviteIsSpentOnceOrNotAtAll":              anInviteIsSpentOnceOrNotAtAll,
		"NamesDifferInMoreThanCase":                  namesDifferInMoreThanCase,
		"APurgeLeavesOnlyATombstone":                 aPurgeLeavesOnlyATombstone,
		"AStagedLogIsSeenWholeOrNotAtAll":            aStagedLogIsSeenWholeOrNotAtAll,
		"ACopyThatAPurgeOvertakesSaysSo":             aCopyThatAPurgeOvertakesSaysSo,
		"ACreationEndsWithItsEpoch":                  aCreationEndsWithItsEpoch,
		"ASourceEqualsTheArchive":                    aSourceEqualsTheArchive,
		"OddTextIsKept":                              oddTextIsKept,
		"AnOldSessionWithNewsIsInTheOverview":        anOldSessionWithNewsIsInTheOverview,
		"FilesAreKeptWhole":                          filesAreKeptWhole,
	} {
		t.Run(name, func(t *testing.T) { test(t, open(t)) })
	}
}

func TestSQLiteConforms(t *testing.T) { conform(t, open) }

func readTablesEqualTheFold(t *testing.T, s *Store) {
	var all sync.WaitGroup
	for seed := range uint64(40) {
		all.Go(func() {
			id := fmt.Sprint("seed", seed)
			log := loggen.Log(seed, id, 160)
			for done := 0; done < len(log); {
				next := min(len(log), done+1+int(seed+uint64(done))%61)
				// Each part has a new writer, as after a restart.
				if err := appendAll(must(s.Writer(t.Context(), id)), log[done:next]); err != nil {
					t.Error(err)
					return
				}
				done = next
				same(t, id+": the transcript", must(s.Transcript(t.Context(), id, "", 1000)), sessions.Fold(log[:done]))
			}
			want := sessions.Fold(log)
			same(t, id+": the fold of what is stored", sessions.Fold(readLog(t, s, id)), want)
			same(t, id+": the unfinished turns", must(s.Turns(t.Context(), id, true)), want.Turns)
			pending, _, err := s.Pending(t.Context(), id, "", 1000)
			check(t, err)
			same(t, id+": the pending interactions", pending, want.Interactions)
			paged := []sessions.Entry{}
			for before, more := "", len(want.Entries) > 0; more; before = paged[0].ID {
				page := must(s.Transcript(t.Context(), id, before, 3))
				paged, more = append(page.Entries, paged...), page.HasMore
			}
			same(t, id+": the pages", paged, want.Entries)
		})
	}
	all.Wait()
}

func onlyTheDeltasOfCompletedEntriesLeaveTheLog(t *testing.T, s *Store) {
	log := loggen.Log(7, "s", 600)
	check(t, appendAll(must(s.Writer(t.Context(), "s")), log))
	completed := map[string]bool{}
	for _, e := range log {
		if e.Type == sessions.EntryCompleted {
			completed[e.Payload.Entry.ID] = true
		}
	}
	want := slices.DeleteFunc(slices.Clone(log), func(e sessions.Event) bool { return completed[e.Payload.EntryID] })
	if len(want) == len(log) {
		t.Fatal("the generated log has no delta to drop")
	}
	same(t, "the log", readLog(t, s, "s"), want)
}

func queuedWritesShareACommit(t *testing.T, s *Store) {
	commits := 0
	s.Listen(func([]Record) { commits++ })
	var writers []*Writer
	whileHeld(s, func() {
		for i := range 50 {
			w := must(s.Writer(t.Context(), fmt.Sprint(i)))
			w.Append(must(Encode(loggen.Log(1, fmt.Sprint(i), 1)[0], "epoch")))
			writers = append(writers, w)
		}
	})
	for _, w := range writers {
		check(t, w.Sync())
	}
	if commits != 1 {
		t.Errorf("50 sessions took %d commits, want 1", commits)
	}
}

func aBadWriteFailsAlone(t *testing.T, s *Store) {
	good, bad := must(s.Writer(t.Context(), "good")), must(s.Writer(t.Context(), "bad"))
	whileHeld(s, func() {
		good.Append(must(Encode(loggen.Log(1, "good", 1)[0], "epoch")))
		bad.Append(must(Encode(loggen.Log(1, "bad", 2)[1], "epoch")))
	})
	if bad.Sync() == nil {
		t.Error("a log began with an event other than session.created")
	}
	check(t, good.Sync())
	same(t, "the good log", readLog(t, s, "good"), loggen.Log(1, "good", 1))
}

func recordsKnowTheirEpoch(t *testing.T, s *Store) {
	log := loggen.Log(1, "s", 4)
	w := must(s.Writer(t.Context(), "s"))
	want := []string{"first", "first", "second", "second"}
	for i, epoch := range want {
		w.Append(must(Encode(log[i], epoch)))
	}
	check(t, w.Sync())
	records, _, err := s.Events(t.Context(), "s", 0, "", 4)
	check(t, err)
	for i, r := range records {
		same(t, "the epoch", r.Epoch, want[i])
	}
}

// say makes a session of some completed messages, whose ids are their places.
func say(t *testing.T, s *Store, id string, texts ...string) {
	log := loggen.Log(1, id, 1)[:1]
	for i, text := range texts {
		entry := &sessions.Entry{ID: fmt.Sprint(i), Kind: sessions.UserEntry, Text: text}
		if i > 0 {
			entry.ParentID = fmt.Sprint(i - 1)
		}
		log = append(log, sessions.Event{SessionID: id, Seq: int64(i + 2), Type: sessions.EntryCompleted, Payload: sessions.Payload{Entry: entry}})
	}
	check(t, appendAll(must(s.Writer(t.Context(), id)), log))
}

func anOldSessionWithNewsIsInTheOverview(t *testing.T, s *Store) {
	log := loggen.Log(1, "old", 1)[:1]
	log[0].Payload.Session.Pull = &sessions.Pull{News: []sessions.PullNews{{ID: "check"}}}
	check(t, appendAll(must(s.Writer(t.Context(), "old")), log))
	for i := range recentSessions + 1 {
		say(t, s, fmt.Sprint("later", i))
	}
	listed := must(s.Overview(t.Context())).Sessions
	same(t, "the overview", []any{len(listed), listed[len(listed)-1].ID}, []any{recentSessions + 1, "old"})
}

func found(t *testing.T, s *Store, query, sessionID string, limit int) (ids string) {
	for _, hit := range must(s.Search(t.Context(), search.Parse(query), sessionID, limit)) {
		ids += hit.EntryID
	}
	return ids
}

func searchTakesAnyText(t *testing.T, s *Store) {
	var long strings.Builder
	for i := range 150_000 {
		fmt.Fprintf(&long, "w%07d ", i)
	}
	say(t, s, "s", "Run the rate-limiter AND see", "limiter of the rate", "Un café à Łódź", "修复登录页面的错误", "internationalization 100%_x", long.String()+"last-words")
	say(t, s, "other", "a rate-limiter")
	for query, want := range map[string]string{
		"rate limiter": "10", "rate-limiter": "0", "rate-lim": "0", `"rate" AND`: "0", "CAFE lodz": "2", "登录": "3", "录登": "", "ate": "", "r": "",
		"in": "4", "int": "4", "interna": "4", "internationali": "4", "internationalis": "", "100%_x": "4", "%": "", "w0149999 last-wor": "5", "words-last": "",
	} {
		same(t, query, found(t, s, query, "s", 10), want)
	}
	same(t, "in all sessions", found(t, s, "rate-limiter", "", 10), "00")
}

func wholeWordsComeFirst(t *testing.T, s *Store) {
	say(t, s, "s", "test", "tests", "test", "testing")
	same(t, "all", found(t, s, "test", "", 10), "2031")
	same(t, "three", found(t, s, "test", "", 3), "203")
	same(t, "one", found(t, s, "test", "", 1), "2")
}

func anInviteIsSpentOnceOrNotAtAll(t *testing.T, s *Store) {
	check(t, s.AddInvite(Invite{Hash: "code", Role: sessions.Machine, Expires: time.Now().Add(time.Hour)}))
	spend := func(hash, name string) fault.Kind {
		_, err := s.SpendInvite(hash, protocol.Device{ID: name, Name: name, MachineID: "id of " + name, CreatedAt: time.Now()}, "token of "+name)
		return fault.KindOf(err)
	}
	same(t, "the refusals", []fault.Kind{spend("other", "a"), spend("code", "LAPTOP"), spend("code", "server"), spend("code", "late")},
		[]fault.Kind{fault.Unauthorized, fault.Invalid, "", fault.Unauthorized})
	same(t, "the holder", must(s.Holder(t.Context(), "token of server")).MachineID, "id of server")
	same(t, "the devices", len(must(s.Devices(t.Context()))), 1)

	soon := time.Now().Add(time.Hour).UTC().Truncate(time.Second)
	for _, invite := range []Invite{
		{Hash: "join", LinkID: "both", Role: sessions.Machine, Expires: soon},
		{Hash: "view", LinkID: "both", Role: sessions.Viewer, Expires: soon},
		{Hash: "late", LinkID: "expired", Role: sessions.Viewer, Expires: time.Now()},
	} {
		check(t, s.AddInvite(invite))
	}
	both := protocol.Invite{ID: "both", InviteParams: protocol.InviteParams{Role: sessions.Viewer, Join: true}, ExpiresAt: soon}
	same(t, "the open links", must(s.OpenInvites(t.Context())), []protocol.Invite{both})
	must(s.SpendInvite("view", protocol.Device{ID: "phone", Name: "phone", CreatedAt: time.Now()}, "token of phone"))
	check(t, s.CancelInvite("both"))
	same(t, "the rest of a cancelled link", spend("join", "b"), fault.Unauthorized)
	check(t, s.RemoveDevice("server"))
	same(t, "removing it again", fault.KindOf(s.RemoveDevice("server")), fault.NotFound)
	same(t, "the holder then", must(s.Holder(t.Context(), "token of server")), nil)
}

func namesDifferInMoreThanCase(t *testing.T, s *Store) {
	check(t, errors.Join(s.NameMachine("m2", "Ärger"), s.NameMachine("m3", "Zeta"), s.NameMachine("m1", "Laptop")))
	same(t, "a name that is taken", fault.KindOf(s.NameMachine("m4", "ärger")), fault.Invalid)
	var names []string
	for _, m := range must(s.Machines(t.Context())) {
		names = append(names, m.Name)
	}
	same(t, "the names", names, []string{"Laptop", "Zeta", "Ärger"})
}

func aPurgeLeavesOnlyATombstone(t *testing.T, s *Store) {
	check(t, appendAll(must(s.Writer(t.Context(), "s")), loggen.Log(2, "s", 300)))
	before := must(s.Position(t.Context()))
	check(t, s.Purge(t.Context(), blobs.New(filesOf(t, s)), Removals(byAnn, "s")))
	same(t, "the changes", must(s.ChangesAfter(t.Context(), before)), Changes{before + 1, []sessions.Session{}, []sessions.Interaction{}, []protocol.Review{}, new(0), []string{"s"}})
	for _, table := range append(readTables(), "log", "epochs", "search") {
		same(t, "the rows of "+table, must(list(t.Context(), s.db, scanValue[int], `SELECT count(*) FROM `+table)), []int{0})
	}
}

func oddTextIsKept(t *testing.T, s *Store) {
	const odd = "a\x00b ? $1 '\\"
	say(t, s, "s", odd)
	var noise strings.Builder
	for range 500 {
		noise.WriteString(rand.Text())
	}
	check(t, appendAll(must(s.Writer(t.Context(), "s")), []sessions.Event{
		{SessionID: "s", Seq: 3, Type: sessions.AgentUpdated, Payload: sessions.Payload{Agent: &sessions.AgentState{Ref: noise.String()}}},
		{SessionID: "s", Seq: 4, Type: sessions.UsageUpdated, Payload: sessions.Payload{Usage: &sessions.Usage{Cost: math.MaxFloat64, Currency: noise.String()}}},
	}))
	same(t, "the text", must(s.Entry(t.Context(), "s", "0")).Text, odd)
	same(t, "the holder of a long id", must(s.Holding(t.Context(), "m1", noise.String())), "s")
	_, err := s.Head(t.Context(), odd+"\xff")
	same(t, "an odd id", fault.KindOf(err), fault.NotFound)
}

func filesOf(t *testing.T, s *Store) durable.Files {
	if _, shared := s.engine.(*postgres); shared {
		return s.Files()
	}
	return durable.Folder(t.TempDir())
}

func filesAreKeptWhole(t *testing.T, s *Store) {
	files, large := filesOf(t, s), make([]byte, 2*filePart+1)
	_, _ = rand.Read(large)
	for name, data := range map[string][]byte{"a/large": large, "a/b/empty": nil, "a.txt": {1}, "a0/c": {2}} {
		check(t, errors.Join(files.Write(name, append(slices.Clone(large), 1)), files.Write(name, data)))
		same(t, name, bytes.Equal(must(durable.ReadFile(files, name)), data), true)
	}
	same(t, "the list", must(files.List("a")), []string{"b", "large"})
	kept := blobs.New(files)
	upload, export := must(kept.Put([]byte("upload"))), must(kept.PutBrief("s", func(w io.Writer) error {
		_, err := io.WriteString(w, "export")
		return err
	}))
	same(t, "what is old", len(must(kept.Older(time.Now().Add(-time.Minute)))), 0)
	same(t, "the export", must(kept.Get(export)), []byte("export"))
	check(t, errors.Join(s.Collect(t.Context(), kept, must(kept.Older(time.Now().Add(time.Minute)))), kept.ExpireBrief(time.Now().Add(time.Minute)), files.Remove("a")))
	for _, id := range []string{upload, export} {
		_, err := kept.Get(id)
		same(t, "a blob that has had its time", fault.KindOf(err), fault.NotFound)
	}
	same(t, "touching what is gone", errors.Is(files.Touch("a/large"), fs.ErrNotExist), true)
	check(t, errors.Join(files.Touch("a.txt"), files.Touch("a0/c")))
}
