package protocol

import (
	"encoding/json"

	"switchboard/sessions"
)

// The methods that read and change config.yaml.
var (
	ConfigGet = define[MachineParams, ConfigResult](Spec{
		Name: "config/get", Role: sessions.Viewer, Route: OnMachine,
		Doc: "Lists the settings that are in force on a machine, and says whether its config.yaml has a fault.",
	})
	ConfigSet = define[SetConfigParams, ConfigResult](Spec{
		Name: "config/set", Role: sessions.Admin, Route: OnMachine,
		Doc: "Saves one setting in config.yaml, whose comments and other lines stay as they are, and puts it in force. " +
			"If the file would then have a fault, nothing is written.",
	})
	ConfigRead = define[MachineParams, FileText](Spec{
		Name: "config/read", Role: sessions.Admin, Route: OnMachine, Passive: true,
		Doc: "Returns the text of config.yaml, which may hold secrets. A machine refuses this to a hub that it has joined.",
	})
	ConfigWrite = define[WriteConfigParams, FileText](Spec{
		Name: "config/write", Role: sessions.Admin, Route: OnMachine,
		Doc: "Replaces the text of config.yaml, unless the new one has a fault, and puts it in force. " +
			"A machine refuses this to a hub that it has joined.",
	})
)

// ConfigResult describes a machine's settings.
type ConfigResult struct {
	// The path of its config.yaml.
	File     string    `json:"file"`
	Settings []Setting `json:"settings"`
	// What is wrong with the file. Until that is mended, the last good settings stay in force. Only an admin is told the details.
	Problem string `json:"problem,omitempty"`
	// What has changed, and takes effect only at the daemon's next start.
	NeedsRestart []string `json:"needsRestart"`
	// Whether the caller may use `config/read` and `config/write`.
	MayWrite bool `json:"mayWrite"`
}

// Setting is one key of config.yaml.
type Setting struct {
	// With a dot between a key and one under it, as in `sandbox.readable`.
	Key string `json:"key"`
	// As the file gives it. It is absent if the file gives none, and for `agents`, `mcp_servers` and `profiles` unless the caller may change them.
	Value json.RawMessage `json:"value,omitempty"`
	// What holds while there is no value.
	Default json.RawMessage `json:"default"`
	// What the caller may do with it.
	Change SettingChange `json:"change"`
}

// SettingChange says how far a caller may change a setting.
type SettingChange string

// What a caller may do with a setting.
const (
	ChangeFreely SettingChange = "freely"
	// ChangeByRemoving is for a list from which items may only be taken.
	ChangeByRemoving SettingChange = "byRemoving"
	ChangeNever      SettingChange = "never"
)

// SetConfigParams is a new value for one setting.
type SetConfigParams struct {
	Machine string `json:"machine,omitempty"`
	// One that `config/get` lists. For `agents`, `mcp_servers` and `profiles`, add a dot and the name of one entry.
	Key string `json:"key"`
	// At most 16 KiB. If it is null or left out, the key is removed.
	Value json.RawMessage `json:"value,omitempty"`
	// The value that this one replaces, or null for none. If the file has another by now, the call fails with `changed`.
	Was json.RawMessage `json:"was,omitempty"`
}

// FileText is a file that a person edits, with no BOM and with LF at the end of each line. Saving it brings back the file's own.
type FileText struct {
	Content string `json:"content"`
	// Pass it back with an edit, which fails with `changed` if the file is another by then.
	Version string `json:"version"`
}

// WriteConfigParams is a new text for config.yaml, of at most 256 KiB.
type WriteConfigParams struct {
	Machine string `json:"machine,omitempty"`
	FileText
}
