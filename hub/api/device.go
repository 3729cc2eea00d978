package api

import (
	"context"
	"time"

	"switchboard/hub"
	"switchboard/hub/auth"
	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

const (
	ticketLifetime = 10 * time.Minute
	inviteLifetime = 15 * time.Minute
)

// TicketResult carries a link for a browser.
type TicketResult struct {
	URL string `json:"url"`
}

// InviteParams says whom a link lets in.
type InviteParams struct {
	Role sessions.Role `json:"role"`
	// With another role than machine: the link also lets its holder's machine join.
	Join bool `json:"join,omitempty"`
	// The name that the device's decisions will carry. Without it, the device names itself. A machine always does.
	Name string `json:"name,omitempty"`
	// An execution profile that restricts the device. Each machine that it is to work on must define it.
	Profile string `json:"profile,omitempty"`
}

// InviteResult carries a link that works once.
type InviteResult struct {
	Link      string    `json:"link"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// DevicesResult carries the holders of credentials, oldest first. The owner's token is not among them.
type DevicesResult struct {
	Devices []store.Device `json:"devices"`
}

// DeviceParams names a device.
type DeviceParams struct {
	DeviceID string `json:"deviceId"`
}

func (s Services) deviceMethods() []hub.Method {
	return []hub.Method{
		hub.Define("ticket/create", sessions.Admin, hub.Here, "Makes an admin's link, at the loopback address, that opens the UI in a browser once, within 10 minutes.",
			func(_ context.Context, actor sessions.Actor, _ hub.None) (TicketResult, error) {
				code, err := s.Hub.Auth.Invite(actor, sessions.Admin, "", "", time.Now().Add(ticketLifetime))
				return TicketResult{"http://" + s.Address + "/#ticket=" + code}, err
			}),
		hub.Define("invite/create", sessions.Admin, hub.Here, "Makes a link for another machine or device, which lasts 15 minutes.", s.invite),
		hub.Define("device/list", sessions.Admin, hub.Here, "Lists the devices and machines that hold a credential.",
			func(ctx context.Context, _ sessions.Actor, _ hub.None) (DevicesResult, error) {
				devices, err := s.Hub.Store.Devices(ctx)
				for i := range devices {
					devices[i].Connected = s.Hub.Connected(devices[i].ID)
				}
				return DevicesResult{devices}, err
			}),
		hub.Define("device/revoke", sessions.Admin, hub.Here, "Takes a credential away, with the unused links that it made, and cuts its connections.",
			func(_ context.Context, _ sessions.Actor, p DeviceParams) (hub.None, error) {
				return hub.None{}, s.Fleet.Revoke(p.DeviceID)
			}),
	}
}

func (s Services) invite(_ context.Context, actor sessions.Actor, p InviteParams) (result InviteResult, err error) {
	listener := s.Network.State()
	switch {
	case p.Role != sessions.Machine && !p.Role.Includes(sessions.Viewer):
		return result, fault.Invalid.Errorf("there is no role %.40q: use machine, viewer, operator or admin", p.Role)
	case listener.URL == "":
		return result, fault.Invalid.Errorf("this hub does not listen for other machines: run `switchboard listen 0.0.0.0:7433`, or turn that on in the window")
	case p.Profile != "" && p.Role == sessions.Machine:
		return result, fault.Invalid.Errorf("a machine chooses its own profile, with `switchboard join --profile`")
	case p.Name != "":
		err = auth.CheckName(p.Name)
	}
	if err == nil && p.Profile != "" && !s.Hub.Team {
		_, err = s.Backend.Config().Profiles.Combine(p.Profile)
	}
	link := invite.Link{Origin: listener.URL, Fingerprint: listener.Fingerprint}
	result.ExpiresAt = time.Now().Add(inviteLifetime).UTC().Truncate(time.Second)
	if err == nil && p.Role != sessions.Machine {
		link.Code, err = s.Hub.Auth.Invite(actor, p.Role, p.Name, p.Profile, result.ExpiresAt)
	}
	if err == nil && (p.Role == sessions.Machine || p.Join) {
		link.JoinCode, err = s.Hub.Auth.Invite(actor, sessions.Machine, "", "", result.ExpiresAt)
	}
	result.Link = link.String()
	return result, err
}
