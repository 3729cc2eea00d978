package presets

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"time"
)

// LoggedCall is what a line of an agent's transcript says of a call: either its arguments or its result.
type LoggedCall struct {
	ID, Name string
	At       time.Time
	// Input is nil for a result, and Command is empty for a call of another tool too.
	Input   json.RawMessage
	Command string
	// WasBlocked is set if the agent's own sandbox has stopped it.
	WasBlocked bool
	Output     string
}

// codexBlocked matches the result of a command that failed before Codex had begun to report it.
var codexBlocked = regexp.MustCompile(`(?s)^Chunk ID: \w+\nWall time: 0\.0000 seconds\nProcess exited with code [1-9].*?\nOutput:\n(.*)`)

func codexLoggedCall(line []byte) (_ LoggedCall, isCall bool) {
	var record struct {
		Timestamp time.Time
		Payload   struct {
			Name, Arguments string
			CallID          string `json:"call_id"`
			Output          any
		}
	}
	if !bytes.Contains(line, []byte(`"payload":{"type":"function_call`)) || json.Unmarshal(line, &record) != nil {
		return LoggedCall{}, false
	}
	logged := LoggedCall{ID: record.Payload.CallID, Name: record.Payload.Name, At: record.Timestamp}
	var arguments struct{ Cmd string }
	if json.Unmarshal([]byte(record.Payload.Arguments), &arguments) == nil {
		logged.Input = json.RawMessage(record.Payload.Arguments)
		logged.Command = arguments.Cmd
	}
	output, _ := record.Payload.Output.(string)
	if found := codexBlocked.FindStringSubmatch(output); found != nil {
		logged.WasBlocked = true
		logged.Output = found[1]
	}
	return logged, true
}

var codexPatch = regexp.MustCompile(`(?s)^apply_patch <<['"](\w+)['"](\n.*\n)(\w+)$`)

// codexRuns is false for a command that is nothing but a patch, which Codex applies by itself and asks about as an edit.
func codexRuns(command string) bool {
	found := codexPatch.FindStringSubmatch(strings.TrimSpace(command))
	return found == nil || found[1] != found[3] || strings.Contains(found[2], "\n"+found[1]+"\n")
}
