package github

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/doubles/ghtest"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const recordedLog = "##[group]Run go test ./...\n--- FAIL: TestTotal (0.00s)\n    cart_test.go:12: got 90, want 99\n" +
	"##[error]Process completed with exit code 1."

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func standIn(t *testing.T) (*ghtest.GitHub, Reference) {
	home := t.TempDir()
	hub := ghtest.Install(t, home)
	t.Setenv("HOME", home)
	t.Setenv("PATH", hub.Bin)
	of, err := ParseReference(ghtest.Link)
	must(t, err)
	return hub, of
}

func checkRecordedPull(t *testing.T, pull Pull) {
	t.Helper()
	got := []string{fmt.Sprint(pull.Title, ", ", pull.State, ", ", pull.Verdict, ", ", pull.Head.Path(), ":", pull.Branch, ", ", pull.Base)}
	for _, check := range pull.Checks {
		got = append(got, fmt.Sprint(check.Name, ", ", check.Outcome, ", ", check.HasLog))
	}
	for _, c := range pull.Comments {
		got = append(got, fmt.Sprint(c.Kind, ", ", c.Author, ", ", c.Path, ":", c.Line, ", ", c.Text))
	}
	equal(t, "the pull request", got, []string{
		"Apply coupons before tax, open, changesRequested, acme/shop:coupons, main",
		"CI / test, failed, true", "CI / build, pending, false", "CI / lint, passed, false", "preview, passed, false",
		"conversation, lin, :0, Does this need a line in the changelog?",
		"review, ada, :0, The rounding is off by a cent.",
		"line, ada, src/total.ts:87, This can go below zero.",
	})
}

func TestAPullRequestHasItsChecksAndEveryKindOfComment(t *testing.T) {
	hub, of := standIn(t)
	// Older versions print an array for each page.
	hub.Put("lines.json", "[]"+hub.Read("lines.json"))
	pull, err := Client{}.Pull(t.Context(), of)
	must(t, err)
	checkRecordedPull(t, pull)

	log, err := Client{}.Log(t.Context(), pull.Link, pull.Checks[0])
	must(t, err)
	equal(t, "the log", log, protocol.CheckLog{Text: recordedLog})

	hub.Remove("failed.log")
	hub.Put("job.log", strings.Repeat("2026-01-05T10:01:00.1Z "+strings.Repeat("é", 500)+"\n", 100)+"the end")
	log, err = Client{}.Log(t.Context(), pull.Link, pull.Checks[0])
	must(t, err)
	equal(t, "a long log of a run that goes on",
		[]bool{log.Cut, len(log.Text) <= logLimit, strings.HasPrefix(log.Text, "é"), strings.HasSuffix(log.Text, "the end")},
		[]bool{true, true, true, true})
}

func TestWhatCannotBeReadIsAnError(t *testing.T) {
	hub, of := standIn(t)
	refused := func(kind fault.Kind, words string) {
		t.Helper()
		_, err := Client{}.Pull(t.Context(), of)
		if fault.KindOf(err) != kind || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	hub.Put("lines.json", "")
	refused(fault.Invalid, "not the JSON")
	hub.Remove("pull.json")
	refused(fault.NotFound, "did not find")
	hub.Put("logged-out", "")
	refused(fault.Unsupported, "not logged in")
	must(t, os.RemoveAll(hub.Bin))
	refused(fault.Unsupported, "not installed")
}

func TestWhichRunsOfACheckCount(t *testing.T) {
	at := func(minute int) time.Time { return time.Date(2026, 1, 5, 10, minute, 0, 0, time.UTC) }
	run := func(conclusion string, from, to int) rollupEntry {
		return rollupEntry{Name: "test", Status: "COMPLETED", Conclusion: conclusion, StartedAt: at(from), CompletedAt: at(to)}
	}
	for name, c := range map[string]struct {
		runs []rollupEntry
		want sessions.Checks
	}{
		"none":                    {nil, sessions.ChecksNone},
		"a second try passes":     {[]rollupEntry{run("FAILURE", 0, 2), run("SUCCESS", 3, 5)}, sessions.ChecksPassed},
		"a second try is queued":  {[]rollupEntry{run("FAILURE", 0, 2), {Name: "test", Status: "QUEUED"}}, sessions.ChecksPending},
		"a second try is skipped": {[]rollupEntry{run("FAILURE", 0, 2), run("SKIPPED", 3, 3)}, sessions.ChecksFailed},
		"two at once":             {[]rollupEntry{run("FAILURE", 0, 2), run("SUCCESS", 1, 5)}, sessions.ChecksFailed},
		"canceled for a newer":    {[]rollupEntry{run("CANCELLED", 0, 2), run("SUCCESS", 1, 5)}, sessions.ChecksPassed},
		"only canceled":           {[]rollupEntry{run("CANCELLED", 0, 2)}, sessions.ChecksCanceled},
		"an unknown conclusion":   {[]rollupEntry{run("NOVEL", 0, 2)}, sessions.ChecksPending},
		"another service errs":    {[]rollupEntry{{Context: "ci", State: "ERROR"}, run("SUCCESS", 0, 2)}, sessions.ChecksFailed},
	} {
		equal(t, name, Pull{Checks: checksOf(Link{}, "c", c.runs)}.Outcome(), c.want)
	}
}

func TestALinkOfACheckIsOnlyOpenedOrReadIfItIsSafe(t *testing.T) {
	pull, err := ParseLink(ghtest.Link + "/files#diff-1")
	must(t, err)
	for link, want := range map[string][2]bool{
		"https://github.example/acme/shop/actions/runs/1/job/2":    {true, true},
		"https://github.example/acme/secrets/actions/runs/1/job/2": {true, false},
		"https://github.example/acme/shop2/actions/runs/1/job/2":   {true, false},
		"javascript://github.example/%0aalert(1)":                  {false, false},
		"file:///etc/passwd": {false, false},
	} {
		check := checksOf(pull, "c", []rollupEntry{{Context: "ci", State: "FAILURE", TargetURL: link}})[0]
		equal(t, link, [2]bool{check.Link != "", check.HasLog}, want)
	}
}

func FuzzReference(f *testing.F) {
	for _, seed := range []string{"7", "#7", "--web", ghtest.Link, "https://h/../x/pull/1", "https://-h/a/b/issues/1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		of, err := ParseReference(text)
		if err != nil {
			return
		}
		argument := of.arguments()[0]
		again, err := ParseReference(argument)
		if err != nil || again != of || strings.HasPrefix(argument, "-") || strings.Contains(argument, "/../") {
			t.Errorf("%q became %q", text, argument)
		}
	})
}

func FuzzView(f *testing.F) {
	recorded, err := os.ReadFile("../../e2e/doubles/ghtest/recorded/pull.json")
	must(f, err)
	f.Add(recorded)
	f.Add([]byte(`{"statusCheckRollup":[{"targetUrl":"data:text/html,x"}],"comments":[{"author":null}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		views, err := decode[view](data)
		if err != nil {
			return
		}
		for _, check := range views[0].pull(Link{}, nil).Checks {
			if len(check.Name) > nameLimit || check.Link != "" && !strings.HasPrefix(check.Link, "http") {
				t.Errorf("the check is %+v", check)
			}
		}
	})
}
