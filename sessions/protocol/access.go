package protocol

import "switchboard/sessions"

// AccessGet lets a client offer only what a machine would allow.
var AccessGet = define[AccessParams, Access](Spec{
	Name: "access/get", Role: sessions.Viewer, Route: OnMachine, Folders: OwnFolders,
	Doc: "Says what the caller may do on a machine, and in its sessions that are under some profiles. " +
		"The answer holds until that machine joins again, or its config.yaml changes.",
})

// AccessParams names a machine and some of its profiles.
type AccessParams struct {
	// The one that answers, if left out.
	Machine string `json:"machine,omitempty"`
	// A session's profiles, up to 100. For a session yet to be made, the chosen one and then the caller's own.
	Profiles []string `json:"profiles,omitempty"`
}

// Access is what a caller may do, as the machine sees that caller.
type Access struct {
	// What the profiles allow together, with the workspace as a real path. It is absent if the caller can have no
	// turn run under them: one is not defined, or their workspace is missing, in dispute or closed to the caller.
	Limits *Profile `json:"limits,omitempty"`
	// The modes that such a session can have, tightest first.
	Modes []sessions.Mode `json:"modes"`
	// Whether only the built-in agent can be held to the profiles.
	BuiltinOnly bool `json:"builtinOnly"`
	// Whether such a session may be given memories, and have them drawn from it.
	Memory bool `json:"memory"`
	// Whether the caller may prompt, answer and change such a session.
	Drive bool `json:"drive"`
	// Whether the caller may run commands there, and change files or branches, in the agent's place.
	ByHand bool `json:"byHand"`
	// Whether the caller may have terminals there.
	Terminals bool `json:"terminals"`
	// Whether the caller may attach images and files to a prompt there.
	Images bool `json:"images"`
	// Whether the caller may change what reaches many sessions: memories, skills and trust.
	Teach bool `json:"teach"`
	// Whether the caller may change the settings of the whole machine, and reload them.
	Configure bool `json:"configure"`
}
