package terminalcmd

import (
	"context"
	"time"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

const retryEvery = time.Second

// attach lasts until the shell ends or the person leaves. It waits out a dropped connection.
func attach(ctx context.Context, hub *connection.Hub, chosen protocol.TerminalParams) error {
	output.Remark("Ctrl-] leaves this terminal running.")
	return withKeys(ctx, func(ctx context.Context, keys keyboard) error {
		for isWaiting := false; ; {
			err := attachOnce(ctx, hub, chosen, keys)
			switch {
			case isWaiting && fault.KindOf(err) == fault.NotFound:
				return fault.NotFound.Errorf("the terminal ended while it was out of reach")
			case ctx.Err() != nil:
				return nil //nolint:nilerr // The person has left.
			case fault.KindOf(err) == fault.NotFound:
				output.Remark("The terminal has ended.")
				return nil
			case err != nil && !connection.OutOfReach(err):
				return err
			case err != nil && !isWaiting:
				output.Remark("The terminal is out of reach. Waiting for it; Ctrl-] gives up.")
			}
			isWaiting = err != nil
			if isWaiting {
				dropKeys(ctx, keys)
			}
		}
	})
}

func attachOnce(ctx context.Context, hub *connection.Hub, chosen protocol.TerminalParams, keys keyboard) error {
	resize := func(size protocol.TerminalSize) error {
		params := protocol.ResizeTerminalParams{SessionID: chosen.SessionID, TerminalID: chosen.TerminalID, TerminalSize: size}
		_, err := client.Call(ctx, hub, protocol.TerminalResize, params)
		return err
	}
	if err := resize(ownSize()); err != nil {
		return err
	}
	offered, err := client.Call(ctx, hub, protocol.TerminalAttach, chosen)
	if err != nil {
		return err
	}
	// A size that does not arrive is sent again with the next attachment.
	return show(ctx, hub, offered, keys, func(size protocol.TerminalSize) { _ = resize(size) })
}

// dropKeys pauses. What is typed blindly meanwhile must not run later.
func dropKeys(ctx context.Context, keys keyboard) {
	ctx, cancel := context.WithTimeout(ctx, retryEvery)
	defer cancel()
	for ctx.Err() == nil {
		select {
		case <-keys:
		case <-ctx.Done():
		}
	}
}
