package prompts

import (
	"regexp"
	"slices"
	"strings"

	"switchboard/backend/skills"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Command is a command, with what it stands for.
type Command struct {
	protocol.Command
	// expand is set for a template or a skill.
	expand func(args string) (string, error)
}

var slashed = regexp.MustCompile(`(?s)^\s*/([\pL\pN][\pL\pN._:-]*)(?:\s+(.*))?$`)

// Slash splits a prompt that has the form of a command, which a path has not.
func Slash(text string) (name, args string, ok bool) {
	found := slashed.FindStringSubmatch(text)
	if found == nil {
		return "", "", false
	}
	return strings.ToLower(found[1]), strings.TrimSpace(found[2]), true
}

// Commands lists those of a session, given its agent's own, and the files that did not load.
func (s *Steps) Commands(
	session sessions.Session, p protocol.Profile, agents []sessions.SlashCommand,
) (all []Command, _ []protocol.FileProblem) {
	add := func(source protocol.CommandSource, c sessions.SlashCommand, expand func(string) (string, error)) {
		if !slices.ContainsFunc(all, func(other Command) bool { return strings.EqualFold(other.Name, c.Name) }) {
			all = append(all, Command{protocol.Command{SlashCommand: c, Source: source}, expand})
		}
	}
	compact := sessions.SlashCommand{
		Name: "compact", Description: "Summarise the earlier conversation to make room", Hint: "what to keep",
	}
	add(protocol.BuiltinCommand, compact, nil)
	add(protocol.BuiltinCommand, sessions.SlashCommand{Name: protocol.CopyCommand, Description: "Copy the last reply"}, nil)
	trusted := s.Trusts(session)
	templates, problems := s.Library.Templates(session.Workspace, trusted)
	for _, t := range templates {
		command := sessions.SlashCommand{Name: t.Name, Description: t.Description, Hint: t.ArgumentHint}
		add(protocol.TemplateCommand, command, func(args string) (string, error) { return skills.Expand(t, args) })
	}
	found, more := s.Library.Skills(session.Workspace, trusted)
	for _, skill := range found {
		command := sessions.SlashCommand{Name: "skill:" + skill.Name, Description: skill.Description}
		add(protocol.SkillCommand, command, func(args string) (string, error) { return skills.Activate(skill, args), nil })
	}
	for _, c := range s.Plugins.Commands() {
		if protocol.Allows(p.PluginCommands) {
			add(protocol.PluginCommand, c, nil)
		}
	}
	for _, c := range agents {
		add(protocol.AgentCommand, c, nil)
	}
	return all, append(problems, more...)
}

// Find returns the command of a session that is not its agent's. With none of that name, its source is empty.
func (s *Steps) Find(session sessions.Session, name string) (found Command) {
	all, _ := s.Commands(session, protocol.Profile{}, nil)
	if i := slices.IndexFunc(all, func(c Command) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		found = all[i]
	}
	return found
}

// Expand works out what a prompt stands for. What has the form of a command and is none of Switchboard's stays as it is.
func (s *Steps) Expand(session sessions.Session, text string, editor *sessions.EditorContext) (extras sessions.Extras, err error) {
	if name, args, ok := Slash(text); ok {
		switch found := s.Find(session, name); {
		case found.Name == protocol.CopyCommand:
			return extras, fault.Invalid.Errorf("/copy is no prompt: command/run gives the last reply")
		case found.expand == nil:
			return sessions.Extras{Local: found.Source == protocol.PluginCommand}, nil
		default:
			extras.Sent, err = found.expand(args)
			if err != nil {
				return extras, err
			}
			text = extras.Sent
		}
	}
	described, err := describe(editor)
	if described != "" {
		extras.Sent, extras.Context = text+"\n\n"+described, shorten(*editor)
	}
	return extras, err
}

// Lacks says why a text that begins with a skill or a template would be sent as it is, or returns "".
func (s *Steps) Lacks(session sessions.Session, text string) string {
	name, _, isSlashed := Slash(text)
	if !isSlashed || s.Find(session, name).expand != nil {
		return ""
	}
	const trust = "if it is the workspace's own, read it and run `switchboard trust`"
	if strings.HasPrefix(name, "skill:") {
		return "there is no /" + name + ": " + trust
	}
	templates, _ := s.Library.Templates(session.Workspace, true)
	if slices.ContainsFunc(templates, func(t skills.Template) bool { return strings.EqualFold(t.Name, name) }) {
		return "the template /" + name + " is not in use: " + trust
	}
	return ""
}
