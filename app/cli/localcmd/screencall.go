package localcmd

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"switchboard/backend/agents/presets"
)

// screenCallCommand is the hook with which an outside agent puts a call to the rules. It prints the daemon's answer.
func screenCallCommand() *cobra.Command {
	return &cobra.Command{
		Use: presets.ScreenCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			request, err := http.NewRequestWithContext(cmd.Context(), http.MethodPost, os.Getenv(presets.ScreenVariable), cmd.InOrStdin())
			if err != nil {
				return err
			}
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				return fmt.Errorf("the call could not be put to Switchboard's rules: %w", errors.Unwrap(err))
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				return fmt.Errorf("the call could not be put to Switchboard's rules: %s", response.Status)
			}
			_, err = io.Copy(cmd.OutOrStdout(), response.Body)
			return err
		},
	}
}
