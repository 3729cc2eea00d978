package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestTheEndOfAContextIsPutInPlainWords(t *testing.T) {
	late := fmt.Errorf("listing the models: %w", context.DeadlineExceeded)
	for _, c := range [][2]string{
		{Text(late), "listing the models: it took too long"},
		{Busy.Errorf("it failed (%v)", late).Error(), "it failed (listing the models: it took too long)"},
		{Text(fmt.Errorf("pushing: %w", context.Canceled)), "pushing: it was stopped"},
		{Text(errors.New("the hook said: context canceled")), "the hook said: context canceled"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestTheSystemsErrorsNameNoSystemCall(t *testing.T) {
	address := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 7433}
	dial := func(cause error) error { return &net.OpError{Op: "dial", Net: "tcp", Addr: address, Err: cause} }
	for want, cause := range map[string]error{
		"/work: permission denied":                               &fs.PathError{Op: "lstat", Path: "/work", Err: fs.ErrPermission},
		"gh is not on the PATH":                                  &exec.Error{Name: "gh", Err: exec.ErrNotFound},
		"127.0.0.1:7433: connection refused":                     dial(os.NewSyscallError("connect", errors.New("connection refused"))),
		"127.0.0.1:7433: it did not answer in time":              dial(os.ErrDeadlineExceeded),
		"the name hub.test could not be looked up: no such host": dial(&net.DNSError{Name: "hub.test", Err: "no such host"}),
	} {
		if got := Text(fmt.Errorf("it failed (%w)", cause)); got != "it failed ("+want+")" {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

var (
	// refusal matches the text of a call of Errorf, which may be several literals joined by +.
	refusal = regexp.MustCompile(`fault\.\w+\.Errorf\(((?:"(?:[^"\\]|\\.)*"\s*\+?\s*)+)`)
	// command matches what the window shows as something to type.
	command = regexp.MustCompile("`[^`]*`")
	jargon  = regexp.MustCompile(` --[a-z]|\bthe param (%s|\w+) is missing|\bthe caller\b|\bno blob\b`)
)

// The window shows these messages too, so a flag is named only as part of a whole command.
func TestNoRefusalIsWordedForTheCommandLineAlone(t *testing.T) {
	root := os.DirFS("../..")
	checked := 0
	check := func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(root, path)
		for _, found := range refusal.FindAllSubmatch(source, -1) {
			checked++
			if jargon.Match(command.ReplaceAll(found[1], nil)) {
				t.Errorf("%s: %s", path, found[1])
			}
		}
		return err
	}
	for _, dir := range []string{"backend", "hub", "sessions", "app/desktop", "app/remotes"} {
		if err := fs.WalkDir(root, dir, check); err != nil {
			t.Fatal(err)
		}
	}
	if checked == 0 {
		t.Error("no message was found")
	}
}
