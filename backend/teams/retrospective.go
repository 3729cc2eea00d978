package teams

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/store"
)

// lookedAt is how many of the latest runs suggestions are drawn from, and recurs in how many a thing must have happened.
const lookedAt, recurs = 20, 2

// retrospective is what retrospectives/ID.json holds.
type retrospective struct {
	Schema     string              `json:"schema"`
	ID         string              `json:"id"`
	WorkflowID string              `json:"workflowId,omitempty"`
	Task       string              `json:"task"`
	Status     sessions.TurnStatus `json:"status"`
	Error      string              `json:"error,omitempty"`
	StartedAt  time.Time           `json:"startedAt"`
	FinishedAt time.Time           `json:"finishedAt"`
	Timeline   []sessions.Attempt  `json:"timeline"`
	// Retries counts each step's attempts after its first, Failures those that did not succeed, and Questions the times that the operator had to be asked about it.
	Retries   map[string]int `json:"retries"`
	Failures  map[string]int `json:"failures"`
	Questions map[string]int `json:"questions"`
	// RecurringFailures are the steps that failed more than once.
	RecurringFailures []string `json:"recurringFailures"`
	// WaitedMs is the time during which anything waited for a person.
	WaitedMs int64 `json:"waitedMs"`
	// Approved counts the commands of agents that a person approved.
	Approved map[string]int `json:"approved"`
	// Cost is by currency.
	Cost map[string]float64 `json:"cost"`
}

func (r *run) lookBack(ctx context.Context, status sessions.TurnStatus, failure error) error {
	m := r.plan.Manifest
	r.mu.Lock()
	back := retrospective{
		Schema: "switchboard.retrospective.v1", ID: m.ID, WorkflowID: m.WorkflowID, Task: r.plan.Task,
		Status: status, StartedAt: m.CreatedAt, FinishedAt: time.Now().UTC(),
		Timeline: slices.Clone(r.attempts), Retries: map[string]int{}, Failures: map[string]int{}, Questions: map[string]int{},
		RecurringFailures: []string{}, Approved: map[string]int{}, Cost: map[string]float64{},
	}
	r.mu.Unlock()
	if failure != nil {
		back.Error = failure.Error()
	}
	back.countAttempts(flatten(r.plan.Steps))
	var waits []sessions.Interaction
	for _, id := range append(slices.Collect(maps.Values(r.plan.Members)), r.session.ID) {
		// A member that was never made has used nothing.
		state, _, _ := r.Store.State(ctx, id)
		if state.Usage.Cost > 0 {
			back.Cost[state.Usage.Currency] += state.Usage.Cost
		}
		for cursor, more := "", state.Session.ID != ""; more; more = cursor != "" {
			page, next, err := r.Store.Audit(ctx, store.AuditFilter{SessionID: id}, cursor, 1000)
			cursor = next
			if err != nil {
				return err
			}
			for _, record := range page {
				i := record.Interaction
				waits = append(waits, i)
				approvedByPerson := i.Status == sessions.Approved && i.Resolution.By.Kind == sessions.ByPerson
				if id != r.session.ID && approvedByPerson && i.Tool != nil && i.Tool.Command != "" {
					back.Approved[sessions.Cut(i.Tool.Command, summaryBytes)]++
				}
			}
		}
	}
	back.WaitedMs = waited(waits, back.FinishedAt).Milliseconds()
	dir, name := startedIn(m), assets+"/retrospectives/"+m.ID
	return errors.Join(writeJSON(dir, name+".json", back), writeFile(dir, name+".md", []byte(back.markdown())), suggest(dir))
}

func (b *retrospective) countAttempts(steps []sessions.Step) {
	for _, a := range b.Timeline {
		if a.Kind == sessions.QuestionStep {
			b.Questions[strings.TrimSuffix(a.Step, "?")]++
			continue
		}
		if a.Number > 1 {
			b.Retries[a.Step]++
		}
		if a.Outcome != "" && a.Outcome != steps[indexOf(steps, a.Step)].Outcomes[0] {
			b.Failures[a.Step]++
			if b.Failures[a.Step] == 2 {
				b.RecurringFailures = append(b.RecurringFailures, a.Step)
			}
		}
	}
}

// waited counts once the time in which several requests waited together.
func waited(requests []sessions.Interaction, now time.Time) (total time.Duration) {
	slices.SortFunc(requests, func(a, b sessions.Interaction) int { return a.CreatedAt.Compare(b.CreatedAt) })
	var until time.Time
	for _, i := range requests {
		from, to := i.CreatedAt, cmp.Or(i.Resolution, &sessions.Resolution{At: now}).At
		if from.Before(until) {
			from = until
		}
		if to.After(from) {
			total, until = total+to.Sub(from), to
		}
	}
	return total
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&!#~]")

// plain keeps a text on one line of Markdown, and as text.
func plain(text string) string {
	return markup.ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
}

func listed[T any](values map[string]T, format string) string {
	var items []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		items = append(items, fmt.Sprintf(format, plain(key), values[key]))
	}
	return cmp.Or(strings.Join(items, ", "), "none")
}

func (b *retrospective) markdown() string {
	var out strings.Builder
	opening := strings.TrimSpace(plain(sessions.Cut(b.Task, 2000)) + "\n\n" + plain(b.Error))
	fmt.Fprintf(&out, "# Run %s: %s\n\n%s\n\n", plain(b.ID), b.Status, opening)
	fmt.Fprintf(&out, "- Took: %v\n- Waited for a person: %v\n- Cost, where agents report it: %s\n- Retries: %s\n- Recurring failures: %s\n\n",
		b.FinishedAt.Sub(b.StartedAt).Round(time.Second), (time.Duration(b.WaitedMs) * time.Millisecond).Round(time.Second),
		listed(b.Cost, "%.2[2]f %[1]s"), listed(b.Retries, "%s %d"), cmp.Or(plain(strings.Join(b.RecurringFailures, ", ")), "none"))
	out.WriteString("## Timeline\n\n| At | Step | Attempt | Outcome | Took | Said |\n|---|---|---|---|---|---|\n")
	for _, a := range b.Timeline {
		began := a.StartedAt.Sub(b.StartedAt).Round(time.Second)
		step := plain(strings.TrimSuffix(a.Step+" on "+a.For, " on "))
		fmt.Fprintf(&out, "| %v | %s | %d | %s | %v | %s |\n", began, step,
			a.Number, plain(cmp.Or(a.Outcome, "stopped")), cmp.Or(a.FinishedAt, b.FinishedAt).Sub(a.StartedAt).Round(time.Second), plain(a.Summary))
	}
	return out.String()
}

// suggest writes down what has recurred in the latest runs.
func suggest(workspace string) error {
	var runs []retrospective
	files := os.DirFS(workspace)
	names, _ := fs.Glob(files, assets+"/retrospectives/*.json")
	for _, name := range names {
		var back retrospective
		if info, err := fs.Lstat(files, name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if data, _ := fs.ReadFile(files, name); json.Unmarshal(data, &back) == nil {
			runs = append(runs, back)
		}
	}
	slices.SortFunc(runs, func(a, b retrospective) int { return b.StartedAt.Compare(a.StartedAt) })
	runs = runs[:min(len(runs), lookedAt)]
	seen := map[string]int{}
	for _, back := range runs {
		where := " of " + plain(cmp.Or(back.WorkflowID, "a mix"))
		for step := range back.Failures {
			seen["The step "+plain(step)+where+" did not succeed at once. Say what it checks in the prompt or purpose of the agent before it."]++
		}
		for step := range back.Questions {
			seen["The operator had to be asked about the step "+plain(step)+where+". Raise its budget, or make the task smaller."]++
		}
		for command := range back.Approved {
			seen["A person approved the command \""+plain(command)+"\". A rule could allow it."]++
		}
	}
	var lines []string
	for _, text := range slices.Sorted(maps.Keys(seen)) {
		if seen[text] >= recurs {
			lines = append(lines, fmt.Sprintf("- In %d of the last %d runs: %s\n", seen[text], len(runs), text))
		}
	}
	const name = assets + "/improvements/suggestions.md"
	if _, absent := fs.Lstat(files, name); lines == nil && absent != nil {
		return nil
	}
	const heading = "# Suggestions\n\nThis file is written anew after each run. Nothing in it is applied by itself.\n\n"
	return writeFile(workspace, name, []byte(heading+strings.Join(lines, "")))
}
