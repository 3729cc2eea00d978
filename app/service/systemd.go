package service

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"switchboard/internal/fault"
)

// systemd refuses a program whose path has a quote or a backslash, so a shell is given that as an argument.
const unitText = `# Written by "switchboard service install". Make changes with "systemctl --user edit".
[Unit]
Description=Switchboard
StartLimitIntervalSec=0

[Service]
ExecStart=/bin/sh -c 'exec "$$0" service %s' %s
%s# A daemon that was told to stop stays stopped.
Restart=on-failure
RestartSec=5
# The daemon ends its agents itself, and outlives one that runs out of memory.
KillMode=mixed
OOMPolicy=continue
TimeoutStopSec=30

[Install]
WantedBy=default.target
`

type systemd struct{ userHome, unit string }

func (s systemd) file() string { return filepath.Join(s.userHome, ".config/systemd/user", s.unit) }

func (s systemd) define(program string, environment []variable) string {
	var lines strings.Builder
	for _, v := range environment {
		fmt.Fprintf(&lines, "Environment=%s\n", quoteValue(v.name+"="+v.value))
	}
	return fmt.Sprintf(unitText, RunCommand, s.quote(program), &lines)
}

// quote is for a command line, the only place where $ is special.
func (systemd) quote(text string) string { return strings.ReplaceAll(quoteValue(text), "$", "$$") }

func quoteValue(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(text) + `"`
}

func systemctl(ctx context.Context, args ...string) error {
	_, err := run(ctx, append([]string{"systemctl", "--user"}, args...)...)
	return err
}

func (systemd) reach(ctx context.Context) error {
	if err := systemctl(ctx, "show", "--property=Version"); err != nil {
		return fault.Unsupported.Errorf("this user's systemd cannot be reached (%v): log in as this user, not through su or sudo; "+
			"without systemd, have your init system run `switchboard serve`", err)
	}
	return nil
}

func (systemd) reload(ctx context.Context) error { return systemctl(ctx, "daemon-reload") }

func (s systemd) enable(ctx context.Context) (caveat string, _ error) {
	// By its path, since a manager that has an XDG_CONFIG_HOME of its own looks elsewhere.
	if err := systemctl(ctx, "enable", s.file()); err != nil {
		return "", err
	}
	user := strconv.Itoa(os.Getuid())
	if said, _ := run(ctx, "loginctl", "show-user", user, "--property=Linger"); said == "Linger=yes" {
		return "", nil
	}
	if _, err := run(ctx, "loginctl", "--no-ask-password", "enable-linger", user); err != nil {
		return fmt.Sprintf("Lingering could not be enabled (%v), so the daemon stops when you log out, and starts only when you log in. "+
			"To mend that, run `sudo loginctl enable-linger %s`.", err, user), nil
	}
	return "", nil
}

func (s systemd) start(ctx context.Context) error { return systemctl(ctx, "start", s.unit) }

func (s systemd) stop(ctx context.Context) error { return systemctl(ctx, "stop", s.unit) }

func (s systemd) disable(ctx context.Context) error { return systemctl(ctx, "disable", s.unit) }
