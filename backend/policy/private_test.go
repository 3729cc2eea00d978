package policy

import (
	"os"
	"path/filepath"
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
	for _, dir := range []string{filepath.Join(home, "project"), filepath.Join(p.Worktrees, "shop")} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		for line, want := range map[string]bool{
			"cat ~/.ssh/id": true, `cat "$HOME/.ssh/id"`: true, "cat ${HOME}/.switchboard/token": true, "cat ../other/.env": true,
			"cd ~/.aws && cat config": true, "rg key /": true, "cat ~/.ss*/id": true, `python -c "print(open('~/.netrc').read())"`: true,
			"cat ~/.agents/skills/../../.ssh/id": true, "grep -rn key ~": true, "cd ~ && cat .netrc": true, "cat ~/*": true,

			"ls | cut -d / -f 1": false, "tr / _ < names": false, `grep "~" notes`: false, "echo $HOME": false,
			"cat README.md src/../go.mod": false, "ls /usr/include 2>/dev/null": false, "rg -n foo . | head": false, "cat $F": false,
			"cat ~/.agents/skills/notes/SKILL.md": false, "cat " + filepath.ToSlash(dir) + "/x": false,
		} {
			if got := p.NamesPrivate(Folder{Dir: dir}, sessions.Tool{Kind: sessions.ToolExecute, Command: line}); got != want {
				t.Errorf("%s in %s: got %v, want %v", line, dir, got, want)
			}
		}
	}
}
