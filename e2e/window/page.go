//go:build window || agents

// Package window tests the production window on a virtual display, with a real mouse, keyboard and
// clipboard. `make test-window` builds the program and runs it. Screenshots are left in build/cache.
package window

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"switchboard/e2e/harness"
)

const (
	composer   = `textarea[aria-label="Message"]`
	thumbnails = `[aria-label="Attachments"] img`
	transcript = `[aria-label="Transcript"]`
	sidebar    = `nav[aria-label="Sessions"] a`
	approve    = `article button:enabled:not([aria-disabled="true"])`

	terminalRows = ".xterm-rows"
)

func desktopProgram(t testing.TB) string {
	program, err := filepath.Abs("../../build/bin/switchboard")
	harness.Must(t, err)
	return program
}

// awaitImages waits until exactly this many images match, all of them drawn.
func (w *window) awaitImages(selector string, count int) {
	w.t.Helper()
	w.await(fmt.Sprintf("(all => all.length == %d && all.every(i => i.naturalWidth))([...document.querySelectorAll(%q)])", count, selector))
}

// enter types a line once a terminal has the focus.
func (w *window) enter(line string) {
	w.t.Helper()
	w.await(`document.activeElement.matches(".xterm textarea")`)
	w.typeText(line)
	w.xdotool("key Return")
}

func buildDragSource(t testing.TB) string {
	program := filepath.Join(t.TempDir(), "dragsource")
	compile := exec.Command("sh", "-c", `$(go env CC) -o "$0" ../window/testdata/dragsource.c $(pkg-config --cflags --libs gtk+-3.0)`, program)
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("building the drag source: %v\n%s", err, output)
	}
	return program
}

func writeImage(t *testing.T, name string, width, height int, fill color.Color) string {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(picture, picture.Bounds(), image.NewUniform(fill), image.Point{}, draw.Src)
	var data bytes.Buffer
	harness.Must(t, png.Encode(&data, picture))
	path := filepath.Join(t.TempDir(), name)
	harness.Must(t, os.WriteFile(path, data.Bytes(), 0o600))
	return path
}
