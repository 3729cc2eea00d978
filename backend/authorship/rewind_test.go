//go:build unix

package authorship

import (
	"strings"
	"testing"
)

const addSubmodule = `git init -q ../lib; (cd ../lib; echo l > l; git add l; git commit -qm l)
	git -c protocol.file.allow=always submodule -q add "$PWD/../lib" lib`

func TestARewindIsExactAndCanBeUndone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ committed, before, after string }{
		"edits": {"echo b > b; echo c > c", "echo staged > b; git add b; echo more >> b; echo new > new; : > empty; printf '\\0\\377' > bin",
			"echo two > a.txt; rm c new empty; mkdir -p x/y; echo z > x/y/z; printf '\\0' > bin"},
		"same size and second": {"", "echo uno > a.txt; git add a.txt; echo ein > a.txt", "echo une > a.txt"},
		"awkward names": {"", `for n in -rf 'é è' '*' ':(top)x' '"q"' 'a\b' "$(printf 'l\nb')" "$(printf 't\tb')"; do echo 1 > "./$n"; done`,
			`for n in ./*; do echo 2 > "$n"; done; rm ./-rf; echo 3 > ./--force`},
		"permissions": {"echo s > run; chmod +x run; echo p > private", "chmod 600 private; echo k > key; chmod 400 key; echo g > group; chmod 775 group",
			"chmod -x run; chmod 644 private; rm -f key; chmod 755 group; chmod +x a.txt"},
		"fileMode off": {"git config core.fileMode false", "chmod +x a.txt", "chmod -x a.txt"},
		"file and folder": {"mkdir -p d/e; echo x > d/e/x", "mkdir u; echo u > u/u",
			"rm -r a.txt d u; mkdir -p a.txt/in; echo y > a.txt/in/y; echo d > d; echo u > u"},
		"symlinks": {"mkdir d other; echo x > d/x; echo o > other/x; ln -s a.txt link", "ln -s /nowhere broken",
			"rm -r d link broken a.txt; ln -s other d; echo file > link; ln -s other/x a.txt"},
		"autocrlf": {`git config core.autocrlf true; printf 'a\r\nb\r\n' > crlf; printf 'a\nb\n' > lf; touch -t 202001010000 crlf lf`, `printf 'a\r\nb\n' > mixed`,
			`printf 'a\nb\n' > crlf; printf 'a\r\nb\r\n' > lf; rm mixed`},
		"autocrlf turned off": {`git config core.autocrlf true; printf 'a\r\n' > crlf; touch -t 202001010000 crlf`, "git config core.autocrlf false", "rm crlf"},
		"attributes": {`printf 'w text eol=crlf\nid ident\n' > .gitattributes; printf 'w\r\n' > w; echo '$Id: x $' > id; touch -t 202001010000 w id`,
			"git config core.safecrlf true", "rm w id .gitattributes"},
		"filter": {`git config filter.up.clean 'tr a-z A-Z'; echo 'f* filter=up' > .gitattributes; echo low > f; echo low > f2; touch -t 202001010000 f`,
			"git config filter.up.clean false; git config filter.up.required true; echo new > f3", "rm f f3; echo LOW > f2"},
		"hidden edits": {"echo b > b; echo c > c", "git update-index --assume-unchanged a.txt c; git update-index --skip-worktree b; echo mine > a.txt; echo mine > b",
			"echo other > a.txt; echo other > b; rm c"},
		"tracked though ignored": {"echo 1 > kept.log; git add -f kept.log", "", "echo 2 > kept.log"},
		"intent to add":          {"", "echo n > n; : > e; git add -N n e; git rm -q --cached a.txt", "rm n e a.txt"},
		"detached, with a stash": {"", "git switch -q --detach; echo s > a.txt; git stash -q", "echo two > a.txt"},
		"split index":            {"git config core.splitIndex true", "", "echo two > a.txt"},
		"sparse":                 {"mkdir in out; echo i > in/i; echo o > out/o", "git sparse-checkout set --sparse-index in", "echo two > in/i"},
		"committed since":        {"", "", "echo two > a.txt; echo n > n; git add -A; git commit -qm second"},
		"not UTF-8":              {`echo 1 > "$(printf 'caf\351')"`, "", `echo 2 > "$(printf 'caf\351')"; mkdir "$(printf '\377')"; echo 3 > "$(printf '\377/x')"`},
		"an ignored file":        {"", "echo key > .env; chmod 600 .env; echo old > x.log", "echo other > .env; echo new >> x.log"},
	} {
		t.Run(name, func(t *testing.T) {
			f := committed(t, c.committed)
			f.sh(c.before)
			first := f.disk()
			before, after := f.turn(c.after)
			second, kept := f.disk(), f.repository()
			f.rewind(before)
			equal(t, f.disk(), first)
			f.rewind(after)
			equal(t, f.disk(), second)
			equal(t, f.repository(), kept)
		})
	}
}

func TestARewindLeavesWhatWasNotRecorded(t *testing.T) {
	t.Parallel()
	const huge = "dd bs=1048576 seek=65 count=0 of="
	for name, c := range map[string]struct {
		before, after, look, want string
		left                      []string
	}{
		"new and ignored":      {"", "mkdir new; echo l > new/x.log; echo n > new/n", "ls new", "x.log", nil},
		"a folder ignored now": {"mkdir d; echo 1 > d/x", "echo d/ >> .gitignore; echo 2 > d/x", "cat d/x", "2", []string{"d/x"}},
		"ignored then":         {"echo 1 > .env; mkdir build; echo o > build/o", ": > .gitignore", "cat .env build/o", "1\no", []string{"build/o"}},
		"large and ignored":    {"head -c 300000 /dev/zero > x.log", "echo 2 > x.log", "cat x.log", "2", nil},
		"in a file's way":      {"", "rm a.txt; mkdir a.txt; echo l > a.txt/x.log", "cat a.txt/x.log", "l", []string{"a.txt"}},
		"an ignored symlink":   {"mkdir d; echo x > d/x", "rm -r d; mkdir build; ln -s build d; echo d >> .gitignore", "ls build", "", []string{"d/x"}},
		"a new repository":     {"mkdir n; echo 1 > n/f", "git init -q n; echo 2 > n/f", "cat n/f", "2", []string{"n/f"}},
		"a past repository":    {"git init -q n; echo 1 > n/f", "rm -rf n/.git", "cat n/f", "1", []string{"n/f"}},
		"huge now":             {"echo 1 > data", huge + "data", "wc -c < data", "68157440", []string{"data"}},
		"huge then":            {huge + "data", "echo 2 > data", "cat data", "2", []string{"data"}},
		"tracked and huge":     {"", huge + "a.txt", "wc -c < a.txt", "68157440", []string{"a.txt"}},
		"packages":             {"", "mkdir -p node_modules/p; echo 1 > node_modules/p/i.js", "cat node_modules/p/i.js", "1", nil},
		"a submodule's edit":   {addSubmodule, "echo 2 > lib/l; echo two > a.txt", "cat lib/l a.txt", "2\none", nil},
		"a submodule's head":   {addSubmodule, "cd lib; echo 2 > l; git commit -qam 2", "cat lib/l", "2", []string{"lib"}},
		"a past submodule":     {addSubmodule, "git rm -qf --cached lib; rm lib/.git", "cat lib/l", "l", []string{"lib"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := committed(t, "")
			f.sh(c.before)
			before, _ := f.turn(c.after)
			f.rewind(before, c.left...)
			equal(t, f.sh(c.look), c.want)
		})
	}
}

// teammate commits mate.txt, and a change to the top of long.txt, on the branch theirs.
const teammate = `git worktree add -q -b theirs ../theirs; (cd ../theirs; echo mate > mate.txt; sed -i 's/^1$/mate/' long.txt
	git add -A; git commit -qm mate)
`

func TestARewindLeavesCommitsFromElsewhere(t *testing.T) {
	t.Parallel()
	const work = "echo new > new.txt; sed -i 's/^20$/own/' long.txt\n"
	for name, c := range map[string]struct{ turn, between, later string }{
		"pulled between turns":     {turn: work, between: "git merge -q --autostash theirs"},
		"pulled in a turn":         {turn: work, later: "git merge -q --autostash theirs"},
		"pulled before the work":   {turn: "git merge -q theirs; " + work},
		"merged after a commit":    {turn: work + "git add -A; git commit -qm own; git merge -q --no-edit theirs"},
		"rebased after a commit":   {turn: work + "git add -A; git commit -qm own; git rebase -q theirs"},
		"a merge ended by hand":    {turn: work + "git add -A; git commit -qm own; git merge -q --no-commit theirs", between: "git commit -qm merge"},
		"committed here by hand":   {turn: work, between: "echo mate > mate.txt; sed -i 's/^1$/mate/' long.txt; git add -A; git commit -qm mate"},
		"edited here by hand":      {turn: work, between: "echo mate > mate.txt; sed -i 's/^1$/mate/' long.txt"},
		"rebased, and then pruned": {turn: work + "git add -A; git commit -qm own", between: "git rebase -q theirs; git reflog expire --expire=now --all; rm .git/ORIG_HEAD; git gc -q --prune=now"},
	} {
		t.Run(name, func(t *testing.T) {
			f := committed(t, "seq 20 > long.txt")
			f.sh(teammate)
			before, _ := f.turn(c.turn)
			f.sh(c.between)
			_, after := f.turn(c.later)
			equal(t, f.changes(), "m:long.txt a:new.txt")
			f.rewind(before)
			const look = "ls; sed -n '1p;$p' long.txt"
			equal(t, strings.Fields(f.sh(look)), []string{"a.txt", "long.txt", "mate.txt", "mate", "20"})
			equal(t, f.changes(), "")
			f.rewind(after)
			equal(t, strings.Fields(f.sh(look)), []string{"a.txt", "long.txt", "mate.txt", "new.txt", "mate", "own"})
		})
	}
}

func TestAFolderThatIsNoRepositoryIsRewoundToo(t *testing.T) {
	f := plain(t, "echo one > a.txt; echo key > .env; chmod 600 .env; printf 'out/\\r\\n' > .gitignore; mkdir out; echo o > out/o")
	first := f.disk()
	before, _ := f.turn("rm .env; echo two > a.txt; echo n > n; git init -q")
	f.sh("rm -rf .git")
	equal(t, f.changes(), "d:.env! m:a.txt a:n")
	f.rewind(before)
	equal(t, f.disk(), first)
}

func TestARewindBringsBackARepositorysFilesWithoutIt(t *testing.T) {
	f := committed(t, "")
	before, _ := f.turn("rm -rf .git a.txt")
	f.rewind(before)
	equal(t, f.sh("cat a.txt"), "one")
}
