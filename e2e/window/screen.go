//go:build window || agents

package window

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/doubles/porttest"
	"switchboard/e2e/harness"
)

const timeout = 45 * time.Second

// eventually retries until try succeeds.
func eventually(t testing.TB, try func() error) {
	t.Helper()
	for deadline := time.Now().Add(timeout); ; time.Sleep(50 * time.Millisecond) {
		err := try()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting: %v", err)
		}
	}
}

// screen is a virtual display with a window manager, a mouse, a keyboard and a clipboard.
type screen struct {
	t   testing.TB
	env []string
}

func newScreen(t testing.TB, env []string) *screen {
	s := &screen{t: t, env: env}
	numbers, writeNumber, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer numbers.Close()
	server := s.command("Xvfb", "-displayfd", "3", "-nolisten", "tcp", "-noreset", "-screen", "0", "1600x1000x24")
	server.ExtraFiles = []*os.File{writeNumber}
	// It runs xkbcomp through the shell.
	server.Env = []string{"PATH=/usr/bin:/bin"}
	s.start(server)
	writeNumber.Close()
	number, err := bufio.NewReader(numbers).ReadString('\n')
	if err != nil {
		t.Fatalf("Xvfb named no display: %v", err)
	}
	s.env = append(s.env, "DISPLAY=:"+strings.TrimSpace(number), "NO_AT_BRIDGE=1", "DBUS_SESSION_BUS_ADDRESS=disabled:")
	s.start(s.command("openbox"))
	eventually(t, func() error { return s.command("xdotool", "get_num_desktops").Run() })
	return s
}

func (s *screen) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = s.env
	return cmd
}

// start runs a program until it exits, which closes the channel, or the test ends.
func (s *screen) start(cmd *exec.Cmd) <-chan struct{} {
	s.t.Helper()
	cmd.Stderr, cmd.WaitDelay = s.t.Output(), time.Second
	if err := cmd.Start(); err != nil {
		s.t.Fatalf("%v: `make test-window` installs what this test needs", err)
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = cmd.Wait()
	}()
	s.t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		select {
		case <-exited:
		case <-time.After(3 * time.Second):
			_ = cmd.Process.Kill()
			<-exited
		}
	})
	return exited
}

func (s *screen) xdotool(format string, args ...any) string {
	s.t.Helper()
	output, err := s.command("xdotool", strings.Fields(fmt.Sprintf(format, args...))...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("xdotool %s: %v: %s", format, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (s *screen) findWindow(title string) (id string) {
	s.t.Helper()
	eventually(s.t, func() error {
		output, err := s.command("xdotool", "search", "--onlyvisible", "--name", title).Output()
		id, _, _ = strings.Cut(string(output), "\n")
		return err
	})
	return id
}

// copyImage puts a PNG file on the clipboard.
func (s *screen) copyImage(path string) {
	s.t.Helper()
	s.start(s.command("xclip", "-quiet", "-selection", "clipboard", "-t", "image/png", path))
	eventually(s.t, func() error { return s.command("xclip", "-o", "-selection", "clipboard", "-t", "image/png").Run() })
}

// screenshot saves the screen under build/cache.
func (s *screen) screenshot(name string) { s.capture("root", name) }

func (s *screen) capture(windowID, name string) {
	folder := filepath.Join("..", "..", "build", "cache")
	if err := os.MkdirAll(folder, 0o755); err != nil {
		s.t.Error(err)
	}
	if output, err := s.command("import", "-window", windowID, filepath.Join(folder, name)).CombinedOutput(); err != nil {
		s.t.Errorf("taking a screenshot: %v: %s", err, output)
	}
}

// window is the program's window. The page is only read through the inspector: all input is real.
type window struct {
	*screen
	id     string
	page   *inspector
	cmd    *exec.Cmd
	exited <-chan struct{}
}

func (s *screen) open(program string) *window {
	s.t.Helper()
	address := porttest.FreeAddress()
	w := &window{screen: s, cmd: s.command(program)}
	w.cmd.Env = append([]string{"WEBKIT_INSPECTOR_HTTP_SERVER=" + address}, s.env...)
	w.exited = s.start(w.cmd)
	s.t.Cleanup(func() {
		if s.t.Failed() && w.page != nil {
			s.screenshot("window-failure.png")
		}
	})
	w.id = s.findWindow("Switchboard")
	eventually(s.t, func() (err error) {
		ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Second)
		defer cancel()
		w.page, err = dialInspector(ctx, address)
		return err
	})
	return w
}

// close does what the button in the title bar does.
func (w *window) close() {
	w.t.Helper()
	w.closeWith("alt+F4")
}

func (w *window) closeWith(key string) {
	w.t.Helper()
	_ = w.page.conn.CloseNow()
	w.page = nil
	w.xdotool("windowactivate --sync %s key %s", w.id, key)
	select {
	case <-w.exited:
	case <-time.After(timeout):
		w.t.Fatal("the program did not exit when its window was closed")
	}
	if !w.cmd.ProcessState.Success() {
		w.t.Errorf("the program ended with %s", w.cmd.ProcessState)
	}
}

// await returns the value of a JavaScript expression once it is truthy.
func await(t testing.TB, page evaluator, expression string) (value json.RawMessage) {
	t.Helper()
	eventually(t, func() (err error) {
		ctx, cancel := context.WithTimeout(t.Context(), timeout)
		defer cancel()
		if value, err = page.evaluate(ctx, "("+expression+") || null"); err == nil && string(value) == "null" {
			err = fmt.Errorf("%s is still false", expression)
		}
		return err
	})
	return value
}

func read[T any](t testing.TB, page evaluator, expression string) (value T) {
	t.Helper()
	harness.Must(t, json.Unmarshal(await(t, page, expression), &value))
	return value
}

func (w *window) await(expression string) json.RawMessage {
	w.t.Helper()
	return await(w.t, w.page, expression)
}

// find is an expression for the element that matches a selector and holds a text.
func find(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find(e => e.textContent.includes(%q))", selector, text)
}

func (w *window) see(selector, text string) {
	w.t.Helper()
	w.await("!!" + find(selector, text))
}

// pointAt returns the xdotool command that moves the mouse to an element, shifted by some pixels.
func (w *window) pointAt(selector, text string, shift int) string {
	w.t.Helper()
	box := read[struct{ X, Y, Width, Height float64 }](w.t, w.page, find(selector, text)+"?.getBoundingClientRect().toJSON()")
	_, height := w.size()
	menuBar := height - read[int](w.t, w.page, "innerHeight")
	return fmt.Sprintf("mousemove --window %s %d %d", w.id, int(box.X+box.Width/2)+shift, int(box.Y+box.Height/2)+menuBar)
}

func (w *window) size() (width, height int) {
	w.t.Helper()
	_, geometry, _ := strings.Cut(w.xdotool("getwindowgeometry %s", w.id), "Geometry: ")
	_, err := fmt.Sscanf(geometry, "%dx%d", &width, &height)
	harness.Must(w.t, err)
	return width, height
}

func (w *window) click(selector, text string) {
	w.t.Helper()
	w.xdotool("%s click 1", w.pointAt(selector, text, 0))
}

func (w *window) typeText(text string) {
	w.t.Helper()
	if output, err := w.command("xdotool", "type", text).CombinedOutput(); err != nil {
		w.t.Fatalf("typing: %v: %s", err, output)
	}
}

// pickFile types a path into the native dialog with this title.
func (w *window) pickFile(title, path string) {
	w.t.Helper()
	dialog := w.findWindow(title)
	w.xdotool("windowactivate --sync %s key ctrl+l", dialog)
	w.typeText(path)
	// Open may be ignored until GTK has looked the path up. Unlike Enter, a spare Alt+O sends no prompt.
	eventually(w.t, func() error {
		if w.command("xdotool", "search", "--onlyvisible", "--name", title).Run() != nil {
			return nil
		}
		w.xdotool("key alt+o sleep 0.3")
		return errors.New("the dialog is still open")
	})
}

// drag carries a file from another program's window to an element.
func (w *window) drag(source, path, selector string) {
	w.t.Helper()
	done := w.start(w.command(source, path))
	from := w.findWindow("Drag source")
	w.xdotool("windowactivate --sync %s mousemove --window %[1]s 15 15 mousedown 1", from)
	// A drag is a conversation between two programs, and each step of it needs the mouse to move.
	for _, x := range []int{30, 60} {
		w.xdotool("sleep 0.15 mousemove --window %s %d 15", from, x)
	}
	for shift := -40; shift <= 0; shift += 10 {
		w.xdotool("sleep 0.15 %s", w.pointAt(selector, "", shift))
	}
	w.see(`[placeholder="Drop to attach"]`, "")
	w.xdotool("mouseup 1")
	select {
	case <-done:
	case <-time.After(timeout):
		w.t.Fatal("the drag did not end")
	}
}
