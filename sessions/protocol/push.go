package protocol

import "switchboard/sessions"

// The methods by which a device gets Web Push messages from a hub. Each is about the calling device.
var (
	PushGet = define[None, Push](Spec{
		Name: "push/get", Role: sessions.Viewer, Route: Here,
		Doc: "Returns the key that a browser subscribes with, and this device's subscription.",
	})
	PushSubscribe = define[SubscribePushParams, Push](Spec{
		Name: "push/subscribe", Role: sessions.Viewer, Route: Here,
		Doc: "Sets this device's one subscription, which ends when it is revoked. The owner's token can have none.",
	})
	PushUnsubscribe = define[None, None](Spec{
		Name: "push/unsubscribe", Role: sessions.Viewer, Route: Here,
		Doc: "Removes it.",
	})
	PushTest = define[None, PushMessage](Spec{
		Name: "push/test", Role: sessions.Viewer, Route: Here,
		Doc: "Sends a push to it now.",
	})
	PushLooking = define[LookingParams, None](Spec{
		Name: "push/looking", Role: sessions.Operator, Route: Here, Profile: KeepsProfile,
		Doc: "Says whether a person is looking at this connection's client. That holds every push back, " +
			"for a minute or until the connection ends, unless the device has a profile.",
	})
)

// Push is what a device knows of its pushes.
type Push struct {
	// The hub's VAPID key, in base64url.
	PublicKey string `json:"publicKey"`
	// Absent while it gets none.
	Device *PushDevice `json:"device,omitempty"`
}

// PushDevice is a device that gets pushes.
type PushDevice struct {
	DeviceID string `json:"deviceId"`
	Name     string `json:"name"`
	// The host of its push service.
	Host     string       `json:"host"`
	Settings PushSettings `json:"settings"`
	// Why the last push did not arrive there.
	Problem string `json:"problem,omitempty"`
}

// PushSettings says what a device is told of.
type PushSettings struct {
	// How long something waits with nobody looking before it is pushed: "30s" unless told.
	After string `json:"after,omitempty"`
	// Also tell of turns that completed. Those that failed or were interrupted always are.
	Completed bool `json:"completed,omitempty"`
	// Leave out sessions' names, commands, titles and errors, which a lock screen may show.
	HideDetails bool `json:"hideDetails,omitempty"`
}

// SubscribePushParams carries a browser's PushSubscription.
type SubscribePushParams struct {
	// A public https:// address.
	Endpoint string `json:"endpoint"`
	// Its keys, in base64url.
	P256dh string `json:"p256dh"`
	Auth   string `json:"auth"`
	PushSettings
}

// PushMessage is what a push holds, as JSON, once the device has decrypted it.
type PushMessage struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	// The end of the link that opens its card, from the "#" on.
	Card string `json:"card"`
}

// LookingParams says whether a person is looking.
type LookingParams struct {
	Looking bool `json:"looking"`
}
