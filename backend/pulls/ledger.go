package pulls

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"switchboard/internal/setting"
	"switchboard/sessions"
)

const (
	settingName = "pulls"
	// toldLimit is far more than the checks and comments that one reading can have.
	toldLimit = 5000
)

// ledger remembers which checks and comments of each pull request have come to the inbox. It goes by the pull request
// and not by the session, so that two sessions do not both bring one. It holds only hashes.
type ledger struct {
	store setting.Store
	told  map[string][]string
}

// openLedger forgets the pull requests that no session has any more.
func openLedger(ctx context.Context, store setting.Store, linked []sessions.Session) (ledger, error) {
	var stored map[string][]string
	if err := setting.Load(ctx, store, settingName, &stored); err != nil {
		return ledger{}, fmt.Errorf("reading what was told of pull requests: %w", err)
	}
	l := ledger{store: store, told: map[string][]string{}}
	for _, s := range linked {
		key := sessions.DerivedID(s.PullRequest)
		if ids, found := stored[key]; found {
			l.told[key] = ids
		}
	}
	return l, nil
}

func (l *ledger) has(link, id string) bool {
	return slices.Contains(l.told[sessions.DerivedID(link)], id)
}

// add is durable on return.
func (l *ledger) add(link string, ids []string) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return l.has(link, id) })
	if len(ids) == 0 {
		return nil
	}
	key := sessions.DerivedID(link)
	all := slices.Concat(l.told[key], ids)
	next := maps.Clone(l.told)
	next[key] = all[max(0, len(all)-toldLimit):]
	if err := setting.Save(l.store, settingName, next); err != nil {
		return err
	}
	l.told = next
	return nil
}
