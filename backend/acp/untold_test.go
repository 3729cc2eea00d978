package acp

import (
	"testing"
	"time"
)

func TestATurnEndsIfTheAgentNeverTellsItsModelOfASubagentsEnd(t *testing.T) {
	w := newWire(t)
	w.c.locked(w.c.beginTurn)
	w.update(`{"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "It has completed."}, "_meta": {
		"source": "background_task_completed", "backgroundTask": {"kind": "agent", "status": "completed", "taskId": "a"}}}`)
	w.c.mu.Lock()
	defer w.c.mu.Unlock()
	rest := w.c.goesStraightOn(false)
	if rest == nil {
		t.Fatal("the turn ended with the prompt's answer")
	}
	w.c.lookAgain()
	equal(t, len(rest.ended), 0)

	w.c.activity.heardAt = time.Now().Add(-tellingTime)
	w.c.lookAgain()
	equal(t, len(rest.ended), 1)
}
