// Package webhook tells an operator who is away what this machine's sessions need. It only reads the log.
package webhook

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"sync"
	"time"

	"switchboard/internal/fault"
	"switchboard/internal/setting"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

const (
	settingName = "webhook"
	// waitingLimit bounds what waits to be told. A message lists far fewer.
	waitingLimit = 1000
)

// Sender is safe for concurrent use.
type Sender struct {
	store *store.Store
	log   *slog.Logger
	stop  context.CancelFunc
	wake  chan struct{}
	done  chan struct{}

	mu       sync.Mutex
	settings protocol.WebhookSettings
	problem  string
	waiting  []sessions.Event
}

// Start follows the log from now on. The caller must call Close.
func Start(ctx context.Context, logs *store.Store, log *slog.Logger) (*Sender, error) {
	s := &Sender{store: logs, log: log, wake: make(chan struct{}, 1), done: make(chan struct{})}
	if err := setting.Load(ctx, logs, settingName, &s.settings); err != nil {
		return nil, fmt.Errorf("reading the webhook: %w", err)
	}
	ctx, s.stop = context.WithCancel(ctx)
	logs.Listen(s.note)
	go s.run(ctx)
	return s, nil
}

// Close drops what has not been sent.
func (s *Sender) Close() {
	s.stop()
	<-s.done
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
func (s *Sender) Configure(next protocol.WebhookSettings, off bool) error {
	next.URL, next.After = cmp.Or(next.URL, s.current().URL), cmp.Or(next.After, "30s")
	address, err := url.Parse(next.URL)
	after, badDelay := time.ParseDuration(next.After)
	switch {
	case off:
		next = protocol.WebhookSettings{}
	case err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" || len(next.URL) > 2000:
		return fault.Invalid.Errorf("the webhook needs a URL that begins with https:// or http://, of at most 2,000 bytes")
	case badDelay != nil || after < 0:
		return fault.Invalid.Errorf("%.40q is not a length of time: write one with its unit, such as 30s or 5m", next.After)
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
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settings, s.problem = next, ""
	s.signal()
	return nil
}

func (s *Sender) current() protocol.WebhookSettings {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settings
}

func (s *Sender) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// note is called by the store's commit.
func (s *Sender) note(records []store.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.settings.URL == "" {
		return
	}
	for i := range records {
		switch e := records[i].Event; {
		case !records[i].Own:
		case e.Type == sessions.InteractionResolved:
			s.waiting = slices.DeleteFunc(s.waiting, func(w sessions.Event) bool {
				return w.Payload.Interaction != nil && w.Payload.Interaction.ID == e.Payload.Interaction.ID
			})
		case e.Type == sessions.InteractionRequested, len(newsIn(e)) > 0,
			e.Type == sessions.TurnFinished && e.Payload.Turn.Status != sessions.Canceled &&
				(s.settings.Completed || e.Payload.Turn.Status != sessions.Completed):
			if len(s.waiting) < waitingLimit {
				e.Time = time.Now()
				s.waiting = append(s.waiting, e)
				s.signal()
			}
		}
	}
}

// run sends one message for all that is due, so that a burst is told of once.
func (s *Sender) run(ctx context.Context) {
	defer close(s.done)
	for {
		due, next := s.takeDue()
		if items := s.describe(ctx, due); items != nil {
			s.deliver(ctx, items)
		}
		select {
		case <-s.wake:
		case <-next:
		case <-ctx.Done():
			return
		}
	}
}

// takeDue returns all that waits, if the oldest has waited its time, and otherwise when that will be.
func (s *Sender) takeDue() (due []sessions.Event, next <-chan time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) == 0 {
		return nil, nil
	}
	after, _ := time.ParseDuration(s.settings.After)
	if left := time.Until(s.waiting[0].Time.Add(after)); left > 0 {
		return nil, time.After(left)
	}
	due, s.waiting = s.waiting, nil
	return due, nil
}
