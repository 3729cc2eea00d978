package protocol

import (
	"cmp"
	"slices"
	"strings"

	"switchboard/sessions"
)

// The methods about config.yaml and its profiles.
var (
	ProfileList = define[MachineParams, ProfilesResult](Spec{
		Name: "profile/list", Role: sessions.Viewer, Route: OnMachine, Folders: OwnFolders,
		Doc: "Lists the execution profiles in a machine's config.yaml.",
	})
	ConfigReload = define[MachineParams, ReloadResult](Spec{
		Name: "config/reload", Role: sessions.Admin, Route: OnMachine,
		Doc: "Reads config.yaml at once, which the daemon otherwise does within two seconds of a change. Live sessions follow " +
			"it from their next turn. A file with a fault changes nothing.",
	})
	ConfigSetDefaultMode = define[DefaultModeParams, None](Spec{
		Name: "config/setDefaultMode", Role: sessions.Admin, Route: OnMachine,
		Doc: "Saves `default_mode` in a machine's config.yaml, whose other lines stay as they are, and reloads that.",
	})
)

// ProfilesResult carries a machine's execution profiles, by name.
type ProfilesResult struct {
	Profiles map[string]Profile `json:"profiles"`
}

// Profile is a restriction in config.yaml. What it leaves out is not restricted.
type Profile struct {
	// The only tools that the built-in agent has, and none if it is empty. With this, outside agents are refused.
	AllowedTools []string `json:"allowedTools,omitzero" yaml:"allowed_tools"`
	// The tools that the built-in agent never has. With this, outside agents are refused.
	DisabledTools []string `json:"disabledTools,omitempty" yaml:"disabled_tools"`
	// The loosest mode, of plan, ask, auto, sandbox and yolo. Allow rules still hold under ask. Under plan, nobody can
	// approve a command, an edit or a plan.
	MaxMode sessions.Mode `json:"maxMode,omitempty" yaml:"max_mode"`
	// Whether its agents and commands run in a sandbox in every mode. That rules out yolo, and a device under it cannot
	// approve a command outside. Commits, pushes and plugins still run as you.
	Sandbox bool `json:"sandbox,omitempty" yaml:"sandbox"`
	// Whether a prompt may have images and files. It may unless this is false.
	Attachments *bool `json:"attachments,omitempty" yaml:"attachments"`
	// Whether plugins' commands may be run. They may unless this is false. Plugins' other hooks always run.
	PluginCommands *bool `json:"pluginCommands,omitempty" yaml:"plugin_commands"`
	// Whether its turns are given memories, and have some drawn from them. They are unless this is false.
	Memory *bool `json:"memory,omitempty" yaml:"memory"`
	// The most that each of its sessions may spend, whatever that session's own budget.
	Budget sessions.Budget `json:"budget,omitzero" yaml:"budget"`
	// The only folder to work in. It does not confine what an outside agent or a command reads.
	Workspace string `json:"workspace,omitempty" yaml:"workspace"`
	// What the agent is told with each prompt, in up to 64 KiB.
	Context string `json:"context,omitempty" yaml:"context"`
	// A label for its sessions, of up to 100 bytes.
	Persona string `json:"persona,omitempty" yaml:"persona"`
}

// Allows reads one of a profile's switches.
func Allows(setting *bool) bool { return setting == nil || *setting }

// Cap returns a mode, or the profile's loosest if that is tighter.
func (p Profile) Cap(mode sessions.Mode) sessions.Mode {
	order := []sessions.Mode{sessions.ModePlan, sessions.ModeAsk, sessions.ModeAuto, sessions.ModeSandbox, sessions.ModeYolo, ""}
	loosest := slices.Index(order, p.MaxMode)
	if p.Sandbox {
		loosest = min(loosest, slices.Index(order, sessions.ModeSandbox))
	}
	return order[max(0, min(slices.Index(order, mode), loosest))]
}

// LimitsTools reports whether it takes any tool away.
func (p Profile) LimitsTools() bool { return p.AllowedTools != nil || len(p.DisabledTools) > 0 }

// HasTool reports whether it leaves a tool.
func (p Profile) HasTool(name string) bool {
	return (p.AllowedTools == nil || slices.Contains(p.AllowedTools, name)) && !slices.Contains(p.DisabledTools, name)
}

// With returns what both allow. Their workspaces must not differ.
func (p Profile) With(other Profile) Profile {
	both := Profile{
		AllowedTools: other.AllowedTools, DisabledTools: slices.Concat(p.DisabledTools, other.DisabledTools), MaxMode: p.Cap(other.MaxMode),
		Sandbox:        p.Sandbox || other.Sandbox,
		Budget:         p.Budget.Limits().Tighter(other.Budget.Limits()).Budget(),
		Attachments:    new(Allows(p.Attachments) && Allows(other.Attachments)),
		PluginCommands: new(Allows(p.PluginCommands) && Allows(other.PluginCommands)),
		Memory:         new(Allows(p.Memory) && Allows(other.Memory)),
		Workspace:      cmp.Or(p.Workspace, other.Workspace), Persona: cmp.Or(p.Persona, other.Persona), Context: strings.TrimSpace(p.Context + "\n\n" + other.Context),
	}
	if p.AllowedTools != nil {
		both.AllowedTools = slices.DeleteFunc(append([]string{}, p.AllowedTools...), func(name string) bool { return !other.HasTool(name) })
	}
	return both
}

// Within reports whether it allows nothing that the other forbids.
func (p Profile) Within(other Profile) bool {
	regained := func(name string) bool { return p.HasTool(name) && !other.HasTool(name) }
	keeps := func(own, theirs *bool) bool { return !Allows(own) || Allows(theirs) }
	loosest := p.Cap(sessions.ModeYolo)
	limits := p.Budget.Limits()
	if other.Sandbox && !p.Sandbox || limits.Tighter(other.Budget.Limits()) != limits {
		return false
	}
	return (other.AllowedTools == nil || p.AllowedTools != nil) && !slices.ContainsFunc(slices.Concat(p.AllowedTools, other.DisabledTools), regained) &&
		other.Cap(loosest) == loosest && keeps(p.Attachments, other.Attachments) && keeps(p.PluginCommands, other.PluginCommands) &&
		keeps(p.Memory, other.Memory) && (other.Workspace == "" || p.Workspace == other.Workspace) && strings.Contains(p.Context, other.Context)
}

// ReloadResult says what a reload could not apply.
type ReloadResult struct {
	// What has changed, and takes effect only at the daemon's next start.
	NeedsRestart []string `json:"needsRestart"`
}

// DefaultModeParams names the mode of a machine's new sessions.
type DefaultModeParams struct {
	MachineParams
	Mode string `json:"mode"`
}
