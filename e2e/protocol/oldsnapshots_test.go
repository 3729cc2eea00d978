package protocol

import (
	"os"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

// recordAsFormat1 keeps the workspace's files as format 1 did: in the user's repository, as a tag object under some refs.
func recordAsFormat1(m *harness.Machine, refs ...string) {
	id := m.Shell(m.Workspace, `export GIT_INDEX_FILE=.git/scratch; git add -A
		printf 'object %s\ntype tree\ntag switchboard-snapshot\ntagger Switchboard <switchboard@localhost> 0 +0000\n\n' $(git write-tree) > .git/tag
		printf 'unusual 600 "key"\nusual 644 "100644"\n' >> .git/tag
		git hash-object -t tag -w .git/tag | tr -d '\n'`)
	for _, ref := range refs {
		m.Git(m.Workspace, "update-ref", "refs/switchboard/"+ref, id)
	}
}

func TestSnapshotsOfFormat1AreMovedOutOfTheRepository(t *testing.T) {
	m, o := inRepository(t, "")
	m.Put("project/key", "secret")
	s := o.Create("scripted")
	const first, second = "5d0e3b1c-0000-4000-8000-000000000001", "5d0e3b1c-0000-4000-8000-000000000002"
	turn := func(id, prompt string) {
		recordAsFormat1(m, s.ID+"/"+id+"/before")
		s.Finish(s.Send(prompt, params{"turnId": id}).TurnID, sessions.Completed)
		recordAsFormat1(m, s.ID+"/"+id+"/after")
	}
	recordAsFormat1(m, s.ID+"/start", "another-homes-session/start")
	turn(first, "write b.txt b")
	m.Shell(m.Workspace, "echo mate > mate.txt; git add mate.txt; git commit -qm mate")
	turn(second, "run rm key; echo two >> a.txt")
	m.Stop()
	must(t, os.RemoveAll(m.Home.Path("snapshots")))

	s.Operator = m.StartHere("laptop").Connect()
	harness.Eventually(t, "the refs to go", func() bool {
		return m.Git(m.Workspace, "for-each-ref", "--format=%(refname)", "refs/switchboard") == "refs/switchboard/another-homes-session/start"
	})
	m.Shell(m.Workspace, "git update-ref -d refs/switchboard/another-homes-session/start; git gc -q --prune=now")
	equal(t, "the session's changes", changed(s, "changes/list"), []string{"modified a.txt", "added b.txt", "deleted key"})
	equal(t, "a turn's", changed(s, "changes/list", params{"turnId": first}), []string{"added b.txt"})
	s.Do("session/navigate", params{"entryId": s.Node("write b.txt b"), "files": true})
	equal(t, "rewound", filesIn(t, m.Workspace), map[string]string{"a.txt": "one\n", "key": "secret", "mate.txt": "mate\n"})
	contains(t, m.Shell(m.Workspace, "ls -l key"), "-rw-------")
}
