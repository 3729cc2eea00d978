package requestcmd

import (
	"fmt"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/cli/terminal"
	"switchboard/sessions"
)

// printPullNews lists the failed checks and the comments that wait, if any do.
func printPullNews(fleet connection.Fleet, all []sessions.Session) error {
	rows := output.Table{{"SESSION", "PULL REQUEST", "ID", "WAITING", "MACHINE", "NEWS"}}
	for _, s := range all {
		for _, news := range s.PullNews() {
			gist := news.Gist
			if news.Kind == sessions.CheckFailed {
				gist = "failed: " + gist
			}
			rows.Add(output.ShortID(s.ID), render.PullNumber(s), news.ID, output.Age(fleet.Clock(s, news.At)),
				fleet.Label(s), terminal.Summary(gist, output.SummaryWidth))
		}
	}
	if len(rows) == 1 {
		return nil
	}
	fmt.Println()
	defer output.Remark("Read them with `switchboard pr show SESSION`; then `switchboard pr hand SESSION`, or `pr dismiss SESSION`.")
	return fleet.Trim(rows).Print()
}
