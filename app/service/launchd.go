package service

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"

	"switchboard/internal/fault"
)

// A daemon that was told to stop stays stopped. Unless a job is interactive, launchd throttles it and all that it starts.
const agentText = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key>%s
	<key>ProgramArguments</key><array>%s<string>service</string><string>%s</string></array>
	<key>EnvironmentVariables</key><dict>%s</dict>
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>ProcessType</key><string>Interactive</string>
	<key>ExitTimeOut</key><integer>30</integer>
</dict>
</plist>
`

type launchd struct{ userHome, label string }

func (l launchd) file() string {
	return filepath.Join(l.userHome, "Library/LaunchAgents", l.label+".plist")
}

func (l launchd) define(program string, environment []variable) string {
	var pairs strings.Builder
	for _, v := range environment {
		fmt.Fprintf(&pairs, "<key>%s</key>%s", v.name, l.quote(v.value))
	}
	return fmt.Sprintf(agentText, l.quote(l.label), l.quote(program), RunCommand, &pairs)
}

func (launchd) quote(text string) string { return "<string>" + html.EscapeString(text) + "</string>" }

// domain is the user's desktop session, where the keychain with the agents' logins is open.
func (launchd) domain() string { return fmt.Sprintf("gui/%d", os.Getuid()) }

func (l launchd) target() string { return l.domain() + "/" + l.label }

func launchctl(ctx context.Context, args ...string) error {
	_, err := run(ctx, append([]string{"launchctl"}, args...)...)
	return err
}

func (l launchd) reach(ctx context.Context) error {
	if err := launchctl(ctx, "print", l.domain()); err != nil {
		return fault.Unsupported.Errorf("this user's launchd cannot be reached (%v): log in on the Mac's own screen first", err)
	}
	return nil
}

// reload leaves a changed file to the next start, because launchd cannot read it again without stopping the daemon.
func (launchd) reload(context.Context) error { return nil }

func (l launchd) enable(ctx context.Context) (caveat string, _ error) {
	return "macOS runs it only while you are logged in. On a server, turn automatic login on.", launchctl(ctx, "enable", l.target())
}

// start loads the file anew, since it may have changed.
func (l launchd) start(ctx context.Context) error {
	if state, _ := run(ctx, "launchctl", "print", l.target()); strings.Contains(state, "\tpid = ") {
		return nil
	}
	if err := l.stop(ctx); err != nil {
		return err
	}
	return launchctl(ctx, "bootstrap", l.domain(), l.file())
}

// disable has nothing to do, since launchd loads only what has a file.
func (launchd) disable(context.Context) error { return nil }

func (l launchd) stop(ctx context.Context) error {
	if loaded := launchctl(ctx, "print", l.target()) == nil; !loaded {
		return nil
	}
	return launchctl(ctx, "bootout", l.target())
}
