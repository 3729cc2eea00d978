package live

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestAnAgentThatDoesNotStopIsEndedAfterItsGrace(t *testing.T) {
	run(t, func(r *rig) {
		id, played := r.begin("work")
		next, _ := r.send("next", sessions.NewTurn)
		must(r.t, r.cancel(id))
		<-played.ctx.Done()
		time.Sleep(4 * time.Second)
		equal(r.t, "within the grace", r.turn(id).Status, sessions.Running)
		time.Sleep(time.Second)
		equal(r.t, "after it", r.turn(id).Status, sessions.Canceled)
		equal(r.t, "agents ended", r.ends.Load(), 1)

		// What the old agent still reports belongs to no turn.
		played.Text(sessions.AssistantEntry, "", "late")
		equal(r.t, "the next turn", r.turn(next).Status, sessions.Running)
		entries := r.stored().Entries
		equal(r.t, "the last entry", entries[len(entries)-1].Text, "next")
	})
}

func TestAnAgentThatStopsInTimeIsNotEndedDuringItsNextTurn(t *testing.T) {
	run(t, func(r *rig) {
		id, played := r.begin("work")
		must(r.t, r.cancel(id))
		played.finish()
		next, _ := r.begin("next")
		time.Sleep(time.Minute)
		equal(r.t, "the turns", []any{r.turn(id).Status, r.turn(next).Status}, []any{sessions.Canceled, sessions.Running})
	})
}

func TestARequestEndsOnceWhateverEndsItAtTheSameMoment(t *testing.T) {
	run(t, func(r *rig) {
		_, played := r.begin("work")
		wanted, withdraw := context.WithCancel(r.t.Context())
		answers := played.Ask(wanted, agent.Request{Kind: sessions.ApprovalKind, Title: "May I?"})
		pending := r.stored().Interactions[0]
		time.Sleep(time.Until(pending.ExpiresAt))
		var all sync.WaitGroup
		all.Go(withdraw)
		for _, status := range []sessions.InteractionStatus{sessions.Approved, sessions.Rejected} {
			all.Go(func() {
				_ = r.Change(r.id, func(s *Session) error {
					s.Settle(pending.ID, status, sessions.Resolution{})
					return nil
				})
			})
		}
		all.Wait()
		told := <-answers
		r.settle()
		records, _, err := r.store.Events(r.t.Context(), r.id, 0, "", 100)
		must(r.t, err)
		var ends []sessions.InteractionStatus
		for _, record := range records {
			var event sessions.Event
			must(r.t, json.Unmarshal(record.Data, &event))
			if event.Type == sessions.InteractionResolved {
				ends = append(ends, event.Payload.Interaction.Status)
			}
		}
		equal(r.t, "how it ended in the log", ends, []sessions.InteractionStatus{told.Status})
		equal(r.t, "further answers", len(answers), 0)
	})
}

func TestAnIdleAgentIsEndedButNotOneThatWaitsForAPerson(t *testing.T) {
	run(t, func(r *rig) {
		must(r.t, r.Change(r.id, func(s *Session) error {
			s.Update(func(session *sessions.Session) { session.ApprovalTimeout = "90m" })
			return nil
		}))
		must(r.t, r.Wake(r.t.Context(), r.id))
		(<-r.hosts).Ask(r.t.Context(), agent.Request{Kind: sessions.ApprovalKind, Title: "May I?"})
		time.Sleep(2 * time.Hour)
		equal(r.t, "agents ended half an hour after the request expired", r.ends.Load(), 0)
		time.Sleep(time.Hour)
		equal(r.t, "agents ended", r.ends.Load(), 1)
	})
}

func TestAPanicEndsOneTurnAndNoOther(t *testing.T) {
	for name, test := range map[string]struct {
		panics func(*rig, *played)
		want   sessions.TurnStatus
	}{
		"in the agent": {func(_ *rig, p *played) { p.end <- func() error { panic("broken") } }, sessions.Failed},
		"in a change": {func(r *rig, _ *played) {
			err := r.Change(r.id, func(*Session) error { panic("broken") })
			equal(r.t, "the call", fault.KindOf(err), fault.Internal)
		}, sessions.Interrupted},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(r *rig) {
				first := r.id
				other, _ := r.begin("elsewhere")
				r.id = r.create()
				id, played := r.begin("work")
				test.panics(r, played)
				time.Sleep(2 * recoverAfter)
				equal(r.t, "the turn", r.turn(id).Status, test.want)
				equal(r.t, "it says why", strings.Contains(r.turn(id).Error, "a fault"), true)
				next, played := r.begin("again")
				played.finish()
				equal(r.t, "the next turn", r.turn(next).Status, sessions.Completed)
				r.id = first
				equal(r.t, "another session's turn", r.turn(other).Status, sessions.Running)
			})
		})
	}
}

func TestHooksAreCalledInOrderAroundATurn(t *testing.T) {
	var calls []string
	noting := func(name string) Hooks {
		note := func(what string) { calls = append(calls, what+" "+name) }
		return Hooks{
			Admit:  func(sessions.Session, *sessions.Turn) error { note("admit"); return nil },
			Begin:  func(*Session, *Run) error { note("begin"); return nil },
			Launch: func(sessions.Session, Host, *Launch) { note("launch") },
			Prepare: func(_ context.Context, run *Run) (func(context.Context), error) {
				note("prepare")
				run.Context += name
				return func(context.Context) { note("after") }, nil
			},
			Finish: func(*Session, sessions.Turn, error) { note("finish") },
		}
	}
	run(t, func(r *rig) {
		_, played := r.begin("work")
		equal(r.t, "the prompt", played.prompt, agent.Prompt{Context: "ab", Text: "work"})
		played.finish()
		r.settle()
		equal(r.t, "the calls", strings.Join(calls, ", "),
			"admit a, admit b, begin a, begin b, launch a, launch b, prepare a, prepare b, after b, after a, finish a, finish b")
	}, noting("a"), noting("b"))
}

func TestATurnThatAHookRefusesFailsAndStartsNoAgent(t *testing.T) {
	run(t, func(r *rig) {
		id, _ := r.send("work", sessions.NewTurn)
		equal(r.t, "the turn", []any{r.turn(id).Status, r.turn(id).Error}, []any{sessions.Failed, "not now"})
		equal(r.t, "agents started", len(r.hosts), 0)
	}, Hooks{Begin: func(*Session, *Run) error { return errors.New("not now") }})
}

func TestWorkThatAnAgentBeginsIsATurnLikeAnyOther(t *testing.T) {
	prepared := 0
	run(t, func(r *rig) {
		must(r.t, r.Wake(r.t.Context(), r.id))
		host := <-r.hosts
		untilStopped := func(ctx context.Context) error {
			<-ctx.Done()
			return nil
		}
		equal(r.t, "it began", host.BeginTurn(untilStopped), true)
		host.Text(sessions.AssistantEntry, "", "CI has failed.")
		next, status := r.send("next", sessions.NewTurn)
		stored := r.stored()
		own := stored.Turns[0]
		equal(r.t, "the session", []any{stored.Session.Status, r.countAtWork(), status}, []any{sessions.Working, 1, protocol.Queued})
		equal(r.t, "the turn", []any{own.ByAgent, stored.Entries[0].TurnID, prepared}, []any{true, own.ID, 1})
		_, reserved := r.reserve(nothing)
		equal(r.t, "a reservation", <-reserved, ErrTurnRunning)

		must(r.t, r.cancel(own.ID))
		equal(r.t, "the turns", []any{r.turn(own.ID).Status, r.turn(next).Status}, []any{sessions.Canceled, sessions.Running})
		equal(r.t, "agents ended", r.ends.Load(), 0)
		equal(r.t, "one began during a prompt's turn", host.BeginTurn(untilStopped), false)
	}, Hooks{Prepare: func(context.Context, *Run) (func(context.Context), error) {
		prepared++
		return nil, nil
	}})
}

func TestWorkThatAnAgentBeginsWaitsForAReservationAndGoesBeforeAPrompt(t *testing.T) {
	run(t, func(r *rig) {
		must(r.t, r.Wake(r.t.Context(), r.id))
		host := <-r.hosts
		release, done := r.reserve(nothing)
		next, _ := r.send("next", sessions.NewTurn)
		began := make(chan bool, 1)
		go func() {
			began <- host.BeginTurn(func(ctx context.Context) error {
				<-ctx.Done()
				return nil
			})
		}()
		r.settle()
		equal(r.t, "it began during the reservation", len(began), 0)
		release()
		must(r.t, <-done)
		equal(r.t, "it began", <-began, true)
		equal(r.t, "the prompt", r.turn(next).Status, sessions.Queued)
	})
}

func TestBackgroundWorkKeepsAnAgentAndIsNamedWhenItIsEnded(t *testing.T) {
	run(t, func(r *rig) {
		must(r.t, r.Wake(r.t.Context(), r.id))
		server := []sessions.Background{{Kind: sessions.BackgroundCommand, Title: "npm run dev"}}
		(<-r.hosts).Background(server)
		time.Sleep(48 * time.Hour)
		equal(r.t, "agents ended", r.ends.Load(), 0)
		equal(r.t, "stopped as idle", r.StopIfIdle(), false)
		_, named := r.AtWork()
		equal(r.t, "what is named", named, []string{r.stored().Session.Name + ": the command `npm run dev`"})

		must(r.t, r.Change(r.id, func(s *Session) error {
			s.Close()
			return nil
		}))
		stored := r.stored()
		equal(r.t, "what runs", len(stored.Session.Background), 0)
		equal(r.t, "what was ended", stored.Session.EndedBackground, server)
		equal(r.t, "the notice", stored.Entries[0].Text, "This was ended together with the agent: the command `npm run dev`.")
		equal(r.t, "stopped as idle", r.StopIfIdle(), true)
	})
}

// steer sends a steer, which the agent accepts.
func (r *rig) steer(played *played, text string) string {
	go func() {
		steer := <-played.steers
		steer.Done(steer.Claim())
	}()
	id, status := r.send(text, sessions.Steer)
	equal(r.t, "what became of the steer", status, protocol.Steered)
	return id
}

func TestStopHoldsASteerThatTheModelHasNotHad(t *testing.T) {
	run(t, func(r *rig) {
		id, played := r.begin("work")
		command := sessions.Tool{Name: "bash", Status: sessions.ToolRunning}
		played.Tool("first", command)
		read := r.steer(played, "read")
		played.Tool("first", sessions.Tool{Name: "bash", Status: sessions.ToolCompleted})
		played.Tool("second", command)
		unread := r.steer(played, "unread")
		r.send("behind it", sessions.FollowUp)
		equal(r.t, "removing it meanwhile", fault.KindOf(r.cancel(unread)), fault.Busy)

		must(r.t, r.cancel(id))
		played.Tool("second", sessions.Tool{Name: "bash", Status: sessions.ToolFailed})
		played.Text(sessions.AssistantEntry, "", "Interrupted.")
		played.finish()
		equal(r.t, "the steer that it went on from", r.turn(read).Status, sessions.Completed)
		var held []string
		for _, turn := range r.stored().Turns {
			if turn.Held && turn.SteeredInto == "" {
				held = append(held, turn.Text)
			}
		}
		equal(r.t, "held", held, []string{"unread", "behind it"})
		retold := sessions.Retell(r.stored().Entries)
		equal(r.t, "the steers that are retold", []bool{strings.Contains(retold, "  read"), strings.Contains(retold, "unread")}, []bool{true, false})
	})
}

func TestASteerIsEitherTakenOrRemoved(t *testing.T) {
	run(t, func(r *rig) {
		_, played := r.begin("work")
		claimed, _ := r.send("claimed", sessions.Steer)
		first := <-played.steers
		equal(r.t, "the agent's claim", first.Claim(), true)
		equal(r.t, "removing it", fault.KindOf(r.cancel(claimed)), fault.Busy)
		first.Done(true)

		removed, _ := r.send("removed", sessions.Steer)
		must(r.t, r.cancel(removed))
		equal(r.t, "the agent's late claim", (<-played.steers).Claim(), false)
		played.finish()
		equal(r.t, "the steers", []any{r.turn(claimed).Status, r.turn(removed).Status}, []any{sessions.Completed, sessions.Canceled})
	})
}
