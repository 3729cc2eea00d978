//go:build gh

package github

import (
	"archive/zip"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"switchboard/e2e/doubles/ghtest"
	"switchboard/internal/fault"
)

var record = flag.Bool("record", false, "write what the real gh prints into the stand-in")

const jobLog = "2026-01-05T10:01:00.1000000Z ##[group]Run go test ./...\n" +
	"2026-01-05T10:01:07.2000000Z \x1b[31m--- FAIL: TestTotal (0.00s)\x1b[0m\n" +
	"2026-01-05T10:01:07.3000000Z     cart_test.go:12: got 90, want 99\n" +
	"2026-01-05T10:01:08.4000000Z ##[error]Process completed with exit code 1.\n"

// server answers as GitHub's API does.
type server struct {
	t                *testing.T
	running, expired atomic.Bool
}

func (s *server) file(name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		s.t.Error(err)
	}
	return strings.TrimSpace(string(data))
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/json")
	path := strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/api/v3"), "/repos/")
	status := "completed"
	if s.running.Load() {
		status = "in_progress"
	}
	switch {
	case s.expired.Load():
		http.Error(w, `{"message":"Bad credentials"}`, http.StatusUnauthorized)
	case strings.Contains(string(body), "PullRequestByNumber"):
		fmt.Fprintf(w, `{"data":{"repository":{"pullRequest":%s}}}`, s.file("pull.graphql.json"))
	case strings.Contains(string(body), "IssueByNumber") && strings.Contains(string(body), `"number":7`):
		fmt.Fprintf(w, `{"data":{"repository":{"hasIssuesEnabled":true,"issue":{"__typename":"PullRequest","state":"OPEN","url":%q}}}}`, ghtest.Link)
	case strings.Contains(string(body), "IssueByNumber"):
		fmt.Fprintf(w, `{"data":{"repository":{"hasIssuesEnabled":true,"issue":%s}}}`, s.file("issue.graphql.json"))
	case path == "acme/shop/pulls/7/comments" && r.URL.Query().Get("page") == "":
		w.Header().Set("Link", `<https://github.example/api/v3/repos/acme/shop/pulls/7/comments?page=2>; rel="next"`)
		fmt.Fprint(w, s.file("lines.json"))
	case path == "acme/shop/pulls/7/comments":
		fmt.Fprint(w, `[]`)
	case path == "acme/shop", path == "mona/shop":
		fmt.Fprintf(w, `{"full_name":%q,"permissions":{"admin":false,"push":%t,"pull":true}}`, path, path == "acme/shop")
	case path == "acme/shop/actions/jobs/41":
		fmt.Fprint(w, `{"id":41,"run_id":31,"name":"test","status":"completed","conclusion":"failure",
			"steps":[{"name":"Run tests","number":1,"status":"completed","conclusion":"failure"}]}`)
	case path == "acme/shop/actions/runs/31":
		fmt.Fprintf(w, `{"id":31,"workflow_id":21,"status":%q,"conclusion":"failure"}`, status)
	case path == "acme/shop/actions/workflows/21":
		fmt.Fprint(w, `{"id":21,"name":"CI"}`)
	case path == "acme/shop/actions/runs/31/logs":
		w.Header().Set("Content-Type", "application/zip")
		archive := zip.NewWriter(w)
		step, _ := archive.Create("test/1_Run tests.txt")
		fmt.Fprint(step, jobLog)
		_ = archive.Close()
	case path == "acme/shop/actions/jobs/41/logs":
		w.Header().Set("Content-Type", "text/plain")
		fmt.Fprint(w, jobLog)
	default:
		s.t.Errorf("gh asked for %s %s", r.URL, body)
		http.NotFound(w, r)
	}
}

// useRealGH gives the gh on the PATH a scratch home, whose settings send all its requests to a socket of the test's.
func useRealGH(t *testing.T) *server {
	program, err := exec.LookPath("gh")
	must(t, err)
	home := t.TempDir()
	socket := filepath.Join(home, "s")
	listener, err := net.Listen("unix", socket)
	must(t, err)
	api := &server{t: t}
	running := &httptest.Server{Listener: listener, Config: &http.Server{Handler: api}}
	running.Start()
	t.Cleanup(running.Close)
	must(t, os.WriteFile(filepath.Join(home, "config.yml"), []byte("version: \"1\"\nhttp_unix_socket: "+socket+"\n"), 0o600))
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		t.Setenv(name, "")
	}
	for name, value := range map[string]string{
		"PATH": filepath.Dir(program), "HOME": home, "GH_CONFIG_DIR": home, "TMPDIR": home, "GH_TELEMETRY": "false",
		"GH_HOST": "github.example", "GH_ENTERPRISE_TOKEN": "made-up", "HTTPS_PROXY": "http://127.0.0.1:1",
	} {
		t.Setenv(name, value)
	}
	return api
}

func TestTheStandInPrintsWhatTheRealGHDoes(t *testing.T) {
	useRealGH(t)
	for name, args := range map[string]string{
		"pull.json":       "pr view " + ghtest.Link + " --json " + pullFields,
		"issue.json":      "issue view https://github.example/acme/shop/issues/12 --json " + issueFields,
		"lines.json":      "api repos/acme/shop/pulls/7/comments --hostname github.example",
		"repository.json": "api repos/acme/shop --hostname github.example",
		"fork.json":       "api repos/mona/shop --hostname github.example",
		"failed.log":      "run view --job 41 --log-failed --repo github.example/acme/shop",
	} {
		var out strings.Builder
		must(t, Client{}.run(t.Context(), &out, strings.Fields(args)...))
		printed := out.String()
		if strings.HasSuffix(name, ".json") {
			indented, err := json.MarshalIndent(json.RawMessage(printed), "", "  ")
			must(t, err)
			printed = string(indented) + "\n"
		}
		path := filepath.Join("..", "..", "e2e", "doubles", "ghtest", "recorded", name)
		if *record {
			must(t, os.WriteFile(path, []byte(printed), 0o644))
		}
		recorded, err := os.ReadFile(path)
		must(t, err)
		equal(t, name, printed, string(recorded))
	}
}

func TestTheRealGHIsUnderstood(t *testing.T) {
	api := useRealGH(t)
	ctx, gh := t.Context(), Client{}
	of, err := ParseReference(ghtest.Link)
	must(t, err)
	pull, err := gh.Pull(ctx, of)
	must(t, err)
	checkRecordedPull(t, pull)
	asIssue, err := gh.Issue(ctx, of)
	must(t, err)
	equal(t, "an issue that is a pull request", asIssue.Link.IsPull, true)

	for _, running := range []bool{false, true} {
		api.running.Store(running)
		log, err := gh.Log(ctx, pull.Link, pull.Checks[0])
		must(t, err)
		equal(t, "the log", log.Text, recordedLog)
	}

	api.expired.Store(true)
	_, expired := gh.Pull(ctx, of)
	t.Setenv("GH_HOST", "")
	t.Setenv("GH_ENTERPRISE_TOKEN", "")
	_, loggedOut := gh.Pull(ctx, of)
	equal(t, "without a login", []fault.Kind{fault.KindOf(expired), fault.KindOf(loggedOut)}, []fault.Kind{fault.Unsupported, fault.Unsupported})
}
