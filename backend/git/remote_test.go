package git

import "testing"

func TestEverySpellingOfARemoteHasOneNameAndNoSecret(t *testing.T) {
	for url, want := range map[string]string{
		"https://github.com/acme/shop.git":            "github.com/acme/shop",
		"https://me:se@cret@GitHub.com/acme/shop/":    "github.com/acme/shop",
		"https://github.com/acme/shop.git?token=1":    "github.com/acme/shop",
		"git@github.com:acme/shop.git":                "github.com/acme/shop",
		"ssh://git@github.com:22/acme/shop":           "github.com/acme/shop",
		"buildbox:/srv/shop.git":                      "buildbox/srv/shop",
		"https://me:12/secret@github.com/acme/shop":   "",
		"https://me:word/secret@github.com/acme/shop": "",
		"/srv/git/shop.git":                           "",
		"file:///srv/git/shop.git":                    "",
		`C:\git\shop`:                                 "",
	} {
		if got := remoteName(url); got != want {
			t.Errorf("%s is called %q, want %q", url, got, want)
		}
	}
}
