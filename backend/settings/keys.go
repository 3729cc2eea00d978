package settings

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"switchboard/backend/config"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// A key is a setting that can be changed by itself. The others are changed in the file's text.
type key struct {
	name string
	// usual holds while the file gives no value.
	usual any
	// throughHub is what an admin of a hub that this machine has joined may do with it. Such a hub never widens what
	// agents can reach, names a program to start, or changes a profile, which is how this machine restricts its hubs.
	throughHub protocol.SettingChange
}

func keys() []key {
	return []key{
		{"default_agent", "", protocol.ChangeFreely},
		{"default_mode", "ask", protocol.ChangeFreely},
		{"default_behavior", "newTurn", protocol.ChangeFreely},
		{"auto_titles", true, protocol.ChangeFreely},
		{"approval_timeout", "", protocol.ChangeFreely},
		{"idle_timeout", "15m", protocol.ChangeFreely},
		{"trash_time", "720h", protocol.ChangeFreely},
		{"empty_session_time", "1h", protocol.ChangeFreely},
		{"pull_request_interval", "1m", protocol.ChangeFreely},
		{"budget.cost", 0, protocol.ChangeFreely},
		{"budget.tokens", 0, protocol.ChangeFreely},
		{"budget.time", "", protocol.ChangeFreely},
		{"daily_budget.cost", 0, protocol.ChangeFreely},
		{"daily_budget.tokens", 0, protocol.ChangeFreely},
		{"loop_limit", config.UsualLoopLimit, protocol.ChangeFreely},
		{"resume_after_limit", true, protocol.ChangeFreely},
		{"max_agents", config.UsualMaxAgents(), protocol.ChangeFreely},
		{"max_open_agents", 0, protocol.ChangeFreely},
		{"default_model", "", protocol.ChangeFreely},
		{"auto_compact", true, protocol.ChangeFreely},
		{"compact_reserve", 0, protocol.ChangeFreely},
		{"context_file", false, protocol.ChangeFreely},
		{"extra_dirs", []any{}, protocol.ChangeByRemoving},
		{"sandbox.readable", []any{}, protocol.ChangeByRemoving},
		{"sandbox.writable", []any{}, protocol.ChangeByRemoving},
		{"sandbox.env", []any{}, protocol.ChangeByRemoving},
		{"agents", map[string]any{}, protocol.ChangeNever},
		{"mcp_servers", map[string]any{}, protocol.ChangeNever},
		{"profiles", map[string]any{}, protocol.ChangeNever},
	}
}

// hasEntries reports whether it holds named entries, which are changed one at a time.
func (k key) hasEntries() bool {
	_, is := k.usual.(map[string]any)
	return is
}

// asNumber reads a text such as 7.50 as the number that it is, for a setting that takes one.
func (k key) asNumber(value any) any {
	_, takesNumber := k.usual.(int)
	text, isText := value.(string)
	var number float64
	if takesNumber && isText && json.Unmarshal([]byte(text), &number) == nil {
		return number
	}
	return value
}

// findKey returns the setting that a caller names, and the path to it in the file. An entry's name may hold dots.
func findKey(name string) (key, []string, error) {
	path := strings.SplitN(name, ".", 2)
	for _, k := range keys() {
		switch {
		case !k.hasEntries() && k.name == name:
			return k, path, nil
		case !k.hasEntries() || k.name != path[0]:
		case len(path) == 1 || path[1] == "":
			return k, nil, fault.Invalid.Errorf("name one entry, as in %s.NAME", k.name)
		default:
			return k, path, nil
		}
	}
	return key{}, nil, fault.Invalid.Errorf("%.80q is not a setting that can be changed by itself: "+
		"`switchboard config` lists those, and the others are edited in config.yaml", name)
}

func isAdmin(actor sessions.Actor) bool { return protocol.ConfigSet.Check(actor) == nil }

func (k key) changeBy(actor sessions.Actor) protocol.SettingChange {
	switch {
	case !isAdmin(actor):
		return protocol.ChangeNever
	case actor.ThroughHub:
		return k.throughHub
	}
	return protocol.ChangeFreely
}

// checkChange refuses what an actor may not do with it.
func (k key) checkChange(actor sessions.Actor, old, value any) error {
	switch k.changeBy(actor) {
	case protocol.ChangeFreely:
		return nil
	case protocol.ChangeByRemoving:
		if onlyRemoves(old, value) {
			return nil
		}
		return fault.Forbidden.Errorf("a hub can only remove items from %s: add to it on the machine itself", k.name)
	default:
		return fault.Forbidden.Errorf("a hub cannot change %s: do that on the machine itself", k.name)
	}
}

func onlyRemoves(old, value any) bool {
	before, _ := old.([]any)
	after, isList := value.([]any)
	isNew := func(item any) bool {
		return !slices.ContainsFunc(before, func(known any) bool { return reflect.DeepEqual(known, item) })
	}
	return value == nil || isList && !slices.ContainsFunc(after, isNew)
}
