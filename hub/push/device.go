package push

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/SherClockHolmes/webpush-go"

	"switchboard/backend/attention"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

const (
	sendTime = 10 * time.Second
	// keepSeconds is how long a push service keeps a message for a phone that is off.
	keepSeconds = 12 * 60 * 60
)

var errExpired = fault.NotFound.Errorf("the push service has ended this subscription: turn pushes on again on the device")

// device is one subscription, and the receiver of its courier.
type device struct {
	pusher  *Pusher
	id      string
	courier *attention.Courier

	// Guarded by Pusher.mu.
	subscription subscription
	problem      string
}

func (d *device) current() subscription {
	d.pusher.mu.Lock()
	defer d.pusher.mu.Unlock()
	return d.subscription
}

// Terms covers every session of the hub, which is what each role that may subscribe can read.
func (d *device) Terms() attention.Terms {
	settings := d.current().PushSettings
	after, _ := attention.ParseDelay(settings.After)
	return attention.Terms{After: after, Completed: settings.Completed, Mirrors: true, LookedUntil: d.pusher.presence.until()}
}

// Send pushes nothing to a device that has lost its credential, or whose subscription has ended.
func (d *device) Send(ctx context.Context, items []attention.Item) error {
	names, err := d.pusher.readers(ctx)
	if err != nil || names[d.id] == "" {
		return err
	}
	err = d.push(ctx, messageFor(items, d.current().HideDetails))
	if errors.Is(err, errExpired) {
		return nil
	}
	return err
}

// push keeps how it went.
func (d *device) push(ctx context.Context, message protocol.PushMessage) error {
	to := d.current()
	if to.Expired {
		return errExpired
	}
	err := d.pusher.post(ctx, to, message)
	expired := errors.Is(err, errExpired)
	d.pusher.mu.Lock()
	d.problem = ""
	if err != nil {
		d.problem = err.Error()
	}
	d.subscription.Expired = expired
	d.pusher.mu.Unlock()
	if expired {
		return errors.Join(err, d.pusher.save())
	}
	return err
}

func (p *Pusher) post(ctx context.Context, to subscription, message protocol.PushMessage) error {
	ctx, cancel := context.WithTimeout(ctx, sendTime)
	defer cancel()
	body, _ := json.Marshal(message)
	target := webpush.Subscription{Endpoint: to.Endpoint, Keys: webpush.Keys{P256dh: to.P256dh, Auth: to.Auth}}
	response, err := webpush.SendNotificationWithContext(ctx, body, &target, &webpush.Options{
		HTTPClient: p.client, Subscriber: p.contact(), TTL: keepSeconds, Urgency: webpush.UrgencyHigh,
		VAPIDPublicKey: p.keys.Public, VAPIDPrivateKey: p.keys.Private,
	})
	// Its own text holds the endpoint, which is a secret.
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return fault.Busy.Errorf("the push service was not reached: %v", failure.Err)
	}
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	switch {
	case response.StatusCode == http.StatusNotFound, response.StatusCode == http.StatusGone:
		return errExpired
	case response.StatusCode/100 != 2:
		return fault.Busy.Errorf("the push service answered %d: if that lasts, turn pushes off and on again on the device", response.StatusCode)
	}
	return nil
}

// contact names the sender to a push service, which wants an https:// address or one for mail.
func (p *Pusher) contact() string {
	if address := p.Address(); strings.HasPrefix(address, "https://") {
		return address
	}
	return "switchboard@localhost"
}

// describe is called with Pusher.mu held.
func (d *device) describe(name string) protocol.PushDevice {
	described := protocol.PushDevice{DeviceID: d.id, Name: name, Settings: d.subscription.PushSettings, Problem: d.problem}
	if address, err := url.Parse(d.subscription.Endpoint); err == nil {
		described.Host = address.Host
	}
	if d.subscription.Expired {
		described.Problem = errExpired.Error()
	}
	return described
}
