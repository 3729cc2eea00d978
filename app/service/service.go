// Package service has the system start a home's daemon, and keep it running: as a systemd user unit on
// Linux, and as a launchd agent on macOS. Neither needs root.
package service

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"switchboard/app/homedir"
	"switchboard/internal/durable"
	"switchboard/internal/fault"
)

const (
	// RunCommand is the subcommand of `switchboard service` that a service runs. Installed services depend on its name.
	RunCommand = "run"
	// commandLimit leaves a manager the time to stop a daemon.
	commandLimit = time.Minute
	markVariable = "SWITCHBOARD_SERVICE_PID"
)

// manager is one system's way of running services.
type manager interface {
	file() string
	// define returns the file's content, and quote how a text appears in it.
	define(program string, environment []variable) string
	quote(text string) string
	reach(context.Context) error
	// reload takes in a changed file.
	reload(context.Context) error
	// enable returns what keeps the service from outliving a logout, if anything does.
	enable(context.Context) (caveat string, _ error)
	// start does nothing to a service that is running.
	start(context.Context) error
	stop(context.Context) error
	// disable undoes enable, and stops nothing.
	disable(context.Context) error
}

type variable struct{ name, value string }

// Service is that of one home, which need not be installed.
type Service struct {
	manager
	home homedir.Home
}

// For returns a home's service.
func For(home homedir.Home) (Service, error) { return on(runtime.GOOS, home) }

func on(system string, home homedir.Home) (Service, error) {
	user, err := os.UserHomeDir()
	if err != nil {
		return Service{}, err
	}
	name := "switchboard"
	if string(home) != filepath.Join(user, ".switchboard") {
		sum := sha256.Sum256([]byte(home))
		name += fmt.Sprintf("-%x", sum[:4])
	}
	switch system {
	case "linux":
		return Service{systemd{user, name + ".service"}, home}, nil
	case "darwin":
		return Service{launchd{user, "local." + name}, home}, nil
	}
	return Service{}, fault.Unsupported.Errorf("a service needs systemd or launchd: on this system, have Task Scheduler or the like run `switchboard serve`")
}

// Mark is the variable by which Inside knows this process. Agents inherit it, but not the pid.
func Mark() string { return markVariable + "=" + strconv.Itoa(os.Getpid()) }

// Inside reports whether this process is a service's daemon.
func Inside() bool { return os.Getenv(markVariable) == strconv.Itoa(os.Getpid()) }

// File is the path of the service's definition.
func (s Service) File() string { return s.file() }

// Installed asks nothing of the system.
func (s Service) Installed() bool {
	_, err := os.Stat(s.file())
	return err == nil
}

// Available says why no service can be installed from here, if none can.
func (s Service) Available(ctx context.Context) error { return s.reach(ctx) }

// Start starts the service, unless it is running.
func (s Service) Start(ctx context.Context) error { return s.start(ctx) }

// Install may be repeated. It starts and stops nothing, and returns what keeps the service from outliving a logout, if anything does.
func (s Service) Install(ctx context.Context, program string) (caveat string, err error) {
	if err := s.reach(ctx); err != nil {
		return "", err
	}
	fresh := !s.Installed()
	if err = s.write(ctx, program); err == nil {
		caveat, err = s.enable(ctx)
	}
	if err != nil && fresh {
		_ = os.Remove(s.file())
	}
	return caveat, err
}

// Use makes an installed service run program from its next start.
func (s Service) Use(ctx context.Context, program string) error {
	text, err := os.ReadFile(s.file())
	if err != nil || strings.Contains(string(text), s.quote(program)) {
		return err
	}
	return s.write(ctx, program)
}

// Uninstall also stops the service's daemon.
func (s Service) Uninstall(ctx context.Context) error {
	if err := s.reach(ctx); err != nil {
		return err
	}
	if err := s.stop(ctx); err != nil {
		return err
	}
	return s.Remove(ctx)
}

// Remove leaves the service's daemon running.
func (s Service) Remove(ctx context.Context) error {
	if err := s.disable(ctx); err != nil {
		return err
	}
	if err := os.Remove(s.file()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return s.reload(ctx)
}

// write records no key: the daemon gets those from the login shell, each time it starts.
func (s Service) write(ctx context.Context, program string) error {
	environment, all := []variable{{"SWITCHBOARD_HOME", string(s.home)}}, program+string(s.home)
	for _, name := range []string{"SHELL", "PATH"} {
		if value := os.Getenv(name); value != "" {
			environment, all = append(environment, variable{name, value}), all+value
		}
	}
	if !utf8.ValidString(all) || strings.ContainsFunc(all, unicode.IsControl) {
		return fault.Invalid.Errorf("a service cannot hold a control character or bytes that are not UTF-8: rename the folder that has one, in the program's path, the home's, SHELL or PATH")
	}
	if err := os.MkdirAll(filepath.Dir(s.file()), 0o755); err != nil {
		return err
	}
	if err := durable.WriteFile(s.file(), []byte(s.define(program, environment))); err != nil {
		return err
	}
	return s.reload(ctx)
}

// run returns what a manager's program printed.
func run(ctx context.Context, command ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput()
	said := strings.TrimSpace(string(output))
	if err != nil {
		return "", fmt.Errorf("`%s`: %s", strings.Join(command, " "), strings.TrimSuffix(fault.Text(err)+": "+said, ": "))
	}
	return said, nil
}
