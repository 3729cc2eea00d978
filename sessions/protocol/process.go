package protocol

import (
	"time"

	"switchboard/sessions"
)

// The methods about what sessions have running, and its ports.
var (
	ProcessList = define[SessionParams, ProcessesResult](Spec{
		Name: "process/list", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Lists the commands that a session has running, oldest first, whoever started them. " +
			"Those of its terminals are left out for a caller that can have none.",
	})
	ProcessListAll = define[MachineParams, ProcessesResult](Spec{
		Name: "process/listAll", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders, Profile: KeepsProfile,
		Doc: "Does the same for all of a machine's sessions that the caller may drive.",
	})
	ProcessLog = define[ProcessParams, LogResult](Spec{
		Name: "process/log", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Reads the last 64 KiB of what a process has written to a file or to one of the session's terminals.",
	})
	ProcessStop = define[ProcessParams, None](Spec{
		Name: "process/stop", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Asks a process and all that it has started to end, and kills what is left after 3 seconds.",
	})
	PortConnect = define[ConnectPortParams, StreamResult](Spec{
		Name: "port/connect", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Offers a byte stream that is a TCP connection to a port, in the sandbox too. " +
			"It is `not_found` unless one of the session's own processes listens there.",
	})
	PreviewOpen = define[PortParams, PreviewLink](Spec{
		Name: "preview/open", Role: sessions.Operator, Route: Here, Profile: KeepsProfile, Passive: true,
		Doc: "Returns a secret address on the hub's loopback, with an origin of its own, that shows what a session serves on a port. " +
			"It is for a caller on the hub's machine, and lasts until that is revoked or the daemon stops.",
	})
)

// Process is a command that is running, with all that it has started.
type Process struct {
	// It is never that of an earlier process.
	ID        string `json:"id"`
	SessionID string `json:"sessionId"`
	PID       int    `json:"pid"`
	// A shell or a sandbox is named by what runs in it. It is cut at 1,000 bytes.
	Command   string        `json:"command"`
	Source    ProcessSource `json:"source"`
	StartedAt time.Time     `json:"startedAt"`
	// The name of its run command.
	Script string `json:"script,omitempty"`
	// The terminal that it came from, while that is open.
	TerminalID string `json:"terminalId,omitempty"`
	// The TCP ports on which it listens, in order.
	Ports []int `json:"ports"`
	// The sum of its processes' resident bytes.
	Memory int64 `json:"memory"`
	// Whether `process/log` has something to read.
	HasLog bool `json:"hasLog"`
}

// ProcessSource says who started a process.
type ProcessSource string

// The sources. A turn's is a command that the turn waits for, such as an operator's or the built-in agent's.
const (
	FromAgent    ProcessSource = "agent"
	FromTurn     ProcessSource = "turn"
	FromScript   ProcessSource = "script"
	FromTerminal ProcessSource = "terminal"
)

// ProcessesResult carries processes.
type ProcessesResult struct {
	Processes []Process `json:"processes"`
}

// ProcessParams names a process.
type ProcessParams struct {
	SessionID string `json:"sessionId"`
	ProcessID string `json:"processId"`
}

// LogResult carries the end of a log, without its colours and other escapes.
type LogResult struct {
	Text string `json:"text"`
}

// PortParams names a port of a session.
type PortParams struct {
	SessionID string `json:"sessionId"`
	Port      int    `json:"port"`
}

// ConnectPortParams asks for a connection to a port.
type ConnectPortParams struct {
	PortParams
	// Each direction is in HTTP's chunked coding, without a trailer. The last chunk ends that direction alone.
	Chunked bool `json:"chunked,omitempty"`
}

// PreviewLink is where a browser on this machine finds a preview.
type PreviewLink struct {
	URL string `json:"url"`
}
