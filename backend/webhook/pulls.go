package webhook

import (
	"slices"

	"switchboard/sessions"
)

// newsIn returns the news of a pull request that an event has brought.
func newsIn(e sessions.Event) (brought []sessions.PullNews) {
	if e.Type != sessions.SessionUpdated {
		return nil
	}
	for _, news := range e.Payload.Session.PullNews() {
		if news.Seq == e.Seq {
			brought = append(brought, news)
		}
	}
	return brought
}

// describeNews leaves out what has left the inbox since the event.
func describeNews(e sessions.Event, now sessions.Session) (items []item) {
	for _, news := range newsIn(e) {
		if slices.ContainsFunc(now.PullNews(), func(waiting sessions.PullNews) bool { return waiting.ID == news.ID }) {
			items = append(items, item{
				Machine: now.Machine, SessionID: now.ID, Session: now.Name, What: string(news.Kind), Details: news.Gist,
			})
		}
	}
	return items
}
