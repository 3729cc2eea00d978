//go:build agents

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/e2e/window"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// backlog is what the sessions of each project are called.
var backlog = map[string]string{
	"billing":  "Retry failed webhooks; Round tax by line; Export invoices as CSV; Prorate plan changes; Drop the old ledger; Speed up the monthly run",
	"checkout": "Upgrade to React 19; Fix the flaky login test; Sales tax by region; Keep the cart across devices; Shrink the bundle; Address autofill",
	"docs":     "Rewrite the quick start; Mend broken links; Add a search box; Document rate limits; Dark mode for diagrams; Translate the errors",
	"infra":    "Rotate the deploy keys; Cache CI dependencies; Alert on queue depth; Move logs to cold storage; Pin base images; Split the staging stack",
	"mobile":   "Offline order history; Fix the keyboard overlap; Add passkeys; Trim the cold start; Deep links for receipts; Larger touch targets",
	"search":   "Rank by recent sales; Tolerate typos; Reindex without downtime; Synonyms for sizes; Facet counts; Log empty results",
}

// newWorker starts a machine that has one agent, and a clone of every project.
func newWorker(t *testing.T, name string, v vendor) (*rig, *harness.Operator) {
	r := &rig{vendor: v, t: t, model: newModel(t), Machine: harness.NewMachine(t, "")}
	harness.Must(t, os.Symlink(installed(t, v.name), filepath.Join(string(r.Home), "agents")))
	r.Env = slices.Concat(r.Env, v.env, []string{"HTTPS_PROXY=" + r.model.url, "HTTP_PROXY=" + r.model.url, "NO_PROXY=127.0.0.1", "TMPDIR=" + t.TempDir()})
	r.put(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
	for project := range backlog {
		r.put(project+"/total.ts", "export function total(items: Item[], coupon?: Coupon) {\n  const net = sum(items);\n  return withTax(net);\n}\n")
		r.Shell(filepath.Join(r.UserHome, project), "git init -qb main; seq 900 > old.txt; git add -A; git commit -qm First; "+
			"git remote add origin git@git.test:acme/"+project+".git")
	}
	r.logIn(r, nil)
	return r, r.Start("--name", name).Connect()
}

func TestFortySessionsOnThreeMachinesAreWorkedThroughByKeyboard(t *testing.T) {
	t.Parallel()
	laptop, hub := newWorker(t, "laptop", claude())
	buildbox, first := newWorker(t, "buildbox", codex())
	runner, second := newWorker(t, "runner", claude())
	harness.Must(t, hub.Try("hub/listen", harness.Params{"listen": "127.0.0.1:0"}, nil))
	for _, joining := range []*harness.Operator{first, second} {
		link := harness.Get[protocol.InviteResult](hub, "invite/create", harness.Params{"role": "machine"}).Link
		harness.Must(t, joining.Try("link/join", harness.Params{"link": link}, nil))
	}
	machines := map[*rig]string{laptop: "laptop", buildbox: "buildbox", runner: "runner"}
	begin := func(r *rig, project, name, mode string) *harness.Session {
		r.s = hub.Create(r.name, harness.Params{"machine": machines[r], "workspace": "~/" + project, "name": name, "mode": mode, "worktree": true})
		return r.s
	}
	for project, names := range backlog {
		for i, name := range strings.Split(names, "; ") {
			s := begin([]*rig{laptop, buildbox, runner}[i%3], project, name, "ask")
			change := fmt.Sprintf("seq %d > new.txt; seq %d > old.txt", len(name)*(i+1), 900-len(name)*i)
			s.Finish(harness.Get[protocol.StartTurnResult](hub, "shell/run", s.With(harness.Params{"command": change})).TurnID, sessions.Completed)
			harness.Must(t, hub.Try("review/read", harness.Params{"marks": []harness.Params{s.With(harness.Params{"seq": s.Info().Seq})}}, nil))
		}
	}

	coupons := begin(laptop, "checkout", "Add coupon codes to the cart", "auto")
	file := filepath.Join(coupons.Info().Workspace, "total.ts")
	edit := laptop.replace(file, "  return withTax(net);", "  const off = discount(net, coupon);\n  return withTax(net - off);")
	couponTurn := laptop.send("Apply coupons before tax, and run the cart's tests.", laptop.glance(file), edit, laptop.shell("npm test -- cart"))
	laptop.asked(sessions.ApprovalKind)
	index := begin(buildbox, "billing", "Index orders by customer", "ask")
	indexTurn := buildbox.send("Add the index.", buildbox.shell("./migrate up"))
	buildbox.asked(sessions.ApprovalKind)
	never := make(chan struct{})
	defer close(never)
	slow := begin(runner, "billing", "Reconcile refunds nightly", "ask")
	slowTurn := runner.send("Reconcile them.", reply{until: never})
	runner.model.awaitRequests(1)

	k := window.OpenKeyboard(t, laptop.Machine)
	k.Count("[data-session]", 39)
	k.Count("[data-group]", len(backlog))
	k.Count(`[aria-label="Needs you"] a`, 2)
	k.Press("ctrl+g")
	k.See("h1", "Add coupon codes")
	k.Do("Show or hide changes")
	k.See(`[aria-label="Changes"]`, "discount")
	k.Picture("window-day.png")
	k.Do("Show or hide changes")
	k.Approve("npm test")
	coupons.Finish(couponTurn, sessions.Completed)
	k.Approve("migrate up")
	index.Finish(indexTurn, sessions.Completed)

	k.Press("ctrl+e")
	k.Enter("[data-filter]", "refunds runner")
	k.See("h1", "Reconcile refunds")
	k.Press("ctrl+backslash")
	k.See(`[data-pane="focused"] h1`, "Add coupon codes")
	k.Count(`[data-pane="focused"] textarea:focus`, 1)
	k.Picture("window-day-two.png")
	k.Do("Archive")
	k.See(`[aria-label="Archived"]`, "1")
	k.Press("ctrl+backslash")
	k.See(`[data-pane="focused"] h1`, "Reconcile refunds")
	k.Press("ctrl+period")
	slow.Finish(slowTurn, sessions.Canceled)

	k.Press("ctrl+n")
	k.Enter(`[aria-label="First prompt"]`, "Find out why a refund that is made in two parts is counted only once.")
	k.See(`[data-pane="focused"]`, "Done.")
	k.See(`[aria-label="billing"] [aria-current="page"]`, "A title")
	harness.Equal(t, "the sessions", harness.Get[protocol.SessionsResult](hub, "session/list", nil).Total, 40)
}
