package checkouts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"switchboard/backend/agent"
	"switchboard/backend/git"
	"switchboard/backend/handover"
	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// stepTime bounds a step that runs the user's hooks or waits for a remote.
const stepTime = 15 * time.Minute

// Status says how far a session's work has come.
func (c *Checkouts) Status(ctx context.Context, actor sessions.Actor, p protocol.SessionParams) (protocol.BranchStatus, error) {
	s, repo, err := c.open(ctx, actor, p.SessionID)
	if err != nil {
		return protocol.BranchStatus{}, err
	}
	return c.status(ctx, s, repo)
}

// step is a reserved session whose work is being committed or published.
type step struct {
	session sessions.Session
	repo    git.Repo
	// head is as it was when the step began.
	head   protocol.GitHead
	change live.Change
}

// take does one step between a session's turns, and returns the status after it.
// Once begun, it is finished even if the caller goes.
func (c *Commands) take(ctx context.Context, actor sessions.Actor, id string, do func(context.Context, step) error) (protocol.BranchStatus, error) {
	var status protocol.BranchStatus
	err := c.reserve(ctx, id, func(ctx context.Context, change live.Change) error {
		ctx, cancel := context.WithTimeout(ctx, stepTime)
		defer cancel()
		session, repo, err := c.openByHand(ctx, actor, id)
		if err != nil {
			return err
		}
		head, err := repo.Head(ctx)
		if err != nil {
			return err
		}
		if err := do(ctx, step{session: session, repo: repo, head: head, change: change}); err != nil {
			return err
		}
		status, err = c.status(ctx, session, repo)
		return err
	})
	return status, err
}

// Push pushes its branch.
func (c *Commands) Push(ctx context.Context, actor sessions.Actor, p protocol.SessionParams) (protocol.BranchStatus, error) {
	return c.take(ctx, actor, p.SessionID, func(ctx context.Context, s step) error {
		if err := s.repo.Push(ctx); err != nil {
			return err
		}
		status, err := c.status(ctx, s.session, s.repo)
		if err != nil {
			return err
		}
		return tell(s.change, actor, status.Pushed()+".")
	})
}

// OpenPullRequest opens one for the pushed branch, and keeps its link on the session.
func (c *Commands) OpenPullRequest(ctx context.Context, actor sessions.Actor, p protocol.PullRequestParams) (protocol.SessionResult, error) {
	var result protocol.SessionResult
	_, err := c.take(ctx, actor, p.SessionID, func(ctx context.Context, s step) error {
		link, err := s.repo.PullRequest(ctx, cmp.Or(p.Title, s.session.Name), p.Body, cmp.Or(p.Base, baseOf(s.session)))
		if err != nil {
			return err
		}
		return s.change(func(s *live.Session) error {
			s.Add(sessions.Notice(actor.Device + " opened the pull request " + link))
			s.Update(func(session *sessions.Session) { session.WatchPull(link) })
			result.Session = s.State().Session
			return nil
		})
	})
	return result, err
}

var commitID = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// baseOf returns the branch that a session's worktree began from, if there is one.
func baseOf(s sessions.Session) string {
	if s.Worktree == nil || commitID.MatchString(s.Worktree.Base) {
		return ""
	}
	return s.Worktree.Base
}

// Merge merges a session's branch into its base, unless they conflict.
func (c *Commands) Merge(ctx context.Context, actor sessions.Actor, p protocol.MergeParams) (protocol.MergeResult, error) {
	var result protocol.MergeResult
	_, err := c.take(ctx, actor, p.SessionID, func(ctx context.Context, s step) error {
		base := cmp.Or(p.Base, baseOf(s.session))
		result.Base = base
		status, err := c.status(ctx, s.session, s.repo)
		if err != nil {
			return err
		}
		if err := checkMergeable(status, base); err != nil {
			return err
		}
		if p.Base == "" && c.isDeadEnd(ctx, s.repo, base) {
			return fault.Invalid.Errorf("its base, %s, is the branch of a worktree that is finished or removed, "+
				"so the work would go no further: name the base to merge into", base)
		}
		if left := c.deniedEdits(ctx, s.session); len(left) > 0 {
			return fault.Invalid.Errorf("a merge would leave out the changes to %s, which a commit passes over because of a deny rule: "+
				"choose them for a commit, or discard them", sessions.Few(left))
		}
		unlock, err := c.branches.lock(ctx, s.repo, base)
		if err != nil {
			return err
		}
		defer unlock()
		result.Conflicts, err = s.repo.Merge(ctx, s.head.Branch, base)
		if errors.Is(err, git.ErrNothingToMerge) {
			result.UpToDate = true
			return nil
		}
		if err != nil {
			return err
		}
		if len(result.Conflicts) > 0 {
			result.Prompt = conflictPrompt(base, result.Conflicts)
			c.nameRecipient(ctx, s.session, &result)
			return nil
		}
		c.refreshBranch(ctx, s.repo, base)
		return tell(s.change, actor, fmt.Sprintf("merged %s into %s.", s.head.Branch, base))
	})
	return result, err
}

// deniedEdits names the committed files that a session has changed since, and that a commit takes only by choice.
// It is asked once nothing else of the session's is uncommitted.
func (c *Checkouts) deniedEdits(ctx context.Context, s sessions.Session) (paths []string) {
	t, err := c.track(ctx, sessions.System(), s)
	if err != nil {
		return nil
	}
	defer t.Close()
	t.Denied = nil
	// Without a snapshot, any uncommitted file has already stopped the merge.
	split, _, _ := t.split(ctx)
	for _, change := range split.Own.Changes {
		if change.File.Status != protocol.FileAdded {
			paths = append(paths, change.File.Path)
		}
	}
	return paths
}

// nameRecipient says who can take a merge's conflicts. They are worth listing even if nobody can.
func (c *Commands) nameRecipient(ctx context.Context, s sessions.Session, result *protocol.MergeResult) {
	recipient, err := c.Recipients.Of(ctx, s)
	if err != nil {
		result.NoRecipient = fault.Text(err)
		return
	}
	result.MemberID = handover.MemberID(s, recipient)
}

func checkMergeable(status protocol.BranchStatus, base string) error {
	switch {
	case base == "":
		return fault.Invalid.Errorf("this session has no worktree that began from a branch: name the base to merge into")
	case status.Branch == "":
		return fault.Invalid.Errorf("the head is detached, so there is no branch to merge: make one first")
	case status.Own > 0:
		return fault.Invalid.Errorf("there are uncommitted changes, which a merge would leave out: commit them first")
	}
	return nil
}

func conflictPrompt(base string, conflicts []string) string {
	files := agent.EscapeMentions(sessions.Cut(strings.Join(conflicts, "\n"), sessions.PreviewLimit))
	return fmt.Sprintf("Your branch conflicts with the branch %q. Merge that one into yours, resolve the conflicts so that "+
		"both sides' intent is kept, run the tests and commit the merge. Leave that branch itself as it is. "+
		"These files conflict:\n%s", base, files)
}
