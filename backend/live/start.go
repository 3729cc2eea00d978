package live

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"

	"switchboard/backend/agent"
	"switchboard/backend/images"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/store"
)

// Agents finds an agent by its name.
type Agents interface {
	Agent(name string) (agent.Agent, error)
}

// Options is what the goroutines of a machine's sessions work with.
type Options struct {
	MachineID string
	Store     *store.Store
	Blobs     *blobs.Store
	Images    *images.Store
	// PlaceFiles puts the files among a prompt's attachments at their paths.
	PlaceFiles func(sessionID string, attachments []sessions.Attachment) error
	// PlaceImages does so with the images among them, and returns all of them as files.
	PlaceImages func(sessionID string, attachments []sessions.Attachment) ([]sessions.Attachment, error)
	Agents      Agents
	Log         *slog.Logger
	Decide      Decide
	// Hooks are called in their order.
	Hooks []Hooks
	// IdleTimeout returns how long an idle agent's process is kept.
	IdleTimeout func() time.Duration
	// StopGrace is how long a canceled agent has before it is killed. Zero means 5 seconds.
	StopGrace time.Duration
}

// Start runs a machine's sessions, and returns once it has settled those that an earlier run left at work.
// stop ends all slow work, then every agent, and every running turn as interrupted.
func Start(ctx context.Context, m *Sessions, options Options) (stop func(), _ error) {
	options.StopGrace = cmp.Or(options.StopGrace, 5*time.Second)
	unsettled, err := leftAtWork(ctx, options.Store, options.MachineID)
	if err != nil {
		return nil, err
	}
	options.Store.Listen(func(records []store.Record) {
		for i := range records {
			options.Blobs.Release(records[i].Event.Blobs...)
		}
	})
	// The epoch tells this run's events from those of a restored or cloned home.
	epoch := uuid.NewString()
	var starter sync.WaitGroup
	starter.Go(func() {
		for box := range m.opened {
			go func() {
				defer m.running.Done()
				newSession(m, box, &options, epoch).run()
			}()
		}
	})
	var recovered sync.WaitGroup
	for _, id := range unsettled {
		recovered.Go(func() { m.load(id) })
	}
	recovered.Wait()
	return sync.OnceFunc(func() {
		m.stop()
		close(m.opened)
		starter.Wait()
	}), nil
}

// leftAtWork returns the ids of the sessions whose logs show something as going on.
func leftAtWork(ctx context.Context, logs *store.Store, machineID string) ([]string, error) {
	ids, err := logs.Unsettled(ctx, machineID)
	if err != nil {
		return nil, fmt.Errorf("finding the turns that the last run left: %w", err)
	}
	withBackground, err := logs.WithBackground(ctx, machineID)
	if err != nil {
		return nil, fmt.Errorf("finding the background work that the last run left: %w", err)
	}
	for _, session := range withBackground {
		ids = append(ids, session.ID)
	}
	return ids, nil
}
