package acp

import (
	"strings"
	"testing"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

func refusedBy(kind sessions.DeciderKind) agent.Answer {
	return agent.Answer{Status: sessions.Rejected, By: sessions.Decider{Kind: kind, Name: "deny rm"}}
}

func TestAnAgentIsToldToGoOnOnlyIfItStopsAtARefusalThatNoPersonGave(t *testing.T) {
	const said = `{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"I left that out."}}`
	for _, c := range []struct {
		by     sessions.DeciderKind
		then   []string
		isTold bool
	}{{sessions.ByRule, nil, true}, {sessions.ByPerson, nil, false}, {sessions.ByRule, []string{said}, false}} {
		w := newWire(t)
		w.permission(`"title":"rm x"`, refusedBy(c.by))
		w.update(c.then...)
		text, err := w.c.nextPrompt()
		if err != nil || strings.HasPrefix(text, `Your call "rm x" was refused (rule: deny rm).`) != c.isTold {
			t.Errorf("after %+v it is told %q, %v", c, text, err)
		}
	}
}

func TestATurnFailsIfItsAgentKeepsStoppingAtRefusals(t *testing.T) {
	w := newWire(t)
	for told := range resumesPerTurn + 1 {
		w.permission(`"title":"rm x"`, refusedBy(sessions.ByRule))
		_, err := w.c.nextPrompt()
		if hasFailed := err != nil && fault.KindOf(err) == fault.Forbidden; hasFailed != (told == resumesPerTurn) {
			t.Errorf("after %d times: %v", told, err)
		}
	}
}
