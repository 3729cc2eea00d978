package teams

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/backend/builtin"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// List reads and checks a workspace's team.
func (t *Teams) List(ctx context.Context, actor sessions.Actor, p protocol.SurveyParams) (s protocol.TeamSurvey, _ error) {
	dir, _, err := t.Checkouts.Locate(actor, p.Workspace)
	if err != nil {
		return s, err
	}
	all, err := readRoster(dir)
	if err != nil {
		return s, err
	}
	s = protocol.TeamSurvey{Workers: all, Workflows: []protocol.ListedWorkflow{}, Warnings: t.unrunnable(ctx, dir, all)}
	files, _ := os.ReadDir(filepath.Join(dir, folder, "workflows"))
	for _, file := range files {
		ext := filepath.Ext(file.Name())
		if slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(ext)) && !strings.HasPrefix(file.Name(), ".") {
			listed := protocol.ListedWorkflow{Name: strings.TrimSuffix(file.Name(), ext), Steps: []sessions.Step{}}
			if w, err := all.readWorkflow(dir, listed.Name); err != nil {
				listed.Fault = fault.Text(err)
			} else {
				listed.Description, listed.Steps = w.description, w.steps
			}
			s.Workflows = append(s.Workflows, listed)
		}
	}
	return s, nil
}

const exampleAgents = `{
  "agents": [
    {"name": "writer", "agent": %[1]q, "mode": %[2]q, "purpose": "Make the change, with tests."},
    {"name": "reviewer", "agent": %[1]q, "mode": %[3]q, "purpose": "Review the change for faults. Edit nothing."}
  ]
}
`

const exampleGates = `{
  "gates": [
    {"name": "tests", "command": [%s], "timeout": "10m"}
  ]
}
`

const exampleWorkflow = `description: Write, test and review a change
steps:
  - name: write
    kind: agent
    worker: writer
    prompt: "{{task}}"
  - name: test
    kind: gate
    worker: tests
    on:
      fail: {goto: write, budget: 3}
  - name: review
    kind: agent
    worker: reviewer
    prompt: |
      Review the change that was made for this task: {{task}}

      Its author says: {{steps.write.output}}
    outcomes: [approve, revise]
    on:
      revise: {goto: write, budget: 2}
  - name: accept
    kind: approval
    prompt: |
      Accept the change?

      {{steps.review.output}}
    on:
      reject: {goto: write, budget: 2}
`

// Init writes an example for the machine's agent and the workspace's tests. It overwrites nothing.
func (t *Teams) Init(ctx context.Context, actor sessions.Actor, p protocol.SurveyParams) (none protocol.TeamSurvey, _ error) {
	dir, _, err := t.Checkouts.Locate(actor, p.Workspace)
	if err != nil {
		return none, err
	}
	test := `"git", "diff", "--check"`
	testCommands := [][2]string{
		{"Makefile", `"make", "test"`},
		{"pyproject.toml", `"pytest"`},
		{"package.json", `"npm", "test"`},
		{"Cargo.toml", `"cargo", "test"`},
		{"go.mod", `"go", "test", "./..."`},
	}
	for _, known := range testCommands {
		if _, err := os.Stat(filepath.Join(dir, known[0])); err == nil {
			test = known[1]
		}
	}
	writes, reviews := sessions.ModeAuto, sessions.ModeAsk
	if t.Config.Get().DefaultMode == sessions.ModeSandbox {
		writes, reviews = sessions.ModeSandbox, sessions.ModeSandbox
	}
	files := map[string]string{
		"agents.json":           fmt.Sprintf(exampleAgents, t.exampleAgent(), writes, reviews),
		"gates.json":            fmt.Sprintf(exampleGates, test),
		"workflows/review.yaml": exampleWorkflow,
	}
	for name := range files {
		if there, _, err := readFile(dir, path.Dir(name), path.Base(name), ""); there != "" || err != nil {
			return none, fault.Invalid.Errorf("%s/%s is there already, so nothing was written", folder, name)
		}
	}
	for name, content := range files {
		if err := writeFile(dir, folder+"/"+name, []byte(content)); err != nil {
			return none, err
		}
	}
	return t.List(ctx, actor, p)
}

// exampleAgent returns the default agent or the built-in one if that is available, or else the first that is.
func (t *Teams) exampleAgent() string {
	var available []string
	for _, info := range t.Agents.List() {
		if info.Available {
			available = append(available, info.Name)
		}
	}
	for _, preferred := range []string{t.Config.Get().DefaultAgent, builtin.Name} {
		if slices.Contains(available, preferred) {
			return preferred
		}
	}
	return cmp.Or(append(available, builtin.Name)...)
}
