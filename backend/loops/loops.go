// Package loops halts a session whose agent makes the same call with the same result many times running.
package loops

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"

	"switchboard/backend/config"
	"switchboard/backend/halts"
	"switchboard/backend/live"
	"switchboard/sessions"
)

// longestCycle is the most calls that count as one loop when they are made in turn.
const longestCycle = 3

const goOn = "Let it go on"

// Loops is safe for concurrent use.
type Loops struct {
	Config *config.Current
	Halts  *halts.Halts

	// turns holds the *watch of each session's running turn, which only that session's goroutine touches.
	turns sync.Map
	// excused holds, by session id, the turn whose loop a person has let go on.
	excused sync.Map
}

type fingerprint [sha256.Size]byte

// watch has the calls of one turn: the agent's own, and each subagent's apart.
type watch struct {
	limitFactor int
	callers     map[sessions.Caller]*calls
}

// calls is the end of a series.
type calls struct {
	// last has the latest first.
	last [longestCycle]fingerprint
	// repeats[n] counts the calls in a row that were like the one n+1 before them.
	repeats [longestCycle]int
}

// add returns the length of a cycle that has now been made limit times, or 0.
func (c *calls) add(call fingerprint, limit int) (cycle int) {
	for n := longestCycle - 1; n >= 0; n-- {
		c.repeats[n]++
		if call != c.last[n] {
			c.repeats[n] = 0
		}
		if c.repeats[n] >= (limit-1)*(n+1) {
			cycle = n + 1
		}
	}
	copy(c.last[1:], c.last[:])
	c.last[0] = call
	return cycle
}

// fingerprintOf goes by a command and not its input, in which an agent describes it anew each time.
func fingerprintOf(entry sessions.Entry) fingerprint {
	tool := *entry.Tool
	if tool.Command != "" {
		tool.Input, tool.Title = nil, ""
	}
	// All of it has been encoded for the log.
	data, _ := json.Marshal([]any{
		tool.Name, tool.Title, tool.Command, tool.Cwd, tool.Input, tool.Paths, tool.Diff,
		tool.Status, tool.Output, tool.Truncated, entry.Attachments,
	})
	return sha256.Sum256(data)
}

// Hooks watches the calls of each turn.
func (l *Loops) Hooks() live.Hooks {
	return live.Hooks{
		Begin:   l.begin,
		Observe: l.observe,
		Finish:  func(_ *live.Session, turn sessions.Turn, _ error) { l.turns.Delete(turn.SessionID) },
	}
}

func (l *Loops) begin(s *live.Session, run *live.Run) error {
	session := s.State().Session
	if run.Turn.Local || session.Agent == sessions.TeamAgent {
		return nil
	}
	w := &watch{limitFactor: 1, callers: map[sessions.Caller]*calls{}}
	// An agent that a person has let go on is probably waiting for something, and gets much longer.
	if turnID, found := l.excused.LoadAndDelete(session.ID); found && turnID == run.Turn.Continues {
		w.limitFactor = 10
	}
	l.turns.Store(session.ID, w)
	return nil
}

func (l *Loops) observe(s *live.Session, e sessions.Event) {
	if i, answer, approved := halts.Answered(e); approved && i.Halt.Reason == sessions.LoopHalt && answer == goOn {
		l.excused.Store(e.SessionID, i.Halt.TurnID)
	}
	entry := e.Payload.Entry
	if e.Type != sessions.EntryCompleted || entry.Tool == nil || entry.Tool.Status == sessions.ToolStopped {
		return
	}
	found, watched := l.turns.Load(e.SessionID)
	limit := l.Config.Get().LoopLimit
	if !watched || limit == 0 {
		return
	}
	w := found.(*watch)
	limit *= w.limitFactor
	if cycle := w.callsOf(entry.Tool.Caller).add(fingerprintOf(*entry), limit); cycle > 0 {
		l.turns.Delete(e.SessionID)
		card := cardFor(*entry, cycle, limit)
		l.Halts.Raise(s, func(sessions.State) (halts.Card, bool) { return card, true })
	}
}

func (w *watch) callsOf(caller *sessions.Caller) *calls {
	var key sessions.Caller
	if caller != nil {
		key = *caller
	}
	if w.callers[key] == nil {
		w.callers[key] = &calls{}
	}
	return w.callers[key]
}

func cardFor(last sessions.Entry, cycle, times int) halts.Card {
	title := fmt.Sprintf("The agent ran “%s” %d times in a row, with the same result", last.Gist(), times)
	if cycle > 1 {
		title = fmt.Sprintf("The agent made the same %d calls, ending with “%s”, %d times in a row and with the same results",
			cycle, last.Gist(), times)
	}
	return halts.Card{Halt: sessions.Halt{Reason: sessions.LoopHalt}, Title: title, Question: sessions.Question{
		Text:     "It was stopped. What should it do?",
		Options:  []sessions.Option{{Label: goOn, Description: "It may then repeat itself ten times as often."}},
		FreeText: true,
	}}
}
