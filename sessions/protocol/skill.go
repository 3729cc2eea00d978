package protocol

import (
	"switchboard/sessions"
)

// The methods about skills and prompt templates.
var (
	SkillList = define[ListSkillsParams, SkillsResult](Spec{
		Name: "skill/list", Role: sessions.Viewer, Route: OnMachine, Folders: OwnFolders,
		Doc: "Lists skills and prompt templates, and the files that did not load.",
	})
	SkillDraft = define[DraftSkillParams, DraftResult](Spec{
		Name: "skill/draft", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Has a session's agent draft a skill from it.",
	})
	SkillSave = define[SaveSkillParams, SkillResult](Spec{
		Name: "skill/save", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders,
		Doc: "Checks a skill and saves it. Replacing one without `overwrite` is `already_exists`.",
	})
	TemplateSave = define[SaveTemplateParams, TemplateResult](Spec{
		Name: "template/save", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders,
		Doc: "Checks a prompt template and saves it. Replacing one without `overwrite` is `already_exists`.",
	})
	LibraryRead = define[LibraryFileParams, FileText](Spec{
		Name: "library/read", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders, Passive: true,
		Doc: "Returns the text of a skill or a prompt template, even of one that does not load.",
	})
	LibraryEdit = define[EditLibraryParams, FileText](Spec{
		Name: "library/edit", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders,
		Doc: "Replaces the text of a skill or a prompt template where it is, unless the new one would not load.",
	})
	LibraryDelete = define[LibraryFileParams, None](Spec{
		Name: "library/delete", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders,
		Doc: "Erases a prompt template, or a skill with all of its folder. If that is a link, only the link goes.",
	})
	WorkspaceTrust = define[TrustParams, Trust](Spec{
		Name: "workspace/trust", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders,
		Doc: "Lets a workspace's own skills and templates be used.",
	})
)

// FileProblem is a skill or template that is not in use, and why.
type FileProblem struct {
	File  string `json:"file"`
	Fault string `json:"fault"`
}

// Trust says whether a workspace's own skills and templates are used.
type Trust struct {
	Trusted bool `json:"trusted"`
	// Set if it has some, which wait for `workspace/trust`.
	NeedsTrust bool `json:"needsTrust"`
	// For a session's worktree, the folder that it was made from, which is the one that is trusted or not.
	Origin string `json:"origin,omitempty"`
}

// ListSkillsParams says whose skills to list.
type ListSkillsParams struct {
	Machine string `json:"machine,omitempty"`
	// Its own too, if it is trusted.
	Workspace string `json:"workspace,omitempty"`
}

// SkillsResult carries skills and prompt templates.
type SkillsResult struct {
	Skills    []Skill       `json:"skills"`
	Templates []Template    `json:"templates"`
	Problems  []FileProblem `json:"problems"`
	Trust
}

// Skill is a folder of instructions that an agent loads when a task calls for them.
type Skill struct {
	// Its folder's name, in lower case. `/skill:NAME` activates it.
	Name        string `json:"name"`
	Description string `json:"description"`
	// The path of its SKILL.md.
	File string `json:"file"`
	// Whether it is the workspace's own.
	InWorkspace bool `json:"inWorkspace"`
}

// Template is a saved prompt, which `/NAME args` expands.
type Template struct {
	// Its file's name, in lower case and without `.md`.
	Name string `json:"name"`
	// From its front matter, or else its first line.
	Description string `json:"description"`
	// What to type after the name.
	ArgumentHint string `json:"argumentHint,omitempty"`
	File         string `json:"file"`
	// Whether it is the workspace's own.
	InWorkspace bool `json:"inWorkspace"`
}

// DraftResult is a SKILL.md to review. Nothing is saved.
type DraftResult struct {
	Name    string `json:"name"`
	Content string `json:"content"`
}

// SaveSkillParams is a skill to save.
type SaveSkillParams struct {
	Machine string `json:"machine,omitempty"`
	// The whole SKILL.md, which names it.
	Content string `json:"content"`
	// Save it in this workspace's `.switchboard/skills`, and not in the home folder.
	Workspace string `json:"workspace,omitempty"`
	// Replace one of the same name.
	Overwrite bool `json:"overwrite,omitempty"`
}

// SkillResult carries a skill.
type SkillResult struct {
	Skill Skill `json:"skill"`
}

// SaveTemplateParams is a prompt template to save.
type SaveTemplateParams struct {
	Machine string `json:"machine,omitempty"`
	// What follows the slash.
	Name    string `json:"name"`
	Content string `json:"content"`
	// Save it in this workspace's `.switchboard/prompts`, and not in the home folder.
	Workspace string `json:"workspace,omitempty"`
	// Replace one of the same name.
	Overwrite bool `json:"overwrite,omitempty"`
}

// TemplateResult carries a prompt template.
type TemplateResult struct {
	Template Template `json:"template"`
}

// LibraryFileParams names the file of a skill or a prompt template.
type LibraryFileParams struct {
	Machine string `json:"machine,omitempty"`
	// The workspace for which it was listed.
	Workspace string `json:"workspace,omitempty"`
	// As `skill/list` gives it.
	File string `json:"file"`
}

// EditLibraryParams is a new text for a skill or a prompt template.
type EditLibraryParams struct {
	LibraryFileParams
	FileText
}

// TrustParams trusts a workspace, or takes that back.
type TrustParams struct {
	Machine   string `json:"machine,omitempty"`
	Workspace string `json:"workspace"`
	// True unless told.
	Trusted *bool `json:"trusted,omitempty"`
}

// DraftSkillParams names the session to draw a skill from.
type DraftSkillParams struct {
	SessionID string `json:"sessionId"`
	// Allow a summary of five requests or more. Without it, a call that needs one is `needs_consent`, and says what it would take.
	AllowLarge bool `json:"allowLarge,omitempty"`
}
