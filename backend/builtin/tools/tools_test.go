package tools

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"switchboard/internal/proc"
)

type bench struct {
	*Box
	t *testing.T
}

func newBench(t *testing.T, files map[string]string) bench {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	b := bench{&Box{Workspace: root + "/project", ExtraDirs: []string{root + "/extra"}, ResultBytes: 30_000, Ledger: proc.NoLedger{}, Env: []string{"PATH=" + os.Getenv("PATH")}}, t}
	for _, name := range []string{".keep", "../extra/.keep", "../outside/secret"} {
		b.put(name, "secret")
	}
	for name, content := range files {
		b.put(name, content)
	}
	return b
}

func (b bench) put(name, content string) {
	path := filepath.Join(b.Workspace, name)
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(content), 0o700) != nil {
		b.t.Fatal("cannot write", name)
	}
}

func (b bench) content(name string) string {
	data, _ := os.ReadFile(filepath.Join(b.Workspace, name))
	return string(data)
}

// call returns a call's output, or its error after "error: ". meanwhile happens while its approval would wait.
func (b bench) call(name, arguments string, meanwhile ...func()) string {
	tool := Own()[slices.IndexFunc(Own(), func(t Tool) bool { return t.Name == name })]
	step, err := tool.Prepare(b.t.Context(), b.Box, json.RawMessage(arguments))
	output := ""
	if err == nil {
		for _, happen := range meanwhile {
			happen()
		}
		output, err = step.Run(b.t.Context(), Running{Progress: func(string) {}})
	}
	if err != nil {
		return output + "error: " + err.Error()
	}
	return output
}

func (b bench) want(got, part string) {
	b.t.Helper()
	if !strings.Contains(got, part) {
		b.t.Errorf("got %.300q, want %q in it", got, part)
	}
}

func (b bench) same(got, want string) {
	b.t.Helper()
	if got != want {
		b.t.Errorf("got %.300q, want %q", got, want)
	}
}

func TestFileToolsStayInside(t *testing.T) {
	b := newBench(t, map[string]string{"dir/a": "a"})
	for link, target := range map[string]string{"out": "../outside", "leak": "../outside/secret", "dangling": "../outside/new"} {
		_ = os.Symlink(target, filepath.Join(b.Workspace, link))
	}
	for _, path := range []string{"../outside/secret", "/etc/hostname", "out/secret", "leak", "dangling", "out/../outside/secret", "../project-2/a"} {
		b.want(b.call("read", `{"path": "`+path+`"}`), "outside the workspace")
		b.want(b.call("write", `{"path": "`+path+`", "content": "x"}`), "outside the workspace")
		b.want(b.call("grep", `{"path": "`+path+`", "pattern": "."}`), "outside the workspace")
	}
	b.same(b.call("grep", `{"pattern": "secret"}`), ".keep:1:secret")
	b.same(b.call("glob", `{"pattern": "../**"}`), "Nothing was found.")
	b.same(b.call("write", `{"path": "../extra/new/a", "content": "x"}`), "Saved new/a.")
	b.want(b.call("write", `{"path": "dir/b", "content": "x"}`, func() {
		_ = os.RemoveAll(b.Workspace + "/dir")
		_ = os.Symlink("../outside", b.Workspace+"/dir")
	}), "leads somewhere else")
	b.same(b.content("../outside/b"), "")
}

func TestAFileIsChangedOnlyAsItWasRead(t *testing.T) {
	b := newBench(t, map[string]string{"a": "one"})
	const edit = `{"path": "a", "old_string": "one", "new_string": "two"}`
	b.want(b.call("edit", edit), "read a before")
	b.want(b.call("write", `{"path": "a", "content": ""}`), "read a before")
	b.call("read", `{"path": "a"}`)
	b.put("a", "one!")
	b.want(b.call("edit", edit), "has changed since you read it")
	b.call("read", `{"path": "a"}`)
	b.want(b.call("edit", edit, func() { b.put("a", "one?") }), "while this call waited")
	b.want(b.call("write", `{"path": "b", "content": "mine"}`, func() { b.put("b", "theirs") }), "while this call waited")
	b.call("read", `{"path": "a"}`)
	b.call("edit", edit)
	b.call("edit", `{"path": "a", "old_string": "?", "new_string": ""}`)
	info, _ := os.Stat(b.Workspace + "/a")
	b.same(b.content("a")+b.content("b")+info.Mode().String(), "twotheirs-rwx------")
}

func TestEditMatchesExactlyOnceAndKeepsLineEndings(t *testing.T) {
	for _, c := range []struct {
		old  string
		edit editArguments
		want string
	}{
		{"a\nb\n", editArguments{OldString: "a\nb", NewString: "x\r\ny"}, "x\ny\n"},
		{"\uFEFFa\r\nb\r\nc", editArguments{OldString: "a\nb", NewString: "x\ny\nz"}, "\uFEFFx\r\ny\r\nz\r\nc"},
		{"a\r\nb\nc\r\n", editArguments{OldString: "b", NewString: "x\ny"}, "a\r\nx\ny\nc\r\n"},
		{"a\r\nb", editArguments{OldString: "b", NewString: "x\ny"}, "a\r\nx\r\ny"},
		{"a a", editArguments{OldString: "a", NewString: "$0", ReplaceAll: true}, "$0 $0"},
		{"a a", editArguments{OldString: "a", NewString: "b"}, "more than once"},
		{"aaa", editArguments{OldString: "aa", NewString: "b"}, "more than once"},
		{"a", editArguments{OldString: "A", NewString: "b"}, "not in the file"},
		{"a", editArguments{NewString: "b"}, "must not be empty"},
	} {
		if got, err := c.edit.apply(c.old, true); got != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%q with %+v gave %q, %v", c.old, c.edit, got, err)
		}
	}
}

func TestReadGivesRangesAndSaysHowToGoOn(t *testing.T) {
	b := newBench(t, map[string]string{"a": "\uFEFFone\r\ntwo\r\nthree\r\n", "long": strings.Repeat("x", 2000) + "end", "binary": "\x00"})
	b.same(b.call("read", `{"path": "a", "offset": null}`), "1\tone\n2\ttwo\n3\tthree\n")
	b.same(b.call("read", `{"path": "a", "offset": 2, "limit": 1}`), "2\ttwo\n[Lines 2 to 2 of 3. Go on with offset 3.]")
	b.want(b.call("read", `{"path": "a", "offset": 9}`), "it has 3 lines")
	b.want(b.call("read", `{"path": "long"}`), "column 2000")
	b.same(b.call("read", `{"path": "long", "column": 2000}`), "1\tend\n")
	b.want(b.call("read", `{"path": "binary"}`), "not UTF-8 text")
	b.want(b.call("read", `{"path": "."}`), "not a file")
	b.want(b.call("read", `{"file": "a"}`), `"path"`)
	b.want(b.call("read", `{"path": 7}`), "do not fit the schema")
}

func TestSearchesRespectGitignoreWithAndWithoutGit(t *testing.T) {
	b := newBench(t, map[string]string{
		".gitignore": "\uFEFF*.log\r\nbuild/\r\n", "a.go": "Needle\r\n", "a.log": "needle", "build/b.go": "needle",
		"src/.gitignore": "/gen.go", "src/gen.go": "needle", "src/deep/gen.go": "x\nneedle", ".claude/settings.go": "needle",
	})
	for range 2 {
		b.same(b.call("glob", `{"pattern": "**/*.{go,log}"}`), "a.go\nsrc/deep/gen.go")
		b.same(b.call("grep", `{"pattern": "needle$", "ignore_case": true}`), "a.go:1:Needle\nsrc/deep/gen.go:2:needle")
		b.same(b.call("grep", `{"pattern": "needle", "path": "src", "glob": "*.go"}`), "src/deep/gen.go:2:needle")
		b.same(b.call("grep", `{"pattern": "needle", "path": "a.log"}`), "a.log:1:needle")
		b.same(b.call("bash", `{"command": "git init -q 2>/dev/null"}`), "")
	}
	b.want(b.call("grep", `{"pattern": "("}`), "error: ")
}

func TestBashReportsFailureAndTimeoutAndLeavesNothing(t *testing.T) {
	b := newBench(t, nil)
	b.same(b.call("bash", `{"command": "pwd; echo oops >&2; exit 3", "description": "x"}`), b.Workspace+"\noops\nerror: exit status 3")
	b.want(b.call("bash", `{"command": "sleep 600", "timeout": 0.05}`), "timed out")
	b.same(b.call("bash", `{"command": "sleep 600 & echo $! > pid"}`), "")
	b.same(b.call("bash", `{"command": "grep -s State: /proc/$(cat pid)/status | grep -v zombie; true"}`), "")
}

func TestAskTakesOneToFourQuestions(t *testing.T) {
	b := newBench(t, nil)
	b.want(b.call("ask_user", `{"questions": []}`), "1 to 4")
	b.want(b.call("ask_user", `{"questions": [`+strings.Repeat(`{"question": "a"},`, 4)+`{"question": "a"}]}`), "1 to 4")
}
