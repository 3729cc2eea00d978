// Package presets holds what is particular to each vendor's agent, in one file for each.
package presets

import (
	"context"
	"maps"
	"os/exec"
	"regexp"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/backend/agent"
	"switchboard/sessions"
)

var all = []Preset{claude(), codex(), copilot(), gemini(), opencode(), qwen()}

// All returns the presets, in the order in which they are listed. They are not to be changed.
func All() []Preset { return all }

// Object is a JSON object.
type Object = map[string]any

// Preset is what is known about one vendor's agent. Any function may be nil.
type Preset struct {
	Name, Title string

	// Package and Version are what `agents install` takes from npm.
	Package, Version string
	Command          []string
	// Native matches, best first, the folders under node_modules that hold a program which needs no
	// Node. The package's install script would have picked one, but no such script is run.
	Native []string
	// Called lists the names, less any npm scope, that its program gives in the handshake.
	Called []string
	Env    map[string]string
	// Homes lists, relative to the user's home, where it keeps its settings and its login.
	// HomeVariables lists the environment variables that move those places.
	Homes, HomeVariables []string

	// AccountVariable is the environment variable that gives it a folder for another login.
	AccountVariable string

	// Login is the vendor's own login. RemoteLogin replaces it where no browser can be opened.
	Login, RemoteLogin []string
	// OnlyKey is the one variable with a provider's key that it can use. Without it, it may use any.
	OnlyKey string
	// KeyLogin is set if it uses a key from its environment only when it is told to.
	KeyLogin *KeyLogin
	// HasLogin is set if it does not say when it lacks a login. It is given the agent's env.
	HasLogin func(env map[string]string) bool

	// CautiousMode is the mode in which it asks before it acts.
	CautiousMode string
	// Restrain makes it cautious from its start, for work that begins before it can be put in that mode.
	// With onlyReplays, it is to do no work at all.
	Restrain func(cmd *exec.Cmd, onlyReplays bool)
	// Meta is its own options for a session.
	Meta  Object
	Rules RuleTranslator
	// KeepDenials is set if what makes it cautious would override what its user has denied in its own settings.
	KeepDenials func(context.Context, *exec.Cmd, Query) error
	// GuardSubagents is set if its subagents would act unasked outside a sandbox. It may keep a file in the folder.
	GuardSubagents func(cmd *exec.Cmd, folder string) error
	// Metered is set if only a server of its own says all that it has used. It prepares the command for reading that.
	Metered func(cmd *exec.Cmd) Meter
	// RequestLog is set if only a file of its own tells of each request to the model.
	RequestLog *RequestLog
	// Screen is set if only a hook brings what it does unasked to the rules.
	Screen *Screen
	// Equip gives it a team member's tools, which then do not come with the session.
	Equip func(*exec.Cmd, *agent.Equipment)
	// ShowsServers is set if an MCP server's settings end up on a command line, which other users can read.
	// The server's variables then go in the agent's environment, and the settings only refer to them.
	ShowsServers bool
	// AwaitsCommands is set if it answers no prompt until the commands that it has left running have ended.
	AwaitsCommands bool

	// AsideMeta or RemoveTools leaves it with no tools, for a side question. The command's folder is a temporary one.
	AsideMeta   Object
	RemoveTools func(context.Context, *exec.Cmd, Query) error
	// LetRead is set if it refuses or asks to read outside its workspace. It makes an exception of a folder, which exists.
	LetRead func(cmd *exec.Cmd, folder string)
	// GivesCost is set if it reports what a conversation has cost.
	GivesCost bool
	// GivesTitles is set if it sends a title for each conversation.
	GivesTitles bool
	// Naming is set if it shows the first prompt of an unnamed session to a model that has tools, to get a title.
	Naming *Naming

	// Helpers are parts of the command lines of what it runs for itself from time to time, which is no work of a session's.
	Helpers []string
	// Wrappers are its own programs through which it runs a command.
	Wrappers []string
	// ErrorLead is set if it reports a failure only as a last piece of text that begins with this.
	ErrorLead string
	// NoticeLeads are the beginnings of the pieces of text that are its program's, and not its model's.
	NoticeLeads []string
	// HasChildSessions is set if it tells of its subagents only to a client that takes each as a session of its own.
	HasChildSessions bool
	// AnswersBeforeSubagents is set if it answers a prompt while a detached subagent still works, and cannot be asked to stop that.
	AnswersBeforeSubagents bool
	// TotalsTokens is set if its answer to a prompt counts all tokens since it started.
	TotalsTokens bool

	Steers bool
	// ForksSince is the first version that can copy a conversation up to one of its replies, if any can.
	ForksSince string
	// Replaced maps each of its commands whose effect the session could not follow to what is used instead.
	Replaced map[string]string
	// GoesOnWhenRejected is set if it carries on after a rejected call, so that feedback cannot wait for its turn's end.
	GoesOnWhenRejected bool
	// MissesPlanNotes is set if nothing that is said can be sure to reach it between a plan's approval and its first steps.
	MissesPlanNotes bool

	Footprint Footprint
	Dialect   Dialect
	Sandbox   Sandbox
}

// Sandbox is what an agent needs in one. Each list is separated by spaces, and paths have forward slashes.
type Sandbox struct {
	// State is the folder of the user's home with its login and its conversations. With AccountVariable set, it is
	// BelowAccount in the folder which that names.
	State, BelowAccount string
	// Login is a file of that folder, and Settings are the files and folders there that only the user writes.
	Login, Settings string
	// Transcripts are the folders and .jsonl files there that hold what was said, and so are each session's own.
	// DatabaseVariable moves its databases to Database, which is one of those or lies in one.
	Transcripts, DatabaseVariable, Database string
	// Conversation is a glob for the files of one in that folder, with %s for its id. Only an agent that can fork needs it.
	Conversation string
	// Continues finds in such a file's first line the id of the conversation that has its beginning, and how many bytes that is.
	Continues *regexp.Regexp
	// TurnEnd matches the line of such a file that ends a turn. Without it, the turn's reply does.
	TurnEnd *regexp.Regexp
	// IndexesOnResume is set if it finds the messages of a copied conversation only once it has resumed that.
	IndexesOnResume bool
	// Meta adds to a new session's options the user's settings that a sandbox does not show, given the agent's own variables.
	Meta func(meta Object, env map[string]string, origin string) Object
	// HomeSettings are globs for more settings, from the user's home.
	HomeSettings string
	// Variables are the beginnings of the names of its own.
	Variables string
	// Hosts are those of its model and its login, and Quiet those of its reports and updates.
	Hosts, Quiet string
	// Relax keeps it from asking about what the sandbox holds anyway.
	Relax func(*exec.Cmd)
	// Ignores is a .gitignore that it writes into a folder of the workspace, and fails without.
	Ignores string
	// NotAsRoot is set if it has a sandbox of its own, which root cannot make inside another.
	NotAsRoot bool
}

// Footprint is what the policy has to know of an agent. It holds in the sessions of every agent.
// Names are in lower case, and paths have forward slashes.
type Footprint struct {
	// Program is the name under which a command would start it.
	Program string
	// Settings are the names under which a workspace can give it permissions, hooks, skills or servers to run.
	Settings []string
	// Worktrees is the folder of a checkout in which it makes worktrees of its own.
	Worktrees string
	// Any agent may write a plan to the folder "plans" in its home. PlansBelowHome is a folder of its home that holds
	// more of those, and PlansInWorkspace is one in the workspace.
	PlansBelowHome, PlansInWorkspace string
	// These are the names of its own tools, by what a rule that allows one would open up.
	CommandTools, FetchTools, FileTools, OtherTools []string
}

// Naming is how a session is given a name.
type Naming struct {
	// Capability is what the handshake has to declare for Method to be there.
	Capability Object
	Method     string
}

// KeyLogin is how an agent with no login is told to use a key.
type KeyLogin struct {
	// Method is the id that ACP's authenticate takes, and Variables are where the agent looks for the key.
	Method    string
	Variables []string
	// KeepOffDisk keeps the agent from storing the key, given the folder in which it is installed.
	KeepOffDisk func(cmd *exec.Cmd, installed string) error
}

// Query runs the agent's command as adapt changes it, and decodes the JSON that it prints.
type Query func(ctx context.Context, result any, adapt func(*exec.Cmd)) error

// A RuleTranslator makes an agent ask about what it would do unasked, where a rule may deny that or want a person asked.
// The agent reads this only as it starts.
type RuleTranslator struct {
	// Entries puts a rule in the agent's own terms. They may match more than it does: the policy decides.
	// inside is what is left of the rule's glob below the workspace.
	Entries func(rule sessions.Rule, inside []string) []string
	// Meta or Env passes them on, given the options or the environment that the agent would have had.
	Meta func(meta Object, entries []string) Object
	Env  func(env, entries []string) []string
	// File does so in a file that it keeps in a folder.
	File func(cmd *exec.Cmd, entries []string, folder string) error
}

// What to do in place of an agent's own command.
const (
	useModel   = "choose the session's model instead"
	useEffort  = "choose the session's effort instead"
	useMode    = "choose the session's mode instead"
	useName    = "rename the session instead"
	useHistory = "go back or fork in Switchboard, or import the session, instead"
	useLogin   = "log in on the Agents page, or with `switchboard agents login`, instead"
	useSession = "start a session in that folder instead"
	useOwn     = "use it in the agent's own terminal instead"
)

// MCPName returns the name of a server's tool.
func MCPName(server, tool string) string { return "mcp__" + server + "__" + tool }

// valueOf returns a field of an update, or its zero value if the update leaves it out.
func valueOf[T any](patch sdk.Patch[T]) T {
	value, _ := patch.Value()
	return value
}

// withValue returns a copy of nested objects that has one more value.
func withValue(outer Object, value any, keys ...string) Object {
	if len(keys) > 1 {
		inner, _ := outer[keys[0]].(Object)
		value = withValue(inner, value, keys[1:]...)
	}
	changed := Object{}
	maps.Copy(changed, outer)
	changed[keys[0]] = value
	return changed
}
