// Package rules keeps the approval rules that hold on a machine: its own, which it passes to the
// machines that have joined it, and those of each hub that it has joined, which it passes to nobody.
package rules

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"switchboard/internal/fault"
	"switchboard/internal/setting"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

const (
	// Limit is the most rules in a set.
	Limit = 1000
	// Setting is the key under which the store keeps them.
	Setting = "rules"
)

// Received is a joined hub's set.
type Received struct {
	protocol.RuleSet
	Hub string `json:"hub"`
	// Dirs, unless empty, are the only folders whose sessions that hub may see, and so govern.
	Dirs []string `json:"dirs"`
	// Profile, if set, is one that those sessions must have too.
	Profile string `json:"profile,omitempty"`
}

// stored is what is stored. It is replaced whole, and never changed.
type stored struct {
	Own  protocol.RuleSet    `json:"own"`
	Hubs map[string]Received `json:"hubs"`
	// Removed are the last rules that were removed, oldest first.
	Removed []removal `json:"removed,omitempty"`
}

// Book is safe for concurrent use.
type Book struct {
	store   *store.Store
	current atomic.Pointer[stored]

	changing  sync.Mutex
	listeners []func()
}

// Open reads the rules that were kept.
func Open(ctx context.Context, logs *store.Store) (*Book, error) {
	kept := stored{Hubs: map[string]Received{}}
	if err := setting.Load(ctx, logs, Setting, &kept); err != nil {
		return nil, fmt.Errorf("reading the rules: %w", err)
	}
	b := &Book{store: logs}
	b.current.Store(&kept)
	return b, nil
}

// Listen has changed called after each change, once that is in force.
func (b *Book) Listen(changed func()) {
	b.changing.Lock()
	defer b.changing.Unlock()
	b.listeners = append(b.listeners, changed)
}

// Own returns the machine's own rules.
func (b *Book) Own() protocol.RuleSet { return b.current.Load().Own }

// Hubs returns the sets of the hubs that it has joined, by their names.
func (b *Book) Hubs() []Received {
	return slices.SortedFunc(maps.Values(b.current.Load().Hubs), func(a, b Received) int { return cmp.Compare(a.Hub, b.Hub) })
}

// For returns the rules in force for one of the machine's sessions.
func (b *Book) For(s sessions.Session) []sessions.Rule {
	all, now := slices.Clone(b.Own().Rules), time.Now()
	for _, received := range b.Hubs() {
		if sessions.Allowed(received.Dirs, s.Origin()) && (received.Profile == "" || slices.Contains(s.Profiles, received.Profile)) {
			all = append(all, received.Rules...)
		}
	}
	all = slices.DeleteFunc(all, func(r sessions.Rule) bool { return !r.Applies(s, now) })
	// A restriction that was stored with an invisible character, or came from a hub with one, holds as it reads too.
	for _, r := range all {
		if plain, ok := r.AsItReads(); ok && r.Action != sessions.RuleAllow {
			all = append(all, plain)
		}
	}
	return all
}

// change edits the rules, and tells the listeners if that changed any.
func (b *Book) change(edit func(*stored) error) error {
	listeners, err := b.save(edit)
	for _, changed := range listeners {
		changed()
	}
	return err
}

// save stores an edited copy, and only then puts it in force. It returns those to tell.
func (b *Book) save(edit func(*stored) error) ([]func(), error) {
	b.changing.Lock()
	defer b.changing.Unlock()
	was := b.current.Load()
	next := stored{Own: was.Own, Hubs: maps.Clone(was.Hubs), Removed: slices.Clone(was.Removed)}
	next.Own.Rules = slices.Clone(was.Own.Rules)
	if err := edit(&next); err != nil || reflect.DeepEqual(&next, was) {
		return nil, err
	}
	if !reflect.DeepEqual(next.Own, was.Own) {
		next.Own.Version++
	}
	if err := setting.Save(b.store, Setting, next); err != nil {
		return nil, err
	}
	b.current.Store(&next)
	return b.listeners, nil
}

// Add keeps checked rules, all or none, and returns them with their ids. For one that is there already, it returns that.
func (b *Book) Add(wanted []sessions.Rule) (added []sessions.Rule, _ error) {
	err := b.change(func(s *stored) error {
		now := time.Now().UTC().Truncate(time.Second)
		s.Own.Rules = slices.DeleteFunc(s.Own.Rules, func(r sessions.Rule) bool { return !r.ExpiresAt.IsZero() && r.ExpiresAt.Before(now) })
		for _, rule := range wanted {
			i := slices.IndexFunc(s.Own.Rules, func(r sessions.Rule) bool {
				return r.String() == rule.String() && r.Scope == rule.Scope && r.ExpiresAt.Equal(rule.ExpiresAt)
			})
			if i < 0 {
				rule.ID, rule.CreatedAt = s.idFor(rule), now
				i, s.Own.Rules = len(s.Own.Rules), append(s.Own.Rules, rule)
			}
			added = append(added, s.Own.Rules[i])
		}
		if len(s.Own.Rules) > Limit {
			return fault.TooLarge.Errorf("that is past the limit of 1,000 rules: remove some, or use shorter commands that cover more")
		}
		return nil
	})
	return added, err
}

// Remove drops one of the machine's own rules, unless may refuses.
func (b *Book) Remove(id string, may func(sessions.Rule) error) (removed sessions.Rule, _ error) {
	err := b.change(func(s *stored) error {
		i := slices.IndexFunc(s.Own.Rules, func(r sessions.Rule) bool { return r.ID == id })
		if i < 0 {
			return fault.NotFound.Errorf("this hub has no rule %.64q: a rule is removed where it was added", id)
		}
		removed = s.Own.Rules[i]
		s.Own.Rules = slices.Delete(s.Own.Rules, i, i+1)
		s.noteRemoved(removed)
		return may(removed)
	})
	return removed, err
}

// Receive replaces a joined hub's set.
func (b *Book) Receive(hubID string, received Received) error {
	if len(received.Rules) > Limit {
		return fault.TooLarge.Errorf("the hub's rules are past the limit of 1,000")
	}
	// An allow rule that is not understood allows nothing. Any other is kept, since it can only restrict.
	received.Rules = slices.DeleteFunc(received.Rules, func(r sessions.Rule) bool {
		return r.Action == sessions.RuleAllow && r.Check() != nil
	})
	return b.change(func(s *stored) error {
		s.Hubs[hubID] = received
		return nil
	})
}

// KeepHubs drops the sets of all but some hubs.
func (b *Book) KeepHubs(keep func(hubID string) bool) error {
	return b.change(func(s *stored) error {
		maps.DeleteFunc(s.Hubs, func(id string, _ Received) bool { return !keep(id) })
		return nil
	})
}
