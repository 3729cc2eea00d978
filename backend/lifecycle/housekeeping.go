package lifecycle

import (
	"context"
	"errors"
	"slices"
	"time"

	"switchboard/sessions"
)

// InUse returns the ids of those sessions that a client may have open.
type InUse func(context.Context, []sessions.Session) []string

// KeepHouse clears away what has had its time, until ctx ends.
func (l *Lifecycle) KeepHouse(ctx context.Context, inUse InUse) {
	// The first pause lets clients that had a session open come back.
	pause := min(l.period(), time.Minute)
	for {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		err := errors.Join(l.purgeExpired(ctx), l.purgeUnused(ctx, inUse), l.Store.Sweep(ctx, l.Blobs))
		if err != nil && ctx.Err() == nil {
			l.Log.Warn("housekeeping failed", "error", err)
		}
		pause = l.period()
	}
}

func (l *Lifecycle) period() time.Duration {
	config := l.Config.Get()
	return max(min(config.TrashTime, config.EmptyTime, time.Hour), 100*time.Millisecond)
}

func (l *Lifecycle) purgeExpired(ctx context.Context) error {
	expired, err := l.Store.TrashedBefore(ctx, l.MachineID, sessions.Now().Add(-l.Config.Get().TrashTime))
	if err != nil {
		return err
	}
	return l.purgeUnchanged(ctx, expired, "its time in the trash was over")
}

func (l *Lifecycle) purgeUnused(ctx context.Context, inUse InUse) error {
	empty, err := l.Store.Empty(ctx, l.MachineID)
	if err != nil {
		return err
	}
	empty = slices.DeleteFunc(empty, func(s sessions.Session) bool {
		return s.Name != "" || s.HasDraft || s.Pinned || !s.TrashedAt.IsZero() || time.Since(s.UpdatedAt) < l.Config.Get().EmptyTime
	})
	if len(empty) == 0 {
		return nil
	}
	open := inUse(ctx, empty)
	empty = slices.DeleteFunc(empty, func(s sessions.Session) bool { return slices.Contains(open, s.ID) })
	return l.purgeUnchanged(ctx, empty, "it was never used")
}

// purgeUnchanged purges those of some sessions to which nothing has happened since they were read.
func (l *Lifecycle) purgeUnchanged(ctx context.Context, read []sessions.Session, reason string) error {
	var failures []error
	for _, was := range read {
		unchanged := func(s sessions.Session) bool { return s.Seq == was.Seq }
		_, err := l.purgeIf(ctx, was.ID, sessions.SystemDecider(reason), unchanged)
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
