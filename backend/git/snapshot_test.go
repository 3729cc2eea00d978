//go:build unix

package git

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/internal/fault"
)

const addSubmodule = `git init -q ../lib; (cd ../lib; ` + identity + ` echo l > l; git add l; git commit -qm l)
	git -c protocol.file.allow=always submodule -q add "$PWD/../lib" lib`

func TestRestoreIsExactAndCanBeUndone(t *testing.T) {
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
		"merge in progress": {"", "git switch -qc b; echo b > a.txt; git commit -qam b; git switch -q main; echo m > a.txt; git commit -qam m; ! git merge b",
			"echo resolved > a.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := committed(t, c.committed)
			f.sh(c.before)
			first, books := f.disk(), f.bookkeeping()
			before := f.snapshot("s/1")
			equal(t, f.bookkeeping(), books)
			f.sh(c.after)
			second, books := f.disk(), f.bookkeeping()
			after := f.snapshot("s/2")
			f.restore(before)
			equal(t, f.disk(), first)
			f.restore(after)
			equal(t, f.disk(), second)
			equal(t, f.bookkeeping(), books)
		})
	}
}

func TestSnapshotNeedsNoCommitOrIdentity(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		dir := t.TempDir()
		shell(t, dir, "git init -q --object-format="+format+"; git config user.useConfigOnly true")
		f := open(t, dir)
		empty, nothing := f.snapshot("s/0"), f.disk()
		f.sh("echo one > a.txt")
		one := f.snapshot("s/1")
		tree, err := f.Tree(t.Context())
		check(t, err)
		equal(t, tree, one)
		f.restore(empty)
		equal(t, f.disk(), nothing)
		equal(t, f.sh("git gc -q --prune=now; git fsck --strict; git log --all --oneline"), "")
		f.restore(RefPrefix + "s/1")
		equal(t, f.sh("cat a.txt; ls .git | grep -c index || true"), "one\n0")
	}
}

func TestSnapshotCanBeRestoredInAnotherWorktree(t *testing.T) {
	t.Parallel()
	f := committed(t, "echo b > b")
	f.sh("echo two > a.txt; echo n > n; rm b")
	_, fork := f.worktree("fork")
	fork.restore(f.snapshot("s/1"))
	equal(t, fork.disk(), f.disk())
}

func TestRestoreLeavesWhatWasNotRecorded(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before, after, look, want string
		kept                      []string
	}{
		"ignored throughout": {"echo 1 > .env", "echo 2 > .env; mkdir new; echo l > new/x.log; echo n > new/n", "cat .env; ls new", "2\nx.log", nil},
		"ignored now":        {"echo 1 > notes", "echo notes >> .gitignore; echo 2 > notes", "cat notes", "2", []string{"notes"}},
		"ignored then":       {"echo 1 > .env; mkdir build; echo o > build/o", ": > .gitignore", "cat .env build/o", "1\no", []string{".env", "build/o"}},
		"excluded then":      {"mkdir -p .git/info; echo mine > .git/info/exclude; echo 1 > mine", ": > .git/info/exclude", "cat mine", "1", []string{"mine"}},
		"beside the ignored": {"mkdir logs; echo l > logs/a.log", "echo n > logs/new", "ls logs", "a.log", nil},
		"in a folder's way":  {"mkdir d; echo x > d/x", "rm -r d; echo d >> .gitignore; echo mine > d", "cat d", "mine", []string{"d/x"}},
		"in a file's way":    {"", "rm a.txt; mkdir a.txt; echo l > a.txt/x.log", "cat a.txt/x.log", "l", []string{"a.txt"}},
		"an ignored symlink": {"mkdir d; echo x > d/x", "rm -r d; mkdir build; ln -s build d; echo d >> .gitignore", "ls build", "", []string{"d/x"}},
		"a new repository":   {"mkdir n; echo 1 > n/f", "git init -q n; echo 2 > n/f", "cat n/f", "2", []string{"n", "n/f"}},
		"a past repository":  {"git init -q n; echo 1 > n/f", "rm -rf n/.git", "cat n/f", "1", []string{"n", "n/f"}},
		"huge now":           {"echo 1 > data", "dd of=data bs=1048576 seek=65 count=0", "wc -c < data", "68157440", []string{"data"}},
		"huge then":          {"dd of=data bs=1048576 seek=65 count=0", "echo 2 > data", "cat data", "2", []string{"data"}},
		"tracked and huge":   {"", "dd of=a.txt bs=1048576 seek=65 count=0", "wc -c < a.txt", "68157440", []string{"a.txt"}},
		"a submodule's edit": {addSubmodule, "echo 2 > lib/l; echo two > a.txt", "cat lib/l a.txt", "2\none", nil},
		"a submodule's head": {addSubmodule, "cd lib; " + identity + "echo 2 > l; git commit -qam 2", "cat lib/l", "2", []string{"lib"}},
		"a past submodule":   {addSubmodule, "git rm -qf --cached lib; rm lib/.git", "cat lib/l", "l", []string{"lib"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := committed(t, "")
			f.sh(c.before)
			before := f.snapshot("s/1")
			f.sh(c.after)
			preview, err := f.Preview(t.Context(), before)
			check(t, err)
			was := f.disk()
			f.restore(before, c.kept...)
			is := f.disk()
			// Whether something is in a new file's way shows only in the attempt.
			for _, file := range preview {
				if name := "/" + file.Path; was[name] == is[name] && strings.HasPrefix(was[name], "-") {
					t.Errorf("the preview has %s, which stayed", file.Path)
				}
			}
			equal(t, f.sh(c.look), c.want)
		})
	}
}

func TestIgnoredContentNeverEntersTheRepository(t *testing.T) {
	t.Parallel()
	f := committed(t, "")
	f.sh("echo secret > .env; echo n > n")
	id := f.snapshot("s/1")
	equal(t, f.sh("! git cat-file -e $(git hash-object .env); git ls-tree -r --name-only "+id), ".gitignore\na.txt\nn")
}

func TestRestoreChangesNothingWithoutAWholeSnapshot(t *testing.T) {
	t.Parallel()
	f := committed(t, "")
	blob := f.sh("echo lost > a.txt; git hash-object a.txt")
	id := f.snapshot("s/1")
	check(t, os.Remove(filepath.Join(f.gitDir, "objects", blob[:2], blob[2:])))
	f.sh("echo two > a.txt; echo n > n; git tag -am v1 v1")
	before := f.disk()
	refused(t, errorOf(f.Restore(t.Context(), id, keepNothing)), fault.NotFound, "nothing was restored")
	for _, other := range []string{"HEAD", "v1", "none"} {
		refused(t, errorOf(f.Restore(t.Context(), other, keepNothing)), fault.NotFound, "not a snapshot")
	}
	equal(t, f.disk(), before)
}

func TestRestoreKeepsTheWorkspaceFolder(t *testing.T) {
	t.Parallel()
	f := committed(t, "")
	f.sh("mkdir app")
	inner := open(t, filepath.Join(f.Root, "app"))
	id := inner.snapshot("s/1")
	f.sh("echo n > app/n")
	inner.restore(id)
	equal(t, f.sh("ls app"), "")
}

func TestSnapshotRefusesTooMuch(t *testing.T) {
	t.Parallel()
	f := committed(t, "")
	f.sh("for n in $(seq 17); do dd of=$n bs=1048576 seek=64 count=0; done")
	refused(t, errorOf(f.Tree(t.Context())), fault.TooLarge, ".gitignore")
}

func TestDeleteRefsGoesByWholeNames(t *testing.T) {
	t.Parallel()
	f := committed(t, "")
	for _, name := range []string{"s1/a", "s1/b", "s10/a"} {
		f.snapshot(name)
	}
	check(t, f.DeleteRefs(t.Context(), RefPrefix+"s1/"))
	check(t, f.DeleteRefs(t.Context(), RefPrefix+"s1"))
	equal(t, f.sh("git for-each-ref --format='%(refname)'"), "refs/heads/main\nrefs/switchboard/s10/a")
}
