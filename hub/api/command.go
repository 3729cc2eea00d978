package api

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (m Machine) listCommands(ctx context.Context, _ sessions.Actor, p protocol.SessionParams) (result protocol.CommandsResult, _ error) {
	state, _, err := m.Hub.Store.State(ctx, p.SessionID)
	if err != nil {
		return result, err
	}
	restriction, err := m.Approvals.Limits(state.Session.Profiles...)
	commands, problems := m.Prompts.Commands(state.Session, restriction, state.Agent.Commands)
	for _, command := range commands {
		result.Commands = append(result.Commands, command.Command)
	}
	result.Problems = problems
	result.Trust = m.trustOf(state.Session)
	return result, err
}

func (m Machine) runCommand(ctx context.Context, _ sessions.Actor, p protocol.RunCommandParams) (result protocol.OutputResult, _ error) {
	const lookBack = 1000
	last, err := m.Hub.Store.Transcript(ctx, p.SessionID, "", lookBack)
	restriction, undefined := m.Approvals.Limits(last.Session.Profiles...)
	err = cmp.Or(err, undefined)
	if err != nil {
		return result, err
	}
	switch found := m.Prompts.Find(last.Session, strings.TrimPrefix(p.Name, "/")); {
	case found.Name == protocol.CopyCommand:
		for _, entry := range slices.Backward(last.Entries) {
			if entry.Kind == sessions.AssistantEntry {
				return protocol.OutputResult{Output: entry.Text}, nil
			}
		}
		err = fault.NotFound.Errorf("there is no reply to copy yet")
	case found.Source == "":
		err = fault.NotFound.Errorf("no plugin has the command /%.64s: list the plugins, or reload them", p.Name)
	case found.Source != protocol.PluginCommand:
		err = fault.Invalid.Errorf("/%s needs the agent: send it as a prompt", found.Name)
	case !protocol.Allows(restriction.PluginCommands):
		err = fault.Forbidden.Errorf("this session's profile forbids plugins' commands")
	case len(p.Args) > 1<<20:
		err = fault.TooLarge.Errorf("the arguments are past the limit of 1 MiB")
	default:
		result.Output, err = m.Prompts.Plugins.RunCommand(ctx, found.Name, p.Args, last.Session)
	}
	return result, err
}

func (m Machine) listPlugins(context.Context, sessions.Actor, protocol.MachineParams) (protocol.PluginsResult, error) {
	return protocol.PluginsResult{Plugins: m.Prompts.Plugins.List()}, nil
}

func (m Machine) reloadPlugins(context.Context, sessions.Actor, protocol.MachineParams) (protocol.PluginsResult, error) {
	return protocol.PluginsResult{Plugins: m.Prompts.Plugins.Reload()}, nil
}

func (m Machine) footer(ctx context.Context, _ sessions.Actor, p protocol.SessionParams) (protocol.FooterResult, error) {
	head, err := m.Hub.Store.Head(ctx, p.SessionID)
	if err != nil {
		return protocol.FooterResult{}, err
	}
	return protocol.FooterResult{Lines: m.Prompts.Plugins.Footer(ctx, head.Session)}, nil
}
