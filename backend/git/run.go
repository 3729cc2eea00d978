package git

import (
	"context"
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
	// maxMessage is how much of the end of a program's messages an error carries.
	maxMessage = 16 << 10
	// stopGrace lets git remove its lock files before it is killed.
	stopGrace = 2 * time.Second
)

// runner says where and how to run git. The zero value of each field but dir is the cautious one.
type runner struct {
	dir string
	// attended marks a call that a person asked for, which runs their hooks.
	attended bool
	// fetches lets a call that is not attended reach a remote, as a partial clone does for an object that it lacks.
	// That runs whatever program the configuration names.
	fetches bool
	// options go before the subcommand.
	options []string
	env     []string
}

// failure is a program that ended with a status other than zero.
type failure struct {
	status int
	said   string
	fault  error
}

func (f *failure) Error() string { return f.fault.Error() }
func (f *failure) Unwrap() error { return f.fault }

// saidNo reports whether err is the status 1 by which git answers a question with no.
func saidNo(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.status == 1
}

// line returns git's output without the final line break.
func (g runner) line(ctx context.Context, args ...string) (string, error) {
	return g.feed(ctx, "", args...)
}

// feed is line with input.
func (g runner) feed(ctx context.Context, input string, args ...string) (string, error) {
	var out strings.Builder
	err := g.stream(ctx, strings.NewReader(input), &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// stream runs git. With a nil out, its output goes into the error along with its messages.
func (g runner) stream(ctx context.Context, in io.Reader, out io.Writer, args ...string) error {
	// A file system monitor is a program that the repository's own configuration can name.
	options := []string{"-c", "core.fsmonitor=false", "-c", "core.quotePath=false"}
	if !g.attended {
		// Hooks would inherit these, and their own patterns would stop matching.
		options = append(options, "--no-optional-locks", "--literal-pathspecs", "-c", "core.hooksPath="+os.DevNull,
			"-c", "gc.auto=0", "-c", "maintenance.auto=false")
		g.env = append(slices.Clip(g.env), "LC_ALL=C")
		if !g.fetches {
			g.env = append(g.env, "GIT_ALLOW_PROTOCOL=none")
		}
	}
	return g.run(ctx, exec.Command("git", slices.Concat(options, g.options, args)...), "git "+args[0], in, out)
}

func (g runner) run(ctx context.Context, cmd *exec.Cmd, name string, in io.Reader, out io.Writer) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if errors.Is(cmd.Err, exec.ErrNotFound) {
		return fault.Unsupported.Errorf("%s is not installed on this machine: install it, and put it on the daemon's PATH", cmd.Args[0])
	}
	if !isFolder(g.dir) {
		return fault.NotFound.Errorf("the folder %s does not exist", g.dir)
	}
	said := proc.Tail{Limit: maxMessage}
	cmd.Dir, cmd.Env = g.dir, append(environment(), g.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, &said
	if out == nil {
		cmd.Stdout = &said
	}
	if !g.attended {
		// With no hook to hold a pipe open, output is late only because the machine is busy, and all of it is needed.
		cmd.WaitDelay = 10 * time.Second
	}
	// Git ends by itself if the daemon dies.
	p, err := proc.Start(cmd, proc.NoLedger{})
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		p.Stop(stopGrace)
		return ctx.Err()
	case <-p.Exited():
	}
	// Windows has a job object to close. Elsewhere Stop would only end what is meant to stay, such as gpg-agent.
	if runtime.GOOS == "windows" {
		p.Stop(0)
	}
	err = p.Wait()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		text := said.String()
		if text == "" {
			text = exit.Error()
		}
		return &failure{exit.ExitCode(), text, fault.Invalid.Errorf("%s failed in %s, and said: %s", name, g.dir, text)}
	}
	if g.attended && errors.Is(err, exec.ErrWaitDelay) {
		// A hook left something running that holds the pipe.
		return nil
	}
	return err
}

// environment is the daemon's, without what points at another repository and with every prompt turned off.
func environment() []string {
	dropped := strings.Fields(`GIT_DIR GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_PREFIX
		GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_QUARANTINE_PATH GIT_NAMESPACE GIT_GRAFT_FILE
		GIT_SHALLOW_FILE GIT_REPLACE_REF_BASE GIT_NO_REPLACE_OBJECTS GIT_INTERNAL_SUPER_PREFIX GIT_CONFIG
		GIT_CONFIG_PARAMETERS GIT_ATTR_SOURCE GIT_EXTERNAL_DIFF GIT_DIFF_OPTS GIT_LITERAL_PATHSPECS GIT_GLOB_PATHSPECS
		GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS GIT_AUTHOR_DATE GIT_COMMITTER_DATE GIT_REFLOG_ACTION GH_REPO GH_FORCE_TTY`)
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(dropped, strings.ToUpper(name))
	})
	return append(env, "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GIT_EDITOR=:", "SSH_ASKPASS_REQUIRE=never",
		"GCM_INTERACTIVE=never", "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1")
}

// records splits the output of -z.
func records(out string) []string {
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
}

// lines splits a list of names that cannot hold a line break. The result is never nil.
func lines(out string) []string {
	return strings.FieldsFunc(out, func(c rune) bool { return c == '\n' })
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
