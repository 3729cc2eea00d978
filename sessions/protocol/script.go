package protocol

import "switchboard/sessions"

// The methods about a folder's .switchboard/worktree.yaml, and the commands in it.
var (
	ScriptList = define[SessionParams, ScriptsResult](Spec{
		Name: "script/list", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Lists the run commands in the `worktree.yaml` of a session's origin, and any other that still has a terminal.",
	})
	ScriptStart = define[StartScriptParams, Script](Spec{
		Name: "script/start", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Starts one in a terminal of its own, unless it is running. It holds up no turn. " +
			"It is `forbidden` if it needs an approval that the call does not give, or if a rule denies it.",
	})
	ScriptStop = define[ScriptParams, None](Spec{
		Name: "script/stop", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Ends one with all that it has started, and closes its terminal.",
	})
	WorktreeGetConfig = define[WorkspaceParams, WorktreeConfig](Spec{
		Name: "worktree/config", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders, Profile: KeepsProfile,
		Doc: "Says what a new worktree of a folder would copy and run, or suggests a `worktree.yaml` where there is none.",
	})
	WorktreeInit = define[InitWorktreeParams, WorktreeConfig](Spec{
		Name: "worktree/init", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders,
		Doc: "Writes a folder's `worktree.yaml`, unless it has one. This approves none of its commands.",
	})
)

// ConfiguredCommand is a shell line in a worktree.yaml.
type ConfiguredCommand struct {
	// Its key under `run`, or else `teardown`.
	Name    string `json:"name"`
	Command string `json:"command"`
}

// Script is such a command as it would run now.
type Script struct {
	ConfiguredCommand
	// Set if it runs only once a person has seen the command, and sent it back as approved.
	NeedsApproval bool `json:"needsApproval"`
	// Whether it runs in the sandbox.
	Sandboxed bool `json:"sandboxed"`
	Running   bool `json:"running"`
	// Its output, for `terminal/attach`. That stays after it has ended by itself. Only a caller that may have terminals can type into it.
	TerminalID string `json:"terminalId,omitempty"`
	// How it has ended by itself, such as `exit status 1`.
	Outcome string `json:"outcome,omitempty"`
}

// ScriptsResult carries a session's run commands.
type ScriptsResult struct {
	Scripts []Script `json:"scripts"`
	// Why the file could not be read.
	Problem string `json:"problem,omitempty"`
}

// ScriptParams names a run command.
type ScriptParams struct {
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
}

// StartScriptParams names a run command that is to be started.
type StartScriptParams struct {
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	// The command as a person saw and approved it. It counts only if the file still has just that.
	Approve string `json:"approve,omitempty"`
}

// WorktreeConfig is what a folder's worktree.yaml says.
type WorktreeConfig struct {
	// Where the file is, or would be.
	Path   string `json:"path"`
	Exists bool   `json:"exists"`
	// The files that `copy` names now, from the repository's top folder.
	Copy     []string            `json:"copy"`
	Setup    string              `json:"setup,omitempty"`
	Run      []ConfiguredCommand `json:"run"`
	Teardown string              `json:"teardown,omitempty"`
	// Where there is no file, the text of one, made from the folder's lockfiles, ignored `.env` files and `dev` script.
	Suggestion string `json:"suggestion,omitempty"`
}

// InitWorktreeParams gives a folder its worktree.yaml.
type InitWorktreeParams struct {
	Machine   string `json:"machine,omitempty"`
	Workspace string `json:"workspace"`
	Text      string `json:"text"`
}
