package protocol

import (
	"time"

	"switchboard/sessions"
)

// The methods about a machine's agents.
var (
	AgentList = define[MachineParams, AgentsResult](Spec{
		Name: "agent/list", Role: sessions.Viewer, Route: OnMachine, Folders: OwnFolders,
		Doc: "Lists a machine's agents, available or not.",
	})
	AgentCheck = define[AgentParams, AgentResult](Spec{
		Name: "agent/check", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders, Profile: KeepsProfile,
		Doc: "Starts an agent and ends it again, to learn whether it is logged in.",
	})
	AgentInstall = define[InstallParams, AgentResult](Spec{
		Name: "agent/install", Role: sessions.Admin, Route: OnMachine,
		Doc: "Begins to install an agent from npm. `agent/list` shows the progress.",
	})
	AgentAddAccount = define[AccountParams, AgentResult](Spec{
		Name: "agent/addAccount", Role: sessions.Admin, Route: OnMachine,
		Doc: "Adds an agent that is a preset with a login of its own, and reloads `config.yaml`. It has yet to be logged in.",
	})
	SessionSwitchAccount = define[SwitchAccountParams, SessionResult](Spec{
		Name: "session/switchAccount", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Moves a session, between turns, to another agent of the same preset, which is given the conversation as text. " +
			"If a limit or a login holds the session, its work goes on.",
	})
)

// AgentsResult carries a machine's agents, and its defaults for new sessions and prompts.
type AgentsResult struct {
	Agents          []AgentInfo       `json:"agents"`
	DefaultAgent    string            `json:"defaultAgent,omitempty"`
	DefaultMode     sessions.Mode     `json:"defaultMode"`
	DefaultBehavior sessions.Behavior `json:"defaultBehavior"`
	// Set while config.yaml has no `default_mode`. A client then asks for one before its first session.
	ModeUnchosen bool `json:"modeUnchosen,omitempty"`
	// How long a deleted session stays in its trash.
	TrashSeconds int `json:"trashSeconds,omitempty"`
}

// AgentInfo describes an agent on one machine.
type AgentInfo struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// The preset whose program it is, if that is known. Agents with the same one can be each other's further accounts.
	Preset string `json:"preset,omitempty"`
	// Whether a session can be started with it. If not, `problem` says what to do.
	Available bool   `json:"available"`
	Problem   string `json:"problem,omitempty"`
	// Something that may make it fail, such as a Node.js that is older than its package declares.
	Warning string `json:"warning,omitempty"`
	// Set for an outside agent that is not known to report a cost, so that no budget of cost can stop it.
	NoCost bool `json:"noCost,omitempty"`
	// Its account's limits, as it last reported them since the daemon started.
	Quota []Quota `json:"quota,omitempty"`
	// For an agent from config.yaml, all false until it has been started once.
	Capabilities sessions.Capabilities `json:"capabilities"`
	// Absent until the agent has been started, as by `agent/check`, since the daemon was.
	LoggedIn *bool `json:"loggedIn,omitempty"`
	// What the agent calls its login, such as "Claude Max", if it has said.
	Login string `json:"login,omitempty"`
	// The variables with a provider's key that it was handed, because its `env` names them or it has no login.
	// Absent while it uses its own login.
	Keys []string `json:"keys,omitempty"`
	// The version that Switchboard installed, if it did.
	Version string `json:"version,omitempty"`
	// The npm package and version that `agent/install` installs, if there is one.
	Package string `json:"package,omitempty"`
	// The installation that is running, or the last one since the daemon started.
	Install *Installation `json:"install,omitempty"`
}

// Quota is how much of one of an account's limits is used.
type Quota struct {
	// What the agent calls it, such as "5-hour limit".
	Label       string    `json:"label"`
	UsedPercent float64   `json:"usedPercent"`
	ResetsAt    time.Time `json:"resetsAt,omitzero"`
	ReportedAt  time.Time `json:"reportedAt"`
}

// AccountParams describes a further account.
type AccountParams struct {
	Machine string `json:"machine,omitempty"`
	// Such as "claude".
	Preset string `json:"preset"`
	// The new agent's name, such as "claude-work".
	Name string `json:"name"`
}

// SwitchAccountParams names the agent under which a session is to go on.
type SwitchAccountParams struct {
	SessionID string `json:"sessionId"`
	Agent     string `json:"agent"`
}

// Installation is the state of one `agent/install`.
type Installation struct {
	Running  bool   `json:"running"`
	Progress string `json:"progress"`
	Error    string `json:"error,omitempty"`
}

// AgentParams names an agent.
type AgentParams struct {
	Machine string `json:"machine,omitempty"`
	Name    string `json:"name"`
}

// AgentResult carries an agent.
type AgentResult struct {
	Agent AgentInfo `json:"agent"`
}

// InstallParams names an agent to install.
type InstallParams struct {
	Machine string `json:"machine,omitempty"`
	Name    string `json:"name"`
	// The version that Switchboard was tested with, if left out.
	Version string `json:"version,omitempty"`
}
