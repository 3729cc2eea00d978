package teams

import (
	"cmp"
	"strings"

	"switchboard/sessions"
)

// Prompts works out what a skill or a template at the start of a text stands for.
type Prompts interface {
	Expand(s sessions.Session, text string, editor *sessions.EditorContext) (sessions.Extras, error)
	Lacks(s sessions.Session, text string) (why string)
}

// lacking names the skills and templates that a run calls for, and that its members would not be given.
func (t *Teams) lacking(where sessions.Session, task string, steps []sessions.Step) (problems []string) {
	if why := t.Prompts.Lacks(where, task); why != "" {
		problems = append(problems, "in the task, "+why)
	}
	for _, step := range flatten(steps) {
		if why := t.Prompts.Lacks(where, step.Prompt); why != "" && step.Kind == sessions.AgentStep {
			problems = append(problems, "in the step "+step.Name+", "+why)
		}
	}
	return problems
}

// promptOf fills a step's prompt in. That and the task may each begin with a skill or a template, but a step's output is only text.
func (r *run) promptOf(step sessions.Step, memberID string) (string, error) {
	member, err := r.Store.Head(r.ctx, memberID)
	if err != nil {
		return "", err
	}
	task, err := r.expand(member.Session, r.plan.Task)
	if err != nil {
		return "", err
	}
	prompt := r.fill(cmp.Or(step.Prompt, "{{task}}"), task)
	if !strings.HasPrefix(strings.TrimSpace(step.Prompt), "/") {
		return prompt, nil
	}
	return r.expand(member.Session, prompt)
}

// expand looks in the origin too, since a member's worktree lacks what is not committed.
func (r *run) expand(member sessions.Session, text string) (string, error) {
	for _, where := range []sessions.Session{member, {Workspace: member.Origin()}} {
		extras, err := r.Prompts.Expand(where, text, nil)
		if err != nil || extras.Sent != "" {
			return extras.Sent, err
		}
	}
	return text, nil
}
