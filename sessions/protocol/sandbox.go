package protocol

import "switchboard/sessions"

// SandboxStatus is the method about a machine's sandbox.
var SandboxStatus = define[MachineParams, SandboxState](Spec{
	Name: "sandbox/status", Role: sessions.Viewer, Route: OnMachine, Folders: OwnFolders,
	Doc: "Says whether a machine's sandbox passes its self-test. One that has not passed yet is tested again.",
})

// SandboxState is the result of that test.
type SandboxState struct {
	Ready bool `json:"ready"`
	// Why the mode `sandbox` is refused, and the remedy.
	Problem string `json:"problem,omitempty"`
}
