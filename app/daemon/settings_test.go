package daemon

import (
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"testing"

	"switchboard/backend/settings"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func keysOf(t reflect.Type, prefix string) (keys []string) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case !field.IsExported():
		case field.Type.Kind() != reflect.Struct:
			keys = append(keys, prefix+name)
		case name == "":
			keys = append(keys, keysOf(field.Type, prefix)...)
		default:
			keys = append(keys, keysOf(field.Type, name+".")...)
		}
	}
	return keys
}

func TestEveryKeyIsASettingOrIsLeftToTheFilesText(t *testing.T) {
	offered := strings.Fields("store listen advertise tls_cert tls_key no_tls insecure providers")
	// A day's budget has the type of any other, and refuses this part.
	offered = append(offered, "daily_budget.time")
	described, err := settings.New("", nil, nil, slog.Default()).Get(t.Context(), sessions.System(), protocol.MachineParams{})
	if err != nil {
		t.Fatal(err)
	}
	for _, setting := range described.Settings {
		offered = append(offered, setting.Key)
	}
	keys := keysOf(reflect.TypeFor[Config](), "")
	slices.Sort(keys)
	slices.Sort(offered)
	if !slices.Equal(keys, offered) {
		t.Errorf("config.yaml has\n%v\nand backend/settings/keys.go leads to\n%v", keys, offered)
	}
}
