// Package github reads issues, pull requests and the logs of checks through the gh program, and changes nothing there.
// Whatever it returns is bounded, and its links are http or https. It knows nothing of sessions' logs.
package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"switchboard/internal/fault"
	"switchboard/internal/proc"
)

const (
	callTime = time.Minute
	// answerLimit bounds the JSON of one call.
	answerLimit  = 32 << 20
	messageLimit = 400
	// needsLogin is the status with which gh says so.
	needsLogin = 4
)

// Client runs gh as the daemon's user. It is safe for concurrent use.
type Client struct {
	// Dir is where gh runs. A bare number means an issue of the repository there.
	Dir string
}

func (c Client) run(ctx context.Context, out io.Writer, args ...string) error {
	cmd := exec.Command("gh", args...)
	if errors.Is(cmd.Err, exec.ErrNotFound) {
		return fault.Unsupported.Errorf("gh is not installed on this machine: " +
			"install it from https://cli.github.com and run `gh auth login`")
	}
	said := proc.Tail{Limit: 8 << 10}
	cmd.Dir = c.Dir
	cmd.Env = environment()
	cmd.Stdout = out
	cmd.Stderr = &said
	// Output is late only because the machine is busy, and all of it is needed.
	cmd.WaitDelay = 10 * time.Second
	process, err := proc.Start(cmd, proc.NoLedger{})
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		process.Stop(0)
		return ctx.Err()
	case <-time.After(callTime):
		process.Stop(0)
		return fault.Busy.Errorf("GitHub did not answer within a minute: check this machine's network")
	case <-process.Exited():
	}
	// Windows has a job object to close.
	if runtime.GOOS == "windows" {
		process.Stop(0)
	}
	err = process.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return explain(exit.ExitCode(), cmp.Or(said.String(), exit.Error()))
	}
	return err
}

func explain(status int, said string) error {
	start := oneLine(said, messageLimit)
	switch {
	case status == needsLogin, strings.Contains(said, "HTTP 401"):
		return fault.Unsupported.Errorf("gh is not logged in on this machine: run `gh auth login` there")
	case strings.Contains(said, "rate limit"):
		return fault.Busy.Errorf("GitHub's rate limit for this account is used up: try again later")
	case strings.Contains(said, "Unknown JSON field"):
		return fault.Unsupported.Errorf("this machine's gh is too old: install a later one from https://cli.github.com")
	case strings.Contains(said, "Could not resolve to"), strings.Contains(said, "no pull requests found"),
		strings.Contains(said, "HTTP 404"):
		return fault.NotFound.Errorf("gh did not find it: %s", start)
	}
	return fault.Invalid.Errorf("gh failed: %s", start)
}

// environment is the daemon's, without what points at another repository or changes the form of the output.
func environment() []string {
	dropped := strings.Fields("GH_REPO GH_FORCE_TTY GH_DEBUG DEBUG CLICOLOR_FORCE GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR")
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(dropped, strings.ToUpper(name))
	})
	return append(env, "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "NO_COLOR=1", "GIT_TERMINAL_PROMPT=0")
}

// answer keeps the start of an output, and notes whether there was more.
type answer struct {
	data     []byte
	overflow bool
}

func (a *answer) Write(p []byte) (int, error) {
	if len(a.data)+len(p) > answerLimit {
		a.overflow = true
	} else {
		a.data = append(a.data, p...)
	}
	return len(p), nil
}

var errUnreadable = fault.Invalid.Errorf("gh's answer is not the JSON that it documents: check what `gh` is on this machine")

// values returns each JSON value that gh prints, of which there is at least one. Some versions print one for each page.
func values[T any](ctx context.Context, c Client, args ...string) ([]T, error) {
	var out answer
	if err := c.run(ctx, &out, args...); err != nil {
		return nil, err
	}
	if out.overflow {
		return nil, fault.TooLarge.Errorf("gh's answer is past the limit of 32 MiB: read it on GitHub")
	}
	return decode[T](out.data)
}

func decode[T any](data []byte) ([]T, error) {
	var all []T
	decoder := json.NewDecoder(bytes.NewReader(data))
	for {
		var value T
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) && len(all) > 0 {
			return all, nil
		}
		if err != nil {
			return nil, errUnreadable
		}
		all = append(all, value)
	}
}
