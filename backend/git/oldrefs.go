package git

import (
	"context"
	"strings"
)

// oldRefs is where format 1 kept snapshots, in the user's repository.
const oldRefs = "refs/switchboard/"

// OldSnapshots returns the ids of the snapshots that format 1 kept for a session, by the rest of their refs' names.
func (r Repo) OldSnapshots(ctx context.Context, sessionID string) (map[string]string, error) {
	prefix := oldRefs + sessionID + "/"
	out, err := r.git().line(ctx, "for-each-ref", "--format=%(objectname) %(refname)", prefix)
	found := map[string]string{}
	for _, line := range lines(out) {
		id, ref, _ := strings.Cut(line, " ")
		found[strings.TrimPrefix(ref, prefix)] = id
	}
	return found, err
}

// DropOldSnapshots deletes their refs.
func (r Repo) DropOldSnapshots(ctx context.Context, sessionID string) error {
	commands, err := r.git().line(ctx, "for-each-ref", "--format=delete %(refname)", oldRefs+sessionID+"/")
	if err != nil || commands == "" {
		return err
	}
	_, err = r.git().feed(ctx, commands+"\n", "update-ref", "--no-deref", "--stdin")
	return err
}
