package attention

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Item is one thing in the inbox.
type Item struct {
	// Key is the same for as long as it waits.
	Key                string
	MachineID, Machine string
	SessionID, Session string
	// What is the kind of a request, how a turn ended, or the kind of a pull request's news.
	What string
	// Why is set if a halt or a hold is behind it, to its reason.
	Why string
	// Details is what an agent or a stranger wrote. Like the session's name, it may hold secrets.
	Details string
	// Card is the end of a link that opens it, from the "#" on.
	Card string
	// TurnEnd is set for a turn, to the number of the event that ended it.
	TurnEnd int64
	// At is by its machine's clock.
	At time.Time
}

// InboxCard stands for a card where there is none to open.
const InboxCard = "#/inbox"

// Bare returns the item with only what no prompt can have supplied. A name may be a first prompt, a team's task or a
// copy of either, so the session goes by the end of its id, as it does on the command line.
func (i Item) Bare() Item {
	const shortID = 8
	i.Details = ""
	if i.SessionID != "" {
		i.Session = "Session " + i.SessionID[max(len(i.SessionID)-shortID, 0):]
	}
	return i
}

// Headline says in a sentence which session it is about, and what has happened.
func (i Item) Headline() string {
	happened := map[string]string{
		"approval": "needs an approval", "plan": "has a plan to review", "question": "has a question",
		"completed": "has finished", "failed": "has failed", "interrupted": "was interrupted", "test": "can reach you",
		"checkFailed": "has a failed check", "comment": "has a comment on its pull request",
		string(sessions.BudgetHalt): "has reached its budget", string(sessions.DailyHalt): "has reached the daily budget",
		string(sessions.LoopHalt): "is repeating itself", string(sessions.RoomHalt): "was stopped to make room",
		string(sessions.UsageLimit): "is held by a usage limit", string(sessions.LoggedOut): "needs its agent to be logged in",
	}[cmp.Or(i.Why, i.What)]
	return fmt.Sprintf("%s on %s %s", cmp.Or(i.Session, i.Bare().Session), i.Machine, cmp.Or(happened, "needs you"))
}

// Trial returns the item of a message that only shows that a machine's messages arrive.
func Trial(machine string) Item {
	return Item{Key: "test", Machine: machine, Session: "Switchboard", What: "test", Card: InboxCard}
}

func ofRequest(request sessions.Interaction) Item {
	details := request.Title
	if len(request.Questions) > 0 {
		details = request.Questions[0].Text
	}
	var why sessions.HaltReason
	if request.Halt != nil {
		why = request.Halt.Reason
	}
	item := Item{
		Key: request.ID, SessionID: request.SessionID, What: string(request.Kind), Why: string(why), Details: details, At: request.CreatedAt,
		Card: InboxCard + "/" + url.PathEscape(request.SessionID) + "/" + url.PathEscape(request.ID),
	}
	if request.RepeatKey != "" {
		item.Key = repeatedPrefix + request.SessionID + " " + request.RepeatKey
		// The run's page shows the request under whichever id it has by then.
		item.Card = sessionCard(request.SessionID)
	}
	return item
}

// repeatedPrefix begins the key of a request that a team run asks again after a restart. The run's id follows.
const repeatedPrefix = "run "

// runOf returns the run that such a key names.
func runOf(key string) (sessionID string, isRepeated bool) {
	rest, isRepeated := strings.CutPrefix(key, repeatedPrefix)
	sessionID, _, _ = strings.Cut(rest, " ")
	return sessionID, isRepeated
}

func sessionCard(sessionID string) string { return "#/session/" + url.PathEscape(sessionID) }

func ofNews(sessionID string, news sessions.PullNews) Item {
	return Item{
		Key: fmt.Sprint(sessionID, " ", news.Seq, " ", news.ID), SessionID: sessionID, What: string(news.Kind), Details: news.Gist, At: news.At,
		Card: InboxCard + "/" + url.PathEscape(sessionID) + "/pull",
	}
}

func ofTurn(review protocol.Review) Item {
	return Item{
		Key: fmt.Sprint(review.SessionID, " ", review.Seq), SessionID: review.SessionID, What: string(review.Status), Details: review.Error,
		At: review.FinishedAt, TurnEnd: review.Seq, Card: sessionCard(review.SessionID),
	}
}
