//go:build linux || darwin

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
)

const probeCommand = "sandbox-probe"

var errNoCommand = errors.New("in the sandbox, the only command is `switchboard outside COMMAND`")

// Whichever program links this package takes the commands that it has only inside a sandbox before it does anything else,
// which keeps a start quick.
func init() {
	if len(os.Args) < 2 || gateAddress() == "" {
		return
	}
	var err error
	switch args := os.Args[2:]; os.Args[1] {
	case ToolsCommand, ScreenCommand:
		return
	case probeCommand:
		err = probe(args)
	case OutsideCommand:
		os.Exit(runOutside(args))
	default:
		err = ownCommand(os.Args[1], args)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "switchboard:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// runOutside has the gate run a command, prints what that said, and returns its exit status.
func runOutside(args []string) int {
	answer, err := post(context.Background(), outsidePath, OutsideLine(args))
	if err != nil {
		fmt.Fprintln(os.Stderr, "Switchboard cannot be reached. If you have a sandbox of your own, ask to run this outside that one:", err)
		return 1
	}
	defer answer.Body.Close()
	_, unread := io.Copy(os.Stdout, answer.Body)
	status, err := strconv.Atoi(answer.Header.Get(statusHeader))
	if unread != nil || err != nil {
		return 1
	}
	return status
}
