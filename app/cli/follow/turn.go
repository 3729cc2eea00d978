package follow

import (
	"context"
	"slices"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Turn starts a turn and follows it to its end.
func Turn(ctx context.Context, hub *connection.Hub, turn protocol.StartTurnParams, verbose bool) error {
	before, err := hub.Transcript(ctx, turn.SessionID, 1)
	if err != nil {
		return err
	}
	return TurnFrom(ctx, hub, before, turn, verbose)
}

// TurnFrom is Turn for a caller that has the transcript to continue from.
func TurnFrom(
	ctx context.Context, hub *connection.Hub, before sessions.Transcript, turn protocol.StartTurnParams, verbose bool,
) error {
	send := func() (protocol.StartTurnResult, error) { return hub.StartTurn(ctx, turn) }
	return New(hub, before, turn.TurnID, verbose).Start(ctx, send)
}

// RemarkOnSetUp points to the set-up command of a session that nobody is following, since it may wait for an approval.
func RemarkOnSetUp(ctx context.Context, hub *connection.Hub, s sessions.Session) {
	if s.Worktree == nil || s.Mode == sessions.ModeSandbox {
		return
	}
	// This only adds advice, so a failure is passed over.
	state, _ := hub.Transcript(ctx, s.ID, 1)
	if slices.ContainsFunc(state.Turns, setsUp) {
		output.Remark("Its worktree has a set-up command, which may wait for your approval: see `switchboard attach %s`.",
			output.ShortID(s.ID))
	}
}

func setsUp(turn sessions.Turn) bool { return turn.Shell != nil && turn.Shell.Setup }

// followsSequel goes on to the turn that has taken a canceled one's place, as when its sandbox was renewed.
func (f *Follower) followsSequel(ctx context.Context, ended sessions.Turn) bool {
	if ended.Status != sessions.Canceled {
		return false
	}
	// If they cannot be listed, the turn counts as canceled.
	listed, _ := client.Call(ctx, f.hub, protocol.TurnList, protocol.ListTurnsParams{SessionID: f.session.ID})
	for _, turn := range listed.Turns {
		if turn.Continues == ended.ID {
			f.turnID = turn.ID
			return true
		}
	}
	return false
}
