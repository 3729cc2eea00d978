package api

import (
	"context"
	"time"

	"switchboard/hub/auth"
	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

const (
	ticketLifetime = 10 * time.Minute
	inviteLifetime = 15 * time.Minute
)

func (s Services) invite(_ context.Context, actor sessions.Actor, p protocol.InviteParams) (result protocol.InviteResult, err error) {
	listener := s.Network.State()
	if p.Phone {
		listener = protocol.Network{URL: s.Phone.URL()}
	}
	switch {
	case p.Role != sessions.Machine && !p.Role.Includes(sessions.Viewer):
		return result, fault.Invalid.Errorf("there is no role %.40q: use machine, viewer, operator or admin", p.Role)
	case p.Phone && (p.Role == sessions.Machine || p.Join):
		return result, fault.Invalid.Errorf("a phone cannot join as a machine: use the role viewer, operator or admin")
	case p.Phone && listener.URL == "":
		return result, fault.Invalid.Errorf("this hub has no address for phones: set one up on the Machines page, " +
			"or with `switchboard phone tailscale` or `switchboard phone domain`")
	case listener.URL == "":
		return result, fault.Invalid.Errorf("this hub does not listen for other machines: " +
			"run `switchboard listen 0.0.0.0:7433`, or turn that on in the window")
	case p.Profile != "" && p.Role == sessions.Machine:
		return result, fault.Invalid.Errorf("a machine chooses its own profile, with `switchboard join --profile`")
	case p.Name != "":
		err = invite.CheckName(p.Name)
	}
	if err == nil && p.Profile != "" {
		err = s.CheckProfile(p.Profile)
	}
	link := invite.Link{Origin: listener.URL, Fingerprint: listener.Fingerprint}
	result.ID = auth.NewLinkID()
	result.ExpiresAt = time.Now().Add(inviteLifetime).UTC().Truncate(time.Second)
	if err == nil && p.Role != sessions.Machine {
		link.Code, err = s.Hub.Auth.Invite(actor, store.Invite{
			LinkID: result.ID, Role: p.Role, Name: p.Name, Profile: p.Profile, Expires: result.ExpiresAt,
		})
	}
	if err == nil && (p.Role == sessions.Machine || p.Join) {
		link.JoinCode, err = s.Hub.Auth.Invite(actor, store.Invite{LinkID: result.ID, Role: sessions.Machine, Expires: result.ExpiresAt})
	}
	result.Link = link.String()
	return result, err
}

func (s Services) listInvites(ctx context.Context, _ sessions.Actor, _ protocol.None) (protocol.InvitesResult, error) {
	invites, err := s.Hub.Store.OpenInvites(ctx)
	return protocol.InvitesResult{Invites: invites}, err
}

func (s Services) cancelInvite(_ context.Context, _ sessions.Actor, p protocol.CancelInviteParams) (protocol.None, error) {
	return protocol.None{}, s.Hub.Store.CancelInvite(p.InviteID)
}

func (s Services) ticket(_ context.Context, actor sessions.Actor, _ protocol.None) (protocol.TicketResult, error) {
	code, err := s.Hub.Auth.Invite(actor, store.Invite{LinkID: auth.NewLinkID(), Role: sessions.Admin, Expires: time.Now().Add(ticketLifetime)})
	return protocol.TicketResult{URL: "http://" + s.Address + "/#ticket=" + code}, err
}

func (s Services) listDevices(ctx context.Context, _ sessions.Actor, _ protocol.None) (protocol.DevicesResult, error) {
	devices, err := s.Hub.Store.Devices(ctx)
	for i := range devices {
		devices[i].Connected = s.Hub.Connected(devices[i].ID)
	}
	return protocol.DevicesResult{Devices: devices}, err
}

func (s Services) revoke(_ context.Context, _ sessions.Actor, p protocol.DeviceParams) (protocol.None, error) {
	if err := s.Fleet.Revoke(p.DeviceID); err != nil {
		return protocol.None{}, err
	}
	// It gets no push without its credential, even if this fails.
	if err := s.Push.Unsubscribe(p.DeviceID); err != nil {
		s.Hub.Log.Warn("a revoked device's subscription was not removed", "error", err)
	}
	return protocol.None{}, nil
}
