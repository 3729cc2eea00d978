package presets

import (
	"fmt"
	"regexp"
	"strconv"
	"testing"

	"switchboard/sessions"
)

func TestAScreenedCallIsReadByItsToolsName(t *testing.T) {
	for given, want := range map[string]string{
		`"tool_name":"read_file","tool_input":{"file_path":".env","command":"true","FILE_PATH":"x"}`: "read [.env] ",
		`"tool_name":"Grep","tool_input":{"paths":["a","b"],"path":"c"}`:                             "search [c a b] ",
		`"tool_name":"Grep","tool_input":{"pattern":"x"}`:                                            "search [/work] ",
		`"tool_name":"Bash","tool_input":{"command":"cat .env","path":"x"}`:                          "execute [] cat .env",
	} {
		call, err := ReadScreened([]byte(`{"cwd":"/work",` + given + "}"))
		if got := fmt.Sprint(call.Kind, " ", call.Paths, " ", call.Command); err != nil || got != want {
			t.Errorf("%s: got %q, %v; want %q", given, got, err, want)
		}
	}
}

func TestGeminiAsksOnlyAboutTheCommandsThatARuleNames(t *testing.T) {
	entry := geminiEntries(sessions.Rule{Command: []string{"git", "log"}}, nil)[0]
	pattern, err := strconv.Unquote(regexp.MustCompile(`argsPattern = (.*)`).FindStringSubmatch(entry)[1])
	if err != nil {
		t.Fatal(err)
	}
	for command, asks := range map[string]bool{
		"git log": true, "/usr/bin/git -C x log -3": true, "true\ngit\tlog": true, "git status": false, "cat digit log": false, "git diff logs": false,
	} {
		if got := regexp.MustCompile(pattern).MatchString(`{"command":` + strconv.Quote(command) + "}"); got != asks {
			t.Errorf("%q: got %v with %s", command, got, pattern)
		}
	}
}
