package protocol

import (
	"time"

	"switchboard/sessions"
)

// The methods that give and take credentials.
var (
	TicketCreate = define[None, TicketResult](Spec{
		Name: "ticket/create", Role: sessions.Admin, Route: Here,
		Doc: "Makes an admin's link, at the loopback address, that opens the UI in a browser once, within 10 minutes.",
	})
	InviteCreate = define[InviteParams, InviteResult](Spec{
		Name: "invite/create", Role: sessions.Admin, Route: Here,
		Doc: "Makes a link for another machine or device, which lasts 15 minutes.",
	})
	InviteList = define[None, InvitesResult](Spec{
		Name: "invite/list", Role: sessions.Admin, Route: Here,
		Doc: "Lists the links that can still be used, those of `ticket/create` too, without their codes.",
	})
	InviteCancel = define[CancelInviteParams, None](Spec{
		Name: "invite/cancel", Role: sessions.Admin, Route: Here,
		Doc: "Makes a link stop working. One that has been used is `not_found`.",
	})
	DeviceList = define[None, DevicesResult](Spec{
		Name: "device/list", Role: sessions.Admin, Route: Here,
		Doc: "Lists the devices and machines that hold a credential.",
	})
	DeviceRevoke = define[DeviceParams, None](Spec{
		Name: "device/revoke", Role: sessions.Admin, Route: Here,
		Doc: "Takes a credential away, with the unused links that it made, and cuts its connections.",
	})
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
	// A name that another device has gets a number.
	Name string `json:"name,omitempty"`
	// An execution profile that restricts the device. Each machine that it is to work on must define it.
	Profile string `json:"profile,omitempty"`
	// Give the link the address of `phone/get`, in place of the listener's. `invite/list` does not say so.
	Phone bool `json:"phone,omitempty"`
}

// InviteResult carries a link that works once.
type InviteResult struct {
	// For `invite/cancel`.
	ID        string    `json:"id"`
	Link      string    `json:"link"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// InvitesResult carries unused links, the first to expire first.
type InvitesResult struct {
	Invites []Invite `json:"invites"`
}

// Invite is a link that has not been used.
type Invite struct {
	ID string `json:"id"`
	InviteParams
	ExpiresAt time.Time `json:"expiresAt"`
}

// CancelInviteParams names a link.
type CancelInviteParams struct {
	InviteID string `json:"inviteId"`
}

// DevicesResult carries the holders of credentials, oldest first. The owner's token is not among them.
type DevicesResult struct {
	Devices []Device `json:"devices"`
}

// Device is the holder of a credential.
type Device struct {
	ID   string        `json:"id"`
	Name string        `json:"name"`
	Role sessions.Role `json:"role"`
	// The execution profile that restricts it.
	Profile string `json:"profile,omitempty"`
	// Set for the credential of a joined machine.
	MachineID string    `json:"machineId,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
	// Whether it has a connection now.
	Connected bool `json:"connected"`
}

// DeviceParams names a device.
type DeviceParams struct {
	DeviceID string `json:"deviceId"`
}
