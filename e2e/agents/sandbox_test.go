//go:build agents && linux

package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

func TestInASandboxOnlyAHostAndThePushAreAsked(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		remote := r.InitRepository()
		r.put(".ssh/id", "hunter2")
		r.Env = append(r.Env, "CLOUD_SECRET=hunter2")
		r.Shell(r.Workspace, `mkdir lib; echo '{"name":"lib","version":"1.0.0"}' > lib/package.json; echo 'module.exports = 42' > lib/index.js
			echo '{"scripts":{"test":"node test.js"},"dependencies":{"lib":"file:lib"}}' > package.json; echo node_modules > .gitignore
			git add -A; git commit -qm Project`)
		s := r.open(harness.Params{"mode": "sandbox", "worktree": true})
		dir := s.Info().Workspace
		harness.Get[struct{}](s.Operator, "rule/add", harness.Params{"action": "allow", "host": "registry.npmjs.org"})

		turn := r.send("Do the work.",
			r.shell("npm install --offline --no-audit 2>&1 | tail -3"),
			r.write(filepath.Join(dir, "test.js"), `console.log("result", require("lib") + 1)`),
			r.shell("PORT=3096 npm test > tested.txt; cat ~/.ssh/id >> tested.txt; env | grep hunter2 >> tested.txt; touch ~/left"),
			r.shell("git add -A && git commit -qm Work"),
			r.shell("curl -s http://new.test/ > refusal.txt"),
			r.shell("switchboard outside git push -q origin HEAD:work"),
		)
		harness.Equal(t, "the first card", r.answer(sessions.ApprovalKind, "reject").Title, "Connect to new.test:80")
		harness.Equal(t, "the second", r.answer(sessions.ApprovalKind, "approve").Title, "Outside the sandbox: git push -q origin HEAD:work")
		s.Finish(turn, sessions.Completed)
		harness.Equal(t, "the test's last line", r.Shell(remote, "git show work:tested.txt | tail -1"), "result 43\n")
		harness.Contains(t, r.Shell(dir, "cat refusal.txt"), "Switchboard's sandbox")
		harness.Equal(t, "what is uncommitted", r.Git(dir, "status", "--porcelain"), "?? refusal.txt")
		if _, err := os.Stat(filepath.Join(r.UserHome, "left")); err == nil {
			t.Error("it wrote to the user's home")
		}

		s.Do("session/close")
		s.Finish(r.send("Go on."), sessions.Completed)
		r.model.wantHeard("Do the work.", "switchboard outside COMMAND")
		for _, notice := range s.Entries(sessions.NoticeEntry) {
			if strings.Contains(notice.Text, "resume") || strings.Contains(notice.Text, "sandbox") && !strings.Contains(notice.Text, dir) {
				t.Errorf("a notice: %s", notice.Text)
			}
		}
	})
}
