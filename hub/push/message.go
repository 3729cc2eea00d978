package push

import (
	"fmt"
	"strings"

	"switchboard/backend/attention"
	"switchboard/internal/invisible"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// These keep a message within one record of 4,096 bytes, however JSON escapes it.
const (
	listed    = 3
	nameBytes = 50
	lineBytes = 160
	cardBytes = 150
)

// messageFor sums some items up. It opens the card of the first, which is the most pressing.
func messageFor(items []attention.Item, hideDetails bool) protocol.PushMessage {
	var headlines []string
	var details string
	for _, item := range items[:min(len(items), listed)] {
		if hideDetails {
			item = item.Bare()
		}
		item.Session = line(item.Session, nameBytes)
		headlines = append(headlines, line(item.Headline(), lineBytes))
		details = line(item.Details, 2*lineBytes)
	}
	message := protocol.PushMessage{Title: headlines[0], Body: details, Card: items[0].Card}
	if len(message.Card) > cardBytes {
		message.Card = attention.InboxCard
	}
	if len(items) > listed {
		headlines = append(headlines, fmt.Sprintf("and %d more", len(items)-listed))
	}
	if len(items) > 1 {
		message.Title = fmt.Sprintf("%d things wait for you", len(items))
		message.Body = strings.Join(headlines, "\n")
	}
	return message
}

func line(text string, most int) string {
	text = invisible.Show(strings.Join(strings.Fields(text), " "))
	if len(text) > most {
		return sessions.Cut(text, most) + "…"
	}
	return text
}
