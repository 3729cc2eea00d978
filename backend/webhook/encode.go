package webhook

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	listed    = 10
	lineBytes = 300
	// textBytes keeps a message under ntfy's 4,096 bytes, past which it becomes an attachment.
	textBytes = 4000
	// mostItems bounds the list of the format json.
	mostItems = 1000
)

// item is one line of a message.
type item struct {
	Machine   string `json:"machine"`
	SessionID string `json:"sessionId,omitempty"`
	Session   string `json:"session"`
	What      string `json:"what"`
	Details   string `json:"details,omitempty"`
	// Link opens its card in a browser that has been let in. It holds no credential.
	Link string `json:"link"`

	headline string
}

func encode(format protocol.WebhookFormat, items []item) (body []byte, header http.Header) {
	header = http.Header{"Title": {"Switchboard"}, "Content-Type": {"application/json"}}
	text := textOf(items)
	switch format {
	case protocol.SlackFormat:
		// Or a model's words could mention everyone, or be a link that Slack fetches.
		escaped := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
		body, _ = json.Marshal(map[string]any{"text": escaped, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false})
	case protocol.JSONFormat:
		body, _ = json.Marshal(map[string]any{"text": text, "items": items[:min(len(items), mostItems)]})
	default:
		body = []byte(text)
		header.Set("Content-Type", "text/plain; charset=utf-8")
		// ntfy opens this when its notification is tapped.
		header.Set("Click", items[0].Link)
	}
	return body, header
}

func textOf(items []item) string {
	var lines []string
	size := 0
	for _, i := range items[:min(len(items), listed)] {
		line := strings.TrimSuffix(i.headline+": "+i.Details, ": ")
		line = sessions.Cut(strings.Join(strings.Fields(line), " "), lineBytes) + " " + i.Link
		size += len(line) + 1
		if size > textBytes {
			break
		}
		lines = append(lines, line)
	}
	if left := len(items) - len(lines); left > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", left))
	}
	return strings.Join(lines, "\n")
}
