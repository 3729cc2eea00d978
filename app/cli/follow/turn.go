package follow

import (
	"context"
	"slices"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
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
