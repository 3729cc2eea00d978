package sandbox

import (
	"context"
	"errors"
	"os"
	"strings"

	"switchboard/internal/fault"
)

// Check runs the self-test. Its error has the remedy.
func Check(ctx context.Context) error {
	said, err := selfTest(ctx)
	switch {
	case err == nil:
		return nil
	case fault.KindOf(err) == fault.Unsupported:
		return fault.Unsupported.Errorf("%v", errors.Unwrap(err))
	case strings.Contains(said, "bind-fd"), strings.Contains(said, "--perms"):
		return fault.Unsupported.Errorf("bubblewrap is too old: update it, or install version 0.10 or later")
	case isRestrictedByAppArmor():
		return fault.Unsupported.Errorf("AppArmor keeps bubblewrap from working (%s): load the profile "+
			"that Switchboard's .deb ships, as docs/sandbox.md says", said)
	}
	return fault.Unsupported.Errorf("the sandbox failed its self-test (%v: %s): let this user make user namespaces", err, said)
}

func isRestrictedByAppArmor() bool {
	setting, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
	return strings.TrimSpace(string(setting)) == "1"
}
