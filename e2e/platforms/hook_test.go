//go:build platforms

package platforms

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/backend/agents/presets"
)

// hook runs the command that agents are given on this system, in its shell. The server stands for the rules.
func (s *system) hook(t *testing.T) {
	rules := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if call, _ := io.ReadAll(r.Body); string(call) != "résumé.txt" {
			http.Error(w, "A rule denies it.", http.StatusForbidden)
		}
	}))
	defer rules.Close()
	shell, command := presets.ScreenHook()
	run := func(program, call string) (status int, stderr string) {
		var said strings.Builder
		cmd := s.command(shell, "-c", command)
		cmd.Env = append(cmd.Env, presets.ProgramVariable+"="+program, presets.ScreenVariable+"="+rules.URL)
		cmd.Stdin, cmd.Stderr = strings.NewReader(call), &said
		// The status says how it went.
		_ = cmd.Run()
		return cmd.ProcessState.ExitCode(), said.String()
	}
	status, _ := run(s.program[0], "résumé.txt")
	equal(t, "the status for a call that may go on", status, 0)
	status, stderr := run(s.program[0], ".env")
	equal(t, "the status for a refused call", status, 2)
	contains(t, stderr, "A rule denies it.")
	status, stderr = run(filepath.Join(s.root, "missing"), "résumé.txt")
	equal(t, "the status without the program, and whether it gives a reason", []any{status, stderr != ""}, []any{2, true})
}
