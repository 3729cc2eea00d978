// Package push sends Web Push messages about a hub's inbox to its devices, while nobody is looking. Each is encrypted
// to its device (RFC 8291), and goes from the hub straight to the push service of that device's browser.
package push

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/SherClockHolmes/webpush-go"

	"switchboard/backend/attention"
	"switchboard/internal/fault"
	"switchboard/internal/setting"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// The keys under which the store keeps the hub's key pair, and the subscriptions by device.
const (
	KeysSetting    = "push keys"
	DevicesSetting = "push devices"
)

// Options configures a pusher.
type Options struct {
	Store *store.Store
	Inbox *attention.Inbox
	// Address returns where phones reach the hub, or "".
	Address func() string
	// Transport, if set, replaces the one that connects only to public addresses.
	Transport http.RoundTripper
}

type keyPair struct {
	Public  string `json:"public"`
	Private string `json:"private"`
}

// Pusher is safe for concurrent use.
type Pusher struct {
	Options
	client   *http.Client
	keys     keyPair
	presence presence

	// changing is held to add or remove a device, and saving to write them down.
	changing sync.Mutex
	running  bool
	saving   sync.Mutex

	mu      sync.Mutex
	devices map[string]*device
}

// New returns a pusher that is not yet started.
func New(ctx context.Context, options Options) (*Pusher, error) {
	if options.Transport == nil {
		options.Transport = publicTransport()
	}
	p := &Pusher{Options: options, devices: map[string]*device{}, presence: presence{looks: map[context.Context]time.Time{}}}
	p.client = &http.Client{
		Transport:     options.Transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if err := setting.Load(ctx, p.Store, KeysSetting, &p.keys); err != nil {
		return nil, fmt.Errorf("reading the keys for pushes: %w", err)
	}
	if p.keys.Private != "" {
		return p, nil
	}
	// They are saved once a device is given the public one, so that a daemon starts on a full disk too.
	var err error
	p.keys.Private, p.keys.Public, err = webpush.GenerateVAPIDKeys()
	return p, err
}

// Start begins with what waits already. The caller must call Close, also after an error.
func (p *Pusher) Start(ctx context.Context) error {
	p.changing.Lock()
	defer p.changing.Unlock()
	var kept map[string]subscription
	if err := setting.Load(ctx, p.Store, DevicesSetting, &kept); err != nil {
		return fmt.Errorf("reading the devices that get pushes: %w", err)
	}
	p.running = true
	// Whoever was looking before a restart has yet to connect again.
	p.presence.restart()
	for id, one := range kept {
		if err := p.add(ctx, id, one); err != nil {
			return err
		}
	}
	return nil
}

// Close sends what has yet to be told, if it can.
func (p *Pusher) Close() {
	p.changing.Lock()
	defer p.changing.Unlock()
	p.running = false
	p.mu.Lock()
	devices := slices.Collect(maps.Values(p.devices))
	p.mu.Unlock()
	var all sync.WaitGroup
	for _, d := range devices {
		all.Go(d.courier.Close)
	}
	all.Wait()
}

// Get describes the pushes of one device.
func (p *Pusher) Get(actor sessions.Actor) (protocol.Push, error) {
	result := protocol.Push{PublicKey: p.keys.Public}
	p.mu.Lock()
	if d := p.devices[actor.DeviceID]; d != nil {
		result.Device = new(d.describe(actor.Device))
	}
	p.mu.Unlock()
	return result, setting.Save(p.Store, KeysSetting, p.keys)
}

// List describes the devices that get pushes, by name.
func (p *Pusher) List(ctx context.Context) ([]protocol.PushDevice, error) {
	names, err := p.readers(ctx)
	listed := []protocol.PushDevice{}
	p.mu.Lock()
	defer p.mu.Unlock()
	for id, d := range p.devices {
		if names[id] != "" {
			listed = append(listed, d.describe(names[id]))
		}
	}
	slices.SortFunc(listed, func(a, b protocol.PushDevice) int { return strings.Compare(a.Name, b.Name) })
	return listed, err
}

// readers returns the names of the devices that may read the hub's sessions now, by id.
func (p *Pusher) readers(ctx context.Context) (map[string]string, error) {
	devices, err := p.Store.Devices(ctx)
	names := map[string]string{}
	for _, d := range devices {
		if d.Role.Includes(sessions.Viewer) {
			names[d.ID] = d.Name
		}
	}
	return names, err
}

// Subscribe sets a device's subscription. One with a new endpoint is told of all that waits.
func (p *Pusher) Subscribe(ctx context.Context, deviceID string, params protocol.SubscribePushParams) error {
	next, err := newSubscription(params)
	if err != nil {
		return err
	}
	p.changing.Lock()
	defer p.changing.Unlock()
	names, err := p.readers(ctx)
	switch {
	case err != nil:
		return err
	case !p.running:
		return errNotRunning
	case names[deviceID] == "":
		return fault.Invalid.Errorf("pushes go only to a device that can be revoked, and the owner's token cannot: " +
			"subscribe with a credential from an invite")
	}
	if known := p.find(deviceID); known != nil && known.current().Endpoint == next.Endpoint {
		p.mu.Lock()
		known.subscription, known.problem = next, ""
		p.mu.Unlock()
		known.courier.Changed()
		return p.save()
	}
	if err := p.remove(deviceID); err != nil {
		return err
	}
	return cmp.Or(p.add(ctx, deviceID, next), p.save())
}

var errNotRunning = fault.Busy.Errorf("the daemon is starting or stopping: try again")

// Unsubscribe ends a device's pushes, if it gets any. None is on its way once that has returned.
func (p *Pusher) Unsubscribe(deviceID string) error {
	p.changing.Lock()
	defer p.changing.Unlock()
	if !p.running {
		return errNotRunning
	}
	if p.find(deviceID) == nil {
		return nil
	}
	return errors.Join(p.remove(deviceID), p.save())
}

// Test pushes a message from the hub with this name, whoever is looking.
func (p *Pusher) Test(ctx context.Context, deviceID, hubName string) (protocol.PushMessage, error) {
	message := messageFor([]attention.Item{attention.Trial(hubName)}, false)
	d := p.find(deviceID)
	if d == nil {
		return message, fault.NotFound.Errorf("that device gets no pushes: turn them on there, under Notifications in Settings")
	}
	return message, d.push(ctx, message)
}

func (p *Pusher) find(deviceID string) *device {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.devices[deviceID]
}

func (p *Pusher) add(ctx context.Context, deviceID string, one subscription) (err error) {
	d := &device{pusher: p, id: deviceID, subscription: one}
	// Held so that the courier's first push finds the device listed.
	p.mu.Lock()
	defer p.mu.Unlock()
	d.courier, err = p.Inbox.Follow(ctx, "the device "+deviceID, d)
	if err == nil {
		p.devices[deviceID] = d
	}
	return err
}

func (p *Pusher) remove(deviceID string) error {
	p.mu.Lock()
	d := p.devices[deviceID]
	delete(p.devices, deviceID)
	p.mu.Unlock()
	if d == nil {
		return nil
	}
	return d.courier.Discard()
}

func (p *Pusher) save() error {
	p.saving.Lock()
	defer p.saving.Unlock()
	kept := map[string]subscription{}
	p.mu.Lock()
	for id, d := range p.devices {
		kept[id] = d.subscription
	}
	p.mu.Unlock()
	return setting.Save(p.Store, DevicesSetting, kept)
}
