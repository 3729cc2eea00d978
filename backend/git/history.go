package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// longestReflog bounds how far back the moves of the head are read.
const longestReflog = "2000"

// HeadCommit returns the commit that is checked out, or "" if there is none yet.
func (r Repo) HeadCommit(ctx context.Context) (string, error) {
	return r.git().lookUp(ctx, "HEAD", "commit")
}

// HeadAt returns the commit that the reflog has for a time, or "" if it has none.
func (r Repo) HeadAt(ctx context.Context, at time.Time) string {
	commit, _ := r.git().lookUp(ctx, "HEAD@{"+at.UTC().Format("2006-01-02 15:04:05 -0700")+"}", "commit")
	return commit
}

// HeadBetween returns where the head was at a time, on its way from one commit to another. In doubt, that is the first.
func (r Repo) HeadBetween(ctx context.Context, from, to string, at time.Time) string {
	then := r.HeadAt(ctx, at)
	moves, known := r.movesBetween(ctx, from, to)
	if known && slices.ContainsFunc(moves, func(m move) bool { return m.commit == then }) {
		return then
	}
	return from
}

// CommitOf returns the commit that a branch or another name stands for, or "" if there is none.
func (r Repo) CommitOf(ctx context.Context, name string) string {
	commit, _ := r.git().commitOf(ctx, name)
	return commit
}

// Has reports whether the repository still has a commit.
func (r Repo) Has(ctx context.Context, commit string) bool {
	found, _ := r.git().lookUp(ctx, commit, "commit")
	return found != ""
}

// Arrival is a move of the head that brought in commits from elsewhere, as a pull, a merge, a rebase or a switch does.
type Arrival struct {
	From, To string
	// Concluded is set for the commit that ends a merge whose files had come before.
	Concluded bool
}

// Arrivals returns the moves between two commits, in order, that were no commits made here. Where the reflog cannot
// tell, the whole way counts as one, so that nobody else's work is ever taken for one's own.
func (r Repo) Arrivals(ctx context.Context, from, to string) []Arrival {
	moves, known := r.movesBetween(ctx, from, to)
	if !known {
		return []Arrival{{From: from, To: to}}
	}
	var arrivals []Arrival
	previous, joins := from, false
	for _, m := range moves {
		concluded := strings.HasPrefix(m.action, "commit (merge)")
		switch {
		case r.isMadeHere(ctx, previous, m):
			joins = false
		case joins && !concluded:
			arrivals[len(arrivals)-1].To = m.commit
		default:
			arrivals = append(arrivals, Arrival{From: previous, To: m.commit, Concluded: concluded})
			joins = !concluded
		}
		previous = m.commit
	}
	return slices.DeleteFunc(arrivals, func(a Arrival) bool { return a.From == a.To })
}

type move struct{ commit, action string }

// movesBetween returns the latest moves that led from one commit to another, the oldest first.
func (r Repo) movesBetween(ctx context.Context, from, to string) (moves []move, known bool) {
	out, _ := r.git().line(ctx, "log", "--walk-reflogs", "--no-show-signature", "-n", longestReflog, "--format=%H %gs", "HEAD", "--")
	for _, line := range lines(out) {
		commit, action, _ := strings.Cut(line, " ")
		if len(moves) == 0 && commit != to {
			continue
		}
		if commit == from {
			known = true
			break
		}
		moves = append(moves, move{commit, action})
	}
	slices.Reverse(moves)
	return moves, known || from == "" && len(moves) > 0
}

func (r Repo) isMadeHere(ctx context.Context, previous string, m move) bool {
	action, _, _ := strings.Cut(m.action, ":")
	if action == "reset" && previous != "" {
		// Going back drops work, which is no arrival.
		back, _ := r.git().contains(ctx, previous, m.commit)
		return back
	}
	return slices.Contains([]string{"commit", "commit (initial)", "commit (amend)", "commit (cherry-pick)", "cherry-pick", "revert", "am"}, action)
}

// MergeBase returns the last commit that the head shares with a base or with the branch that it follows.
// It is "" if the base is gone, or the two share nothing.
func (r Repo) MergeBase(ctx context.Context, base string) (string, error) {
	g := r.git()
	tip, err := g.commitOf(ctx, base)
	if tip == "" {
		return "", err
	}
	tips := []string{tip}
	// Git fails alike for a base that is no branch, and one that follows none.
	if upstream, _ := g.lookUp(ctx, base+"@{upstream}", "commit"); upstream != "" {
		tips = append(tips, upstream)
	}
	shared, err := g.line(ctx, append([]string{"merge-base", "HEAD"}, tips...)...)
	if saidNo(err) {
		return "", nil
	}
	if err != nil || !r.has("MERGE_HEAD") {
		return shared, err
	}
	// The files of a merge that is under way are there already.
	coming, _ := g.line(ctx, append([]string{"merge-base", "MERGE_HEAD"}, tips...)...)
	if later, _ := g.contains(ctx, coming, shared); later {
		return coming, nil
	}
	return shared, nil
}

// Unfinished names the operation that git is in the middle of, if there is one.
func (r Repo) Unfinished() string {
	switch {
	case r.has("rebase-merge") || r.has("rebase-apply"):
		return "rebase"
	case r.has("MERGE_HEAD"):
		return "merge"
	case r.has("CHERRY_PICK_HEAD"):
		return "cherry-pick"
	case r.has("REVERT_HEAD"):
		return "revert"
	}
	return ""
}

func (r Repo) has(state string) bool {
	_, err := os.Lstat(filepath.Join(r.gitDir, state))
	return err == nil
}
