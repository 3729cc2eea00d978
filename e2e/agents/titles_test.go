//go:build agents

package agents

import (
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

func TestASessionAndItsBranchGetATitleFromEveryAgent(t *testing.T) {
	const prompt = "Find out why a refund that is made in two parts is counted only once, and mend it."
	each(t, func(t *testing.T, r *rig) {
		r.Configure("auto_titles: true")
		r.InitRepository()
		s := r.open(harness.Params{"worktree": true, "topic": prompt})
		s.Finish(r.send(prompt), sessions.Completed)
		harness.Eventually(t, "its branch to be named", func() bool { return !s.Info().Worktree.Provisional })
		harness.Equal(t, "its name", s.Info().Name, "A title")
		harness.Equal(t, "its branch", r.Git(s.Info().Workspace, "branch", "--show-current"), "switchboard/a-title-"+s.ID[28:])
	})
}
