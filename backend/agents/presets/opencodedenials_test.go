package presets

import (
	"context"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
)

func TestOpencodeIsGivenItsUsersRulesAgainWithNoneThatAllows(t *testing.T) {
	for permission, want := range map[string]string{
		`null`:                ``,
		`{"glob":"deny"}`:     ``,
		`{"task":"allow"}`:    ``,
		`{"webfetch":"deny"}`: `"webfetch *":{"*":"deny"},`,
		`{"bash":{"rm *":"deny","rm \"allow\"":"allow"}}`: `"bash *":{"rm *":"deny","rm \"allow\"":"ask"},`,
		`{"db_*":"deny","db_read":"allow"}`:               `"db_* *":{"*":"deny"},"db_read *":{"*":"ask"},`,
		`{"*":"deny","bash":{"ls":"allow"}}`: `"edit *":{"*":"deny"},"webfetch *":{"*":"deny"},"websearch *":{"*":"deny"},` +
			`"*_* *":{"*":"deny"},"bash *":{"*":"deny","ls":"ask"},`,
	} {
		usual := opencodePermission + "=" + opencode().Env[opencodePermission]
		cmd := &exec.Cmd{Args: []string{"opencode", "acp"}, Env: []string{usual}}
		err := keepOpencodeDenials(t.Context(), cmd, func(_ context.Context, result any, _ func(*exec.Cmd)) error {
			return json.Unmarshal([]byte(`{"permission":`+permission+`}`), result)
		})
		want = strings.Replace(usual, `"task"`, want+`"task"`, 1)
		if err != nil || cmd.Env[0] != want {
			t.Errorf("with %s: got %s, %v; want %s", permission, cmd.Env[0], err, want)
		}
	}
}
