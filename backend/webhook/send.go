package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	sendTime = 10 * time.Second
	attempts = 4
	// listed and lineBytes keep a message under ntfy's 4,096 bytes, past which it becomes an attachment.
	listed    = 10
	lineBytes = 300
	// ownName stands where a message is about no session.
	ownName = "Switchboard"
)

// item is one line of a message.
type item struct {
	Machine   string `json:"machine"`
	SessionID string `json:"sessionId,omitempty"`
	Session   string `json:"session"`
	// What is the kind of a request, how a turn ended, or the kind of a pull request's news.
	What    string `json:"what"`
	Details string `json:"details,omitempty"`
}

// withoutDetails keeps only what no prompt can have supplied. A name may be a first prompt, a team's task or a
// copy of either, so the session goes by the end of its id, as it does on the command line.
func withoutDetails(items []item) (bare []item) {
	const shortID = 8
	for _, i := range items {
		name := ownName
		if i.SessionID != "" {
			name = "Session " + i.SessionID[max(len(i.SessionID)-shortID, 0):]
		}
		bare = append(bare, item{Machine: i.Machine, SessionID: i.SessionID, Session: name, What: i.What})
	}
	return bare
}

// describe leaves out turns that somebody has looked at here.
func (s *Sender) describe(ctx context.Context, due []sessions.Event) (items []item) {
	if due == nil {
		return nil
	}
	for _, e := range due {
		head, err := s.store.Head(ctx, e.SessionID)
		if err != nil {
			continue
		}
		next := item{Machine: head.Session.Machine, SessionID: e.SessionID, Session: head.Session.Name}
		if e.Payload.Session != nil {
			items = append(items, describeNews(e, head.Session)...)
			continue
		}
		if i := e.Payload.Interaction; i != nil {
			next.What, next.Details = string(i.Kind), i.Title
		} else if unread, _ := s.store.IsUnread(ctx, e.SessionID, e.Seq); unread {
			next.What, next.Details = string(e.Payload.Turn.Status), e.Payload.Turn.Error
		} else {
			continue
		}
		next.Details = sessions.Cut(next.Details, lineBytes)
		items = append(items, next)
	}
	return items
}

func (s *Sender) deliver(ctx context.Context, items []item) {
	for attempt := 1; ; attempt++ {
		err := s.post(ctx, items)
		if err == nil || s.current().URL == "" {
			return
		}
		if attempt == attempts {
			s.log.Warn("a webhook message was not delivered", "error", err)
			return
		}
		select {
		case <-time.After(time.Duration(attempt*attempt) * time.Second):
		case <-ctx.Done():
			return
		}
	}
}

// Test sends a message now.
func (s *Sender) Test(ctx context.Context, machine string) error {
	return s.post(ctx, []item{{Machine: machine, Session: ownName, What: "test"}})
}

func (s *Sender) post(ctx context.Context, items []item) error {
	err := send(ctx, s.current(), items)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.problem = ""
	if err != nil {
		s.problem = err.Error()
	}
	return err
}

func send(ctx context.Context, settings protocol.WebhookSettings, items []item) error {
	if settings.URL == "" {
		return fault.Invalid.Errorf("this machine has no webhook")
	}
	// This is decided for each attempt, since the settings may change between two.
	if !settings.Details {
		items = withoutDetails(items)
	}
	ctx, cancel := context.WithTimeout(ctx, sendTime)
	defer cancel()
	body, kind := encode(settings.Format, items)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, settings.URL, bytes.NewReader(body))
	if err != nil {
		return fault.Invalid.Errorf("the webhook's URL is not valid")
	}
	request.Header.Set("Content-Type", kind)
	request.Header.Set("Title", "Switchboard")
	request.Close = true
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	// Its own text holds the URL.
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fault.Busy.Errorf("the webhook was not reached (%v): check its URL and this machine's network", failure.Err)
	}
	_ = response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fault.Busy.Errorf("the webhook answered %d: check its URL and format", response.StatusCode)
	}
	return nil
}

func encode(format protocol.WebhookFormat, items []item) (body []byte, contentType string) {
	var lines []string
	for _, i := range items[:min(len(items), listed)] {
		what := map[string]string{
			"approval": "needs an approval", "plan": "has a plan to review", "question": "has a question",
			"completed": "has finished", "failed": "has failed", "interrupted": "was interrupted", "test": "can reach you",
			"checkFailed": "has a failed check", "comment": "has a comment on its pull request",
		}[i.What]
		line := strings.TrimSuffix(fmt.Sprintf("%s on %s %s: %s", i.Session, i.Machine, what, i.Details), ": ")
		lines = append(lines, sessions.Cut(strings.Join(strings.Fields(line), " "), lineBytes))
	}
	if len(items) > listed {
		lines = append(lines, fmt.Sprintf("and %d more", len(items)-listed))
	}
	text := strings.Join(lines, "\n")
	switch format {
	case protocol.SlackFormat:
		// Or a model's words could mention everyone, or be a link that Slack fetches.
		escaped := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
		body, _ = json.Marshal(map[string]any{"text": escaped, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false})
	case protocol.JSONFormat:
		body, _ = json.Marshal(map[string]any{"text": text, "items": items})
	default:
		return []byte(text), "text/plain; charset=utf-8"
	}
	return body, "application/json"
}
