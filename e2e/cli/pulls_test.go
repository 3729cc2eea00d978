//go:build unix

package cli

import (
	"strings"
	"testing"

	"switchboard/e2e/harness"
)

func TestAPullRequestIsFollowedFromTheCommandLine(t *testing.T) {
	u := newUser(t)
	gh := u.InstallGH()
	u.HostRepository(gh, "acme")
	wantContains(t, u.ok("run", "--from", "12", "say on it"), "> The total is cut off", "my own words", "on it")
	wantContains(t, u.ok("run", "--from", "7"), "> Coupons were applied after tax.")
	id := short(u.sessions()[0].ID)

	gh.Comment("Look\x1b[2J here")
	wantContains(t, u.ok("pr", "show", id, "--refresh"), "changes requested", "failed (new)", "ada on src/total.ts:87", `> Look\x1b[2J here`)
	wantContains(t, u.ok("ls"), "#7 checks failed")
	wantContains(t, u.ok("inbox"), "failed: CI / test", `mona: Look\x1b[2J here`)
	news := u.sessions()[0].PullNews()
	wantContains(t, u.ok("pr", "log", id, news[0].ID[:6]), "got 90, want 99")
	wantContains(t, u.ok("pr", "hand", id, news[0].ID, "--wait"), "got 90, want 99")
	wantContains(t, u.fails(1, "pr", "hand", id, news[0].ID), "in the inbox")
	wantContains(t, u.ok("pr", "hand", id, news[0].ID, "--again"), "handed")
	harness.Equal(t, "what is dismissed", u.ok("pr", "dismiss", id), "dismissed 1\n")
	harness.Equal(t, "news in the inbox", strings.Contains(u.ok("inbox"), "PULL REQUEST"), false)

	u.ok("pr", "watch", id, "--stop")
	wantContains(t, u.ok("pr", "show", id), "not by this session")
	gh.Put("logged-out", "")
	wantContains(t, u.fails(1, "pr", "watch", id), "gh auth login")
}
