package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"switchboard/internal/fault"
	"switchboard/internal/proc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// publishable returns the status of a checkout that has a branch to push and a remote to push it to.
func (r Repo) publishable(ctx context.Context) (protocol.BranchStatus, error) {
	s, err := r.branchStatus(ctx)
	switch {
	case err != nil:
	case s.Branch == "":
		err = fault.Invalid.Errorf("the head is detached: make a branch with git switch -c NAME")
	case s.Commit == "":
		err = fault.Invalid.Errorf("%s has no commit yet: commit first", s.Branch)
	case len(s.Remotes) == 0:
		err = fault.Invalid.Errorf("the repository has no remote: add one with git remote add origin URL")
	}
	return s, err
}

// Push sends the branch to the one of the same name on its remote, which becomes its upstream. It runs the user's
// hooks, never forces, and fails where git would ask for a password. A branch that is tied to a pull request goes to
// the branch of that.
func (r Repo) Push(ctx context.Context) error {
	s, err := r.publishable(ctx)
	if err != nil {
		return err
	}
	remote, target, err := r.pushTarget(ctx, s)
	if err != nil {
		return err
	}
	// Spelled out, so that no setting can turn it into a forced push or one to another branch.
	refspec := "refs/heads/" + s.Branch + ":" + target
	g, err := r.attended(ctx)
	if err != nil {
		return err
	}
	// A remote's relative path was written for the main checkout, and git would follow it from a worktree's folder.
	if url, _ := r.git().line(ctx, "remote", "get-url", "--", remote); r.Root != r.Main && (strings.HasPrefix(url, "../") || strings.HasPrefix(url, "./")) {
		g.options = append(g.options, "-c", "url."+filepath.Join(r.Main, url)+".pushInsteadOf="+url)
	}
	if err := g.stream(ctx, nil, nil, "push", "--set-upstream", "--", remote, refspec); err != nil {
		return explainPush(explainPassword(err))
	}
	return nil
}

func explainPush(err error) error {
	f, refused := errors.AsType[*failure](err)
	switch {
	case !refused:
		return err
	case strings.Contains(f.said, "(non-fast-forward)") || strings.Contains(f.said, "(fetch first)"):
		return fmt.Errorf("nothing was pushed, because the remote has commits that this branch lacks: pull them, and push again\n%w", err)
	}
	return fmt.Errorf("nothing was pushed: %w", err)
}

func explainPassword(err error) error {
	if f, ok := errors.AsType[*failure](err); ok && (strings.Contains(f.said, "terminal prompts disabled") || strings.Contains(f.said, "(publickey")) {
		return fmt.Errorf("%w\nSwitchboard cannot ask for a password: set up a credential helper or an SSH agent on this machine", err)
	}
	return err
}

// pushTarget returns the remote that the branch is pushed to, and the ref there.
func (r Repo) pushTarget(ctx context.Context, s protocol.BranchStatus) (remote, ref string, _ error) {
	pull, err := r.pullOf(ctx, s.Branch)
	switch {
	case err != nil:
		return "", "", err
	case pull.noPush != "":
		return "", "", fault.Forbidden.Errorf("nothing can be pushed to %s, because %s: "+
			"to publish this work on a branch of your own, run git switch -c NAME and push again", pull.link, pull.noPush)
	case pull.remote != "" && strings.HasPrefix(pull.ref, "refs/heads/"):
		return pull.remote, pull.ref, nil
	}
	remote, err = r.pushRemote(ctx, s)
	return remote, "refs/heads/" + s.Branch, err
}

func (r Repo) pushRemote(ctx context.Context, s protocol.BranchStatus) (string, error) {
	for _, key := range []string{"branch." + s.Branch + ".pushRemote", "remote.pushDefault", "branch." + s.Branch + ".remote"} {
		// A dot is the repository itself.
		if remote, err := r.git().setting(ctx, "--get", key); err != nil || remote != "" && remote != "." {
			return remote, err
		}
	}
	if len(s.Remotes) == 1 {
		return s.Remotes[0], nil
	}
	if slices.Contains(s.Remotes, "origin") {
		return "origin", nil
	}
	return "", fault.Invalid.Errorf("there are several remotes (%s): choose one with git config remote.pushDefault NAME", sessions.Few(s.Remotes))
}

// PullRequest opens a pull request for the pushed branch through gh, and returns its URL, or that of the one which is
// already open. The base is a branch, as main or origin/main; if it is empty, gh picks the default.
func (r Repo) PullRequest(ctx context.Context, title, body, base string) (string, error) {
	s, err := r.publishable(ctx)
	switch {
	case err != nil:
		return "", err
	case !s.GH:
		return "", fault.Unsupported.Errorf("gh is not installed on this machine: install it from https://cli.github.com and run gh auth login")
	case strings.TrimSpace(title) == "" || strings.ContainsRune(title, 0):
		return "", fault.Invalid.Errorf("a pull request needs a title: write one")
	case s.Upstream == "" || s.Ahead > 0:
		return "", fault.Invalid.Errorf("%s is not pushed in full: push it first", s.Branch)
	}
	if pull, err := r.pullOf(ctx, s.Branch); err != nil || pull.link != "" {
		return pull.link, err
	}
	// Without --head, gh finds where the branch was pushed, which may be a fork.
	cmd := exec.Command("gh", "pr", "create", "--title="+title, "--body-file=-")
	if base != "" {
		local, err := r.git().tip(ctx, base)
		if err != nil {
			return "", err
		}
		if remote, branch, ok := strings.Cut(base, "/"); ok && local == "" && slices.Contains(s.Remotes, remote) {
			base = branch
		}
		cmd.Args = append(cmd.Args, "--base="+base)
	}
	out := proc.Tail{Limit: maxMessage}
	err = runner{dir: r.Root, attended: true}.run(ctx, cmd, "gh pr create", strings.NewReader(body), &out)
	answer := out.String()
	if f, ok := errors.AsType[*failure](err); ok {
		_, answer, _ = strings.Cut(f.said, "already exists:")
	}
	if url := regexp.MustCompile(`https?://\S+/pull/\d+`).FindString(answer); url != "" {
		return url, nil
	}
	if err == nil {
		err = fault.OutcomeUnknown.Errorf("gh did not say where the pull request is: look for it with gh pr view")
	}
	return "", err
}
