package git

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"switchboard/internal/fault"
)

// The keys below branch.NAME by which a branch is tied to a pull request. Git removes them with the branch.
const (
	pullKey   = "switchboardPull"
	noPushKey = "switchboardNoPush"
)

// Hosted is a repository on a server.
type Hosted struct {
	Host string
	// Path is its owner and its name, as in acme/shop.
	Path string
}

// PullHead says where a pull request's commits are.
type PullHead struct {
	Link   string
	Number int
	// Into has the pull request and the branch Base. From has Branch, and is another repository for a fork.
	Into, From           Hosted
	Base, Branch, Commit string
	// NoPush, if set, says why nothing can be pushed to Branch.
	NoPush string
}

type remoteURL struct{ name, url string }

// remoteURLs lists the remotes with their URLs as they were written, origin first.
func (r Repo) remoteURLs(ctx context.Context) ([]remoteURL, error) {
	names, err := r.git().line(ctx, "remote")
	if err != nil {
		return nil, err
	}
	var all []remoteURL
	for _, name := range lines(names) {
		url, err := r.git().setting(ctx, "--get", "remote."+name+".url")
		if err != nil {
			return nil, err
		}
		if name == "origin" {
			all = slices.Insert(all, 0, remoteURL{name, url})
		} else {
			all = append(all, remoteURL{name, url})
		}
	}
	return all, nil
}

// before returns what comes before a repository's path in the URL, if that ends in it. The host may be an alias.
func (r remoteURL) before(h Hosted) (string, bool) {
	parts := regexp.MustCompile(`(?i)^(.*[:/])` + regexp.QuoteMeta(h.Path) + `(?:\.git)?/?$`).FindStringSubmatch(r.url)
	if parts == nil {
		return "", false
	}
	return parts[1], true
}

func (r remoteURL) leadsTo(h Hosted) bool {
	_, found := r.before(h)
	return found
}

// HasRemote reports whether a remote is that very repository, on that very host.
func (r Repo) HasRemote(ctx context.Context, h Hosted) (bool, error) {
	remotes, err := r.remoteURLs(ctx)
	host := regexp.MustCompile(`(?i)^(?:\w+://)?(?:[^/@]+@)?` + regexp.QuoteMeta(h.Host) + `(?::\d+)?[:/]$`)
	return slices.ContainsFunc(remotes, func(remote remoteURL) bool {
		start, _ := remote.before(h)
		return host.MatchString(start)
	}), err
}

// remoteFor returns the remote that leads to a repository. If none does, it may have been renamed, and the first is tried.
func (r Repo) remoteFor(ctx context.Context, h Hosted) (remoteURL, error) {
	remotes, err := r.remoteURLs(ctx)
	if err != nil {
		return remoteURL{}, err
	}
	if len(remotes) == 0 {
		return remoteURL{}, fault.Invalid.Errorf("the repository has no remote: add one with git remote add origin URL")
	}
	at := slices.IndexFunc(remotes, func(remote remoteURL) bool { return remote.leadsTo(h) })
	return remotes[max(at, 0)], nil
}

var fullCommit = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// FetchPull fetches a pull request's commits and its base, and returns the name of that here, if it still exists.
// It changes no local branch.
func (r Repo) FetchPull(ctx context.Context, p PullHead) (base string, _ error) {
	if !fullCommit.MatchString(p.Commit) {
		return "", fault.Invalid.Errorf("gh did not say which commit the pull request is on: look at it with gh pr view")
	}
	remote, err := r.remoteFor(ctx, p.Into)
	if err != nil {
		return "", err
	}
	err = r.fetch(ctx, remote.name, fmt.Sprintf("refs/pull/%d/head", p.Number))
	if err != nil && remote.leadsTo(p.Into) {
		return "", explainPassword(err)
	}
	found, err := r.git().lookUp(ctx, p.Commit, "commit")
	if err != nil {
		return "", err
	}
	if found == "" {
		return "", fault.Invalid.Errorf("the remote %s does not have the pull request's commit: "+
			"choose a checkout of %s, or add that as a remote", remote.name, p.Into.Path)
	}
	if err := r.git().checkName(ctx, "refs/heads/", p.Base); err != nil {
		return "", err
	}
	base = remote.name + "/" + p.Base
	// The base of a pull request that has ended may be gone.
	_ = r.fetch(ctx, remote.name, "+refs/heads/"+p.Base+":refs/remotes/"+base)
	found, err = r.git().lookUp(ctx, "refs/remotes/"+base, "commit")
	if found == "" {
		return "", err
	}
	return base, nil
}

func (r Repo) fetch(ctx context.Context, remote, refspec string) error {
	g := runner{dir: r.Root, fetches: true}
	return g.stream(ctx, nil, nil, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
		"--", remote, refspec)
}

// TrackPull ties a local branch to a pull request that was fetched, so that its status and its pushes go by that.
func (r Repo) TrackPull(ctx context.Context, branch string, p PullHead) error {
	into, err := r.remoteFor(ctx, p.Into)
	if err != nil {
		return err
	}
	section := "branch." + branch + "."
	settings := [][2]string{{section + pullKey, p.Link}}
	// Even with no upstream, this ref shows that the commits are on a remote.
	tracking := fmt.Sprintf("refs/remotes/%s/pull/%d", into.name, p.Number)
	if p.NoPush != "" {
		settings = append(settings, [2]string{section + noPushKey, p.NoPush})
	} else {
		if err := r.git().checkName(ctx, "refs/heads/", p.Branch); err != nil {
			return err
		}
		remote, err := r.headRemote(ctx, into, p)
		if err != nil {
			return err
		}
		tracking = "refs/remotes/" + remote + "/" + p.Branch
		settings = append(settings, [2]string{section + "remote", remote}, [2]string{section + "merge", "refs/heads/" + p.Branch})
	}
	if _, err := r.git().line(ctx, "update-ref", tracking, p.Commit); err != nil {
		return err
	}
	return r.configure(ctx, settings)
}

// headRemote returns a remote that follows every branch of the pull request's own repository, and adds one if need be.
func (r Repo) headRemote(ctx context.Context, into remoteURL, p PullHead) (string, error) {
	url := into.url
	if start, found := into.before(p.Into); p.From != p.Into && found {
		url = start + p.From.Path + ".git"
	} else if p.From != p.Into {
		url = "https://" + p.From.Host + "/" + p.From.Path + ".git"
	}
	remotes, err := r.remoteURLs(ctx)
	if err != nil {
		return "", err
	}
	for _, remote := range remotes {
		refspecs, err := r.git().setting(ctx, "--get-all", "remote."+remote.name+".fetch")
		if err != nil {
			return "", err
		}
		if (remote.url == url || remote.leadsTo(p.From)) && slices.Contains(lines(refspecs), everyBranch(remote.name)) {
			return remote.name, nil
		}
	}
	owner, _, _ := strings.Cut(p.From.Path, "/")
	name := "pr-" + owner
	for slices.ContainsFunc(remotes, func(remote remoteURL) bool { return remote.name == name }) {
		name += fmt.Sprintf("-%d", p.Number)
	}
	section := "remote." + name + "."
	return name, r.configure(ctx, [][2]string{
		{section + "url", url}, {section + "fetch", everyBranch(name)},
		{section + "tagOpt", "--no-tags"}, {section + "skipFetchAll", "true"},
	})
}

func everyBranch(remote string) string { return "+refs/heads/*:refs/remotes/" + remote + "/*" }

func (r Repo) configure(ctx context.Context, settings [][2]string) error {
	for _, setting := range settings {
		if _, err := r.git().line(ctx, "config", "--", setting[0], setting[1]); err != nil {
			return err
		}
	}
	return nil
}

// tiedPull is the pull request that a branch is tied to. The zero value is none.
type tiedPull struct{ link, noPush, remote, ref string }

func (r Repo) pullOf(ctx context.Context, branch string) (tiedPull, error) {
	var pull tiedPull
	values := []*string{&pull.link, &pull.noPush, &pull.remote, &pull.ref}
	for i, key := range []string{pullKey, noPushKey, "remote", "merge"} {
		value, err := r.git().setting(ctx, "--get", "branch."+branch+"."+key)
		if err != nil || key == pullKey && value == "" {
			return tiedPull{}, err
		}
		*values[i] = value
	}
	return pull, nil
}
