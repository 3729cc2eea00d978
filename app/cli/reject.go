package cli

import (
	"github.com/spf13/cobra"

	"switchboard/backend"
)

func rejectCommand() *cobra.Command {
	return decideCommand(&backend.ResolveParams{Decision: backend.Reject}, "reject", "Reject requests or a plan, or decline a question")
}
