package push

import (
	"cmp"
	"crypto/ecdh"
	"encoding/base64"
	"strings"

	"switchboard/backend/attention"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

// authBytes is the length of a subscription's secret, by RFC 8291.
const authBytes = 16

// subscription is what is kept of a device that gets pushes.
type subscription struct {
	protocol.SubscribePushParams
	// Expired is set once its push service no longer knows it.
	Expired bool `json:"expired,omitempty"`
}

func newSubscription(p protocol.SubscribePushParams) (subscription, error) {
	p.After = cmp.Or(p.After, attention.UsualDelay)
	if _, err := attention.ParseDelay(p.After); err != nil {
		return subscription{}, err
	}
	if err := checkEndpoint(p.Endpoint); err != nil {
		return subscription{}, err
	}
	p.P256dh, p.Auth = strings.TrimRight(p.P256dh, "="), strings.TrimRight(p.Auth, "=")
	if _, err := ecdh.P256().NewPublicKey(decodeKey(p.P256dh)); err != nil || len(decodeKey(p.Auth)) != authBytes {
		return subscription{}, fault.Invalid.Errorf("p256dh must be a P-256 public key and auth 16 bytes, both in base64url")
	}
	return subscription{SubscribePushParams: p}, nil
}

// decodeKey returns nil for anything but plain base64url.
func decodeKey(text string) []byte {
	key, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || base64.RawURLEncoding.EncodeToString(key) != text {
		return nil
	}
	return key
}
