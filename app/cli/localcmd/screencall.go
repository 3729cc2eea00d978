package localcmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/backend/agents/presets"
	"switchboard/backend/sandbox"
)

// screenCallCommand is the hook with which an outside agent puts a call to the rules. It fails unless the call may go on.
func screenCallCommand() *cobra.Command {
	return &cobra.Command{
		Use: sandbox.ScreenCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			call, err := io.ReadAll(cmd.InOrStdin())
			if err != nil {
				return err
			}
			response, err := sendCall(cmd.Context(), string(call))
			if err != nil {
				// The error would show the secret address.
				return errors.New("the call could not be put to Switchboard's rules, because the daemon did not answer")
			}
			defer response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return nil
			}
			reason, err := io.ReadAll(response.Body)
			if err != nil || response.StatusCode != http.StatusForbidden {
				return fmt.Errorf("the call could not be put to Switchboard's rules: %s", response.Status)
			}
			return refuse(cmd.OutOrStdout(), strings.TrimSpace(string(reason)))
		},
	}
}

// refuse prints the reason too, since Copilot CLI takes it from there and not from the error.
func refuse(stdout io.Writer, reason string) error {
	decision := map[string]string{"permissionDecision": "deny", "permissionDecisionReason": reason}
	return errors.Join(errors.New(reason), json.NewEncoder(stdout).Encode(decision))
}

func sendCall(ctx context.Context, call string) (*http.Response, error) {
	if sandbox.IsInside() {
		return sandbox.Screen(ctx, call)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, os.Getenv(presets.ScreenVariable), strings.NewReader(call))
	if err != nil {
		return nil, err
	}
	return http.DefaultClient.Do(request)
}
