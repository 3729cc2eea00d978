package librarycmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// skillFlags says where a skill is saved.
type skillFlags struct{ protocol.SaveSkillParams }

func (f *skillFlags) register(cmd *cobra.Command, defaultMachine string) {
	cmdflag.Workspace(cmd, &f.Workspace,
		"save it in this `FOLDER`'s .switchboard/skills (default: in Switchboard's home, for every workspace)")
	cmdflag.Machine(cmd, &f.Machine, "the `NAME` of the machine to save it on (default: "+defaultMachine+")")
	cmd.Flags().BoolVarP(&f.Overwrite, "yes", "y", false, "replace a skill of the same name without asking")
}

func captureCommand() *cobra.Command {
	var (
		flags     skillFlags
		draftFile string
		params    protocol.DraftSkillParams
	)
	cmd := &cobra.Command{
		Use:   "capture SESSION",
		Short: "Have a session's agent draft a skill from it, edit the draft, and save it",
		Long: `Have a session's agent draft a skill from its active branch. The draft opens in $VISUAL or $EDITOR,
and is saved when that exits. Empty the file to save nothing.`,
	}
	flags.register(cmd, "the session's")
	cmd.Flags().BoolVar(&params.AllowLarge, input.LargeSummaryFlag, false, input.LargeSummaryUsage)
	cmd.Flags().VarP(cmdflag.NonEmpty(&draftFile), "output", "o",
		"only write the draft to this `FILE`, or with - to stdout, and save nothing")
	for _, other := range []string{"workspace", "machine", "yes"} {
		cmd.MarkFlagsMutuallyExclusive("output", other)
	}
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, _ []string) error {
		if draftFile != "-" && output.IsSpecialFile(draftFile) {
			return fault.Invalid.Errorf("%q is not a plain file: name another, or - for stdout", draftFile)
		}
		params.SessionID = session.ID
		draft, err := input.WithLargeSummary(ctx, &params.AllowLarge, func() (protocol.DraftResult, error) {
			return client.Call(ctx, hub, protocol.SkillDraft, params)
		})
		if err != nil {
			return err
		}
		if draftFile != "" {
			return output.WriteFile(draftFile, strings.NewReader(draft.Content))
		}
		flags.Machine = cmp.Or(flags.Machine, session.Machine)
		return input.EditText(draft.Content, "skill-*.md", "skills save FILE", func(path string) error {
			content, err := input.ReadText(path)
			if err != nil {
				return err
			}
			if strings.TrimSpace(content) == "" {
				output.Remark("The draft was emptied, so nothing was saved.")
				return nil
			}
			return flags.save(ctx, hub, content)
		})
	}
	return lookup.OnSession(cmd, body)
}

func saveSkillCommand() *cobra.Command {
	var flags skillFlags
	cmd := &cobra.Command{
		Use:   "save FILE",
		Short: "Check a SKILL.md and save it under the name that it gives; a FILE of - is read from stdin",
		Args:  cobra.ExactArgs(1),
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			content, err := input.ReadText(args[0])
			if err != nil {
				return err
			}
			if strings.TrimSpace(content) == "" {
				return fault.Invalid.Errorf("%s is empty: write the skill in it", args[0])
			}
			return flags.save(ctx, hub, content)
		}),
	}
	flags.register(cmd, "the hub's")
	return cmd
}

func (f *skillFlags) save(ctx context.Context, hub *connection.Hub, content string) (err error) {
	f.Content = content
	f.Workspace, err = hub.GivenFolder(ctx, f.Machine, f.Workspace)
	if err != nil {
		return err
	}
	saved, err := client.Call(ctx, hub, protocol.SkillSave, f.SaveSkillParams)
	if fault.KindOf(err) == fault.AlreadyExists {
		output.Remark("A skill of that name is there already, and saving replaces it.")
		if err := input.ConfirmSaving(ctx, false); err != nil {
			return err
		}
		f.Overwrite = true
		saved, err = client.Call(ctx, hub, protocol.SkillSave, f.SaveSkillParams)
	}
	if err != nil {
		return err
	}
	fmt.Println(terminal.Line("saved /skill:" + saved.Skill.Name + " as " + saved.Skill.File))
	if f.Workspace != "" {
		// This only adds advice, so a failure is passed over.
		params := protocol.ListSkillsParams{Machine: f.Machine, Workspace: f.Workspace}
		list, _ := client.Call(ctx, hub, protocol.SkillList, params)
		remarkOnLibrary(nil, list.Trust, f.Workspace)
	}
	return nil
}
