//go:build faults && linux

package faults

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

var (
	seed  = flag.Uint64("seed", 0, "the seed of the load and of the moments to kill at; 0 picks one")
	kills = flag.Int("kills", 15, "how often the daemon is killed under load")
)

// ledger is what the checks have seen of all runs.
type ledger struct {
	turns, answers, events, interrupted int
	// approved holds the turns whose command to write to the file "ran" was approved.
	approved map[string]bool
}

func TestKillsLoseNothing(t *testing.T) {
	t.Parallel()
	if *seed == 0 {
		*seed = rand.Uint64()
	}
	t.Logf("SEED=%d", *seed)
	random, all := rand.New(rand.NewPCG(*seed, 0)), ledger{approved: map[string]bool{}}
	m := harness.NewMachine(t, "").Start()
	ids := []string{uuid.NewString(), uuid.NewString(), uuid.NewString(), uuid.NewString()}
	for kill := 1; kill <= *kills && !t.Failed(); kill++ {
		if deadline, bounded := t.Deadline(); bounded && time.Until(deadline) < harness.Patience {
			t.Errorf("the time ran out after %d kills", kill-1)
			break
		}
		l := startLoad(m, random, ids)
		func() {
			defer l.end()
			// Kills are paced by the work, so that they meet all of it however slow the machine is.
			more := random.IntN(150)
			harness.Eventually(t, "the load to progress", func() bool { return l.seen() >= more })
			time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
			m.Kill()
		}()
		if random.IntN(4) == 0 {
			killWhileStarting(m, time.Duration(random.IntN(150))*time.Millisecond)
		}
		m.Start()
		awaitNoOffspring(m)
		all.check(m, l)
		// Sessions live through a few kills each, so that the checks do not slow down.
		ids[random.IntN(len(ids))] = uuid.NewString()
		if kill%10 == 0 || kill == *kills {
			t.Logf("%d kills: %d turns and %d answers acknowledged, %d events shown, %d turns interrupted", kill, all.turns, all.answers, all.events, all.interrupted)
		}
	}
	contains(t, cli(m, 0, "doctor"), "as the log gives them", "none is missing")
}

func killWhileStarting(m *harness.Machine, after time.Duration) {
	cmd := m.Command("serve")
	must(m.T, cmd.Start())
	time.Sleep(after)
	_, _ = cmd.Process.Kill(), cmd.Wait()
}

// check holds a daemon that has just started to all that its last run acknowledged or showed.
func (all *ledger) check(m *harness.Machine, l *load) {
	t, o := m.T, m.Connect()
	defer o.Close()
	type place struct {
		sessionID string
		seq       int64
	}
	logged, texts, ended := map[place]sessions.Event{}, map[string]string{}, map[string]sessions.Payload{}
	for id, acknowledged := range l.sessions {
		s := &harness.Session{Operator: o, ID: id}
		if err := s.Try("session/get", s.With(), nil); !acknowledged && fault.KindOf(err) == fault.NotFound {
			continue
		}
		for _, turn := range s.Transcript().Turns {
			equal(t, "an unfinished turn is held", turn.Held, true)
			s.Do("turn/cancel", params{"turnId": turn.ID})
		}
		settled(t, s)
		for _, e := range s.Log() {
			switch logged[place{id, e.Seq}] = e; e.Type {
			case sessions.EntryCompleted:
				entry := e.Payload.Entry
				texts[entry.ID] = entry.Text + cmp.Or(entry.Tool, new(sessions.Tool)).Output
			case sessions.TurnFinished:
				ended[e.TurnID] = e.Payload
			case sessions.InteractionResolved:
				i := e.Payload.Interaction
				if ended[i.ID] = e.Payload; i.Status == sessions.Approved && i.Tool != nil && strings.HasSuffix(i.Tool.Command, ">> ran") {
					all.approved[i.TurnID] = true
				}
			}
			for _, blob := range e.Blobs {
				_, err := os.Stat(filepath.Join(string(m.Home), "blobs", blob))
				must(t, err)
			}
		}
	}

	streamed := map[string]string{}
	for _, e := range l.shown {
		if e.Type == sessions.EntryDelta {
			streamed[e.Payload.EntryID] += e.Payload.Text
		} else {
			equal(t, "an event that was shown", logged[place{e.SessionID, e.Seq}], e)
		}
	}
	for id, text := range streamed {
		contains(t, texts[id], text)
	}
	for id := range l.turns {
		if ended[id].Turn == nil {
			t.Fatalf("the acknowledged turn %s is lost", id)
		}
		if ended[id].Turn.Status == sessions.Interrupted {
			all.interrupted++
		}
	}
	for _, answer := range l.answers {
		equal(t, "an acknowledged answer", ended[answer.ID].Interaction, &answer)
	}
	for id, content := range l.blobs {
		data, err := o.Download(t.Context(), id)
		equal(t, "an acknowledged blob", []any{string(data), err}, []any{content, nil})
	}
	ran, _ := os.ReadFile(filepath.Join(m.Workspace, "ran"))
	once := map[string]bool{}
	for id := range strings.FieldsSeq(string(ran)) {
		equal(t, "the command of "+id+" was approved, and had run before", []bool{all.approved[id], once[id]}, []bool{true, false})
		once[id] = true
	}
	all.turns, all.answers, all.events = all.turns+len(l.turns), all.answers+len(l.answers), all.events+len(l.shown)
}
