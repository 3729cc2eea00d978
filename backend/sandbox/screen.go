package sandbox

import (
	"context"
	"net/http"
)

const (
	// ScreenCommand is the command with which an agent's hook puts a call to the rules, in a sandbox or outside one.
	ScreenCommand = "screen-call"
	screenPath    = "/screen"
)

// Screen sends a call to the gate.
func Screen(ctx context.Context, call string) (*http.Response, error) {
	return post(ctx, screenPath, call)
}
