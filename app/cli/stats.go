package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"switchboard/hub/api"
)

func statsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{Use: "stats SESSION", Short: "Count a session's messages, tool calls, tokens and cost"}
	jsonFlag(cmd, &asJSON)
	return onSession(cmd, justCall("session/stats", func(stats api.Stats) error {
		if asJSON {
			return printJSON(stats)
		}
		var rows table
		rows.field("messages", fmt.Sprintf("%d from you, %d from the agent", stats.UserMessages, stats.AssistantMessages))
		rows.field("tool calls", strconv.Itoa(stats.ToolCalls))
		rows.field("usage", usageText(stats.Usage))
		rows.field("model", stats.Model)
		rows.field("queued", strconv.Itoa(stats.Queued))
		rows.field("workspace", stats.Workspace)
		rows.field("git branch", stats.Branch)
		return rows.print()
	}))
}
