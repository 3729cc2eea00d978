package protocol

import (
	"time"

	"switchboard/internal/paging"
	"switchboard/sessions"
)

// The methods about turns that have ended.
var (
	ReviewList = define[ListReviewsParams, ReviewsResult](Spec{
		Name: "review/list", Role: sessions.Viewer, Route: Here,
		Doc: "Lists the turns that have ended since anyone last looked.",
	})
	ReviewRead = define[ReadParams, None](Spec{
		Name: "review/read", Role: sessions.Operator, Route: Here, Profile: KeepsProfile,
		Doc: "Marks them as read, for every device of this hub. Their machines need not be online, and those that are mark them too.",
	})
	TurnContinue = define[ContinueParams, TurnResult](Spec{
		Name: "turn/continue", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Starts, once, a turn that takes up one that failed or was interrupted, and releases the held prompts " +
			"behind it. A prompt that got no answer is sent again.",
	})
	ReviewContinue = define[ContinueAllParams, ContinueAllResult](Spec{
		Name: "review/continue", Role: sessions.Operator, Route: Here, Profile: KeepsProfile,
		Doc: "Does that for several, on any machines.",
	})
	AgentResume = define[ResumeParams, CountResult](Spec{
		Name: "agent/resume", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders,
		Doc: "Does that for every session of an agent that a usage limit or a login holds, and counts them.",
	})
)

// ListReviewsParams picks a page of the unread reviews.
type ListReviewsParams struct {
	// 200 unless told; at most 1,000, and about 4 MiB.
	Limit  int    `json:"limit,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// ReviewsResult is a page of unread reviews. Turns that failed or were interrupted come first, then the newest.
type ReviewsResult struct {
	Reviews []Review `json:"reviews"`
	// The session of each.
	Sessions []sessions.Session `json:"sessions"`
	paging.Page
}

// Review is the last turn of a session that completed, failed or was interrupted.
type Review struct {
	SessionID string `json:"sessionId"`
	TurnID    string `json:"turnId"`
	// The number of the event that ended it.
	Seq    int64               `json:"seq"`
	Status sessions.TurnStatus `json:"status"`
	// The start of its last reply, in Markdown, and of its error.
	Reply      string    `json:"reply"`
	Error      string    `json:"error,omitempty"`
	FinishedAt time.Time `json:"finishedAt"`
	// Whether anyone has looked at it through this hub or one that it has joined, or its session has had a prompt or moved to another branch since.
	Read bool `json:"read"`
}

// ReadParams says what has been looked at.
type ReadParams struct {
	Marks []ReadMark `json:"marks"`
}

// ReadMark says how far somebody has looked at a session.
type ReadMark struct {
	SessionID string `json:"sessionId"`
	// A turn that ended after this event stays unread.
	Seq int64 `json:"seq"`
}

// ContinueParams names a turn that failed or was interrupted.
type ContinueParams struct {
	SessionID string `json:"sessionId"`
	TurnID    string `json:"turnId"`
}

// ContinueAllParams names turns that failed or were interrupted.
type ContinueAllParams struct {
	Turns []ContinueParams `json:"turns"`
}

// ContinueAllResult says how it went.
type ContinueAllResult struct {
	Count int `json:"count"`
	// One for each turn that was not continued.
	Problems []string `json:"problems"`
}

// ResumeParams names an agent.
type ResumeParams struct {
	Machine string `json:"machine,omitempty"`
	Agent   string `json:"agent"`
}
