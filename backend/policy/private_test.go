package policy

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/sessions"
)

func TestACommandThatNamesTheUsersOtherFilesIsFound(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	p := Policy{Home: filepath.Join(home, ".switchboard"), Worktrees: filepath.Join(home, ".switchboard", "worktrees")}
	files := ".ssh/id .switchboard/token .switchboard/skills/a .switchboard/worktrees/other/.env other/.env .aws/config .netrc " +
		".agents/skills/notes/SKILL.md src/skills/.env go/pkg/mod/x.go"
	for name := range strings.FieldsSeq(files) {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for _, dir := range []string{filepath.Join(home, "project"), filepath.Join(p.Worktrees, "shop")} {
		if err := errors.Join(os.MkdirAll(filepath.Join(dir, "src"), 0o700), os.MkdirAll(filepath.Join(dir, "app"), 0o700)); err != nil {
			t.Fatal(err)
		}
		for line, want := range map[string]bool{
			"cat ~/.ssh/id": true, `cat "$HOME/.ssh/id"`: true, "cat ${HOME}/.switchboard/token": true, "cat ../other/.env": true,
			"cd ~/.aws && cat config": true, "rg key /": true, "cat ~/.ss*/id": true, `python -c "print(open('~/.netrc').read())"`: true,
			"cat ~/.agents/skills/../../.ssh/id": true, "grep -rn key ~": true, "cd ~ && cat .netrc": true, "cat ~/*": true,
			"cat ~/src/skills/.env": true, "cat ~/.ssh/$F": true, "rg --files ~": true, "cd ~ && grep -r key": true, "cd; rg key": true,
			"grep --regexp=key -rs ~": true, "ls ..": true, "cd ~/.aws && rg key": true, "cat $F": true,
			"for f in ~/.ssh/*; do cat $f; done": true, `cat "$(dirname "$PWD")/other/.env"`: true, "cat < $F": true,
			"printf %s/.netrc $HOME | xargs cat": true, "cat ~/go/pkg/mod/../../../.netrc": true,
			"(cd src && ls); (cd .. && cat other/.env)": true, "cd src && cd - && cd .. && cat other/.env": true,
			"cd missing; cd ..; cat other/.env": true, "git -C src status && cd .. && cat other/.env": true,
			"cat ~+/../other/.env": true, "cat ~root/.netrc": true, "false && cd src; cd ..; cat other/.env": true,
			"if false; then cd src; fi; cd ..; cat other/.env": true, "cd src | cat; cd ..; cat other/.env": true,
			"cd src & cd ..; cat other/.env": true, "echo $(cd .. && cat other/.env)": true, "git -C .. grep --no-index key": true,
			"cd src; for i in 1 2; do cd ..; done; cat other/.env": true, "env -C .. sh -c 'cat other/.env'": true,

			"ls | cut -d / -f 1": false, "tr / _ < names": false, `grep "~" notes`: false, "echo $HOME": false,
			`rg -n "//" .`: false, `grep -rn "../utils" .`: false, "awk -F/ 1": false, "cat ~/.switchboard/skills/a": false,
			`rg -n -C 2 "//" .`: false, `git grep -n "//"`: false, `grep -rn "../.*" .`: false, `grep -c ".." a.txt`: false,
			"cd src && make && cd .. && ls": false, "cd src && cat ../go.mod": false, "(cd src && ls); (cd app && ls)": false,
			"cd src && ls; cd ../app && ls": false, "cd src; ls; cd ..; ls": false, "(cd src && ls && cd ../app && ls)": false,
			"cd src && ls && cd .. && git -C app status": false, "bash -lc 'cd src; ls; cd ..; ls'": false,
			"cd src 2>/dev/null && ls && cd .. && ls": false,
			"cat README.md src/../go.mod":             false, "ls /usr/include 2>/dev/null": false, "rg -n foo . | head": false,
			"ls; echo $?": false, "git ls-files | xargs wc -l": false, "cat ~/go/pkg/mod/x.go": false, `find . -name '*.go' -exec wc -l {} +`: false,
			"cat ~/.agents/skills/notes/SKILL.md": false, "cat " + filepath.ToSlash(dir) + "/x": false,
		} {
			if got := p.NamesPrivate(Folder{Dir: dir}, sessions.Tool{Kind: sessions.ToolExecute, Command: line}); got != want {
				t.Errorf("%s in %s: got %v, want %v", line, dir, got, want)
			}
		}
	}
}

func TestOnWindowsACommandThatBashWouldReadDifferentlyMayNameAPrivateFile(t *testing.T) {
	s := onPaper(Folder{Dir: `C:\Users\ann\shop`})
	for line, want := range map[string]bool{
		`Get-Content ~\.ssh\id`: true, "cat a,~/.ssh/id": true, "Get-Content -Path:~/.ssh/id": true, "type %USERPROFILE%/.netrc": true,
		"Get-Content $env:USERPROFILE/.netrc": true, "Get-ChildItem ../.. -Recurse | Get-Content": true, "Get-Content C:/Users/ann/.netrc": true,

		"Get-Content README.md | Select-Object -First 40": false, "rg -n order src": false, "Get-ChildItem -Force": false,
	} {
		if got := s.namesPrivate(sessions.Tool{Kind: sessions.ToolExecute, Command: line}); got != want {
			t.Errorf("%s: got %v, want %v", line, got, want)
		}
	}
}
