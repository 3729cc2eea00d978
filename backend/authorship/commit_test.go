//go:build unix

package authorship

import (
	"strings"
	"testing"

	"switchboard/sessions/protocol"
)

type choice = protocol.CommitChoice

func refused(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want an error with %q", err, words)
	}
}

func TestACommitTakesTheSessionsChangesAndNothingElse(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ before, turn, after, halves, committed, staged, unstaged string }{
		"a key and a half-done edit": {
			before: "echo key > .env.local; echo half >> a.txt", turn: "echo fix > fix.txt",
			halves: "a:fix.txt | a:.env.local m:a.txt", committed: "+fix", unstaged: "+half",
		},
		"made between turns": {
			turn: "echo fix > fix.txt", after: "echo key > .env.local; echo half >> a.txt",
			halves: "a:fix.txt | a:.env.local m:a.txt", committed: "+fix", unstaged: "+half",
		},
		"staged": {
			before: "echo half >> a.txt; echo s > s; git add -A; git rm -q long.txt", turn: "echo fix > fix.txt",
			halves: "a:fix.txt | m:a.txt d:long.txt a:s", committed: "+fix", staged: "+half -1 -2 -3 -4 -5 +s",
		},
		"the next line": {
			before: "echo half >> a.txt", turn: "echo fix >> a.txt",
			halves: "m:a.txt~ | m:a.txt~", committed: "+fix", unstaged: "+half",
		},
		"staged in the same file": {
			before: "sed -i s/1/half/ long.txt; git add long.txt; sed -i s/3/more/ long.txt", turn: "sed -i s/5/fix/ long.txt",
			halves: "m:long.txt~ | m:long.txt~", committed: "-5 +fix", staged: "-1 +half", unstaged: "-3 +more",
		},
		"all staged by the agent": {
			before: "echo key > .env.local", turn: "echo fix > fix.txt; git add -A",
			halves: "a:fix.txt | a:.env.local", committed: "+fix", staged: "+key",
		},
		"its own lines touched up": {
			turn: "echo fix >> a.txt", after: "sed -i s/fix/fixed/ a.txt", halves: "m:a.txt |", committed: "+fixed",
		},
		"partly committed by the agent": {
			before: "echo half >> a.txt", turn: "echo 1 > fix.txt; git add fix.txt; git commit -qm own; echo 2 > fix.txt",
			halves: "m:fix.txt | m:a.txt", committed: "-1 +2", unstaged: "+half",
		},
		"a commit taken apart again": {
			turn: "echo fix > fix.txt; git add -A; git commit -qm own; git reset -q HEAD~", halves: "a:fix.txt |", committed: "+fix",
		},
		"converted line ends": {
			before: "git config core.autocrlf true", turn: `printf 'one\nfix\n' > a.txt`, halves: "m:a.txt |", committed: "+fix",
		},
		"renamed and deleted": {
			turn:   "mv long.txt moved.txt; rm a.txt; mkdir a.txt; echo in > a.txt/in",
			halves: "d:a.txt a:a.txt/in r:moved.txt |", committed: "-one +in",
		},
		"moved with others' work in it": {
			before: "sed -i s/1/half/ long.txt; mkdir cfg; echo key > cfg/.env.local", turn: "git mv long.txt moved.txt; mv cfg config",
			halves: "r:moved.txt~ | a:config/.env.local m:moved.txt~", unstaged: "-1 +half",
		},
		"moved out of an ignored place": {
			before: "echo key > .env", turn: "mv .env env; echo fix > fix.txt", halves: "a:fix.txt | a:env", committed: "+fix",
		},
		"moved and committed by the agent": {
			before: "sed -i s/1/half/ long.txt", turn: "git mv long.txt moved.txt; git commit -qm move; echo fix > fix.txt",
			halves: "a:fix.txt | m:moved.txt", committed: "+fix", unstaged: "-1 +half",
		},
		"edited after its move": {
			turn: "mv long.txt moved.txt", after: "sed -i s/1/half/ moved.txt",
			halves: "r:moved.txt~ | m:moved.txt~", unstaged: "-1 +half",
		},
		"a version that only the index has": {
			before: "sed -i s/1/half/ long.txt; git add long.txt; seq 5 > long.txt", turn: "sed -i s/5/fix/ long.txt",
			halves: "m:long.txt |", committed: "-5 +fix", staged: "-1 +half", unstaged: "-half +1",
		},
		"an earlier version staged by the agent": {
			turn: "echo try >> a.txt; git add a.txt; sed -i s/try/fix/ a.txt", halves: "m:a.txt |", committed: "+fix",
		},
		"no longer tracked": {
			turn: "git rm -q --cached a.txt; echo a.txt >> .gitignore", halves: "m:.gitignore d:a.txt |", committed: "+a.txt -one",
		},
		"a secret that is ignored no more": {
			before: "echo key > .env; mkdir build; echo key > build/key", turn: "echo '*.log' > .gitignore",
			halves: "m:.gitignore | a:.env a:build/key", committed: "-.env -build/",
		},
		"packages and another repository": {
			turn:   "echo fix > fix.txt; mkdir -p web/node_modules/p; echo p > web/node_modules/p/i.js; git init -q inner",
			halves: "a:fix.txt | a:inner/ a:web/node_modules/", committed: "+fix",
		},
		"outside a sparse checkout": {
			before: "git sparse-checkout set --sparse-index in", turn: "mkdir out; echo fix > out/new", halves: "a:out/new |", committed: "+fix",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := committed(t, "seq 5 > long.txt")
			f.sh(c.before)
			f.turn(c.turn)
			f.sh(c.after)
			equal(t, f.halves(), c.halves)
			disk := f.disk()
			check(t, f.commit(choice{}))
			lines := func(of string) string {
				return strings.Join(strings.Fields(f.sh("git diff "+of+" | grep '^[+-][^+-]' || true")), " ")
			}
			equal(t, []string{lines("HEAD~ HEAD"), lines("--cached"), lines("")}, []string{c.committed, c.staged, c.unstaged})
			equal(t, f.disk(), disk)
			equal(t, strings.HasPrefix(f.halves(), "|"), true)
		})
	}
}

func TestASecondCommitStillLeavesTheOperatorsEdit(t *testing.T) {
	f := committed(t, "")
	f.sh("echo half >> a.txt")
	f.turn("echo first >> a.txt")
	check(t, f.commit(choice{}))
	before, _ := f.turn("sed -i s/first/second/ a.txt")
	check(t, f.commit(choice{}))
	equal(t, f.sh("git show HEAD:a.txt"), "one\nsecond")
	f.rewind(before)
	check(t, f.commit(choice{}))
	equal(t, f.sh("git show HEAD:a.txt; cat a.txt"), "one\nfirst\none\nhalf\nfirst")
}

func TestFilesCanBeLeftOutAndOthersChosen(t *testing.T) {
	f := committed(t, "")
	f.sh("mkdir src; echo key > src/.env.local; echo note > note; echo half >> a.txt; echo draft > draft")
	f.turn("echo 1 > src/one; echo 2 > two; echo fix >> a.txt; echo more >> draft")
	equal(t, f.halves(), "m:a.txt~ a:draft# a:src/one a:two | m:a.txt~ a:note a:src/.env.local")
	refused(t, f.commit(choice{}), "draft the session's changes cannot be told")
	refused(t, f.commit(choice{Paths: []string{"none"}}), "no uncommitted change")
	refused(t, f.commit(choice{Paths: []string{}}), "choose at least one")
	check(t, f.commit(choice{Paths: []string{"src/", "note"}}))
	equal(t, f.sh("git show --name-only --format="), "note\nsrc/one")
	check(t, f.commit(choice{Whole: []string{"draft", "a.txt"}}))
	equal(t, f.sh("git status --porcelain"), "?? src/.env.local")
	refused(t, f.commit(choice{}), "nothing to commit of this session's")
}

func TestAMergeIsCommittedWithAllItsFiles(t *testing.T) {
	f := committed(t, "seq 20 > long.txt")
	f.sh(teammate + "echo key > .env.local")
	f.turn("sed -i 's/^1$/own/' long.txt; git commit -qam own; ! git merge -q theirs; git checkout -q --ours long.txt; git add long.txt")
	refused(t, f.commit(choice{Paths: []string{}}), "a merge is under way")
	check(t, f.commit(choice{}))
	equal(t, f.sh("git show HEAD:mate.txt; git status --porcelain; git rev-parse HEAD^2"), "mate\n?? .env.local\n"+f.sh("git rev-parse theirs"))
	equal(t, f.changes(), "m:long.txt")
}

func TestTheFirstCommitOfARepository(t *testing.T) {
	f := plain(t, "git init -q --object-format=sha256; echo key > key; git add key")
	f.turn("echo fix > fix.txt")
	check(t, f.commit(choice{}))
	equal(t, f.sh("git ls-tree --name-only HEAD; git status --porcelain"), "fix.txt\nA  key")
}
