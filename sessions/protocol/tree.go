package protocol

import (
	"time"

	"switchboard/internal/paging"
	"switchboard/sessions"
)

// The methods about a session's branches.
var (
	SessionTree = define[TreeParams, TreeResult](Spec{
		Name: "session/tree", Role: sessions.Viewer, Route: Here,
		Doc: "Returns every branch.",
	})
	SessionLocate = define[EntryParams, sessions.Place](Spec{
		Name: "session/locate", Role: sessions.Viewer, Route: Here,
		Doc: "Says on which branch an entry is, and how far back, so that `session/transcript` can show it.",
	})
	SessionSearch = define[SearchParams, SearchResult](Spec{
		Name: "session/search", Role: sessions.Viewer, Route: Here,
		Doc: "Finds entries, on any branch and any machine.",
	})
	SessionNavigate = define[NavigateParams, BranchResult](Spec{
		Name: "session/navigate", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Moves the active branch. The files go back only with `files`. During a turn it is `busy`.",
	})
	SessionLabel = define[LabelParams, SessionResult](Spec{
		Name: "session/label", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Names an entry.",
	})
	SessionAsk = define[AskParams, AskResult](Spec{
		Name: "session/ask", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Puts a side question about the active branch to the session's agent, which gets no tools. Neither the " +
			"transcript nor the agent's context changes.",
	})
)

// TreeParams picks a page of a session's tree.
type TreeParams struct {
	SessionID string `json:"sessionId"`
	Cursor    string `json:"cursor,omitempty"`
}

// TreeResult is up to 10,000 nodes, in the order in which they were made.
type TreeResult struct {
	Nodes []sessions.Node `json:"nodes"`
	paging.Page
}

// EntryParams names an entry.
type EntryParams struct {
	SessionID string `json:"sessionId"`
	EntryID   string `json:"entryId"`
}

// SearchParams is a search of prompts, replies, plans, summaries, commands and paths.
type SearchParams struct {
	// Words that must all occur, each as a word or the start of one. Case, accents and punctuation do not count. At most 1,000 bytes.
	Query string `json:"query" empty:"ok"`
	// Without it: every session outside the trash.
	SessionID string `json:"sessionId,omitempty"`
	// 20 unless told; at most 1,000.
	Limit  int    `json:"limit,omitempty"`
	Cursor string `json:"cursor,omitempty"`
	// Asks for `total`, which takes longer the more there are.
	Count bool `json:"count,omitempty"`
}

// SearchResult is a page of hits, the last stored first.
type SearchResult struct {
	Hits []Hit `json:"hits"`
	// Pass it as `cursor` for the next page. Absent on the last page.
	NextCursor string `json:"nextCursor,omitempty"`
	// How many there are on all pages, if `count` asked.
	Total *int `json:"total,omitempty"`
}

// Hit is an entry that matches a search.
type Hit struct {
	SessionID   string             `json:"sessionId"`
	SessionName string             `json:"sessionName"`
	Machine     string             `json:"machine"`
	EntryID     string             `json:"entryId"`
	Kind        sessions.EntryKind `json:"kind"`
	CreatedAt   time.Time          `json:"createdAt"`
	// One line of plain text from around the first match.
	Snippet string `json:"snippet"`
	// The words there that match, as they are written.
	Matches []string `json:"matches"`
}

// NavigateParams moves the active branch.
type NavigateParams struct {
	SessionID string `json:"sessionId"`
	// The branch will end just before it if it is a user's message, and otherwise with it.
	EntryID string `json:"entryId"`
	// Add a summary of what is left behind.
	Summarize bool `json:"summarize,omitempty"`
	// What the summary should dwell on.
	Instructions string `json:"instructions,omitempty"`
	// Allow a summary of five requests or more. Without it, a call that needs one is `needs_consent`, and says what it would take.
	AllowLarge bool `json:"allowLarge,omitempty"`
	// Put the files back too, as `rewind/preview` shows. `rewind/undo` undoes that.
	Files bool `json:"files,omitempty"`
	// Make the summary and move nothing. The same call without this then finds the summary ready.
	Prepare bool `json:"prepare,omitempty"`
}

// LabelParams names an entry.
type LabelParams struct {
	SessionID string `json:"sessionId"`
	EntryID   string `json:"entryId"`
	// Empty removes it.
	Label string `json:"label" empty:"ok"`
}

// AskParams is a side question.
type AskParams struct {
	SessionID string `json:"sessionId"`
	Question  string `json:"question"`
	// Allow a summary of five requests or more. Without it, a call that needs one is `needs_consent`, and says what it would take.
	AllowLarge bool `json:"allowLarge,omitempty"`
}

// AskResult is its answer.
type AskResult struct {
	Answer string `json:"answer"`
}
