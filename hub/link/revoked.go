package link

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"switchboard/hub"
	"switchboard/internal/fault"
	"switchboard/internal/setting"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// What a device leaves behind on a machine, such as a schedule, runs while the hub is away. So the hub tells its machines
// which devices it has revoked, and each keeps that.

const (
	revokedSetting = "revoked devices"
	revokedLimit   = 5000
)

// revocations is the call by which a hub tells a machine.
type revocations struct {
	DeviceIDs []string `json:"deviceIds"`
}

func (f *Fleet) revoked(ctx context.Context) (ids []string, _ error) {
	err := setting.Load(ctx, f.hub.Store, revokedSetting, &ids)
	return ids, err
}

// noteRevoked comes before the device is removed, so that a crash cannot leave it removed and not noted.
func (f *Fleet) noteRevoked(ctx context.Context, deviceID string) error {
	f.revoking.Lock()
	defer f.revoking.Unlock()
	devices, err := f.hub.Store.Devices(ctx)
	isPerson := func(d protocol.Device) bool { return d.ID == deviceID && d.MachineID == "" }
	if err != nil || !slices.ContainsFunc(devices, isPerson) {
		return err
	}
	ids, err := f.revoked(ctx)
	if err != nil {
		return err
	}
	return setting.Save(f.hub.Store, revokedSetting, append(ids[max(0, len(ids)-revokedLimit):], deviceID))
}

// tellRevoked tells the machines that are online. The others learn of it when they connect.
func (f *Fleet) tellRevoked(ctx context.Context, deviceID string) {
	ctx, cancel := context.WithTimeout(ctx, rulesTime)
	defer cancel()
	f.mu.Lock()
	members := slices.Collect(maps.Keys(f.members))
	f.mu.Unlock()
	var all sync.WaitGroup
	for _, id := range members {
		link := f.linkOf(id)
		if link == nil {
			continue
		}
		all.Go(func() {
			if link.Peer.Call(ctx, methodRevoked, revocations{[]string{deviceID}}, nil) != nil {
				link.Peer.Close()
			}
		})
	}
	all.Wait()
}

// standing is what a machine has heard from one hub.
type standing struct {
	DeviceIDs []string `json:"deviceIds"`
	// MachineRevoked is set while the hub does not know the machine's own credential.
	MachineRevoked bool `json:"machineRevoked,omitempty"`
}

func (l membership) standingSetting() string { return "revoked on " + l.Remote.HubID }

func (l *uplink) changeStanding(change func(*standing)) error {
	l.hearing.Lock()
	defer l.hearing.Unlock()
	var heard standing
	if err := setting.Load(context.Background(), l.hub.Store, l.standingSetting(), &heard); err != nil {
		return err
	}
	was := heard
	change(&heard)
	if was.MachineRevoked == heard.MachineRevoked && slices.Equal(was.DeviceIDs, heard.DeviceIDs) {
		return nil
	}
	return setting.Save(l.hub.Store, l.standingSetting(), heard)
}

func (l *uplink) takeRevoked(deviceIDs []string) error {
	return l.changeStanding(func(heard *standing) {
		all := slices.Concat(heard.DeviceIDs, deviceIDs)
		slices.Sort(all)
		*heard = standing{DeviceIDs: slices.Compact(all)}
	})
}

func (l *uplink) receiveRevoked(params json.RawMessage) error {
	var told revocations
	if err := json.Unmarshal(params, &told); err != nil {
		return err
	}
	return l.takeRevoked(told.DeviceIDs)
}

// Authority says what a device may do now on a machine, also while its hub is away.
type Authority struct{ Hub *hub.Hub }

// Renew returns an actor that was saved, with the rights that it has now. If it has none, the error is Unauthorized.
func (a Authority) Renew(ctx context.Context, saved sessions.Actor) (sessions.Actor, error) {
	if saved.HubID != "" {
		return a.renewThroughHub(ctx, saved)
	}
	devices, err := a.Hub.Store.Devices(ctx)
	isKnown := slices.ContainsFunc(devices, func(d protocol.Device) bool { return d.ID == saved.DeviceID })
	if err == nil && !isKnown && saved.DeviceID != a.Hub.MachineID {
		err = errRevoked(saved)
	}
	return saved, err
}

func (a Authority) renewThroughHub(ctx context.Context, saved sessions.Actor) (sessions.Actor, error) {
	var joined []membership
	if err := setting.Load(ctx, a.Hub.Store, joinedSetting, &joined); err != nil {
		return saved, err
	}
	place := slices.IndexFunc(joined, func(m membership) bool { return m.Remote.HubID == saved.HubID })
	if place < 0 {
		return saved, fault.Unauthorized.Errorf("this machine has left the hub of the device %s", saved.Device)
	}
	var heard standing
	err := setting.Load(ctx, a.Hub.Store, joined[place].standingSetting(), &heard)
	switch {
	case err != nil:
		return saved, err
	case heard.MachineRevoked:
		return saved, fault.Unauthorized.Errorf("the hub of the device %s has revoked this machine", saved.Device)
	case slices.Contains(heard.DeviceIDs, saved.DeviceID):
		return saved, errRevoked(saved)
	}
	return joined[place].limit(saved), nil
}

func errRevoked(actor sessions.Actor) error {
	return fault.Unauthorized.Errorf("the device %s was revoked", actor.Device)
}
