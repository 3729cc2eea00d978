package api

import (
	"context"
	"encoding/json"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (m Machine) reload(context.Context, sessions.Actor, protocol.MachineParams) (protocol.ReloadResult, error) {
	needsRestart, err := m.Settings.Reload()
	return protocol.ReloadResult{NeedsRestart: needsRestart}, err
}

func (m Machine) setConfig(ctx context.Context, actor sessions.Actor, p protocol.SetConfigParams) (none protocol.ConfigResult, _ error) {
	var name string
	if p.Key == "default_mode" && json.Unmarshal(p.Value, &name) == nil {
		if err := m.checkModeWorks(ctx, actor, name); err != nil {
			return none, err
		}
	}
	return m.Settings.Set(ctx, actor, p)
}

// checkModeWorks refuses the mode sandbox on a machine that has none, where no new session could start.
func (m Machine) checkModeWorks(ctx context.Context, actor sessions.Actor, name string) error {
	if mode, _ := sessions.ParseMode(name); mode != sessions.ModeSandbox {
		return nil
	}
	state, err := m.Confine.Status(ctx, actor, protocol.MachineParams{})
	if err != nil || state.Ready {
		return err
	}
	return fault.Unsupported.Errorf("%s", state.Problem)
}

func (m Machine) setDefaultMode(ctx context.Context, actor sessions.Actor, p protocol.DefaultModeParams) (none protocol.None, _ error) {
	mode, err := sessions.ParseMode(p.Mode)
	if err != nil {
		return none, err
	}
	value, err := json.Marshal(mode)
	if err != nil {
		return none, err
	}
	_, err = m.setConfig(ctx, actor, protocol.SetConfigParams{Key: "default_mode", Value: value})
	return none, err
}
