package policy

import "testing"

func TestOnlyKnownProgramsArePlainAndARedirectWrites(t *testing.T) {
	for want, lines := range map[[2]bool][]string{
		{true, true}: {
			"ls -la && cat go.mod", "rg -n foo . 2>&1 | head -20", "sed -n '1,200p' a.go", "nl -ba a.go | sed -n '10,20p'",
			"git status --short; git diff 2>/dev/null", "bash -lc 'cd src && ls'", "find . -name '*.go' | sort | uniq", "ls | xargs wc -l",
			"git -C src status", "git remote -v", "git stash list", "sed -n '/func main/,/^}/p' a", "sed -n -e '1,20p' a", "awk 'NR>=10 && NR<=20' a",
		},
		{true, false}: {"cat a > b", "ls >> list", "echo x > 1", "bash -c 'echo x > y'"},
		{false, false}: {
			"gh auth token", "git config --global -l", "git checkout main", "make", "./cat a", "node -e 1", "bash script.sh",
			"sed -i s/a/b/ x", "sed 'r /etc/passwd' x", "PAGER=x git log", "find . -delete", "echo $(python x.py)", "timeout 5 make",
			"ls | xargs rm", "sort -o a b", "$X", "awk 'BEGIN { system(1) }'", "ls (",
			"git stash", "git -C src checkout .", "sed -n 1p -i a", "sed -n '/a/w b' a", "sed -e 1p -e 'r x' a",
		},
	} {
		for _, line := range lines {
			if got := [2]bool{IsPlain(line), OnlyReads(line)}; got != want {
				t.Errorf("%s is plain, and only reads: got %v, want %v", line, got, want)
			}
		}
	}
}
