package acp

import (
	"slices"
	"time"

	"switchboard/backend/agents/presets"
)

// An agent may announce a subagent's end, and only then begin the work in which its model hears of it and answers.
// The turn stays open in between. The functions of this file are called with the conversation's mu held.

// tellingTime is how long a silent agent is given to begin that work.
const tellingTime = 10 * time.Second

// noteTelling records whether the model has heard of a subagent's end.
func (c *conversation) noteTelling(end presets.SubagentNews) {
	a := &c.activity
	a.untold = slices.DeleteFunc(a.untold, func(alias string) bool { return alias == end.Alias })
	if end.Untold && a.inTurn {
		a.untold = append(a.untold, end.Alias)
		return
	}
	// The model's answer is a message of its own.
	c.prompts++
}

func (c *conversation) owesTelling() bool { return len(c.activity.untold) > 0 }

// giveUpTellingIfLate ends the wait for an agent that is idle and has been silent for too long.
func (c *conversation) giveUpTellingIfLate() {
	a := &c.activity
	if a.own != nil && !a.working && time.Since(a.heardAt) >= tellingTime {
		c.giveUpTelling()
	}
}

func (c *conversation) giveUpTelling() {
	if c.owesTelling() {
		c.activity.untold = nil
		c.endOwnTurnIfIdle()
	}
}
