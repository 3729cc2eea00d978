package follow

import (
	"context"
	"fmt"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// HandOver follows the turn that send starts in a session or, if that is a team run, in the member that it names.
func HandOver(
	ctx context.Context, hub *connection.Hub, sessionID string, verbose bool, send func() (protocol.HandedTurn, error),
) error {
	from, err := hub.Transcript(ctx, sessionID, 1)
	if err != nil {
		return err
	}
	members, err := membersOf(ctx, hub, from)
	if err != nil {
		return err
	}
	interrupt, stop := input.UntilSignal(ctx)
	defer stop()
	handed, err := send()
	if err != nil {
		return err
	}
	if handed.MemberID != "" {
		member, known := members[handed.MemberID]
		if !known {
			return fmt.Errorf("a member has the prompt: follow it with `switchboard attach %s`", output.ShortID(handed.MemberID))
		}
		from = member
		output.Remark(fmt.Sprintf("The member %s (%s) has the prompt.",
			terminal.Line(member.Session.Name), output.ShortID(handed.MemberID)))
	}
	return New(hub, from, handed.TurnID, verbose).followSent(ctx, interrupt, handed.StartTurnResult)
}

// membersOf returns how far the log of each of a run's members is, by its id.
func membersOf(ctx context.Context, hub *connection.Hub, run sessions.Transcript) (map[string]sessions.Transcript, error) {
	members := map[string]sessions.Transcript{}
	if run.Team == nil || run.Team.Imported {
		return members, nil
	}
	for _, id := range run.Team.Members {
		member, err := hub.Transcript(ctx, id, 1)
		if fault.KindOf(err) == fault.NotFound {
			continue
		}
		if err != nil {
			return nil, err
		}
		members[id] = member
	}
	return members, nil
}

// RemarkOnMember says where a turn that is not followed can be seen, if a run's member has it.
func RemarkOnMember(memberID string) {
	if memberID != "" {
		output.Remark(fmt.Sprintf("A member has the prompt: follow it with `switchboard attach %s`.", output.ShortID(memberID)))
	}
}
