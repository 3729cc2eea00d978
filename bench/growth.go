package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/store"
)

// prose returns words of which a few are common and most are rare, as in real text.
func prose(random *rand.Rand, bytes int) string {
	var text strings.Builder
	for words := rand.NewZipf(random, 1.2, 2, 50_000); text.Len() < bytes; {
		for n := words.Uint64()*7919 + 1000; n > 0; n /= 26 {
			text.WriteByte(byte('a' + n%26))
		}
		text.WriteByte(' ')
	}
	return text.String()
}

// fill gives a home sessions of about 100 events each, and returns the first.
func fill(m *machine, count int) (first string) {
	ctx, random := context.Background(), rand.New(rand.NewPCG(1, 2))
	m.start("bench").stop()
	logs := must(store.Open(ctx, filepath.Join(string(m.home), "switchboard.db")))
	defer func() { check(logs.Close()) }()
	machineID := must(logs.Setting(ctx, "machine id"))
	for range count {
		w := newWriter(logs, machineID)
		say := func(kind sessions.EntryKind, text string) {
			entry := sessions.Entry{ID: newID(), ParentID: w.open, Kind: kind, Text: text, CreatedAt: time.Now(), CompletedAt: time.Now()}
			w.open = entry.ID
			w.emit(sessions.EntryCompleted, sessions.Payload{Entry: &entry})
		}
		for range 11 {
			turn := sessions.Turn{ID: newID(), SessionID: w.id, Status: sessions.Running, Text: prose(random, 60)}
			w.emit(sessions.TurnStarted, sessions.Payload{Turn: new(turn)})
			say(sessions.UserEntry, turn.Text)
			asked := sessions.Interaction{ID: newID(), SessionID: w.id, Kind: sessions.ApprovalKind, Status: sessions.Pending, CreatedAt: time.Now()}
			w.emit(sessions.InteractionRequested, sessions.Payload{Interaction: new(asked)})
			asked.Status, asked.Resolution = sessions.Approved, &sessions.Resolution{By: sessions.Decider{Kind: sessions.ByMode}}
			w.emit(sessions.InteractionResolved, sessions.Payload{Interaction: &asked})
			for range 4 {
				say(sessions.AssistantEntry, prose(random, 120))
			}
			turn.Status = sessions.Completed
			w.emit(sessions.TurnFinished, sessions.Payload{Turn: &turn})
		}
		first = cmp.Or(first, w.id)
	}
	return first
}

func (b bench) growth() (figures []figure) {
	small, large := b.newMachine(), b.newMachine()
	defer small.remove()
	defer large.remove()
	homes, opened := []*machine{small, large}, map[*machine]string{small: fill(small, 1000), large: fill(large, 10_000)}
	compare := func(work string, most float64, runs int, do func(*machine)) {
		values := interleaved(runs, homes, func(m *machine) float64 {
			if work == "Start-up" {
				m.stop()
			}
			return timed(func() { do(m) })
		})
		f := figure{Work: work, Unit: "ms", Names: []string{"100 k events", "1 M events"}, Values: values}
		figures = append(figures, f.against(fmt.Sprintf("at most %g ×", most), values[1] <= most*values[0]))
	}
	compare("Start-up", 1.5, 3*b.runs, func(m *machine) { m.start("bench") })
	small.expect(`sessions{status="idle"} 1000`)
	large.expect(`sessions{status="idle"} 10000`)
	calling := func(work string, most float64, method string, p func(*machine) params) {
		compare(work, most, 10*b.runs, func(m *machine) { call[struct{}](m, method, p(m)) })
	}
	none := func(*machine) params { return nil }
	calling("The session list", 1.5, "session/list", none)
	calling("The window's overview", 1.5, "hub/watch", none)
	calling("The inbox", 1.5, "interaction/list", none)
	calling("Opening a session", 1.5, "session/transcript", func(m *machine) params { return params{"sessionId": opened[m]} })
	calling("Appending", 1.5, "session/update", func(m *machine) params { return params{"sessionId": opened[m], "name": newID()} })
	words := strings.Fields(prose(rand.New(rand.NewPCG(3, 4)), 1000))
	compare("Searching for 20 pairs of words", 3, b.runs, func(m *machine) {
		for i := range 20 {
			call[struct{}](m, "session/search", params{"query": words[2*i] + " " + words[2*i+1]})
		}
	})
	return figures
}
