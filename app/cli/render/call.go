package render

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/sessions"
)

const (
	// headingWidth is the most characters that a call or a request takes on a line of its own.
	headingWidth = 120
	// outputLines and outputWidth bound what is shown of a tool's output, unless all of it is asked for.
	outputLines = 5
	outputWidth = 200
)

// callHeading is the line that announces a call. It prefers the command to the title, which a model may have
// written. A team run's titles are no model's words, and name a gate's step and outcome.
func callHeading(tool sessions.Tool, teamRun bool) string {
	about := cmp.Or(tool.Command, tool.Title, tool.Name)
	if teamRun && tool.Name == string(sessions.GateStep) {
		about = tool.Title
	}
	if tool.Caller != nil {
		about = "[" + tool.Caller.Task + "] " + about
	}
	return "• " + terminal.Summary(about, headingWidth)
}

// callResult is a finished call's output, followed by its status unless it completed.
func callResult(tool sessions.Tool, verbose bool) string {
	text := callOutput(tool, verbose)
	if tool.Status != sessions.ToolCompleted {
		text += "  " + terminal.Line(string(tool.Status)) + "\n"
	}
	return text
}

func callOutput(tool sessions.Tool, verbose bool) string {
	text := strings.TrimRight(terminal.Prose(tool.Output), "\n")
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	cut := tool.Truncated["output"] != ""
	if !verbose {
		cut = cut || len(lines) > outputLines
		lines = lines[:min(len(lines), outputLines)]
		for i, line := range lines {
			if start := sessions.Cut(line, outputWidth); start != line {
				lines[i] = start + "…"
			}
		}
	}
	if cut {
		lines = append(lines, "…")
	}
	return output.Indent("    ", strings.Join(lines, "\n"))
}

func callDetails(tool sessions.Tool) string {
	var text strings.Builder
	for _, path := range tool.Paths {
		text.WriteString(terminal.Line(path) + "\n")
	}
	if tool.Command != "" {
		text.WriteString(output.Indent("", promptOf(tool)+tool.Command))
	}
	if tool.Diff != "" {
		text.WriteString(output.Indent("", tool.Diff))
	}
	if tool.Command == "" && tool.Diff == "" {
		text.WriteString(output.Indent("", tool.Name))
	}
	return text.String() + otherArguments(tool.Input, text.String())
}

// otherArguments lists the arguments that shown does not already hold. One of them may change what a
// command or an edit does.
func otherArguments(input json.RawMessage, shown string) string {
	var arguments map[string]json.RawMessage
	if len(input) == 0 {
		return ""
	}
	if json.Unmarshal(input, &arguments) != nil {
		return output.Indent("", string(input))
	}
	lines := map[string]bool{}
	for line := range strings.SplitSeq(shown, "\n") {
		lines[line] = true
		// A line also counts without the mark that a diff or a command has before it.
		lines[line[min(len(line), 1):]] = true
		lines[strings.TrimPrefix(line, "$ ")] = true
	}
	isNew := func(line string) bool { return !lines[line] }
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		var value string
		if json.Unmarshal(arguments[name], &value) != nil {
			value = string(arguments[name])
		} else if !slices.ContainsFunc(strings.Split(value, "\n"), isNew) {
			continue
		}
		text.WriteString(output.Indent("", name+": "+value))
	}
	return text.String()
}
