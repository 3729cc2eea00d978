package budgets

import (
	"context"
	"testing"
	"time"

	"switchboard/sessions"
)

// settings holds what a crash would leave.
type settings map[string]string

func (s settings) Setting(_ context.Context, name string) (string, error) { return s[name], nil }

func (s settings) SetSetting(name, text string) error {
	s[name] = text
	return nil
}

func TestSpendingIsSavedWithinAFifthOfASecondWithNoDailyBudget(t *testing.T) {
	saved := settings{}
	open := func() *day {
		d, err := openDay(t.Context(), saved)
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	d := open()
	saveSoon := func() time.Time {
		due, err := d.saveSoon()
		if err != nil {
			t.Fatal(err)
		}
		return due
	}
	d.add(sessions.Amounts{Cost: 1})
	saveSoon()
	d.add(sessions.Amounts{Cost: 2})
	wait := time.Until(saveSoon())
	if wait > 200*time.Millisecond {
		t.Fatalf("the next save is due in %s", wait)
	}
	time.Sleep(wait)
	saveSoon()
	if cost := open().today().Spent.Cost; cost != 3 {
		t.Errorf("a crash would leave the day's cost at %v, want 3", cost)
	}
}
