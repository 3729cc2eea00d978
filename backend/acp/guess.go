package acp

// An agent reports its tokens only as a turn ends, which is too late for a budget. Until then a turn counts as the larger
// of two guesses. The functions of this file are called with the conversation's mu held.

// guess is what the present turn may have used.
type guess struct {
	// grown is the growth of the context, and requested the sum of the requests that are known.
	grown, requested int64
	// unreported is the part of the usage's unreported tokens that the turn has added, and counted all that it ever has.
	unreported, counted int64
}

func (c *conversation) addGuess(grown, requested int64) {
	if !c.activity.inTurn || c.isMetered {
		return
	}
	g := &c.guess
	g.grown += grown
	g.requested += requested
	more := max(g.grown, g.requested) - g.counted
	g.counted += more
	g.unreported += more
	c.usage.UnreportedTokens += more
}
