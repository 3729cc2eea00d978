//go:build !linux && !darwin

package sandbox

import (
	"context"
	"os/exec"

	"switchboard/internal/fault"
)

// Check says why this machine has no sandbox.
func Check(context.Context) error {
	return fault.Unsupported.Errorf("the sandbox runs only on Linux and macOS: choose another mode, or another machine")
}

// Enclose always fails.
func (Spec) Enclose(*exec.Cmd) (release func(), _ error) { return nil, Check(context.Background()) }

// Program returns nothing, since no program runs inside.
func Program() string { return "" }

func gateAddress() string { return "" }
