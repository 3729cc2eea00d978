package webhook

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"switchboard/backend/attention"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

const sendTime = 10 * time.Second

// Test sends a message now.
func (s *Sender) Test(ctx context.Context, machine string) error {
	return s.Send(ctx, []attention.Item{attention.Trial(machine)})
}

// Send posts one message, unless all of it has been read on a hub.
func (s *Sender) Send(ctx context.Context, waiting []attention.Item) error {
	s.mu.Lock()
	settings, places := s.settings, s.places
	s.mu.Unlock()
	if settings.URL == "" {
		return fault.Invalid.Errorf("this machine has no webhook")
	}
	if places == nil {
		return fault.Busy.Errorf("the daemon is still starting: try again")
	}
	var items []item
	for _, one := range places.Unread(ctx, waiting) {
		if !settings.Details {
			one = one.Bare()
		}
		items = append(items, item{
			Machine: one.Machine, SessionID: one.SessionID, Session: one.Session, What: one.What,
			Details: sessions.Cut(one.Details, lineBytes), Link: places.Origin(ctx, one.SessionID) + "/" + one.Card,
			headline: one.Headline(),
		})
	}
	if items == nil {
		return nil
	}
	body, header := encode(settings.Format, items)
	err := post(ctx, settings.URL, header, body)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.problem = ""
	if err != nil {
		s.problem = err.Error()
	}
	return err
}

func post(ctx context.Context, address string, header http.Header, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, sendTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return fault.Invalid.Errorf("the webhook's URL is not valid")
	}
	request.Header = header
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
