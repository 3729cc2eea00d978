package hubcmd

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/internal/yamlfile"
	"switchboard/sessions/protocol"
)

const whoseConfig = "the `NAME` of the machine whose config.yaml is meant (default: the hub's)"

func configCommand() *cobra.Command {
	var (
		params protocol.MachineParams
		asJSON bool
	)
	cmd := &cobra.Command{Use: "config", Short: "List the settings that are in force, or change one", Args: cobra.NoArgs}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
		config, err := client.Call(ctx, hub, protocol.ConfigGet, params)
		if err != nil {
			return err
		}
		if asJSON {
			return output.JSON(config)
		}
		defer remarkOnConfig(config)
		rows := output.Table{{"KEY", "VALUE", "FROM"}}
		for _, setting := range config.Settings {
			if setting.Value != nil {
				rows.Add(setting.Key, describeValue(setting.Value), "config.yaml")
			} else if !isHidden(setting, config) {
				rows.Add(setting.Key, describeValue(setting.Default), "default")
			}
		}
		return rows.Print()
	})
	cmdflag.Machine(cmd, &params.Machine, whoseConfig)
	cmdflag.JSON(cmd, &asJSON)
	cmd.AddCommand(setConfigCommand(), unsetConfigCommand())
	return cmd
}

// isHidden reports whether a setting has entries that this caller is not shown.
func isHidden(setting protocol.Setting, config protocol.ConfigResult) bool {
	return !config.MayWrite && string(setting.Default) == "{}"
}

// describeValue gives only the names of a setting's entries, which may hold secrets.
func describeValue(value json.RawMessage) string {
	var (
		text    string
		entries map[string]any
	)
	switch {
	case json.Unmarshal(value, &entries) == nil:
		text = strings.Join(slices.Sorted(maps.Keys(entries)), ", ")
	case json.Unmarshal(value, &text) != nil:
		text = string(value)
	}
	return cmp.Or(text, "-")
}

func remarkOnConfig(config protocol.ConfigResult) {
	if config.Problem != "" {
		output.Remark("! %s\nThe last good settings stay in force.", terminal.Line(config.Problem))
	}
	remarkOnRestart(config.NeedsRestart)
}

func remarkOnRestart(changes []string) {
	for _, what := range changes {
		output.Remark("The change to %s takes effect at the daemon's next start: see `switchboard stop`.", terminal.Line(what))
	}
}

func setConfigCommand() *cobra.Command {
	var params protocol.SetConfigParams
	cmd := &cobra.Command{
		Use:   "set KEY VALUE",
		Short: "Save a setting in config.yaml, whose comments and other lines stay; VALUE is YAML",
		Example: `  switchboard config set idle_timeout 30m
  switchboard config set sandbox.readable '[~/sdk, /opt/tools]'
  switchboard config set profiles.reviewer '{max_mode: ask}'`,
		Args: cobra.ExactArgs(2),
	}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
		value, err := yamlfile.Value(args[1])
		if err != nil || value == nil {
			return fault.Invalid.Errorf("%.80q is not a value in YAML: put a text in quotes, or remove the key with `switchboard config unset`", args[1])
		}
		params.Key = args[0]
		params.Value, err = json.Marshal(value)
		if err != nil {
			return err
		}
		return saveSetting(ctx, hub, params, "saved")
	})
	cmdflag.Machine(cmd, &params.Machine, whoseConfig)
	return cmd
}

func unsetConfigCommand() *cobra.Command {
	var params protocol.SetConfigParams
	cmd := &cobra.Command{Use: "unset KEY", Short: "Remove a setting from config.yaml, so that its default holds", Args: cobra.ExactArgs(1)}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
		params.Key = args[0]
		return saveSetting(ctx, hub, params, "removed")
	})
	cmdflag.Machine(cmd, &params.Machine, whoseConfig)
	return cmd
}

func saveSetting(ctx context.Context, hub *connection.Hub, params protocol.SetConfigParams, done string) error {
	config, err := client.Call(ctx, hub, protocol.ConfigSet, params)
	if err != nil {
		return err
	}
	fmt.Println(done, terminal.Line(params.Key))
	remarkOnConfig(config)
	if strings.HasSuffix(params.Key, "budget.cost") && params.Value != nil {
		// This only adds advice, so a failure is passed over.
		today, _ := client.Call(ctx, hub, protocol.BudgetToday, protocol.MachineParams{Machine: params.Machine})
		output.Warn(today.Warnings)
	}
	return nil
}

func reloadCommand() *cobra.Command {
	var params protocol.MachineParams
	cmd := &cobra.Command{
		Use:   "reload",
		Short: "Read config.yaml at once, and say whether it has a fault",
		Args:  cobra.NoArgs,
	}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
		result, err := client.Call(ctx, hub, protocol.ConfigReload, params)
		if err != nil {
			return err
		}
		fmt.Println("reloaded")
		remarkOnRestart(result.NeedsRestart)
		return nil
	})
	cmdflag.Machine(cmd, &params.Machine, whoseConfig)
	return cmd
}
