package git

import (
	"context"
	"regexp"
	"strings"
)

// remoteAddress matches a URL or an scp-like address. Its groups are the host and the path, without any user or password.
var remoteAddress = regexp.MustCompile(`^(?:\w[\w+.-]*://(?:[^/]*@)?([^/:]+)(?::\d*)?/|(?:[^/:]*@)?([^/:@]{2,}):/?)([^/?#][^?#]*?)(?:\.git)?/*(?:[?#].*)?$`)

// remoteName returns the host and the path in a remote's URL, or "" if it names a folder.
func remoteName(url string) string {
	parts := remoteAddress.FindStringSubmatch(url)
	if parts == nil || strings.Contains(parts[3], "@") {
		return ""
	}
	return strings.ToLower(parts[1]+parts[2]) + "/" + parts[3]
}

// RemoteName tells the repository from others on any machine, as "github.com/acme/shop" does. It is "" if no remote is on a host.
func (r Repo) RemoteName(ctx context.Context) (string, error) {
	remotes, err := r.remoteURLs(ctx)
	for _, remote := range remotes {
		if name := remoteName(remote.url); name != "" {
			return name, nil
		}
	}
	return "", err
}
