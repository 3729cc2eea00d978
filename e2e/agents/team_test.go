//go:build agents

package agents

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"switchboard/e2e/doubles/porttest"
	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// crew is a machine on which Claude Code writes, `go test` judges and Codex reviews. Each agent has a model of its own.
type crew struct {
	*harness.Machine
	writer, reviewer *rig
	run              *harness.Session
	// grants counts the rows of the roster that need approval.
	grants int
}

func newCrew(t *testing.T) *crew {
	t.Parallel()
	c := &crew{Machine: harness.NewMachine(t, ""), grants: 2}
	agents := filepath.Join(string(c.Home), "agents")
	harness.Must(t, os.Mkdir(agents, 0o700))
	hire := func(v vendor) *rig {
		r := &rig{Machine: c.Machine, vendor: v, t: t, model: newModel(t)}
		harness.Must(t, os.Symlink(filepath.Join(installed(t, v.name), v.name), filepath.Join(agents, v.name)))
		c.Env = append(c.Env, v.env...)
		r.logIn(r, nil)
		return r
	}
	c.writer, c.reviewer = hire(claude()), hire(codex())
	// With an empty cache, the gate would first compile the standard library.
	out, err := exec.Command("go", "env", "GOROOT", "GOCACHE").Output()
	harness.Must(t, err)
	root, cache, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	proxy := c.writer.model.url
	c.Env = append(c.Env, "GOCACHE="+cache, "GOTOOLCHAIN=local", "HTTPS_PROXY="+proxy, "HTTP_PROXY="+proxy, "NO_PROXY=127.0.0.1", "TMPDIR="+t.TempDir())
	c.Put(".config/go/telemetry/mode", "off")
	c.Put("project/go.mod", "module sums\n")
	c.Put("project/add_test.go", "package sums\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tif got := Add(2, 3); got != 5 {\n\t\tt.Fatal(\"the sum came to\", got)\n\t}\n}\n")
	c.Put("project/.switchboard/agents.json", `{"agents": [{"name": "writer", "agent": "claude", "mode": "auto"}, {"name": "reviewer", "agent": "codex", "mode": "ask"}]}`)
	c.Put("project/.switchboard/gates.json", fmt.Sprintf(`{"gates": [{"name": "tests", "command": [%q, "test", "-vet=off"]}]}`, filepath.Join(root, "bin", "go")))
	c.Put("project/.switchboard/workflows/review.yaml", `steps:
  - {name: write, worker: writer}
  - {name: test, worker: tests, on: {fail: {goto: write, budget: 1}}}
  - {name: review, worker: reviewer, prompt: "Its author says: {{steps.write.output}}", outcomes: [approve, revise], on: {revise: fail}}
  - {name: accept, kind: approval, prompt: "Accept it?\n{{steps.review.output}}"}
`)
	c.InitRepository()
	return c
}

const reason = "Because sums commute."

// start scripts the writer, whose last answer is to its peer, and approves the roster.
func (c *crew) start(o *harness.Operator, machine string, answer reply) {
	add := func(sign string) reply {
		return c.writer.write(c.writer.path("add.go"), "package sums\n\nfunc Add(a, b int) int { return a "+sign+" b }")
	}
	c.writer.model.script(add("-"), reply{text: "Written."}, add("+"), reply{text: "Mended."}, answer)
	c.scriptReview()
	started := harness.Get[protocol.StartTeamResult](o, "team/start", harness.Params{"machine": machine, "workspace": c.Workspace, "workflow": "review", "id": "sums", "task": "Write Add."})
	c.run = &harness.Session{Operator: o, ID: started.Session.ID}
	c.run.Pending(c.grants)
	c.run.Do("interaction/resolveAll", harness.Params{"decision": "approve"})
}

func (c *crew) scriptReview() {
	tool := func(name string, input object) reply {
		return reply{namespace: "mcp__" + sessions.MemberServer, tool: name, input: input}
	}
	c.reviewer.model.script(tool(sessions.AskPeer, object{"peer": "writer", "message": "Why a plus?"}), tool(sessions.ReportOutcome, object{"outcome": "approve"}), reply{text: "It is sound."})
}

// finish checks that the last approval is the only request that reaches a person, and what led to it.
func (c *crew) finish(host string) {
	t := c.T
	var pending []sessions.Interaction
	harness.Eventually(t, "the approval", func() bool {
		pending = harness.Get[protocol.InteractionsResult](c.run.Operator, "interaction/list", harness.Params{}).Interactions
		// A request that the mode decides is pending for an instant.
		return slices.ContainsFunc(pending, func(i sessions.Interaction) bool { return i.Title == "Accept it?" || i.Kind == sessions.QuestionKind }) ||
			c.run.Info().LastTurn == sessions.Failed
	})
	harness.Contains(t, encode(pending)+encode(c.run.Texts()), "It is sound.")
	c.run.Answer("approve")
	harness.Eventually(t, "the run to complete", func() bool { return c.run.Info().LastTurn == sessions.Completed })

	report := harness.Get[protocol.TeamReport](c.run.Operator, "team/get", c.run.With())
	var attempts []string
	for _, a := range report.Run.Attempts {
		attempts = append(attempts, a.Step+":"+a.Outcome)
	}
	harness.Equal(t, "the attempts", strings.Join(attempts, " "), "write:done test:fail write:done test:pass review:approve accept:approve")
	harness.Equal(t, "the host and the stale gates", []any{report.Run.Manifest.Host, report.Stale}, []any{host, []int{1}})
	c.writer.model.wantHeard("the sum came to -1", "Why a plus?", "mcp__switchboard__list_peers")
	c.reviewer.model.wantHeard("Its author says: Mended.", reason, "It is recorded.")
	c.writer.wantFile(".switchboard/assets/retrospectives/sums.md", true)
	c.writer.end()
}

func TestClaudeWritesAndCodexReviewsOnAJoinedMachine(t *testing.T) {
	c := newCrew(t)
	hub := harness.NewMachine(t, "").Start().Connect()
	harness.Get[struct{}](hub, "hub/listen", harness.Params{"listen": porttest.FreeAddress()})
	link := harness.Get[protocol.InviteResult](hub, "invite/create", harness.Params{"role": sessions.Machine}).Link
	harness.Get[struct{}](c.Start("--name", "server").Connect(), "link/join", harness.Params{"link": link})
	c.start(hub, "server", reply{text: reason})
	c.finish("hub")
}

func TestARunOutlivesAKillWhileCodexWaitsForClaude(t *testing.T) {
	c := newCrew(t)
	c.start(c.Start().Connect(), "", reply{until: make(chan struct{})})
	c.writer.model.awaitHeard("Why a plus?")
	c.Kill()
	c.writer.model.script(reply{text: reason})
	c.scriptReview()
	c.run.Operator = c.Start().Connect()
	c.finish("local")
}
