package live

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"

	"switchboard/backend/agent"
	"switchboard/sessions"
)

const deltaLimit = 256 << 10

// host passes what one run of an agent reports to the session's goroutine. It implements Host.
type host struct {
	session *Session
	run     *agentRun
}

func (h host) post(step func()) {
	h.session.post(h.run.ctx.Done(), func() {
		if h.session.agent == h.run {
			step()
		}
	})
}

func (h host) Change(change func(*Session) error) error {
	result := make(chan error, 1)
	h.post(func() {
		err := change(h.session)
		h.session.afterCommit(func() { result <- err })
	})
	select {
	case err := <-result:
		return err
	case <-h.run.ctx.Done():
		return h.run.ctx.Err()
	}
}

func (h host) Text(kind sessions.EntryKind, messageID, text string) {
	for piece := range sessions.Pieces(text, deltaLimit) {
		h.post(func() { h.session.Entries.AddText(kind, messageID, piece) })
	}
}

func (h host) Tool(callID string, tool sessions.Tool) {
	h.post(func() { h.session.Entries.PutCall(callID, tool) })
}

func (h host) Notice(text string) { h.post(func() { h.session.notice(text, false) }) }

func (h host) Mark(mark json.RawMessage) { h.post(func() { h.session.Entries.Mark(mark) }) }

func (h host) Todos(todos []sessions.Todo) {
	todos = append([]sessions.Todo{}, todos...)
	h.post(func() {
		if !reflect.DeepEqual(todos, h.session.state.Todos) {
			h.session.report(sessions.TodosUpdated, sessions.Payload{Todos: todos})
		}
	})
}

func (h host) Usage(usage sessions.Usage) {
	h.post(func() {
		was := h.session.state.Usage
		whole := usage.WithSide(was.Side)
		whole.Currency = cmp.Or(whole.Currency, was.Currency)
		if whole != was {
			h.session.report(sessions.UsageUpdated, sessions.Payload{Usage: &whole})
		}
	})
}

func (h host) State(state sessions.AgentState) {
	if !sessions.Fits(state) {
		state.Commands, state.Models, state.Efforts = nil, nil, nil
	}
	h.post(func() {
		if !reflect.DeepEqual(state, h.session.state.Agent) {
			h.session.report(sessions.AgentUpdated, sessions.Payload{Agent: &state})
		}
	})
}

func (h host) Ask(ctx context.Context, request agent.Request) <-chan agent.Answer {
	answer := make(chan agent.Answer, 1)
	h.post(func() { h.session.Ask(ctx, request, answer) })
	return answer
}

// report records one of an agent's values that has no preview, unless it is too large.
func (s *Session) report(kind sessions.EventType, payload sessions.Payload) {
	if !sessions.Fits(payload) {
		s.notice("The agent reported something past the limit of 1 MiB, which was left out: "+string(kind)+".", false)
		return
	}
	s.Emit(kind, payload)
}

func (s *Session) notice(text string, failure bool) {
	entry := sessions.Notice(text)
	entry.Error = failure
	s.Add(entry)
}
