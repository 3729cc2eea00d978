package acp

import (
	"fmt"
	"testing"

	"switchboard/sessions"
)

func say(text, more string) string {
	return fmt.Sprintf(`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%q}%s}`, text, more)
}

func TestCostIsNeitherCountedTwiceNorLost(t *testing.T) {
	for name, c := range map[string]struct {
		reports []float64
		want    float64
	}{
		"the total carries on":       {[]float64{11, 12}, 12},
		"part of it carries on":      {[]float64{9, 10}, 11},
		"it starts again":            {[]float64{1, 2}, 11},
		"it is cleared in the midst": {[]float64{11, 0, 2}, 13},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWire(t)
			w.c.usage.Cost = 10
			for _, amount := range c.reports {
				w.update(fmt.Sprintf(`{"sessionUpdate":"usage_update","used":1,"size":2,"cost":{"amount":%v,"currency":"USD"}}`, amount))
			}
			equal(t, w.c.usage, sessions.Usage{ContextUsed: 1, ContextSize: 2, Cost: c.want, Currency: "USD"})
		})
	}
}

func TestAnEstimateShowsWhetherAResumedAgentHasLostItsTotal(t *testing.T) {
	for _, reported := range []float64{2, 12} {
		w := newWire(t)
		w.c.usage = sessions.Usage{Cost: 11.8, EstimatedCost: 1.8}
		w.update(fmt.Sprintf(`{"sessionUpdate":"usage_update","used":1,"size":2,"cost":{"amount":%v,"currency":"USD"}}`, reported))
		equal(t, w.c.usage.Cost, 12.0)
	}
}

func TestTokensInAChunkAreCounted(t *testing.T) {
	w := newWire(t)
	counted := say("", `,"_meta":{"usage":{"inputTokens":5,"outputTokens":1}}`)
	w.update(counted, counted, say("Kept", `,"_meta":{"usage":"of another shape"}`))
	equal(t, w.c.usage, sessions.Usage{InputTokens: 10, OutputTokens: 2})
	equal(t, w.texts[len(w.texts)-1], "Kept")
}

func TestAModeAnnouncedAsTextIsNoReply(t *testing.T) {
	w := newWire(t)
	w.c.settings.mode = selector{usual: "default", current: "default", choices: []sessions.Choice{{ID: "default"}, {ID: "plan"}}}
	w.update(say("[MODE_UPDATE] plan", ""), say("[MODE_UPDATE] is a marker", ""))
	equal(t, w.c.settings.mode.current, "plan")
	equal(t, w.texts, []string{"[MODE_UPDATE] is a marker"})
}

func TestTodosOfAToolCall(t *testing.T) {
	w := newWire(t)
	w.update(begin(`"title":"todowrite","rawInput":{}`), patch(`"rawInput":{"todos":[
		{"content":"A","status":"in_progress"},{"content":"B","status":"cancelled"},{"content":"C","status":"odd"}]}`))
	equal(t, w.todos, nil)
	w.update(patch(`"title":"3 todos","status":"completed"`))
	equal(t, w.todos, []sessions.Todo{{Text: "A", Status: sessions.TodoInProgress}, {Text: "C", Status: sessions.TodoPending}})
}
