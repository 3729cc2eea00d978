package agent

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
	// Login is the file in that folder that holds its login.
	Login string
	// Variables names those of the daemon's that it keeps.
	Variables []string
	// Hosts are those of its model, each with its port. Quiet are those that it only reports to, which are refused unasked.
	Hosts, Quiet []string
	// Ignores, unless empty, is a .gitignore that has to exist in a protected folder, from the workspace.
	Ignores   string
	NotAsRoot bool
}
