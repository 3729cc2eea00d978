package input

import (
	"context"

	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/sessions/protocol"
)

// ApproveScript shows a command of a worktree.yaml and asks, if it needs that. It returns what is to be sent as approved.
func ApproveScript(ctx context.Context, script protocol.Script, yes bool) (string, error) {
	if !script.NeedsApproval {
		return "", nil
	}
	output.Remark("%s, in .switchboard/worktree.yaml, is:", terminal.Line(script.Name))
	output.Remark("%s", output.Indent("  ", terminal.Text(script.Command)))
	return script.Command, Consent{Question: "Run it?", Otherwise: "it was not run", Flag: "--yes"}.Get(ctx, yes)
}
