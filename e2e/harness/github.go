package harness

import (
	"path/filepath"
	"strings"

	"switchboard/e2e/doubles/ghtest"
	"switchboard/sessions"
)

// InstallGH puts the stand-in for gh on the PATH of the machine's processes. A daemon needs Start to see it.
func (m *Machine) InstallGH() *ghtest.GitHub {
	m.T.Helper()
	gh := ghtest.Install(m.T, m.UserHome)
	for i, variable := range m.Env {
		if strings.HasPrefix(variable, "PATH=") {
			m.Env[i] += string(filepath.ListSeparator) + gh.Bin
		}
	}
	return gh
}

// HostRepository makes the workspace a clone of the stand-in's repository, and gives its pull request a commit, which
// adds coupons.txt. That is on the branch coupons of owner's copy, whose folder it returns.
func (m *Machine) HostRepository(gh *ghtest.GitHub, owner string) (head string) {
	m.T.Helper()
	m.InitRepository()
	hosted := filepath.Join(m.UserHome, "hosted")
	base, head := filepath.Join(hosted, "acme", "shop.git"), filepath.Join(hosted, owner, "shop.git")
	m.Put("project/coupons.txt", "10%\n")
	m.Git(m.Workspace, "add", "coupons.txt")
	commit := m.Git(m.Workspace, "commit-tree", m.Git(m.Workspace, "write-tree"), "-p", "HEAD", "-m", "Coupons")
	m.Git(m.Workspace, "reset", "-q", "--hard")
	for _, args := range [][]string{
		{"init", "-q", "--bare", base}, {"init", "-q", "--bare", head},
		{"push", "-q", base, "main", commit + ":refs/pull/7/head"}, {"push", "-q", head, commit + ":refs/heads/coupons"},
		{"config", "url." + hosted + "/.insteadOf", "https://github.example/"},
		{"remote", "set-url", "origin", "https://github.example/acme/shop.git"},
		// The commit has to come from the remote.
		{"prune"},
	} {
		m.Git(m.Workspace, args...)
	}
	gh.Edit(func(pull ghtest.Object) {
		pull["headRefOid"] = commit
		pull["headRepositoryOwner"] = ghtest.Object{"login": owner}
		pull["isCrossRepository"] = owner != "acme"
	})
	return head
}

// News waits until exactly this much news of its pull request is in the inbox, and returns that.
func (s *Session) News(count int) (news []sessions.PullNews) {
	s.T.Helper()
	Eventually(s.T, "the news of the pull request", func() bool {
		news = s.Info().PullNews()
		return len(news) == count
	})
	return news
}
