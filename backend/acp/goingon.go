package acp

import (
	"fmt"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// Some agents take any refusal for a person who wants to say something, and end their turn to listen.
// If no person refused, nobody will, so the agent is told to go on.

// resumesPerTurn bounds that, for a model that tries nothing else.
const resumesPerTurn = 10

// refusals is what a turn knows of the calls that were refused without a person.
type refusals struct {
	// last describes the latest, until the agent has said or begun anything more.
	last    string
	resumes int
}

func (c *conversation) noteRefusal(request agent.Request, answer agent.Answer) {
	if request.Kind != sessions.ApprovalKind || answer.Status != sessions.Rejected && answer.Status != sessions.Expired {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refusals.last = ""
	if answer.By.Kind != sessions.ByPerson {
		c.refusals.last = fmt.Sprintf("Your call %.200q was refused (%s: %s).", request.Title, answer.By.Kind, answer.By.Name)
	}
}

// nextPrompt returns what the agent has still to be told now that it has stopped, or "".
func (c *conversation) nextPrompt() (string, error) {
	note := c.takeFeedback()
	c.mu.Lock()
	defer c.mu.Unlock()
	refused := c.refusals.last
	c.refusals.last = ""
	if note != "" || refused == "" {
		return note, nil
	}
	if c.refusals.resumes == resumesPerTurn {
		return "", fault.Forbidden.Errorf("%s has stopped at a refused call %d times in this turn. "+
			"Tell it how to go on, or change the rule or the mode.", c.program.Title, resumesPerTurn+1)
	}
	c.refusals.resumes++
	return refused + " Nobody has stopped you. Do not get the same effect in another way: " +
		"go on with the rest of the task, and say what you had to leave out.", nil
}
