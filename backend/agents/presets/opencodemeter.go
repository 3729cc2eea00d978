package presets

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os/exec"
)

// Spent is all that a conversation has used.
type Spent struct {
	InputTokens, OutputTokens int64
	// Cost is in dollars.
	Cost float64
}

// Meter reads that from the agent's own server, which is where every request of the client goes.
type Meter func(ctx context.Context, client *http.Client, ref, workspace string) (Spent, error)

// meterOpencode also gives its server a password. Without one, every user of the machine could run commands through it.
// Over ACP it reports only as a turn ends, and then the tokens of the last request alone.
func meterOpencode(cmd *exec.Cmd) Meter {
	password := rand.Text()
	cmd.Env = append(cmd.Env, "OPENCODE_SERVER_USERNAME=opencode", "OPENCODE_SERVER_PASSWORD="+password)
	return func(ctx context.Context, client *http.Client, ref, workspace string) (Spent, error) {
		address := "http://localhost/session/" + url.PathEscape(ref) + "?directory=" + url.QueryEscape(workspace)
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		if err != nil {
			return Spent{}, err
		}
		request.SetBasicAuth("opencode", password)
		response, err := client.Do(request)
		if err != nil {
			return Spent{}, err
		}
		defer response.Body.Close()
		var session struct {
			Cost   float64
			Tokens *struct{ Input, Output, Reasoning int64 }
		}
		if err := json.NewDecoder(io.LimitReader(response.Body, 16<<20)).Decode(&session); err != nil || session.Tokens == nil {
			return Spent{}, errors.Join(errors.New("its server gave no tokens: "+response.Status), err)
		}
		return Spent{InputTokens: session.Tokens.Input, OutputTokens: session.Tokens.Output + session.Tokens.Reasoning, Cost: session.Cost}, nil
	}
}
