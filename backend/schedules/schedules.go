// Package schedules runs prompts and workflows at set times, each as the device that made it.
package schedules

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"switchboard/backend/budgets"
	"switchboard/backend/lifecycle"
	"switchboard/backend/teams"
	"switchboard/backend/turns"
	"switchboard/internal/clock"
	"switchboard/internal/fault"
	"switchboard/internal/setting"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

const (
	settingName   = "schedules"
	scheduleLimit = 100
	promptLimit   = 32 << 10
	keptRuns      = 20
)

// Authority says what a device may do now.
type Authority interface {
	// Renew returns an actor that was saved, with the rights that it has now. If it has none, the error is Unauthorized.
	Renew(ctx context.Context, saved sessions.Actor) (sessions.Actor, error)
}

// Options configures schedules.
type Options struct {
	Store     *store.Store
	Lifecycle *lifecycle.Lifecycle
	Turns     *turns.Turns
	Teams     *teams.Teams
	Budgets   *budgets.Budgets
	Authority Authority
	// TryPrompt returns the turn that a prompt would be in a session, or why that would refuse it.
	TryPrompt func(ctx context.Context, s sessions.Session, text string) (sessions.Turn, error)
	// Stopping reports whether the daemon is about to stop, so that a run which fails now is made after its next start.
	Stopping func() bool
	Log      *slog.Logger
}

// kept is a schedule as it is stored.
type kept struct {
	ID   string                `json:"id"`
	Plan protocol.SchedulePlan `json:"plan"`
	// Origin is the real path by which a confined hub sees it.
	Origin string         `json:"origin"`
	Maker  sessions.Actor `json:"maker"`
	// HubID and Remote are the parts of the maker that its JSON leaves out.
	HubID  string `json:"hubId,omitempty"`
	Remote bool   `json:"remote,omitempty"`
	Paused bool   `json:"paused,omitempty"`
	Ended  string `json:"ended,omitempty"`
	// Due changes only once that run has been recorded. The run's ids derive from it, so a restart repeats it and doubles nothing.
	Due  time.Time              `json:"due,omitzero"`
	Runs []protocol.ScheduleRun `json:"runs"`
	// LastSessionID is that of the last run that started, which may have left Runs.
	LastSessionID string    `json:"lastSessionId,omitempty"`
	CreatedAt     time.Time `json:"createdAt"`
}

func (k kept) maker() sessions.Actor {
	maker := k.Maker
	maker.HubID = k.HubID
	maker.Remote = k.Remote
	return maker
}

// Schedules is safe for concurrent use.
type Schedules struct {
	options Options
	changed clock.Bell
	// starting lets one run begin at a time.
	starting sync.Mutex

	mu  sync.Mutex
	all []kept
}

// Open returns the schedules of a machine. Run makes their runs.
func Open(ctx context.Context, options Options) (*Schedules, error) {
	s := &Schedules{options: options, changed: clock.NewBell()}
	if err := setting.Load(ctx, options.Store, settingName, &s.all); err != nil {
		return nil, fmt.Errorf("reading the schedules: %w", err)
	}
	return s, nil
}

func (s *Schedules) current() []kept {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.all)
}

// StartsIn reports whether a schedule that has not ended starts its runs in a folder, or below it.
func (s *Schedules) StartsIn(folder string) bool {
	return slices.ContainsFunc(s.current(), func(k kept) bool {
		return k.Ended == "" && (k.Paused || !k.Due.IsZero()) && sessions.Within(folder, k.Plan.Workspace)
	})
}

func (s *Schedules) find(id string) (kept, error) {
	for _, k := range s.current() {
		if k.ID == id {
			return k, nil
		}
	}
	return kept{}, errUnknown(id)
}

func errUnknown(id string) error {
	return fault.NotFound.Errorf("this machine has no schedule %.64q", id)
}

// changeAll is durable on return, and changes nothing if it fails.
func (s *Schedules) changeAll(change func([]kept) ([]kept, error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	next, err := change(slices.Clone(s.all))
	if err != nil {
		return err
	}
	if err := setting.Save(s.options.Store, settingName, next); err != nil {
		return err
	}
	s.all = next
	s.changed.Ring()
	return nil
}

// change returns the schedule as it then is.
func (s *Schedules) change(id string, change func(*kept)) (changed kept, _ error) {
	err := s.changeAll(func(all []kept) ([]kept, error) {
		place := slices.IndexFunc(all, func(k kept) bool { return k.ID == id })
		if place < 0 {
			return nil, errUnknown(id)
		}
		change(&all[place])
		changed = all[place]
		return all, nil
	})
	return changed, err
}

// authorize returns the actor that a schedule runs as. It ends a schedule whose maker has no rights left.
func (s *Schedules) authorize(ctx context.Context, k kept) (sessions.Actor, error) {
	if k.Ended != "" {
		return sessions.Actor{}, fault.Forbidden.Errorf("this schedule has ended, since %s: save it again to run it as yourself", k.Ended)
	}
	actor, err := s.options.Authority.Renew(ctx, k.maker())
	if fault.KindOf(err) != fault.Unauthorized {
		return actor, err
	}
	reason := err.Error()
	ended, err := s.change(k.ID, func(now *kept) {
		if now.Maker.DeviceID == k.Maker.DeviceID && now.HubID == k.HubID {
			now.Ended = reason
			now.Due = time.Time{}
		}
	})
	if err != nil {
		return actor, err
	}
	return s.authorize(ctx, ended)
}
