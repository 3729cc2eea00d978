package attention

import (
	"context"
	"fmt"
	"slices"
	"time"

	"switchboard/internal/fault"
	"switchboard/internal/setting"
)

const (
	// UsualDelay is how long something waits before it is told of, unless the receiver says otherwise.
	UsualDelay = "30s"
	// partingTime is how long the last message may hold up a daemon that is stopping.
	partingTime = 3 * time.Second
	// longestRetry is the most time between two attempts.
	longestRetry = 5 * time.Minute
	// quietFailures is how many attempts in a row may fail before the log says so.
	quietFailures = 3
)

// ParseDelay reads a receiver's delay.
func ParseDelay(text string) (time.Duration, error) {
	delay, err := time.ParseDuration(text)
	if err != nil || delay < 0 {
		return 0, fault.Invalid.Errorf("%.40q is not a length of time: write one with its unit, such as 30s or 5m", text)
	}
	return delay, nil
}

// Terms says what a receiver is told of, and when.
type Terms struct {
	// After is how long something has to wait.
	After time.Duration
	// Completed adds the turns that completed, and Mirrors the sessions of the machines that have joined.
	Completed, Mirrors bool
	// LookedUntil is when somebody last looked, or a time to come while they do. Waiting counts from then.
	LookedUntil time.Time
}

// Receiver is somebody who is away.
type Receiver interface {
	Terms() Terms
	// Send delivers one message. After an error, what still waits is sent again later.
	Send(ctx context.Context, items []Item) error
}

// Courier tells one receiver of each item once. Only a crash just after a message can repeat that.
// It is safe for concurrent use.
type Courier struct {
	inbox    *Inbox
	receiver Receiver
	name     string
	cancel   context.CancelFunc
	changed  chan struct{}
	closing  chan struct{}
	done     chan struct{}

	// Owned by run.
	told map[string]bool
	// since holds when each item that has yet to be told of began to wait, by this machine's clock.
	since    map[string]time.Time
	failures int
	retryAt  time.Time
}

// Follow starts a courier, which keeps what it has told under a name. The caller must call Close or Discard.
func (in *Inbox) Follow(ctx context.Context, name string, receiver Receiver) (*Courier, error) {
	c := &Courier{
		inbox: in, receiver: receiver, name: name, told: map[string]bool{},
		changed: make(chan struct{}, 1), closing: make(chan struct{}), done: make(chan struct{}),
	}
	if err := setting.Load(ctx, in.store, c.settingName(), &c.told); err != nil {
		return nil, fmt.Errorf("reading what was told to %s: %w", name, err)
	}
	ctx, c.cancel = context.WithCancel(context.Background())
	go c.run(ctx)
	return c, nil
}

func (c *Courier) settingName() string { return "told " + c.name }

// Changed says that the receiver's terms have changed.
func (c *Courier) Changed() {
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// Close makes one attempt at what has yet to be told, such as the turns that a stop has interrupted, since the daemon
// may not be back. What does not arrive is sent by the next courier of this name.
func (c *Courier) Close() {
	defer c.cancel()
	defer time.AfterFunc(partingTime, c.cancel).Stop()
	close(c.closing)
	<-c.done
}

// Discard stops at once, and forgets what was told.
func (c *Courier) Discard() error {
	c.cancel()
	<-c.done
	return c.inbox.store.SetSetting(c.settingName(), "")
}

func (c *Courier) run(ctx context.Context) {
	defer close(c.done)
	for {
		arrival := c.inbox.nextArrival()
		terms := c.receiver.Terms()
		next := c.attempt(ctx, terms)
		var due, gathered <-chan time.Time
		if !next.IsZero() {
			due = time.After(time.Until(next))
		}
		for waiting := true; waiting; {
			waiting = false
			select {
			case <-arrival:
				// A busy machine's inbox is read only a few times within the delay.
				gathered = time.After(min(max(terms.After/10, 20*time.Millisecond), 3*time.Second))
				arrival, waiting = nil, true
			case <-gathered:
			case <-due:
			case <-c.changed:
				c.retryAt = time.Time{}
			case <-c.closing:
				terms = c.receiver.Terms()
				terms.After, c.retryAt = 0, time.Time{}
				c.attempt(ctx, terms)
				return
			case <-ctx.Done():
				return
			}
		}
	}
}

// attempt returns when there will next be something to do, or the zero time if nothing waits.
func (c *Courier) attempt(ctx context.Context, terms Terms) time.Time {
	if time.Now().Before(c.retryAt) {
		return c.retryAt
	}
	next, err := c.tell(ctx, terms)
	if err == nil {
		c.failures = 0
		return next
	}
	c.failures++
	if c.failures == quietFailures+1 {
		c.inbox.log.Warn("a message has not been delivered, and is tried again", "to", c.name, "error", err)
	}
	c.retryAt = time.Now().Add(min(time.Duration(c.failures*c.failures)*time.Second, longestRetry))
	return c.retryAt
}

// tell sends one message for all that waits, once the oldest has waited its time, so that a burst is told of once.
func (c *Courier) tell(ctx context.Context, terms Terms) (next time.Time, _ error) {
	// A team hub that has lost its database leaves this to its successor.
	if c.inbox.store.Writable().Err() != nil {
		return next, nil
	}
	items, err := c.inbox.read(ctx, terms)
	if err != nil {
		return next, err
	}
	untold := slices.DeleteFunc(items, func(i Item) bool { return c.told[i.Key] })
	oldest := c.noteWaiting(untold)
	if len(untold) == 0 {
		return next, nil
	}
	// Somebody may have come while the inbox was read.
	if looked := c.receiver.Terms().LookedUntil; looked.After(oldest) {
		oldest = looked
	}
	if due := oldest.Add(terms.After); time.Now().Before(due) {
		return due, nil
	}
	if err := c.receiver.Send(ctx, untold); err != nil {
		return next, err
	}
	for _, item := range untold {
		c.told[item.Key] = true
	}
	return next, c.saveTold(ctx, terms)
}

// saveTold forgets what has left the inbox for good. Completed turns are kept whatever the terms, since those may
// change back.
func (c *Courier) saveTold(ctx context.Context, terms Terms) error {
	terms.Completed = true
	// If the inbox cannot be read, they are forgotten after the next message.
	if items, err := c.inbox.read(ctx, terms); err == nil {
		kept := map[string]bool{}
		for _, item := range items {
			if c.told[item.Key] {
				kept[item.Key] = true
			}
		}
		for key := range c.told {
			if c.inbox.mayReturn(ctx, key) {
				kept[key] = true
			}
		}
		c.told = kept
	}
	return setting.Save(c.inbox.store, c.settingName(), c.told)
}

// noteWaiting returns when the oldest of some items began to wait. Another machine's wait from when they are first seen.
func (c *Courier) noteWaiting(untold []Item) (oldest time.Time) {
	oldest = time.Now()
	since := map[string]time.Time{}
	for _, item := range untold {
		began, known := c.since[item.Key]
		if !known {
			began = time.Now()
		}
		if item.MachineID == c.inbox.machineID && item.At.Before(began) {
			began = item.At
		}
		since[item.Key] = began
		if began.Before(oldest) {
			oldest = began
		}
	}
	c.since = since
	return oldest
}
