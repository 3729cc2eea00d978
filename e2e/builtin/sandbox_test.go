//go:build linux

package builtin

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

func TestItsCommandsRunInTheSandboxAndItsOwnToolsStillAsk(t *testing.T) {
	r := begin(t, 100_000, "", params{"mode": "sandbox"})
	r.machine.InitRepository()
	r.machine.Git(r.machine.Workspace, "config", "core.hooksPath", "hooks")
	r.machine.Put("secret", "hunter2")
	secret := r.machine.UserHome + "/secret"
	r.will(
		calls(call("write", params{"path": "new.txt", "content": "written"})),
		calls(bash("/bin/cat new.txt "+secret+" > b.txt; echo $SWITCHBOARD_SANDBOX >> b.txt")),
		calls(call("write", params{"path": "hooks/pre-commit", "content": "true"})),
	)
	turn := r.Send("Go.").TurnID
	// The file tools run in the daemon, where no mount holds them back.
	contains(t, r.Answer("reject").Title, "pre-commit")
	r.Finish(turn, sessions.Completed)
	equal(t, "what the command saw", r.machine.Shell(r.machine.Workspace, "cat b.txt "+secret), "written1\nhunter2")
	contains(t, r.heard(), "switchboard outside COMMAND")
}

func TestAnAgentThatKeepsMakingDeniedFilesDoesNotGoOnForEver(t *testing.T) {
	r := begin(t, 100_000, "", params{"mode": "sandbox"})
	harness.Get[struct{}](r.Operator, "rule/add", params{"action": "deny", "path": "**/*.pem"})
	r.machine.Put("project/make", "echo key > $$-$RANDOM.pem")
	for range 200 {
		r.will(calls(bash(". ./make")))
	}
	r.Send("Go.")
	harness.Eventually(t, "it to fail", func() bool { return r.Info().LastTurn == sessions.Failed })
	notices := fmt.Sprint(r.Entries(sessions.NoticeEntry))
	contains(t, notices, "10 times in a row")
	equal(t, "the renewals", strings.Count(notices, "A rule denies"), 11)
}

func TestASearchPassesOverDeniedFilesAndDoesNotAsk(t *testing.T) {
	r := begin(t, 100_000, "", params{"mode": "sandbox"})
	r.machine.Put("project/api/Dev.PEM", "hunter2")
	r.machine.Put("project/.env", "hunter2")
	r.machine.Put("project/data/key", "hunter3")
	harness.Must(t, os.Symlink("data", r.machine.Workspace+"/vault"))
	harness.Get[struct{}](r.Operator, "rule/add", params{"action": "deny", "path": "**/.env*"})
	r.machine.Put("project/open.txt", "hunter4")
	for _, glob := range []string{"**/*.pem", "vault/**"} {
		harness.Get[struct{}](r.Operator, "rule/add", params{"action": "deny", "path": glob})
		r.will(calls(call("grep", params{"pattern": "hunter"})))
		r.Finish(r.Send("Search.").TurnID, sessions.Completed)
	}
	searches := r.Entries(sessions.ToolEntry)
	equal(t, "the first", searches[0].Tool.Output, "data/key:1:hunter3\nopen.txt:1:hunter4")
	equal(t, "the second", searches[1].Tool.Output, "open.txt:1:hunter4")
}
