package agent

import (
	"net/http"
	"os"
	"regexp"
)

// Sandbox is the one that an agent's programs run in.
type Sandbox interface {
	// Open opens a file for reading, by the absolute path that it has inside.
	Open(path string) (*os.File, error)
	// Transcripts opens the folder that has the session's own part of the agent's state.
	Transcripts() (*os.Root, error)
	// SetScreen says what answers when a hook in there puts a call to the rules.
	SetScreen(http.HandlerFunc)
	// Bring copies in a conversation that the agent has had outside or in another session, and reports whether there was one.
	// Given the id of a reply, it copies nothing that came after that reply's turn.
	Bring(ref, lastReply string) bool
}

// Containment is what a sandbox makes of a request.
type Containment struct {
	// Holds is set if the call would run inside it.
	Holds bool
	// Loss names what the call would destroy there for good.
	Loss string
	// Guarded is set if the call would not run inside, and edits what cannot be written there.
	Guarded bool
}

// Program is an agent that runs as a process of its own, all of which a sandbox can hold.
type Program interface {
	Needs() Needs
}

// Needs is what such an agent has to have in a sandbox. Paths are absolute.
type Needs struct {
	// Readable has its program, and its settings and instructions.
	Readable []string
	// State is the folder with its login and its conversations, in whose place it gets one of its own. It may be empty.
	State string
	// Transcripts names the folders and .jsonl files in it that hold conversations, and Env has the settings that put more of those there.
	Transcripts, Env []string
	// Conversation is a glob for the files of one in that folder, with %s for its id.
	Conversation string
	// Continues, unless nil, finds in such a file's first line the id of the conversation that has its beginning, and
	// how many bytes that is. TurnEnd, unless nil, matches the line that follows a turn's reply and ends the turn.
	Continues, TurnEnd *regexp.Regexp
	// Variables names those of the daemon's that it keeps.
	Variables []string
	// Hosts are those of its model, each with its port. Quiet are those that it only reports to, which are refused unasked.
	Hosts, Quiet []string
	// Ignores, unless empty, is a .gitignore that has to exist in a protected folder, from the workspace.
	Ignores   string
	NotAsRoot bool
}
