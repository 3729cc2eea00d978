package protocol

import (
	"cmp"
	"regexp"
	"strconv"

	"switchboard/internal/paging"
	"switchboard/sessions"
)

// The methods about what a session has changed in its checkout.
var (
	ChangesList = define[ChangesParams, ChangesResult](Spec{
		Name: "changes/list", Role: sessions.Viewer, Route: AtHome,
		Doc: "Lists the files that a session or one turn has changed, or that a commit would take or leave. " +
			"Where no snapshot can be taken, it fails with the reason.",
	})
	ChangesDiff = define[DiffParams, FilePatch](Spec{
		Name: "changes/diff", Role: sessions.Viewer, Route: AtHome,
		Doc: "Returns the diff of one of them, as of the last list. A viewer gets none of an ignored file, or in the scope `others`.",
	})
	ChangesFile = define[SideParams, FileContent](Spec{
		Name: "changes/file", Role: sessions.Viewer, Route: AtHome,
		Doc: "Returns all of one of them, before or after its change. It is open to whoever may read its diff.",
	})
	ChangesDiscard = define[DiscardParams, DiscardResult](Spec{
		Name: "changes/discard", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Takes back the change to one file, or one hunk of it. It is `busy` during a turn.",
	})
	ChangesUndoDiscard = define[UndoDiscardParams, DiscardResult](Spec{
		Name: "changes/undoDiscard", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Puts back what was discarded, and keeps what has changed since.",
	})
	ChangesComment = define[CommentParams, HandedTurn](Spec{
		Name: "changes/comment", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Sends comments on lines as the next prompt. Those on a workflow's run go to the member that did its work.",
	})
	RewindPreview = define[RewindParams, ChangesResult](Spec{
		Name: "rewind/preview", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Lists what `session/navigate` with `files`, or `rewind/undo`, would do to the files.",
	})
	RewindUndo = define[UndoParams, RewindResult](Spec{
		Name: "rewind/undo", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Puts the files back as they were before the last rewind. Doing it again undoes that.",
	})
)

// ChangesParams picks a session's changes.
type ChangesParams struct {
	SessionID string `json:"sessionId"`
	// Only this turn's. Without it: all of the session's work, or in a worktree all that its base lacks.
	TurnID string `json:"turnId,omitempty"`
	// In place of those, the changes in one of the result's `worktrees`, since it parted from the checkout.
	Inner string `json:"inner,omitempty"`
	// In place of those, one side of what is uncommitted.
	Scope  ChangeScope `json:"scope,omitempty"`
	Cursor string      `json:"cursor,omitempty"`
}

// ChangeScope is one side of a checkout's uncommitted changes.
type ChangeScope string

// The scopes: what a commit takes unless it is told otherwise, and what it leaves.
const (
	ScopeCommit ChangeScope = "commit"
	ScopeOthers ChangeScope = "others"
)

// InnerWorktree is a worktree inside a session's checkout, such as one that its agent has made for itself.
type InnerWorktree struct {
	// Relative to the checkout's top folder. It is absolute for one that has appeared in the main checkout
	// since a session in a worktree began.
	Path   string `json:"path"`
	Branch string `json:"branch,omitempty"`
}

// ChangesResult lists files that differ.
type ChangesResult struct {
	// The top folder of the checkout, to which the paths are relative.
	Root string `json:"root"`
	// At most 20,000 on a page.
	Files []ChangedFile `json:"files"`
	paging.Page
	// The names of the other live sessions in this checkout. What they change during its turns shows here too, and they bar a rewind.
	SharedWith []string `json:"sharedWith"`
	// For each of the files that other live sessions have edited, their names.
	AlsoEditedBy map[string][]string `json:"alsoEditedBy"`
	// The worktrees inside the session's checkout. Their changes are not among its own, and its commits leave them out.
	Worktrees []InnerWorktree `json:"worktrees,omitempty"`
	// Whether `rewind/undo` has something to go back to.
	Rewound bool `json:"rewound"`
	// The branch or commit whose merge base the files are compared with, if they are.
	Base string `json:"base,omitempty"`
	// The first 100 files that snapshots leave out as too large or unreadable, and folders of packages that are not ignored.
	// In the preview of a rewind: the first 100 that it would leave as they are.
	LeftOut []string `json:"leftOut,omitempty"`
}

// ChangedFile is one file that differs between two states of a checkout.
type ChangedFile struct {
	// Path is relative to the checkout's top folder, with forward slashes. One that is not UTF-8 is in double quotes,
	// with escapes such as `\xe9`. In the scope `others`, a folder that is not recorded ends in a slash.
	Path string `json:"path"`
	// OldPath is where a renamed file was.
	OldPath string       `json:"oldPath,omitempty"`
	Status  ChangeStatus `json:"status"`
	// Additions counts added lines.
	Additions int `json:"additions"`
	// Deletions counts removed lines.
	Deletions int `json:"deletions"`
	// Binary files have no counts.
	Binary bool `json:"binary"`
	// Version changes whenever the diff does.
	Version string `json:"version"`
	// Ignored is set if git ignores it. No commit takes it, and only an operator can read it.
	Ignored bool `json:"ignored,omitempty"`
	// Unrecorded is set if no snapshot has its content, so that it has no diff and cannot be put back.
	Unrecorded bool `json:"unrecorded,omitempty"`
	// Mixed is set, in either scope, if the file has both the session's changes and others. A commit takes only the first.
	Mixed bool `json:"mixed,omitempty"`
	// Entangled is set, in the scope `commit`, if those cannot be told apart. It is committed only if named in `whole`.
	Entangled bool `json:"entangled,omitempty"`
	// Required is set, in the scope `commit`, if it is part of a merge that is under way, and so cannot be left out.
	Required bool `json:"required,omitempty"`
	// Denied is set, in the scope `others`, if a rule denies it. A commit takes it only if it is chosen.
	Denied bool `json:"denied,omitempty"`
}

// ChangeStatus is what happened to a file.
type ChangeStatus string

// The things that happen to a file. A change of mode or type counts as Modified.
const (
	FileAdded    ChangeStatus = "added"
	FileDeleted  ChangeStatus = "deleted"
	FileModified ChangeStatus = "modified"
	FileRenamed  ChangeStatus = "renamed"
)

// DiffParams names a file that `changes/list` gave.
type DiffParams struct {
	SessionID string      `json:"sessionId"`
	TurnID    string      `json:"turnId,omitempty"`
	Inner     string      `json:"inner,omitempty"`
	Scope     ChangeScope `json:"scope,omitempty"`
	Path      string      `json:"path"`
	OldPath   string      `json:"oldPath,omitempty"`
}

// SideParams names one side of a changed file.
type SideParams struct {
	DiffParams
	// The file as it was before. Without it: as it is after the change.
	Old bool `json:"old,omitempty"`
}

// DiscardParams names a change to take back.
type DiscardParams struct {
	SessionID string `json:"sessionId"`
	TurnID    string `json:"turnId,omitempty"`
	Path      string `json:"path"`
	OldPath   string `json:"oldPath,omitempty"`
	// The file's `version` as it was listed. If it has another by now, nothing is discarded.
	Version string `json:"version"`
	// Only these lines.
	Hunk *Hunk `json:"hunk,omitempty"`
}

// Hunk is a run of lines in a diff, numbered as in the header of a unified diff: a side with no lines has the number
// of the line before it.
type Hunk struct {
	OldStart int `json:"oldStart"`
	OldLines int `json:"oldLines"`
	NewStart int `json:"newStart"`
	NewLines int `json:"newLines"`
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// Hunks returns those of one file's unified diff.
func Hunks(patch string) (all []Hunk) {
	for _, found := range hunkHeader.FindAllStringSubmatch(patch, -1) {
		number := func(i int) int {
			n, _ := strconv.Atoi(cmp.Or(found[i], "1"))
			return n
		}
		all = append(all, Hunk{OldStart: number(1), OldLines: number(2), NewStart: number(3), NewLines: number(4)})
	}
	return all
}

// DiscardResult names what was discarded, or put back.
type DiscardResult struct {
	DiscardID string `json:"discardId"`
}

// UndoDiscardParams names what to put back.
type UndoDiscardParams struct {
	SessionID string `json:"sessionId"`
	// Without it: the last that has not been put back.
	DiscardID string `json:"discardId,omitempty"`
}

// UndoParams names a rewind.
type UndoParams struct {
	SessionID string `json:"sessionId"`
	// How many later rewinds to go back over as well. An undo counts as one.
	Skip int `json:"skip,omitempty"`
}

// FilePatch is the difference in one file.
type FilePatch struct {
	// Text is a unified diff with git's headers. It is empty if the file did not change.
	Text string `json:"text"`
	// Truncated is set when the text was cut at 512 KiB.
	Truncated bool `json:"truncated"`
}

// CommentParams is a review of a session's changes.
type CommentParams struct {
	SessionID string        `json:"sessionId"`
	Comments  []LineComment `json:"comments"`
	// What is said of them as a whole.
	Text string `json:"text,omitempty"`
	// As for `turn/start`.
	TurnID string `json:"turnId,omitempty"`
}

// LineComment is a remark on a line, or without one on a file.
type LineComment struct {
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
	// Set if the line was removed, so that its number is in the old file.
	Removed bool `json:"removed,omitempty"`
	// What the line says.
	Code string `json:"code,omitempty"`
	Text string `json:"text"`
}

// RewindParams names a point in a session.
type RewindParams struct {
	SessionID string `json:"sessionId"`
	// The files are those from before a user's message, or from the end of another entry's turn. In a preview, leave it out for an undo.
	EntryID string `json:"entryId,omitempty"`
	// In the preview of an undo, as for `rewind/undo`.
	Skip int `json:"skip,omitempty"`
	// Picks a page of a preview.
	Cursor string `json:"cursor,omitempty"`
}

// RewindResult says what a rewind left as it was.
type RewindResult struct {
	// Files that were not recorded, or in which others have changed the same lines since.
	Kept []string `json:"kept"`
}

// HandedTurn says what became of a prompt for a session's agent.
type HandedTurn struct {
	StartTurnResult
	// For a team run: the session of the member that has the turn.
	MemberID string `json:"memberId,omitempty"`
}
