package machines

import (
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func awaitBranch(s *harness.Session, want string) {
	s.T.Helper()
	harness.Eventually(s.T, "the branch to be settled", func() bool { return !s.Info().Worktree.Provisional })
	info := s.Info()
	want = "switchboard/" + want + "-" + s.ID[28:]
	harness.Equal(s.T, "the branch", []string{info.Worktree.Branch, info.Checkout.Branch}, []string{want, want})
}

func TestAnAgentsTitleNamesTheSessionAndItsBranchOnce(t *testing.T) {
	h := startHub(t, false)
	m := start(t, "box", false)
	remote := m.InitRepository()
	h.join(m)
	s := h.createOn(m, params{"worktree": true, "mode": "yolo", "topic": "Please look into why the checkout test fails"})
	equal(t, "the first branch", s.Info().Worktree.Branch, "switchboard/please-look-into-why-the-"+s.ID[28:])
	s.Run("write a.txt one\ntitle <context>An echo\ntitle Cut short…\ntitle \"Mend the checkout\".\ntitle Another title")
	awaitBranch(s, "mend-the-checkout")
	equal(t, "the name", s.Info().Name, "Mend the checkout")

	s.Run("run git add -A && git commit -qm One")
	equal(t, "its work", len(harness.Get[protocol.ChangesResult](h.Operator, "changes/list", s.With()).Files), 1)
	s.Do("git/push")
	equal(t, "what the remote has", m.Git(remote, "show", s.Info().Worktree.Branch+":a.txt"), "one")
	listed := harness.Get[protocol.WorktreesResult](m.Operator, "worktree/list", nil).Worktrees
	equal(t, "the listed branch", listed[0].Branch, s.Info().Worktree.Branch)
	h.level(m, s)
}

func TestAGivenNameAndAPushedBranchStay(t *testing.T) {
	m := start(t, "box", false)
	m.InitRepository()
	named := m.Create("scripted", params{"name": "Mine"})
	named.Run("title Theirs")
	renamed := m.Create("scripted")
	renamed.Run("say hello")
	renamed.Do("session/update", params{"name": "say hello"})
	renamed.Run("title Theirs")
	equal(t, "the names", []string{named.Info().Name, renamed.Info().Name}, []string{"Mine", "say hello"})

	pushed := m.Create("scripted", params{"worktree": true, "mode": "yolo", "topic": "Push it"})
	pushed.Run("run git push -q origin HEAD\ntitle Theirs")
	awaitBranch(pushed, "push-it")
}

func TestAnAgentThatGivesNoTitleIsAskedForOneUnlessThatIsOff(t *testing.T) {
	m := start(t, "box", false)
	long := "say " + strings.Repeat("a long prompt ", 9)
	unasked := m.Create("scripted")
	unasked.Run(long)

	m.Configure("auto_titles: true")
	harness.Must(t, m.Try("config/reload", nil, nil))
	short := m.Create("scripted")
	short.Run("say hello")
	s := m.Create("scripted")
	s.Run(long)
	harness.Eventually(t, "a title", func() bool { return s.Info().NamedFrom == sessions.NameFromAgent })
	equal(t, "the title", s.Info().Name, "A scripted title")
	equal(t, "the others", []any{unasked.Info().NamedFrom, short.Info().Name}, []any{sessions.NameFromPrompt, "say hello"})
}
