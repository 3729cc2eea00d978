package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"switchboard/app/cli/terminal"
	"switchboard/sessions"
)

// whole returns a request with the full text of every field that its event carries only the start of.
func (c *connection) whole(ctx context.Context, request sessions.Interaction) (sessions.Interaction, error) {
	if request.Tool == nil {
		return request, nil
	}
	tool := *request.Tool
	request.Tool, tool.Truncated = &tool, maps.Clone(tool.Truncated)
	for field, blobID := range tool.Truncated {
		blob, err := c.Download(ctx, blobID)
		if err != nil {
			return request, fmt.Errorf("fetching the whole %s of request %s: %w", field, short(request.ID), err)
		}
		switch text := string(blob); field {
		case "plan":
			request.Plan = text
		case "input":
			tool.Input = blob
		case "title":
			tool.Title = text
		case "command":
			tool.Command = text
		case "cwd":
			tool.Cwd = text
		case "paths":
			tool.Paths = strings.Split(text, "\n")
		case "diff":
			tool.Diff = text
		case "output":
			tool.Output = text
		default:
			continue
		}
		delete(tool.Truncated, field)
	}
	return request, nil
}

// card is everything a person needs to decide on a request. A bar runs down its side, so that no
// line of the request can pass for one of ours.
func card(request sessions.Interaction, session sessions.Session, fleet fleet) string {
	var body strings.Builder
	folder := session.Workspace
	switch tool := request.Tool; {
	case request.Kind == sessions.PlanKind:
		body.WriteString(indent("", request.Plan))
	case request.Kind == sessions.QuestionKind:
		for _, question := range request.Questions {
			body.WriteString(questionText(question))
		}
	case tool != nil:
		folder = cmp.Or(tool.Cwd, folder)
		body.WriteString(toolText(*tool))
	}

	foot := fmt.Sprintf("%s on %s in %s", session.Agent, fleet.label(session), folder)
	if !request.ExpiresAt.IsZero() {
		foot += ", expires at " + fleet.clock(session, request.ExpiresAt).Local().Format(time.TimeOnly)
	}
	head := fmt.Sprintf("%s %s: %s", request.Kind, short(request.ID), request.Title)
	return "┌ " + terminal.Line(head) + "\n" + indent("│ ", terminal.Text(body.String())) + grounds(request) + "└ " + terminal.Line(foot) + "\n"
}

// grounds is what a card adds to the request itself: how a plan has changed, and what the rules make of a call.
func grounds(request sessions.Interaction) string {
	var text strings.Builder
	if request.PlanDiff != "" {
		text.WriteString("├ changed since the last plan\n" + indent("│ ", terminal.Text(request.PlanDiff)))
	}
	say := func(line string) { text.WriteString("├ " + terminal.Line(line) + "\n") }
	coverage := cmp.Or(request.Coverage, &sessions.Coverage{})
	if slices.ContainsFunc(coverage.Parts, func(part sessions.CoveredPart) bool { return part.Action != "" }) {
		words := map[sessions.RuleAction]string{"": "no rule:", sessions.RuleAllow: "allowed:", sessions.RuleAsk: "asks:   ", sessions.RuleDeny: "denied: "}
		for _, part := range coverage.Parts {
			say(words[part.Action] + " " + terminal.Summary(part.Text, summaryWidth))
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

func toolText(tool sessions.Tool) string {
	var text strings.Builder
	for _, path := range tool.Paths {
		text.WriteString(terminal.Line(path) + "\n")
	}
	if tool.Command != "" {
		text.WriteString(indent("", "$ "+tool.Command))
	}
	if tool.Diff != "" {
		text.WriteString(indent("", tool.Diff))
	}
	if tool.Command == "" && tool.Diff == "" {
		text.WriteString(indent("", tool.Name))
	}
	return text.String() + otherArguments(tool.Input, text.String())
}

// otherArguments lists the arguments that shown does not already hold. One of them may change what a
// command or an edit does.
func otherArguments(input json.RawMessage, shown string) string {
	var arguments map[string]json.RawMessage
	if json.Unmarshal(input, &arguments) != nil {
		if len(input) == 0 {
			return ""
		}
		return indent("", string(input))
	}
	lines := map[string]bool{}
	for line := range strings.SplitSeq(shown, "\n") {
		// Also without the mark that a diff or a command has before it.
		lines[line], lines[line[min(len(line), 1):]], lines[strings.TrimPrefix(line, "$ ")] = true, true, true
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		var value string
		if json.Unmarshal(arguments[name], &value) != nil {
			value = string(arguments[name])
		} else if !slices.ContainsFunc(strings.Split(value, "\n"), func(line string) bool { return !lines[line] }) {
			continue
		}
		text.WriteString(indent("", name+": "+value))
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
