package confine

import "testing"

func TestACredentialInARepositorysConfigurationIsFound(t *testing.T) {
	for line, want := range map[string]bool{
		"url = https://ann:secret@example.com/shop":                        true,
		"URL = HTTPS://ghp_0123456789012345678901234567890123@example.com": true,
		`[url "https://ann:secret@example.com/"]`:                          true,
		"\textraHeader = Authorization: basic abc":                         true,
		"url = https://ann@example.com:8443/shop":                          false,
		"url = ssh://git@example.com:22/shop":                              false,
		"url = https://glpat-01234567890123456789@example.com/a":           true,
		"token = abc":                true,
		"url = git@example.com:shop": false,
	} {
		if got := gitSecret.MatchString("[core]\r\n" + line + "\r\n"); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}
