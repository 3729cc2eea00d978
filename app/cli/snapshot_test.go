package cli

import (
	"fmt"
	"slices"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"switchboard/e2e/doubles/snapshot"
)

// usage is how a command may be called.
type usage struct {
	Accepts  []string `json:"accepts"`
	Requires []string `json:"requires,omitempty"`
}

// usages describes a command and all below it, by their paths.
func usages(cmd *cobra.Command, all map[string]usage) map[string]usage {
	var u usage
	for _, alias := range cmd.Aliases {
		u.Accepts = append(u.Accepts, "the alias "+alias)
	}
	word := slices.Concat(cmd.ValidArgs, []string{"word"})[:1]
	for count := range 4 {
		if cmd.Runnable() && cmd.ValidateArgs(slices.Repeat(word, count)) == nil {
			u.Accepts = append(u.Accepts, fmt.Sprintf("arguments: %d", count))
		}
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		u.Accepts = append(u.Accepts, "--"+flag.Name+" "+flag.Value.Type())
		if flag.Shorthand != "" {
			u.Accepts = append(u.Accepts, "-"+flag.Shorthand+" for --"+flag.Name)
		}
		if flag.Annotations[cobra.BashCompOneRequiredFlag] != nil {
			u.Requires = append(u.Requires, "--"+flag.Name)
		}
	})
	all[cmd.CommandPath()] = u
	for _, sub := range cmd.Commands() {
		usages(sub, all)
	}
	return all
}

func brokenUsages(was, now map[string]usage) (broken []string) {
	for path, before := range was {
		after, kept := now[path]
		if !kept {
			broken = append(broken, path+" is gone")
			continue
		}
		broken = slices.Concat(broken, snapshot.Gone(path+" no longer accepts ", before.Accepts, after.Accepts),
			snapshot.Gone(path+" now requires ", after.Requires, before.Requires))
	}
	return broken
}

func TestTheSnapshotOfCommandsIsOnlyAddedTo(t *testing.T) {
	snapshot.Check(t, "testdata/commands.json", usages(Root(), map[string]usage{}), brokenUsages)
}

func TestWhichChangesBreakACommand(t *testing.T) {
	was := usages(Root(), map[string]usage{})
	for want, change := range map[string]func(*cobra.Command){
		"": func(status *cobra.Command) {
			status.Flags().Bool("new", false, "")
			status.AddCommand(&cobra.Command{Use: "new"})
		},
		"switchboard status is gone": func(status *cobra.Command) { status.Use = "state" },
		"switchboard status no longer accepts arguments: 0": func(status *cobra.Command) {
			status.Args = cobra.ExactArgs(1)
		},
		"switchboard status no longer accepts --json bool": func(status *cobra.Command) {
			status.ResetFlags()
			status.Flags().String("json", "", "")
		},
		"switchboard status now requires --json": func(status *cobra.Command) { _ = status.MarkFlagRequired("json") },
	} {
		root := Root()
		status, _, _ := root.Find([]string{"status"})
		change(status)
		if got := fmt.Sprint(brokenUsages(was, usages(root, map[string]usage{}))); got != "["+want+"]" {
			t.Errorf("got %s, want [%s]", got, want)
		}
	}
}
