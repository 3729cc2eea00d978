package sessions

import "testing"

func TestARequestThatOutlastsItsTurnHoldsNoTurnUp(t *testing.T) {
	state := State{Head: Head{RunningTurnID: "turn"}, Interactions: []Interaction{{Kind: ApprovalKind}}}
	if state.Asks() {
		t.Error("a sandbox's question about a host makes the turn wait")
	}
	state.Interactions = append(state.Interactions, Interaction{TurnID: "turn"})
	if !state.Asks() {
		t.Error("the turn's own request does not make it wait")
	}
}
