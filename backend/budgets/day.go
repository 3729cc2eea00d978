package budgets

import (
	"context"
	"fmt"
	"sync"
	"time"

	"switchboard/internal/clock"
	"switchboard/internal/setting"
	"switchboard/sessions"
)

const daySetting = "spent today"

// saveTime is how long the day's spending may stay unsaved. A crash loses that much of the count.
const saveTime = 200 * time.Millisecond

// ledger is one day of a machine's.
type ledger struct {
	// Date is in the machine's own zone.
	Date  string           `json:"date"`
	Spent sessions.Amounts `json:"spent"`
	// Raised is what a person has raised the day's budget to.
	Raised sessions.Amounts `json:"raised"`
}

// day counts what all of a machine's sessions have spent since midnight. It is safe for concurrent use.
type day struct {
	store setting.Store

	mu            sync.Mutex
	ledger, saved ledger
	savedAt       time.Time
}

func openDay(ctx context.Context, store setting.Store) (*day, error) {
	d := &day{store: store}
	if err := setting.Load(ctx, store, daySetting, &d.ledger); err != nil {
		return nil, fmt.Errorf("reading the day's spending: %w", err)
	}
	d.saved = d.ledger
	return d, nil
}

// current is called with mu held.
func (d *day) current() ledger {
	// A clock that is set back does not begin a day.
	if date := clock.Now().Format(time.DateOnly); date > d.ledger.Date {
		return ledger{Date: date}
	}
	return d.ledger
}

func (d *day) today() ledger {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.current()
}

// add also takes an amount below zero, by which an agent's report corrects an estimate.
func (d *day) add(more sessions.Amounts) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ledger = d.current()
	d.ledger.Spent = d.ledger.Spent.Plus(more).Bounded()
}

func (d *day) raise(m sessions.Measure, amount float64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ledger = d.current()
	d.ledger.Raised = d.ledger.Raised.With(m, amount)
}

// saveSoon saves what has changed, unless the last save was just now. It then returns when to try again.
func (d *day) saveSoon() (time.Time, error) {
	d.mu.Lock()
	isSaved, due := d.ledger == d.saved, d.savedAt.Add(saveTime)
	d.mu.Unlock()
	if isSaved {
		return time.Time{}, nil
	}
	if clock.Now().Before(due) {
		return due, nil
	}
	return time.Time{}, d.save()
}

// save is called by one goroutine at a time.
func (d *day) save() error {
	d.mu.Lock()
	now, isSaved := d.ledger, d.ledger == d.saved
	d.savedAt = clock.Now()
	d.mu.Unlock()
	if isSaved {
		return nil
	}
	if err := setting.Save(d.store, daySetting, now); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.saved = now
	return nil
}
