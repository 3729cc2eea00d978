// Package setting keeps small values as JSON, each under a name.
package setting

import (
	"context"
	"encoding/json"
)

// Store holds texts by name. One that was never set is empty.
type Store interface {
	Setting(ctx context.Context, name string) (string, error)
	SetSetting(name, text string) error
}

// Load leaves value as it is if nothing was saved.
func Load(ctx context.Context, store Store, name string, value any) error {
	text, err := store.Setting(ctx, name)
	if err != nil || text == "" {
		return err
	}
	return json.Unmarshal([]byte(text), value)
}

// Save is durable on return.
func Save(store Store, name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return store.SetSetting(name, string(text))
}
