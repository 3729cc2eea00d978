// Package webhook tells an operator who is away what this machine's sessions need. It only reads the log.
package webhook

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"sync"

	"switchboard/backend/attention"
	"switchboard/internal/fault"
	"switchboard/internal/setting"
	"switchboard/sessions/protocol"
)

const settingName = "webhook"

// Places knows the hubs at which this machine's sessions are seen.
type Places interface {
	// Unread leaves out the turns that have been read on a hub that this machine has joined.
	Unread(ctx context.Context, items []attention.Item) []attention.Item
	// Origin returns the address at which a browser finds a session, or with no id the inbox.
	Origin(ctx context.Context, sessionID string) string
}

// Sender is safe for concurrent use.
type Sender struct {
	store setting.Store
	inbox *attention.Inbox

	// changing is held to replace the courier, which is nil while there is no webhook or the sender does not run.
	changing sync.Mutex
	courier  *attention.Courier
	running  bool

	mu       sync.Mutex
	places   Places
	settings protocol.WebhookSettings
	problem  string
}

// New returns a sender that is not yet started.
func New(ctx context.Context, store setting.Store, inbox *attention.Inbox) (*Sender, error) {
	s := &Sender{store: store, inbox: inbox}
	if err := setting.Load(ctx, store, settingName, &s.settings); err != nil {
		return nil, fmt.Errorf("reading the webhook: %w", err)
	}
	return s, nil
}

// Start begins with what waits already. The caller must call Close.
func (s *Sender) Start(ctx context.Context, places Places) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.mu.Lock()
	s.places = places
	s.mu.Unlock()
	s.running = true
	return s.follow(ctx)
}

func (s *Sender) follow(ctx context.Context) (err error) {
	if s.running && s.current().URL != "" {
		s.courier, err = s.inbox.Follow(ctx, "the webhook", s)
	}
	return err
}

// Close sends what has yet to be told, if it can.
func (s *Sender) Close() {
	s.changing.Lock()
	defer s.changing.Unlock()
	if s.courier != nil {
		s.courier.Close()
	}
	s.courier, s.running = nil, false
}

// State describes the webhook.
func (s *Sender) State() protocol.Webhook {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := protocol.Webhook{Settings: s.settings, Problem: s.problem}
	if address, err := url.Parse(s.settings.URL); err == nil {
		state.Settings.URL, state.Host = "", address.Host
	}
	return state
}

// Configure replaces the settings. With no URL in them, the present one stays, unless off is set.
// A new URL is told of all that waits.
func (s *Sender) Configure(ctx context.Context, next protocol.WebhookSettings, off bool) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	next.URL, next.After = cmp.Or(next.URL, s.current().URL), cmp.Or(next.After, attention.UsualDelay)
	address, err := url.Parse(next.URL)
	_, badDelay := attention.ParseDelay(next.After)
	switch {
	case off:
		next = protocol.WebhookSettings{}
	case err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" || len(next.URL) > 2000:
		return fault.Invalid.Errorf("the webhook needs a URL that begins with https:// or http://, of at most 2,000 bytes")
	case badDelay != nil:
		return badDelay
	case next.Format == "" && address.Host == "hooks.slack.com":
		next.Format = protocol.SlackFormat
	case !slices.Contains([]protocol.WebhookFormat{"", protocol.NtfyFormat, protocol.SlackFormat, protocol.JSONFormat}, next.Format):
		return fault.Invalid.Errorf("there is no format %.40q: use ntfy, slack or json", next.Format)
	default:
		next.Format = cmp.Or(next.Format, protocol.NtfyFormat)
	}
	if err := setting.Save(s.store, settingName, next); err != nil {
		return err
	}
	var forgetting error
	if s.courier != nil && next.URL != s.current().URL {
		forgetting = s.courier.Discard()
		s.courier = nil
	}
	s.mu.Lock()
	s.settings, s.problem = next, ""
	s.mu.Unlock()
	if s.courier == nil {
		return cmp.Or(s.follow(context.WithoutCancel(ctx)), forgetting)
	}
	s.courier.Changed()
	return nil
}

// Terms is for the courier.
func (s *Sender) Terms() attention.Terms {
	settings := s.current()
	after, _ := attention.ParseDelay(settings.After)
	return attention.Terms{After: after, Completed: settings.Completed}
}

func (s *Sender) current() protocol.WebhookSettings {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settings
}
