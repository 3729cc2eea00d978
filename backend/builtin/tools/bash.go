package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"switchboard/internal/proc"
	"switchboard/sessions"
)

const (
	usualSeconds = 120
	mostSeconds  = 3600
	outputLimit  = 16 << 20
	// progressPause is the least time between two showings of a command's output.
	progressPause = 50 * time.Millisecond
)

type bashArguments struct {
	Command string  `json:"command" jsonschema:"The command line"`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"In seconds: 120 if left out, and at most 3600"`
}

func bashTool() Tool {
	return define("bash", true, "Run a command with bash in the workspace, and return its output. It has no input, keeps no state "+
		"from earlier calls, and whatever it leaves running is ended.",
		func(_ context.Context, box *Box, a bashArguments) (Step, error) {
			if strings.TrimSpace(a.Command) == "" {
				return Step{}, errors.New("the command is empty")
			}
			return Step{
				Shown: sessions.Tool{Kind: sessions.ToolExecute, Title: a.Command, Command: a.Command, Cwd: box.Workspace}, Ask: approval(),
				Run: func(ctx context.Context, run Running) (string, error) {
					return box.Run(ctx, a.Command, a.Timeout, run.Progress)
				},
			}, nil
		})
}

// Run runs a command line for at most some seconds, and then ends whatever it has left running.
func (b *Box) Run(ctx context.Context, command string, seconds float64, progress func(string)) (string, error) {
	bash, err := proc.Bash()
	if err != nil {
		return "", err
	}
	return b.Exec(ctx, []string{bash, "-c", command}, seconds, progress)
}

// Exec is Run for a list of words, with no shell.
func (b *Box) Exec(ctx context.Context, words []string, seconds float64, progress func(string)) (string, error) {
	out := &output{grown: make(chan struct{}, 1)}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = b.Workspace, slices.Concat(b.Env, []string{"PWD=" + b.Workspace}), out, out
	process, err := proc.Start(cmd, b.Ledger)
	if err != nil {
		return "", err
	}
	limit := time.Duration(min(cmp.Or(max(seconds, 0), usualSeconds), mostSeconds) * float64(time.Second))
	for timeout, running := time.After(limit), true; running; {
		running = false
		select {
		case <-out.grown:
			progress(out.String())
			time.Sleep(progressPause)
			running = true
		case <-process.Exited():
			// A child that holds the output open is no failure of the command.
			if err = process.Wait(); errors.Is(err, exec.ErrWaitDelay) {
				err = nil
			}
		case <-timeout:
			err = fmt.Errorf("it timed out after %v, and was killed", limit)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	process.Stop(0)
	return out.String(), err
}

// output gathers what a command writes, up to a limit. It is safe for concurrent use.
type output struct {
	grown chan struct{}

	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	room := outputLimit - o.text.Len()
	if room <= 0 {
		return len(p), nil
	}
	if o.text.Write(p[:min(len(p), room)]); len(p) >= room {
		o.text.WriteString("\n[The output past 16 MiB was dropped.]")
	}
	// Only its start is shown while it runs.
	if o.text.Len()-len(p) < sessions.PreviewLimit {
		select {
		case o.grown <- struct{}{}:
		default:
		}
	}
	return len(p), nil
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
