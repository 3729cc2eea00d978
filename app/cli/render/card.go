package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/sessions"
)

// Card is everything a person needs to decide on a request. A bar runs down its side, so that no
// line of the request can pass for one of ours.
func Card(request sessions.Interaction, session sessions.Session, fleet connection.Fleet) string {
	var body strings.Builder
	folder := session.Workspace
	switch tool := request.Tool; {
	case request.Kind == sessions.PlanKind:
		body.WriteString(output.Indent("", request.Plan))
	case request.Kind == sessions.QuestionKind:
		for _, question := range request.Questions {
			body.WriteString(questionText(question))
		}
		if request.Halt != nil {
			body.WriteString("  (to leave it stopped, reject this)\n")
		}
	case tool != nil:
		folder = cmp.Or(tool.Cwd, folder)
		body.WriteString(callDetails(*tool))
	}

	foot := fmt.Sprintf("%s on %s in %s", session.Agent, fleet.Label(session), folder)
	if !request.ExpiresAt.IsZero() {
		layout := time.TimeOnly
		if request.ExpiresAt.After(request.CreatedAt.Add(12 * time.Hour)) {
			layout = time.DateTime
		}
		foot += ", expires at " + fleet.Clock(session, request.ExpiresAt).Local().Format(layout)
	}
	head := fmt.Sprintf("%s %s: %s", request.Kind, output.ShortID(request.ID), request.Title)
	return "┌ " + terminal.Line(head) + "\n" +
		output.Indent("│ ", terminal.Text(body.String())) +
		grounds(request) +
		"└ " + terminal.Line(foot) + "\n"
}

// grounds is what a card adds to the request itself: how a plan has changed, and what the rules make of a call.
func grounds(request sessions.Interaction) string {
	var text strings.Builder
	if request.PlanDiff != "" {
		text.WriteString("├ changed since the last plan\n" + output.Indent("│ ", terminal.Text(request.PlanDiff)))
	}
	say := func(line string) { text.WriteString("├ " + terminal.Line(line) + "\n") }
	if tool := request.Tool; tool != nil && tool.Caller != nil {
		say("asked by the subagent for: " + tool.Caller.Task)
	}
	if tool := request.Tool; tool != nil && tool.Description != "" {
		say("in the agent's words: " + tool.Description)
	}
	coverage := cmp.Or(request.Coverage, &sessions.Coverage{})
	if slices.ContainsFunc(coverage.Parts, func(part sessions.CoveredPart) bool { return part.Action != "" }) {
		words := map[sessions.RuleAction]string{
			"":                 "no rule:",
			sessions.RuleAllow: "allowed:",
			sessions.RuleAsk:   "asks:   ",
			sessions.RuleDeny:  "denied: ",
		}
		for _, part := range coverage.Parts {
			say(words[part.Action] + " " + terminal.Summary(part.Text, output.SummaryWidth))
		}
	}
	if coverage.Obstacle != "" {
		say("no rule allows it, since " + coverage.Obstacle)
	}
	if request.AskedBy != nil {
		say("asked because of the rule " + request.AskedBy.Name)
	}
	return text.String()
}

func questionText(question sessions.Question) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n", question.ID, question.Text)
	for i, option := range question.Options {
		fmt.Fprintf(&text, "  %d. %s", i+1, option.Label)
		if option.Description != "" {
			text.WriteString(": " + option.Description)
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "  (%s)\n", questionHint(question))
	return text.String()
}

func questionHint(question sessions.Question) string {
	hint := "pick one"
	switch {
	case len(question.Options) == 0:
		hint = cmp.Or(question.Format, "your own words")
	case question.Multiple:
		hint = "pick any"
	}
	if len(question.Options) > 0 && question.FreeText {
		hint += ", or your own words"
	}
	if !question.Required {
		hint += "; optional"
	}
	return hint
}
