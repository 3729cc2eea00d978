package protocol

import (
	"time"

	"switchboard/sessions"
)

// The methods about a person's terminals.
var (
	TerminalList = define[SessionParams, TerminalsResult](Spec{
		Name: "terminal/list", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Lists a session's terminals, oldest first. Like each method about them, it is refused where the caller can have none.",
	})
	TerminalOpen = define[OpenTerminalParams, Terminal](Spec{
		Name: "terminal/open", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Starts the user's shell in the session's workspace, outside any sandbox. A session can have 16, and a machine 64. " +
			"It lasts until the shell ends, the session goes to the trash or the daemon stops.",
	})
	TerminalAttach = define[TerminalParams, StreamResult](Spec{
		Name: "terminal/attach", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Offers a byte stream, which takes keys. It gives what draws the scrollback and the screen on an empty terminal of " +
			"the same size, and then the output. A reader that falls 256 KiB behind is sent a reset and the screen instead.",
	})
	TerminalResize = define[ResizeTerminalParams, None](Spec{
		Name: "terminal/resize", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Sets a terminal's size, for all who are attached.",
	})
	TerminalClose = define[TerminalParams, None](Spec{
		Name: "terminal/close", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Hangs a terminal up, which ends its shell and that shell's jobs.",
	})
	AgentLogin = define[LoginParams, StreamResult](Spec{
		Name: "agent/login", Role: sessions.Admin, Route: OnMachine,
		Doc: "Offers a byte stream with a terminal that runs an agent's own login. Each ends with the other.",
	})
	LinkSetTerminals = define[SetTerminalsParams, JoinedHub](Spec{
		Name: "link/setTerminals", Role: sessions.Admin, Route: Here,
		Doc: "Gives or refuses terminals on this machine to a hub that it has joined. The link is made again, which ends its streams.",
	})
)

// Terminal is a shell that is running.
type Terminal struct {
	ID string `json:"id"`
	// It is the lowest that was free in its session, from 1.
	Number int `json:"number"`
	// The device that opened it.
	OpenedBy string    `json:"openedBy"`
	OpenedAt time.Time `json:"openedAt"`
	// Whether a command is running in its foreground. On Windows that is not known, and it is always set.
	Busy bool `json:"busy"`
}

// TerminalsResult carries a session's terminals.
type TerminalsResult struct {
	Terminals []Terminal `json:"terminals"`
}

// TerminalSize is in characters. It has from 2 to 500 columns, and from 2 to 200 rows.
type TerminalSize struct {
	Columns int `json:"columns"`
	Rows    int `json:"rows"`
}

// MostColumns and MostRows bound a terminal.
const MostColumns, MostRows = 500, 200

// OpenTerminalParams asks for a new terminal.
type OpenTerminalParams struct {
	SessionID string `json:"sessionId"`
	// A UUID, with which the call can be repeated while that terminal is open.
	TerminalID string `json:"terminalId,omitempty"`
	TerminalSize
}

// TerminalParams names a terminal.
type TerminalParams struct {
	SessionID  string `json:"sessionId"`
	TerminalID string `json:"terminalId"`
}

// ResizeTerminalParams gives a terminal a size.
type ResizeTerminalParams struct {
	SessionID  string `json:"sessionId"`
	TerminalID string `json:"terminalId"`
	TerminalSize
}

// LoginParams names an agent on a machine.
type LoginParams struct {
	Machine string `json:"machine,omitempty"`
	Name    string `json:"name"`
	// Log in for the sandbox, which has a login of its own.
	Sandbox bool `json:"sandbox,omitempty"`
	TerminalSize
}

// SetTerminalsParams names a hub that this machine has joined.
type SetTerminalsParams struct {
	// Its name or id. It may be left out if there is only one.
	Hub     string `json:"hub,omitempty"`
	Allowed bool   `json:"allowed"`
}
