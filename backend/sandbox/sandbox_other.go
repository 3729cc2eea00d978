//go:build !linux

package sandbox

import (
	"context"
	"os/exec"

	"switchboard/internal/fault"
)

// Check says why this machine has no sandbox.
func Check(context.Context) error {
	return fault.Unsupported.Errorf("the sandbox runs only on Linux: choose another mode, or a Linux machine")
}

// Enclose always fails.
func (Spec) Enclose(*exec.Cmd) (release func(), _ error) { return nil, Check(context.Background()) }
