//go:build unix

package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestLookingNeverStartsTheDaemon(t *testing.T) {
	u := newUser(t)
	wantContains(t, u.ok("--version"), "switchboard version ")
	wantContains(t, u.ok("doctor"), "not running", "agent scripted", "switchboard agents install claude")
	u.ok("stop")
	u.ok("__complete", "attach", "")
	wantContains(t, u.fails(1, "status"), "not running")
	if _, err := os.Stat(u.Home.LogFile()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a daemon left a log: %v", err)
	}
}

func TestRacingCommandsShareOneDaemonThatOutlivesThem(t *testing.T) {
	u := newUser(t)
	var racers []*process
	for range 8 {
		racers = append(racers, u.start("call", "hub/status"))
	}
	pids := map[int]bool{}
	for _, racer := range racers {
		stdout, _ := racer.exits(0)
		pids[decode[struct{ PID int }](t, stdout).PID] = true
	}
	if pid := decode[struct{ PID int }](t, u.ok("status", "--json")).PID; len(pids) != 1 || !pids[pid] {
		t.Errorf("the commands met %v, and %d is running", pids, pid)
	}
	u.ok("stop")
	u.fails(1, "status")
}

func TestASecondDaemonSaysSoAndHarmsNothing(t *testing.T) {
	u := newUser(t)
	u.serve("--name", "the-first")
	wantContains(t, u.fails(1, "serve", "--name", "the-second"), "already running")
	wantContains(t, u.ok("status"), "the-first")
}

func TestASignalStopsTheDaemonCleanly(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			u := newUser(t)
			daemon := u.serve()
			id := u.detach("run touch never.txt")
			u.awaitRequests(1)
			daemon.signal(signal)
			daemon.exits(0)
			u.fails(1, "status")
			u.awaitRequests(0)
			wantContains(t, u.ok("call", "turn/list", fmt.Sprintf(`{"sessionId": %q}`, id)), `"interrupted"`)
		})
	}
}

func TestABadConfigIsNamedByWhateverStartsTheDaemon(t *testing.T) {
	u := newUser(t)
	u.write(u.Home.ConfigFile(), "default_mode: ask\ndefault_agnet: claude\n")
	for _, command := range []string{"serve", "ls"} {
		wantContains(t, u.fails(2, command), "config.yaml", "default_agnet")
	}
	stdout, _ := u.start("doctor").exits(2)
	wantContains(t, stdout, "problem", "default_agnet")
}

func TestWithNoDisplayItPrintsALinkThatWorksOnce(t *testing.T) {
	u := newUser(t)
	page, ticket, ok := strings.Cut(strings.TrimSpace(u.ok()), "#ticket=")
	if !ok || !strings.HasPrefix(page, "http://127.0.0.1:") {
		t.Fatalf("the link is %q", page)
	}
	for _, want := range []int{http.StatusOK, http.StatusUnauthorized} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, page+"redeem", nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Authorization", "Bearer "+ticket)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != want {
			t.Errorf("redeeming answered %d, want %d", response.StatusCode, want)
		}
	}
}

func TestWithADisplayItOpensTheLink(t *testing.T) {
	u := newUser(t)
	opened := filepath.Join(u.Workspace, "opened")
	for _, opener := range []string{"xdg-open", "open"} {
		u.program(opener, `echo "$1" > '`+opened+`'`)
	}
	u.Env = append(u.Env, "DISPLAY=unused")
	link := u.ok("open")
	eventually(t, func() bool {
		got, _ := os.ReadFile(opened)
		return string(got) == link
	}, func() string { return "the browser was not given " + link })
}

func TestStartedAsTheWindowIsItGivesAgentsTheLoginEnvironment(t *testing.T) {
	u := newUser(t)
	tools := t.TempDir()
	u.write(filepath.Join(tools, "only-in-profile"), "#!/bin/sh\necho \"found with $FROM_PROFILE\"\n")
	// The profile also replaces the PATH that /etc/profile set, on which there might be a real agent.
	u.write(filepath.Join(u.UserHome, ".profile"), fmt.Sprintf(
		"echo 'Welcome back!'\nexport PATH='%s' FROM_PROFILE=a-setting SWITCHBOARD_HOME=/nowhere\n", tools))
	u.Env = append(u.Env, "SHELL=/bin/sh")

	u.ok()
	_, stderr := u.start("run", "--mode", "yolo", "run only-in-profile").exits(0)
	wantContains(t, stderr, "found with a-setting")
}

func TestInstallingAnAgentAndLoggingIn(t *testing.T) {
	u := newUser(t)
	wantContains(t, u.fails(2, "agents", "login", "qwen"), "switchboard agents install qwen")

	// An npm that has one version of one package, and takes its time until the test has seen progress.
	gate := filepath.Join(u.Workspace, "go-on")
	u.program("npm", `case "$*" in *@1.2.3) ;; *) echo "no matching version" >&2; exit 1;; esac
until [ -e '`+gate+`' ]; do sleep 0.05; done
mkdir -p node_modules/.bin node_modules/@qwen-code/qwen-code
echo '{"version": "1.2.3"}' > node_modules/@qwen-code/qwen-code/package.json
printf '#!/bin/sh\necho "Paste the code:"; read code; [ "$code" = 1234 ]\n' > node_modules/.bin/qwen
/bin/chmod +x node_modules/.bin/qwen`)
	wantContains(t, u.fails(1, "agents", "install", "qwen@9.9.9"), "no matching version")
	install := u.start("agents", "install", "qwen@1.2.3")
	install.expect("qwen-code@1.2.3")
	u.write(gate, "")
	install.exits(0)
	wantContains(t, u.ok("agents"), "1.2.3")

	for code, exit := range map[string]int{"1234": 0, "wrong": 1} {
		login := u.onTerminal("agents", "login", "qwen")
		login.expect("Paste the code:")
		login.typeKeys(code + "\r")
		login.exits(exit)
	}
}
