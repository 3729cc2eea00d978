package cli

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

// editorFlags says what an editor shows, for the agent to be told with a prompt.
type editorFlags struct{ file, activeFile, selection string }

func (e *editorFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&e.file, "editor-context", "", "tell the agent what is in this JSON `FILE`: activeFile, openFiles, selection and diagnostics")
	flags.StringVar(&e.activeFile, "active-file", "", "tell the agent that your editor shows this `PATH`")
	flags.StringVar(&e.selection, "selection", "", "tell the agent that this `TEXT` is selected in your editor")
}

// read returns nil if no flag was given. The other flags win over the file.
func (e *editorFlags) read() (shown *sessions.EditorContext, _ error) {
	if *e == (editorFlags{}) {
		return shown, nil
	}
	shown = &sessions.EditorContext{}
	if e.file != "" {
		text, err := readText(e.file)
		if err != nil {
			return nil, err
		}
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.DisallowUnknownFields()
		// Unmarshal also refuses what follows the first value.
		if err := cmp.Or(json.Unmarshal([]byte(text), new(any)), decoder.Decode(shown)); err != nil {
			return nil, fault.Invalid.Errorf("%s must hold one JSON object with activeFile, openFiles, selection or diagnostics (%v)", e.file, err)
		}
	}
	if shown.ActiveFile = cmp.Or(e.activeFile, shown.ActiveFile); e.selection != "" {
		shown.Selection = &sessions.Selection{Text: e.selection}
	}
	return shown, nil
}

// editorBrief is the line under a prompt that came with an editor's context.
func editorBrief(shown *sessions.EditorContext) string {
	if shown == nil {
		return ""
	}
	var parts []string
	if shown.ActiveFile != "" {
		parts = append(parts, shown.ActiveFile)
	}
	if n := len(shown.OpenFiles); n > 0 {
		parts = append(parts, english.Plural(n, "open file", ""))
	}
	if shown.Selection != nil {
		parts = append(parts, "a selection")
	}
	if n := len(shown.Diagnostics); n > 0 {
		parts = append(parts, english.Plural(n, "diagnostic", ""))
	}
	return "\n[editor: " + strings.Join(parts, ", ") + "]"
}
