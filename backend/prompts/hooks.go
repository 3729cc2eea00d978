package prompts

import (
	"context"
	"slices"
	"strings"

	"switchboard/backend/agent"
	"switchboard/backend/live"
	"switchboard/backend/skills"
	"switchboard/sessions"
)

// Hooks runs plugins' commands, gives an agent its skills, and gathers what goes along with each prompt.
// It comes after the hooks that add notes to a turn.
func (s *Steps) Hooks() live.Hooks {
	return live.Hooks{Begin: s.begin, Launch: s.launch, Prepare: s.addContext}
}

func (s *Steps) begin(_ *live.Session, run *live.Run) error {
	if run.Turn.Local && run.Turn.Shell == nil {
		run.Work = s.runCommand
	}
	return nil
}

// runCommand runs a plugin's command, given as it was typed.
func (s *Steps) runCommand(ctx context.Context, run *live.Run) error {
	name, args, _ := Slash(run.Turn.Text)
	output, err := s.Plugins.RunCommand(ctx, name, args, run.Session)
	run.Host.Text(sessions.AssistantEntry, "", output)
	return err
}

func (s *Steps) launch(session sessions.Session, _ live.Host, launch *live.Launch) {
	launch.Options.Skills = func() []skills.Skill {
		found, _ := s.Library.Skills(session.Workspace, s.Trusts(session))
		return found
	}
}

// addContext records what the agent is told along with a turn's prompt.
func (s *Steps) addContext(ctx context.Context, run *live.Run) (func(context.Context), error) {
	if run.Work != nil {
		return nil, nil
	}
	var state sessions.State
	err := run.Host.Change(func(session *live.Session) error {
		state = session.State()
		return nil
	})
	if err != nil || goesAlone(state, run.Turn) {
		return nil, err
	}
	notes := strings.Trim(strings.Join(run.Notes, "\n\n"), "\n")
	found := s.gather(ctx, state.Session, s.profiles.TurnLimits(state.Session.ID), run.Turn.Text, notes)
	if found.text == "" && found.problems == nil || ctx.Err() != nil {
		return nil, nil
	}
	run.Context = agent.EscapeMentions(found.text)
	return nil, run.Host.Change(func(session *live.Session) error {
		if found.text != "" {
			session.Add(sessions.Entry{Kind: sessions.ContextEntry, Text: found.text, Recall: found.recall})
		}
		for _, problem := range found.problems {
			session.Add(sessions.Notice(problem))
		}
		return nil
	})
}

// goesAlone reports whether a prompt is one of the agent's own commands, which must reach it alone, or goes to no model.
func goesAlone(state sessions.State, turn sessions.Turn) bool {
	if state.Team != nil || agent.IsCompact(turn.Text) {
		return true
	}
	name, _, slashed := Slash(turn.Text)
	if !slashed || turn.Sent != "" {
		return false
	}
	// An agent lists its commands a moment after it starts.
	known := state.Agent.Commands
	return known == nil || slices.ContainsFunc(known, func(c sessions.SlashCommand) bool { return strings.EqualFold(c.Name, name) })
}
