package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// longSession is one branch of messages of about 400 bytes.
func longSession(workspace string, entries int) sessions.Source {
	id := func(i int) string { return fmt.Sprintf("%08d-0000-7000-8000-000000000000", i) }
	a := sessions.Archive{Format: sessions.ArchiveFormat, Session: sessions.Session{
		Agent: "scripted", Workspace: workspace, Mode: sessions.ModeAsk, LeafID: id(entries),
	}}.Source()
	a.EachEntry = func(yield func(sessions.Entry, error) bool) {
		words := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 20_000)
		for i, parent := 1, ""; i <= entries; i, parent = i+1, id(i) {
			var text strings.Builder
			for text.Len() < 400 {
				fmt.Fprint(&text, "word", words.Uint64(), " ")
			}
			kind := []sessions.EntryKind{sessions.UserEntry, sessions.AssistantEntry}[i%2]
			if !yield(sessions.Entry{ID: id(i), ParentID: parent, Kind: kind, Text: text.String(), CreatedAt: time.Unix(1_800_000_000, 0).UTC()}, nil) {
				return
			}
		}
	}
	return a
}

func (m *machine) upload(a sessions.Source) string {
	file, into := io.Pipe()
	go func() {
		buffered := bufio.NewWriter(into)
		check(a.WriteJSON(buffered))
		into.CloseWithError(buffered.Flush())
	}()
	return must(m.Upload(context.Background(), "application/json", file))
}

// meanwhile renames a session again and again during some work. It returns the slowest of those writes, and the most memory.
func (m *machine) meanwhile(sessionID string, work func()) (slowest, peak float64) {
	var probe sync.WaitGroup
	done := make(chan struct{})
	probe.Go(func() {
		for {
			slowest = max(slowest, timed(func() { call[struct{}](m, "session/update", params{"sessionId": sessionID, "name": newID()}) }))
			peak = max(peak, m.resident())
			select {
			case <-done:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})
	work()
	close(done)
	probe.Wait()
	return slowest, peak
}

// bulk imports, forks, exports and purges a long session beside another.
func (b bench) bulk() []figure { return b.bulkOf(100_000) }

// tenfold is bulk for ten times the size, which takes several minutes.
func (b bench) tenfold() []figure { return b.bulkOf(1_000_000) }

func (b bench) bulkOf(entries int) []figure {
	m := b.newMachine().start("box")
	defer m.remove()
	other := m.begin(1, m)[0]
	idleWrite, idleMemory := m.meanwhile(other, func() { time.Sleep(time.Second) })
	long := func(method string, p params, result any) { check(m.Call(context.Background(), method, p, result)) }
	var original, copied protocol.SessionResult
	steps := []struct {
		name string
		work func()
	}{
		{"import", func() {
			long("session/import", params{"blobId": m.upload(longSession(m.folder("project"), entries))}, &original)
		}},
		{"fork", func() { long("session/clone", params{"sessionId": original.Session.ID}, &copied) }},
		{"export", func() { long("session/export", params{"sessionId": original.Session.ID, "format": "json"}, nil) }},
		{"purge", func() {
			long("session/delete", params{"sessionId": copied.Session.ID}, nil)
			long("session/purge", params{"sessionId": copied.Session.ID}, nil)
		}},
	}
	of := fmt.Sprintf(" a session of %d entries", entries)
	writes := figure{Work: "Another session's slowest write beside" + of, Unit: "ms", Names: []string{"idle"}, Values: []float64{idleWrite}}
	memory := figure{Work: "The most memory with" + of, Unit: "MB", Names: []string{"idle"}, Values: []float64{idleMemory}}
	times := figure{Work: "The time for" + of, Unit: "s"}
	for _, step := range steps {
		began := time.Now()
		slowest, peak := m.meanwhile(other, step.work)
		writes.add(step.name, slowest)
		memory.add(step.name, peak)
		times.add(step.name, time.Since(began).Seconds())
	}
	if copied.Session.MessageCount != entries {
		panic(fmt.Sprint("the fork has ", copied.Session.MessageCount, " messages"))
	}
	slowest, peak := quantile(writes.Values, 1), quantile(memory.Values, 1)
	writes.add("ratio", slowest/idleWrite)
	memory.add("ratio", peak/idleMemory)
	return []figure{writes.against("at most 100", slowest <= 100), memory.against("idle + 100", peak <= idleMemory+100), times}
}

// besideBlob measures a team hub's commits while it stores a large file.
func besideBlob(hub, box *machine) figure {
	id := hub.begin(1, box)[0]
	idle, _ := hub.meanwhile(id, func() { time.Sleep(time.Second) })
	busy, _ := hub.meanwhile(id, func() { hub.upload(longSession("/", 100_000)) })
	f := figure{Work: "Team hub: the slowest write beside a blob of 58 MB", Unit: "ms", Names: []string{"idle", "busy", "ratio"}}
	f.Values = []float64{idle, busy, busy / idle}
	return f.against("at most 100", busy <= 100)
}
