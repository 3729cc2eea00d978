package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"switchboard/sessions"
	"switchboard/sessions/blobs"
)

// LongSessionOutput is the content of the one blob of a session from ImportLong, to which its first entry refers.
const LongSessionOutput = "all of the output"

// ImportLong imports a session whose log has about some kilobytes, most of them a word that is repeated.
func (o *Operator) ImportLong(kilobytes int, word string) *Session {
	o.T.Helper()
	output := blobs.ID([]byte(LongSessionOutput))
	tool := &sessions.Tool{Title: "A command", Status: sessions.ToolCompleted, Truncated: map[string]string{"output": output}}
	a := sessions.Archive{
		Format:  sessions.ArchiveFormat,
		Session: sessions.Session{Agent: "scripted", Workspace: o.Workspace, Mode: sessions.ModeAsk, LeafID: "tool"},
		Entries: []sessions.Entry{{ID: "tool", Kind: sessions.ToolEntry, Tool: tool}},
		Blobs:   map[string][]byte{output: []byte(LongSessionOutput)},
	}
	text := strings.Repeat(word+" ", 3700/(len(word)+1))
	for i := range kilobytes / 4 {
		id := fmt.Sprint(i)
		a.Entries = append(a.Entries, sessions.Entry{ID: id, ParentID: a.Session.LeafID, Kind: sessions.UserEntry, Text: text})
		a.Session.LeafID = id
	}
	file, err := json.Marshal(a)
	Must(o.T, err)
	upload, err := o.Upload(o.T.Context(), "application/json", bytes.NewReader(file))
	Must(o.T, err)
	return o.Made("session/import", Params{"blobId": upload})
}
