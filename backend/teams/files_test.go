package teams

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func workspaceWith(t testing.TB, files map[string]string) string {
	dir := filepath.Join(t.TempDir(), "shop")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		if err := writeFile(dir, folder+"/"+name, []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func expectFault(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if fault.KindOf(err) != fault.ConfigInvalid || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want a fault that says %q", err, part)
		}
	}
}

func TestEveryFaultOfARoster(t *testing.T) {
	for gates, want := range map[string]string{
		"{\n\"gates\": [,]}": "line 2: it is not valid JSON", ``: "not valid JSON", `[]`: "must be an object", `null`: "must be an object",
		`{}`: `no array "gates"`, `{"gates": {}}`: "no array", `{"gates": null}`: "no array", `{"agents": []}`: "no array",
		`{"gates": ["x"]}`: "row 1: it must be an object", `{"gates": [{"name": "a"}, null]}`: "row 2: it must be an object",
		`{"gates": [{}]}`: "row 1: it needs a name", `{"gates": [{"name": " "}]}`: "needs a name", `{"gates": [{"name": 1}]}`: "name must be a text",
		`{"gates": [{"name": "a", "kind": "robot"}]}`: `row 1 (a): there is no kind "robot"`, `{"gates": [{"name": "a", "kind": ""}]}`: "no kind",
		`{"gates": [{"name": "a", "driver": "human"}]}`:                 "no driver",
		`{"gates": [{"name": "a", "kind": "agent", "driver": "code"}]}`: "cannot have the driver code",
		`{"gates": [{"name": "a", "kind": "gate", "driver": "ai"}]}`:    "cannot have the driver ai",
		`{"gates": [{"name": "a"}, {"name": "A "}]}`:                    "row 2 (A): that name is taken by row 1 of .switchboard/gates.json",
		`{"gates": [{"name": " WRITER"}]}`:                              "taken by row 1 of .switchboard/agents.json",
		`{"gates": [{"name": "a", "command": "go test"}]}`:              "a list of words",
		`{"gates": [{"name": "a", "command": [""]}]}`:                   "begin with a program",
		`{"gates": [{"name": "a", "timeout": "soon"}]}`:                 "timeout must be",
		`{"gates": [{"name": "a", "artifacts": ["../x"]}]}`:             "within the workspace",
		`{"gates": [{"name": "a", "driver": "ai", "mode": "wild"}]}`:    "no mode",
		`{"gates": [{"name": "a", "driver": "ai", "Mdoe": "ask"}]}`:     `row 1 (a): there is no field "mdoe": write "mode"`,
		`{"gates": [{"name": "a", "artifact": ["x"]}]}`:                 `write "artifacts"`,
		`{"gates": [{"name": "a", "timeoot": 1}]}`:                      `write "timeout"`,
		`{"gates": []}` + strings.Repeat(" ", fileLimit):                "64 KiB",
	} {
		_, err := plan(workspaceWith(t, map[string]string{"agents.json": `{"agents": [{"name": "writer"}]}`, "gates.json": gates}), protocol.StartTeamParams{Task: "t", Mix: []string{"writer"}}, false)
		expectFault(t, err, ".switchboard/gates.json: ", want)
	}
	_, err := plan(workspaceWith(t, nil), protocol.StartTeamParams{Task: "t", Mix: []string{"ghost"}}, false)
	expectFault(t, err, "agents.json", "gates.json", `"ghost"`)
}

func TestARosterAsWindowsSavesIt(t *testing.T) {
	got, err := readRoster(workspaceWith(t, map[string]string{"Agents.JSON": "\uFEFF{\"schema\": 1,\r\n\"agents\": [{\"name\": \" Writer \", \"mode\": \"NEVER\", \"new\": {}, \"code\": 1},\r\n" +
		`{"name": "lint", "driver": "Code", "command": ["vet"], "timeout": 90, "project": "other"}]}` + "\r\n"}))
	want := roster{
		{Name: "Writer", Kind: sessions.AgentStep, Driver: "ai", Project: "shop", Agent: "builtin", Mode: sessions.ModeYolo, File: ".switchboard/Agents.JSON", Row: 1},
		{Name: "lint", Kind: sessions.GateStep, Driver: "code", Project: "other", Command: []string{"vet"}, Timeout: "90s", File: ".switchboard/Agents.JSON", Row: 2},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestARosterAsPowerShellSavesIt(t *testing.T) {
	wide := "\xff\xfe" + strings.Join(strings.Split(`{"gates": [{"name": "a"}]}`, ""), "\x00") + "\x00"
	if got, err := readRoster(workspaceWith(t, map[string]string{"gates.json": wide})); err != nil || len(got) != 1 || got[0].Name != "a" {
		t.Errorf("got %+v, %v", got, err)
	}
}

var pair = roster{{Name: "w", Kind: sessions.AgentStep}, {Name: "g", Kind: sessions.GateStep}}

func TestEveryFaultOfAWorkflow(t *testing.T) {
	for steps, want := range map[string]string{
		`[`: "line 1", `[]`: "between 1 and 50", `[{name: w, promt: x}]`: `unknown key "promt"`, `[{name: w, on: {done: {go: w}}}]`: `unknown key "go"`, `x`: "line 1: write a list",
		"[{name: w}]\n---\nsteps: [{name: g}]": "line 2: a second document", `[{name: w, prompt: {{task}}}]`: "in quotes",
		"\n\t- name: w": "indent with spaces", "[{name: caf\xe9}]": "save it as UTF-8",
		`[{worker: w}]`: "needs a name", `[{name: end, worker: w}]`: "other than end", `[{name: w}, {name: W}]`: "two steps are named",
		`[{name: x}]`: `no agent or gate named "x"`, `[{name: w, kind: gate}]`: "no gate named", `[{name: w, kind: robot}]`: "no kind",
		`[{name: g, outcomes: [a]}]`: "only an agent step declares", `[{name: w, outcomes: [a, A]}]`: "cannot be an outcome",
		`[{name: w, outcomes: [a, b]}]`: "where its outcome b leads", `[{name: g, on: {maybe: end}}]`: `no outcome "maybe"`,
		`[{name: g, on: {fail: x}}]`: "neither end", `[{name: w}, {name: g, on: {fail: w}}]`: "step 2 (g): fail leads back, so it needs a budget",
		`[{name: g, on: {fail: g}}]`: "needs a budget", `[{name: g, on: {fail: {goto: g, budget: 99}}}]`: "between 1 and 20",
		`[{name: w, prompt: "{{steps.x.output}}"}]`: "stands for nothing", `[{name: w, prompt: "{{tsak}}"}]`: "stands for nothing",
		`[{name: p, parallel: [{name: g, on: {fail: end}}]}]`: "no `on` of their own", `[{name: p, parallel: []}]`: "a group has steps",
		`[{name: p, parallel: [{name: w}, {name: x, worker: w}]}]`: "two steps at once",
	} {
		_, err := pair.readWorkflow(workspaceWith(t, map[string]string{"workflows/f.yaml": "steps: " + steps}), "F")
		expectFault(t, err, "workflows/f.yaml: ", want)
	}
	_, err := pair.readWorkflow(workspaceWith(t, nil), "../agents")
	expectFault(t, err, "cannot be a workflow's name")
}

func FuzzFiles(f *testing.F) {
	f.Add(`{"agents": [{"name": "writer"}, {"name": "reviewer"}, {"name": "tests", "kind": "gate"}]}`, exampleWorkflow)
	f.Fuzz(func(t *testing.T, agents, flow string) {
		r, err := plan(workspaceWith(t, map[string]string{"agents.json": agents, "workflows/f.yaml": flow}), protocol.StartTeamParams{Task: "t", Workflow: "f"}, false)
		if err != nil && fault.KindOf(err) != fault.ConfigInvalid {
			t.Fatal(err)
		}
		for i, step := range r.Steps {
			for _, jump := range step.On {
				if target := indexOf(r.Steps, jump.Goto); err == nil && target >= 0 && target <= i && jump.Budget < 1 {
					t.Fatalf("%s leads back with no budget", step.Name)
				}
			}
		}
	})
}
