package protocol

import (
	"switchboard/sessions"
)

// The methods that restart the daemon.
var (
	HubCheckRestart = define[ProgramParams, RestartState](Spec{
		Name: "hub/checkRestart", Role: sessions.Admin, Route: Here,
		Doc: "Says whether a restart would upgrade the daemon, and what it would wait for.",
	})
	HubRestart = define[RestartParams, RestartState](Spec{
		Name: "hub/restart", Role: sessions.Admin, Route: Here,
		Doc: "Has the daemon restart once it is idle, with the same flags and environment. It returns at once, and " +
			"refuses a program that is older than the daemon. If the program does not start, the daemon goes on as the old one.",
	})
	HubCancelRestart = define[None, None](Spec{
		Name: "hub/cancelRestart", Role: sessions.Admin, Route: Here,
		Doc: "Calls off a restart that is still waiting, if there is one.",
	})
)

// ProgramParams names the program that is to take over.
type ProgramParams struct {
	// An absolute path on the daemon's machine, which only a caller with the owner's token may give. If left out, it is
	// the file from which the daemon was started, as that is now.
	Program string `json:"program,omitempty"`
}

// RestartState says what a restart would do.
type RestartState struct {
	// That of the program that would take over.
	Version string `json:"version"`
	// Whether that is newer than the daemon's.
	Newer bool `json:"newer"`
	// Whether a restart has been asked for.
	Pending bool `json:"pending"`
	// How many sessions it has to wait for: this machine's with a running turn, a pending interaction,
	// background work, or slow work such as a commit. A terminal in which a command is running counts as one.
	AtWork int `json:"atWork"`
	// For each session with background work: its name, and its agent's timers and running commands. Then each such terminal.
	Background []string `json:"background,omitempty"`
	// Set if the last restart came back to this daemon's program: which program did not start, and why.
	Failure string `json:"failure,omitempty"`
}

// RestartParams asks for a restart.
type RestartParams struct {
	ProgramParams
	// Do not wait until the daemon is idle: its running turns end as `interrupted`.
	Now bool `json:"now,omitempty"`
}
