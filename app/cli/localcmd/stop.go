package localcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/homedir"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

const stopTimeout = 30 * time.Second

func stopCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "Stop the daemon and its agents",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := homedir.Find()
			if err != nil {
				return err
			}
			address, err := home.Address()
			if errors.Is(err, homedir.ErrNotRunning) {
				output.Remark("The daemon is not running.")
				return nil
			}
			if errors.Is(err, homedir.ErrWaiting) {
				// It has no listener, and nothing to finish.
				err = terminate(address.PID)
			} else {
				err = connection.IfRunning(cmd, func(ctx context.Context, hub *connection.Hub) error {
					_, err := client.Call(ctx, hub, protocol.HubStop, protocol.None{})
					return err
				})
			}
			// The daemon may close the connection before its answer is out.
			if err != nil && fault.KindOf(err) != fault.OutcomeUnknown {
				return err
			}
			for deadline := time.Now().Add(stopTimeout); home.Running(); time.Sleep(20 * time.Millisecond) {
				if next, err := home.Address(); err == nil && next.PID != address.PID {
					output.Remark("The daemon stopped, and something has started another.")
					return nil
				}
				if time.Now().After(deadline) {
					return fmt.Errorf("the daemon, pid %d, is still running after %s: see %s", address.PID, stopTimeout,
						home.LogFile())
				}
			}
			output.Remark("The daemon has stopped.")
			return nil
		},
	}
}

func terminate(pid int) error {
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	return process.Signal(syscall.SIGTERM)
}
