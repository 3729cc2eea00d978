//go:build window

package window

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

//go:embed testdata/probe.js
var probe string

const (
	openings      = 15
	replyOpenings = 3
	streams       = 20
	replySize     = 200_000
	lastWords     = "That is all."
)

// BenchmarkPage measures how long a session takes to open, and how long the page is ever blocked while a long reply
// is opened and while sessions stream.
func BenchmarkPage(b *testing.B) {
	for _, browser := range []string{"window", "chromium"} {
		b.Run(browser, func(b *testing.B) {
			machine := harness.NewMachine(b, "").Start()
			operator := machine.Connect()
			short, long := imported(operator, 500, section(499)), imported(operator, 50_000, section(49_999))
			withReply := imported(operator, 100, longReply())
			var page evaluator
			if screen := newScreen(b, machine.Env); browser == "window" {
				page = screen.open(desktopProgram(b)).page
			} else {
				page = screen.browse(harness.Get[struct{ URL string }](operator, "ticket/create", nil).URL)
			}
			await(b, page, "!!"+find(sidebar, "50000 entries"))
			await(b, page, "!!("+strings.TrimSuffix(strings.TrimSpace(probe), ";")+")")

			var small, large []float64
			for range openings {
				small, large = append(small, timeOpening(b, page, short)), append(large, timeOpening(b, page, long))
			}
			var shown, whole, openingGaps []float64
			for range replyOpenings {
				opening := openLongReply(b, page, withReply)
				shown = append(shown, opening.Shown)
				whole = append(whole, opening.Whole)
				openingGaps = append(openingGaps, opening.Gaps...)
			}
			gaps := gapsWhileStreaming(b, page, machine)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(quantile(small, 0.5), "ms/open-500")
			b.ReportMetric(quantile(large, 0.5), "ms/open-50000")
			b.ReportMetric(quantile(shown, 0.5), "ms/reply-shown")
			b.ReportMetric(quantile(whole, 0.5), "ms/reply-whole")
			b.ReportMetric(quantile(openingGaps, 1), "ms/reply-gap-longest")
			b.ReportMetric(countLong(openingGaps), "reply-gaps-over-50ms")
			b.ReportMetric(quantile(gaps, 0.99), "ms/gap-p99")
			b.ReportMetric(quantile(gaps, 1), "ms/gap-longest")
			b.ReportMetric(countLong(gaps), "gaps-over-50ms")
		})
	}
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1))]
}

func countLong(gaps []float64) (count float64) {
	for _, gap := range gaps {
		if gap > 50 {
			count++
		}
	}
	return count
}

// section is about 900 bytes of what models write: a heading, prose, a list, code and a table.
func section(n int) string {
	return strings.ReplaceAll(fmt.Sprintf(`## Step %[1]d: the index

The query in 'orders%[1]d.go' reads **every order** of a customer and sorts them in memory, which is why the page
gets slower as the shop grows. An index on the customer and the date lets the database stop after the first page, and
the [planner](https://example.com/planner) picks it without a hint.

- Add the index in a migration of its own, so that it can be built while the shop is open.
- Page by the last date seen, and *not* by an offset.

'''go
func recent%[1]d(ctx context.Context, db *sql.DB, customer int) (*sql.Rows, error) {
	// The index covers both the filter and the order.
	return db.QueryContext(ctx, "SELECT id FROM orders WHERE customer = ? LIMIT 50", customer)
}
'''

| Orders | Before | After |
|---|---|---|
| 1,000 | 12 ms | 1 ms |
| 100,000 | 940 ms | 1 ms |

`, n), "'", "`")
}

func longReply() string {
	var reply strings.Builder
	for n := 0; reply.Len() < replySize; n++ {
		reply.WriteString(section(n))
	}
	return reply.String()
}

// imported makes a session of prompts, commands and replies.
func imported(operator *harness.Operator, entries int, lastReply string) *harness.Session {
	archive := sessions.Archive{
		Format:  sessions.ArchiveFormat,
		Session: sessions.Session{Name: fmt.Sprintf("%d entries", entries), Agent: "scripted", Mode: "ask", Workspace: operator.Workspace},
	}
	for i := range entries {
		entry := sessions.Entry{ID: fmt.Sprint("e", i), ParentID: archive.Session.LeafID, CreatedAt: time.Now(), CompletedAt: time.Now()}
		switch i % 5 {
		case 0:
			entry.Kind, entry.Text = sessions.UserEntry, "The list of orders is slow. Find out why."
		case 4:
			entry.Kind, entry.Text = sessions.AssistantEntry, section(i)
		default:
			entry.Kind, entry.Tool = sessions.ToolEntry, &sessions.Tool{Kind: "execute", Status: "completed", Command: "go test ./store", Output: "ok"}
		}
		archive.Entries, archive.Session.LeafID = append(archive.Entries, entry), entry.ID
	}
	archive.Entries[entries-1].Text = lastReply + lastWords
	file, err := json.Marshal(archive)
	harness.Must(operator.T, err)
	return operator.Made("session/import", operator.Importing(file))
}

func timeOpening(b *testing.B, page evaluator, session *harness.Session) float64 {
	await(b, page, `probe.open("#/inbox", "h1", "Inbox")`)
	await(b, page, "probe.took >= 0")
	await(b, page, fmt.Sprintf("probe.open(%q, %q, %q)", "#/session/"+session.ID, transcript+" p", lastWords))
	return read[float64](b, page, "probe.took")
}

// replyOpening is how long it took until a reply's end was on screen and until all of it was in the page, and the gaps meanwhile.
type replyOpening struct {
	Shown, Whole float64
	Gaps         []float64
}

// openLongReply watches from the change of address until every block of code in the reply has its colors.
func openLongReply(b *testing.B, page evaluator, session *harness.Session) replyOpening {
	await(b, page, `probe.open("#/inbox", "h1", "Inbox")`)
	await(b, page, "probe.took >= 0")
	await(b, page, fmt.Sprintf("probe.watch() && probe.open(%q, %q, %q)", "#/session/"+session.ID, transcript+" p", lastWords))
	shown := read[float64](b, page, "probe.took")
	reply := fmt.Sprintf(`[...document.querySelector(%q).getElementsByClassName("prose")].at(-1)`, transcript)
	blocks := strings.Count(longReply(), "```go")
	colored := fmt.Sprintf(`%s.querySelectorAll("pre span:first-child").length == %d`, reply, blocks)
	whole := read[float64](b, page, colored+" && performance.now() - probe.start")
	return replyOpening{Shown: shown, Whole: whole, Gaps: read[[]float64](b, page, "probe.stop()")}
}

// gapsWhileStreaming watches from the first word of a long reply until its end is on screen and its turn is over.
func gapsWhileStreaming(b *testing.B, page evaluator, machine *harness.Machine) []float64 {
	machine.Put("project/reply.md", longReply()+lastWords)
	operator := machine.Connect()
	for range streams - 1 {
		operator.Create("scripted").Send("stream 100000 20")
	}
	session := operator.Create("scripted")
	session.Run("say Ready.")
	await(b, page, fmt.Sprintf("probe.open(%q, %q, %q)", "#/session/"+session.ID, transcript+" .prose p", "Ready."))
	await(b, page, "probe.took >= 0")
	await(b, page, "!!"+find("nav", fmt.Sprint(streams-1, " working")))

	await(b, page, "probe.watch()")
	turn := session.Send("recite reply.md 4").TurnID
	await(b, page, fmt.Sprintf(`[...document.querySelector(%q).getElementsByClassName("prose")].at(-1).lastChild.textContent.endsWith(%q)`, transcript, lastWords))
	session.Finish(turn, sessions.Completed)
	await(b, page, "!!"+find("nav", fmt.Sprint(streams-1, " working")))
	return read[[]float64](b, page, "probe.stop()")
}
