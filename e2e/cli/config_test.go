package cli

import (
	"os"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions/protocol"
)

func TestSettingsAreListedAndChanged(t *testing.T) {
	u := newUser(t)
	u.ok("config", "set", "sandbox.readable", "[~/sdk, /opt/tools]")
	u.ok("config", "set", "mcp_servers.notes", "{command: [notes], env: {KEY: hunter2}}")
	u.ok("config", "set", "idle_timeout", "30m")
	u.ok("config", "unset", "idle_timeout")
	wantContains(t, u.fails(2, "config", "set", "trash_time", "soon"), "not a length of time")
	wantContains(t, u.fails(2, "config", "set", "trash_time", "[1"), "not a value in YAML")

	listed := strings.Join(strings.Fields(u.ok("config")), " ")
	wantContains(t, listed, `sandbox.readable ["~/sdk","/opt/tools"] config.yaml`)
	wantContains(t, listed, "idle_timeout 15m default")
	wantContains(t, listed, "mcp_servers notes config.yaml")
}

func TestATemplateIsSavedAndDeleted(t *testing.T) {
	u := newUser(t)
	u.write(u.Workspace+"/draft.md", "Review $ARGUMENTS")
	u.ok("skills", "save-template", "review", "draft.md")
	wantContains(t, u.fails(1, "skills", "save-template", "review", "draft.md"), "--overwrite")
	saved, err := os.ReadFile(u.Home.Path("prompts") + "/review.md")
	harness.Must(t, err)
	harness.Equal(t, "the template", string(saved), "Review $ARGUMENTS\n")

	wantContains(t, u.fails(2, "skills", "delete", "review"), "--yes")
	wantContains(t, u.ok("skills", "delete", "/Review", "--yes"), "review.md")
	wantContains(t, u.fails(1, "skills", "delete", "review", "--yes"), "no skill or template")
}

func TestAnInviteIsCancelled(t *testing.T) {
	u := newUser(t)
	u.ok("listen", "127.0.0.1:0")
	u.ok("invite", "--role", "viewer", "--name", "ana")
	wantContains(t, u.ok("invite", "list"), "ana")
	u.ok("invite", "cancel", decode[protocol.InvitesResult](t, u.ok("invite", "list", "--json")).Invites[0].ID)
	harness.Equal(t, "the links that are left", u.ok("invite", "list"), "")
}
