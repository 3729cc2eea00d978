package acp

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/sessions"
)

// call is a tool call, merged from the patches in which it arrives.
type call struct {
	sessions.Tool
	locations []string
	diffs     []sdk.ToolCallContentDiff
	// placed is set once the diffs hold whole files in place of the agent's snippets.
	placed bool
	// replacement is kept, since a request for permission may come with another form of the input.
	replacement replacement
	// began is when its command may have started at the earliest, if it has one.
	began time.Time
	// described is the text that came before it ran, which is no output.
	described string
	terminal  strings.Builder
	// images are those of its result, in base64.
	images []string
}

// toolUpdate merges a patch and reports the call, which a child session makes if one is named. The caller holds mu.
func (c *conversation) toolUpdate(u sdk.ToolCallUpdate, begins bool, childID string) {
	// Agents go on reporting on a call that has ended, or whose turn has.
	id := string(u.ToolCallId)
	known := c.calls[id]
	if !begins && (known == nil && u.Title.IsUnset() || known != nil && known.Finished()) {
		return
	}
	if known == nil {
		c.refusals.last = ""
		c.noteOtherCall(id)
	}
	t := c.merge(u)
	if t.Status == sessions.ToolFailed && c.activity.isCanceled {
		t.Status = sessions.ToolStopped
	}
	c.readSubagent(u, t)
	c.placeInTree(id, t, childID)
	if t.Status == sessions.ToolCompleted && !c.options.Replay {
		t.compareWithEdited(c.options)
	}
	c.report(id, t)
}

// report tells the host of a call, and keeps no more than the status of one that has finished.
func (c *conversation) report(id string, t *call) {
	if t.Finished() {
		c.showImages(id, t)
	}
	c.host.Tool(id, t.Tool)
	c.todosOf(t)
	if t.Finished() {
		*t = call{Tool: sessions.Tool{Status: t.Status}}
	}
}

func (c *conversation) merge(u sdk.ToolCallUpdate) *call {
	t := c.calls[string(u.ToolCallId)]
	if t == nil || t.Finished() {
		t = &call{Tool: sessions.Tool{Kind: sessions.ToolOther, Status: sessions.ToolPending}}
		c.calls[string(u.ToolCallId)] = t
	}
	t.Title = cmp.Or(valueOf(u.Title), t.Title)
	if kind := sessions.ToolKind(valueOf(u.Kind)); slices.Contains([]sessions.ToolKind{
		sessions.ToolRead, sessions.ToolSearch, sessions.ToolEdit, sessions.ToolDelete, sessions.ToolMove,
		sessions.ToolExecute, sessions.ToolFetch, sessions.ToolThink, sessions.ToolSwitchMode,
	}, kind) {
		t.Kind = kind
	} else if kind != "" {
		t.Kind = sessions.ToolOther
	}
	t.Name = cmp.Or(valueOf(u.Name), t.Name, firstName(u), string(t.Kind))
	t.Status = cmp.Or(map[sdk.ToolCallStatus]sessions.ToolStatus{
		"pending": sessions.ToolPending, "in_progress": sessions.ToolRunning,
		"completed": sessions.ToolCompleted, "failed": sessions.ToolFailed, "cancelled": sessions.ToolStopped,
	}[valueOf(u.Status)], t.Status)
	if input := valueOf(u.RawInput); len(input) > len("{}") {
		t.Input = json.RawMessage(strings.ToValidUTF8(string(input), "\uFFFD"))
	}
	if locations := valueOf(u.Locations); len(locations) > 0 {
		t.locations = nil
		for _, location := range locations {
			t.locations = append(t.locations, location.Path)
		}
	}
	t.readContent(valueOf(u.Content))
	t.readOutput(valueOf(u.RawOutput), valueOf(u.Meta))
	t.readInput()
	if t.Kind == sessions.ToolExecute || t.Command != "" {
		c.noteCommand(t)
	}
	news := callNewsIn(valueOf(u.Meta), t.Input)
	c.noteTimers(news)
	c.placeInTree(string(u.ToolCallId), t, cmp.Or(news.Parent, c.callOfAlias(news.ParentAlias)))
	return t
}

func valueOf[T any](patch sdk.Patch[T]) T {
	value, _ := patch.Value()
	return value
}

func (t *call) readContent(content []sdk.ToolCallContent) {
	var (
		texts  []string
		diffs  []sdk.ToolCallContentDiff
		images []string
	)
	for _, item := range content {
		switch {
		case item.Diff != nil:
			diffs = append(diffs, *item.Diff)
		case item.Content != nil && item.Content.Content.Image != nil:
			images = append(images, item.Content.Content.Image.Data)
		case item.Content != nil:
			texts = append(texts, textOf(item.Content.Content))
		}
	}
	if images != nil {
		t.images = images
	}
	// What an agent says of an edit once it is made is no better than what was found on disk before.
	if diffs != nil && (!t.placed || t.Status == sessions.ToolPending) {
		t.diffs = diffs
		t.placed = false
		t.renderDiff()
	}
	if text := paragraphs(texts...); t.Status == sessions.ToolPending {
		t.described = cmp.Or(text, t.described)
	} else {
		t.Output = cmp.Or(text, t.Output)
	}
}

// readOutput prefers a command's streamed output, then a plain result, to content dressed up as Markdown.
func (t *call) readOutput(raw json.RawMessage, meta sdk.Meta) {
	for _, key := range []string{"terminal_output", "terminal_output_delta"} {
		var piece struct{ Data string }
		if meta.Get(key, &piece) == nil && t.terminal.Len() < messageLimit {
			t.terminal.WriteString(piece.Data)
		}
	}
	if images, rest := imagesInResult(raw); images != nil {
		t.images = images
		t.Output = rest
	}
	var plain string
	switch {
	case t.images != nil:
		// The raw result has them too.
	case t.terminal.Len() > 0:
		t.Output = t.terminal.String()
	case json.Unmarshal(raw, &plain) == nil:
		t.Output = cmp.Or(plain, t.Output)
	case t.Output == "" && t.Diff == "":
		t.Output = string(raw)
	}
}

// readInput finds the command, and every path that the call names in any way, since policy has to see them all.
func (t *call) readInput() {
	var input map[string]any
	// Input that is no object names nothing.
	_ = json.Unmarshal(t.Input, &input)
	if found := replacementIn(input); found.isSnippet && found != t.replacement {
		t.replacement = found
		t.renderDiff()
	}
	t.Cwd = cmp.Or(text(input["cwd"]), text(input["workdir"]))
	if command := cmp.Or(commandLine(input["command"]), commandLine(input["cmd"])); !repeatsInQuotes(input, command, t.Command) {
		t.Command = command
	}
	if t.Kind == sessions.ToolExecute && t.Input == nil {
		t.Command = t.Title
	}
	if t.Command != "" {
		t.Description = cmp.Or(text(input["description"]), text(input["justification"]), t.Description)
	}
	paths := slices.Clone(t.locations)
	for _, diff := range t.diffs {
		paths = append(paths, diff.Path)
	}
	paths = append(paths, pathsIn(input, false)...)
	t.Paths = nil
	seen := map[string]bool{"": true}
	for _, path := range paths {
		if !seen[path] {
			seen[path], t.Paths = true, append(t.Paths, path)
		}
	}
}

var pathKey = regexp.MustCompile(`(?i)(path|paths|^file|^files|filename|^dir|directory|` +
	`^source|^src|^from|^destination|^dest|^dst|^target|^to|root)$`)

// pathsIn collects the strings that stand, at any depth, under a name such as path or move_path.
func pathsIn(value any, named bool) (paths []string) {
	switch value := value.(type) {
	case string:
		if named {
			return []string{value}
		}
	case []any:
		for _, item := range value {
			paths = append(paths, pathsIn(item, named)...)
		}
	case map[string]any:
		for key, item := range value {
			paths = append(paths, pathsIn(item, pathKey.MatchString(key))...)
		}
		slices.Sort(paths)
	}
	return paths
}

func text(value any) string {
	s, _ := value.(string)
	return s
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// commandLine takes a line as it is, and quotes a list of words as a shell would need them.
func commandLine(command any) string {
	list, _ := command.([]any)
	words := make([]string, len(list))
	for i, word := range list {
		words[i] = text(word)
		if !plainWord.MatchString(words[i]) {
			words[i] = "'" + strings.ReplaceAll(words[i], "'", `'\''`) + "'"
		}
	}
	return cmp.Or(text(command), strings.Join(words, " "))
}

// paragraphs joins the texts that are not empty.
func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), "\n\n")
}
