//go:build production || dev || bindings

package desktop

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"time"

	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/windows"
	"github.com/wailsapp/wails/v2/pkg/runtime"

	"switchboard/app/homedir"
	"switchboard/internal/proc"
)

// failureWait is how long a new demo is watched for failing to start.
const failureWait = 2 * time.Second

// OpenDemo is Open for a demo's home, beside any other window. It also closes when the demo has ended, and it
// never starts a daemon, which would have the user's keys.
func OpenDemo(home homedir.Home, ended <-chan struct{}) error {
	storage := filepath.Join(string(home), "webview")
	restore := func() {}
	if goruntime.GOOS == "linux" {
		if err := errors.Join(os.Mkdir(storage, 0o700), os.Chdir(storage)); err != nil {
			return fmt.Errorf("making the window's folder: %w", err)
		}
		// WebKit's helpers save after the window has gone, and would make the folder again by its real name.
		restore = moveWebKitStorage(fmt.Sprintf("/proc/%d/cwd", os.Getpid()))
	}
	closed := make(chan struct{})
	defer close(closed)
	return open(home, demoDaemon{home}, func(app *options.App) {
		app.Title = "Switchboard demo"
		app.Windows = &windows.Options{WebviewUserDataPath: storage}
		app.OnDomReady = func(window context.Context) {
			restore()
			go func() {
				select {
				case <-ended:
					runtime.Quit(window)
				case <-closed:
				}
			}()
		}
	})
}

type demoDaemon struct{ home homedir.Home }

func (d demoDaemon) Find(context.Context) (homedir.Address, error) { return d.home.Address() }
func (demoDaemon) Allow()                                          {}

// moveWebKitStorage keeps the page's drafts and settings apart from the user's own. WebKitGTK
// reads the variables once, and they are to be put back before a browser can inherit them.
func moveWebKitStorage(dir string) (restore func()) {
	before := map[string]string{}
	for _, name := range []string{"XDG_DATA_HOME", "XDG_CACHE_HOME"} {
		before[name] = os.Getenv(name)
		_ = os.Setenv(name, dir)
	}
	return func() {
		for name, value := range before {
			// Empty means the same as unset.
			_ = os.Setenv(name, value)
		}
	}
}

// OpenDemo starts `switchboard demo`, which has a window of its own and may outlive this one.
func (*Native) OpenDemo() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(program, "demo")
	proc.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting the demo: %w", err)
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case err := <-exited:
		if err != nil {
			return fmt.Errorf("the demo did not start (%w): run `switchboard demo` in a terminal to see why", err)
		}
	case <-time.After(failureWait):
	}
	return nil
}
