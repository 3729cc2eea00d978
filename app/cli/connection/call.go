package connection

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"switchboard/app/cli/output"
	"switchboard/app/homedir"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// NewID returns an id for something that a call creates.
func NewID() string { return uuid.Must(uuid.NewV7()).String() }

// CallRepeatable calls a method whose params carry the id of what they create, which makes it safe to send them
// again when a link dropped before the answer. A machine that is offline is waited for only then, when it may have
// the call already.
func CallRepeatable[P, R any](ctx context.Context, hub *Hub, method protocol.Method[P, R], params P) (R, error) {
	var (
		backoff  client.Backoff
		deadline time.Time
	)
	for {
		result, err := client.Call(ctx, hub, method, params)
		repeating := !deadline.IsZero()
		retry := errors.Is(err, homedir.ErrNotRunning) || repeating && OutOfReach(err)
		switch {
		case !repeating && fault.KindOf(err) == fault.OutcomeUnknown:
			deadline = time.Now().Add(patience)
			output.Remark("No answer came to %s. Repeating it, which does nothing twice, for up to %s.", method.Name,
				patience)
		case !retry:
			return result, err
		case repeating && time.Now().After(deadline):
			return result, fault.OutcomeUnknown.Errorf("%s may or may not have been done: "+
				"once the machine is back, look at `switchboard ls` before you try again",
				method.Name)
		}
		if err := backoff.Wait(ctx); err != nil {
			return result, err
		}
	}
}

// OutOfReach reports whether a call failed for want of a link, and not by anyone's refusal.
func OutOfReach(err error) bool {
	_, answered := errors.AsType[*jsonrpc.Error](err)
	kind := fault.KindOf(err)
	return kind == fault.MachineOffline || kind == fault.OutcomeUnknown || kind == fault.Internal && !answered
}

// StartTurn sends a prompt, and repeats the call if its outcome is unknown. A stale prompt is an error.
func (h *Hub) StartTurn(ctx context.Context, turn protocol.StartTurnParams) (protocol.StartTurnResult, error) {
	for _, attached := range turn.Attachments {
		if attached.Type != sessions.FileAttachment {
			continue
		}
		file := protocol.SendAttachmentParams{SessionID: turn.SessionID, BlobID: attached.BlobID}
		if _, err := CallRepeatable(ctx, h, protocol.AttachmentSend, file); err != nil {
			return protocol.StartTurnResult{}, err
		}
	}
	result, err := CallRepeatable(ctx, h, protocol.TurnStart, turn)
	if err != nil {
		return result, err
	}
	if result.Status == protocol.Stale {
		return result, fmt.Errorf("nothing was sent, because turn %s is no longer running",
			output.ShortID(turn.ExpectedTurnID))
	}
	return result, nil
}
