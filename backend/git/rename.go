package git

import "context"

// RenameUnpublished renames the branch that is checked out, and reports whether it has the new name now.
// It leaves one alone that has been pushed, or is in the middle of a merge or its like.
func (r Repo) RenameUnpublished(ctx context.Context, old, name string) (bool, error) {
	head, err := r.Head(ctx)
	if err != nil || head.Branch != old || r.Unfinished() != "" {
		return err == nil && head.Branch == name, err
	}
	g := r.git()
	upstream, err := g.setting(ctx, "--get", "branch."+old+".merge")
	if err != nil || upstream != "" {
		return false, err
	}
	pushed, err := g.line(ctx, "for-each-ref", "--count=1", "refs/remotes/*/"+old)
	if err != nil || pushed != "" {
		return false, err
	}
	taken, err := g.tip(ctx, name)
	if err != nil || taken != "" {
		return false, err
	}
	_, err = g.line(ctx, "branch", "--move", "--", old, name)
	return err == nil, err
}
