package link

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path"
	"sync"
	"time"

	"switchboard/backend/rules"
	"switchboard/hub"
	"switchboard/hub/invite"
	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

const (
	// rivalTime is how long a machine's link has to show that it is alive when a second one opens.
	rivalTime = 3 * time.Second
	// leastOffset is the smallest difference of clocks that is not put down to the network's delay.
	leastOffset = 2 * time.Second
)

// AsideFolder is where, among a hub's files, the mirrors are that their home no longer continues.
const AsideFolder = "set-aside"

const cloneAdvice = "Find out which of the two is the copy: stop that one, move its home folder aside and join it afresh. " +
	"Then restart the other."

var errClone = fault.Invalid.Errorf("another daemon is connected as this machine, so one of the two is a copy. %s", cloneAdvice)

// Fleet is the machines that have joined this hub. It is safe for concurrent use.
type Fleet struct {
	hub     *hub.Hub
	rules   *rules.Book
	files   durable.Files
	workers sync.WaitGroup
	// revoking guards the stored list of revoked devices.
	revoking sync.Mutex

	mu      sync.Mutex
	members map[string]*member
	// lent counts the running calls that name a blob.
	lent map[loan]int
	// arrival is closed and replaced when a blob or a part of an unlisted log arrives, or such a log or a machine goes.
	arrival chan struct{}
}

type member struct {
	id string
	// writing is held to append to the machine's mirrors, and exclusively to remove some or to change its details.
	writing sync.RWMutex
	// link is nil while it is offline. Changing it takes both writing and Fleet.mu.
	link    *downlink
	writers *writers
}

type downlink struct {
	*hub.Caller
	run    string
	offset time.Duration
}

// NewFleet returns a hub's fleet. The caller must call Wait after closing the hub.
func NewFleet(h *hub.Hub, book *rules.Book, files durable.Files) *Fleet {
	return &Fleet{hub: h, rules: book, files: files, members: map[string]*member{}, lent: map[loan]int{}, arrival: make(chan struct{})}
}

// Wait waits until the end of every link has been recorded.
func (f *Fleet) Wait() { f.workers.Wait() }

func (f *Fleet) member(id string) *member {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.members[id] == nil {
		f.members[id] = &member{id: id, writers: newWriters()}
	}
	return f.members[id]
}

// linkOf returns a machine's link, or nil if it is offline.
func (f *Fleet) linkOf(id string) *downlink {
	f.mu.Lock()
	defer f.mu.Unlock()
	if m := f.members[id]; m != nil && m.link != nil && m.link.Peer.Context().Err() == nil {
		return m.link
	}
	return nil
}

func (f *Fleet) setLink(m *member, link *downlink) {
	f.mu.Lock()
	defer f.mu.Unlock()
	m.link = link
	m.writers.clear()
	f.signalArrival()
}

// Machines lists the machines that have joined, by name.
func (f *Fleet) Machines(ctx context.Context) ([]protocol.Machine, error) {
	kept, err := f.hub.Store.Machines(ctx)
	var machines []protocol.Machine
	for _, k := range kept {
		if k.ID != f.hub.MachineID {
			machines = append(machines, f.present(k))
		}
	}
	return machines, err
}

func (f *Fleet) present(kept store.Machine) (m protocol.Machine) {
	// The details are what describe wrote, or empty.
	_ = json.Unmarshal(kept.Details, &m)
	m.ID, m.Name, m.DeviceID = kept.ID, kept.Name, kept.DeviceID
	if link := f.linkOf(m.ID); link != nil {
		m.Online, m.LastSeenAt, m.RoundTripMs = true, time.Time{}, float64(link.Socket.RoundTrip().Microseconds())/1000
	}
	return m
}

// describe changes what is kept of a machine that was heard from just now. The caller holds m.writing.
func (f *Fleet) describe(m *member, change func(*protocol.Machine)) {
	kept, err := f.hub.Store.Machine(context.Background(), m.id)
	if err == nil {
		var details protocol.Machine
		_ = json.Unmarshal(kept.Details, &details)
		details.LastSeenAt = time.Now().UTC()
		change(&details)
		data, _ := json.Marshal(details)
		err = f.hub.Store.DescribeMachine(m.id, data)
	}
	if err != nil && fault.KindOf(err) != fault.NotFound {
		f.hub.Log.Warn("a machine's details were not kept", "error", err)
	}
	f.hub.MachinesChanged()
}

// Open makes the calling connection its machine's link.
func (f *Fleet) Open(ctx context.Context, actor sessions.Actor, p protocol.OpenParams) (result protocol.OpenResult, err error) {
	link := &downlink{Caller: hub.CallerOf(ctx), run: p.Run}
	if offset := time.Since(p.Time); !p.Time.IsZero() && offset.Abs() >= leastOffset {
		link.offset = offset
	}
	m := f.member(actor.MachineID)
	rival := f.linkOf(m.id)
	cloned := rival != nil && rival.run != p.Run && rival.alive(ctx)
	m.writing.Lock()
	defer m.writing.Unlock()
	if cloned {
		f.describe(m, func(d *protocol.Machine) {
			d.Notice = "A second daemon with the same home folder tried to connect as this machine, and was refused. " + cloneAdvice
		})
		return result, errClone
	}
	// It may have been forgotten, or have given up, while it waited.
	if _, err := f.hub.Store.Machine(ctx, m.id); err != nil {
		return result, err
	}
	if m.link != nil && m.link.Peer != link.Peer {
		m.link.Peer.Close()
	}
	if p.Name != actor.Device && invite.CheckName(p.Name) == nil {
		if err := f.hub.Store.NameMachine(m.id, p.Name); err != nil {
			f.hub.Log.Warn("a machine keeps its old name", "machine", actor.Device, "error", err)
		}
	}
	result.Mirrors, err = f.hub.Store.Cursors(ctx, m.id)
	if err != nil {
		return result, err
	}
	result.Mirrors = append(result.Mirrors, m.writers.arrivingEnds()...)
	referred, err := f.hub.Store.Blobs(ctx, m.id)
	if err != nil {
		return result, err
	}
	result.Missing = f.lacking(referred)
	f.setLink(m, link)
	result.Rules = f.rules.Own().For(m.id)
	result.RevokedDevices, err = f.revoked(ctx)
	if err != nil {
		f.setLink(m, nil)
		return result, err
	}
	f.describe(m, func(d *protocol.Machine) {
		d.Version, d.HomeDir, d.ClockOffsetMs = sessions.Cut(p.Version, 100), sessions.Cut(p.HomeDir, 1000), link.offset.Milliseconds()
		d.MaxRole, d.AllowDirs, d.Profile = p.MaxRole, p.AllowDirs, sessions.Cut(p.Profile, 100)
	})
	f.workers.Go(func() { f.attend(m, link) })
	return result, nil
}

func (l *downlink) alive(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, rivalTime)
	defer cancel()
	err := l.Peer.Call(ctx, methodPing, nil, nil)
	_, answered := errors.AsType[*jsonrpc.Error](err)
	return err == nil || answered
}

// attend records a link's end.
func (f *Fleet) attend(m *member, link *downlink) {
	_ = link.Socket.Measure(link.Peer.Context())
	<-link.Peer.Context().Done()
	m.writing.Lock()
	defer m.writing.Unlock()
	if m.link == link {
		f.setLink(m, nil)
		f.describe(m, func(*protocol.Machine) {})
	}
}

// Leave gives up the calling machine's credential. Its mirrors stay until it is forgotten.
func (f *Fleet) Leave(ctx context.Context, actor sessions.Actor, p protocol.CloseParams) (protocol.None, error) {
	// A copy that leaves must not take the original's credential along.
	if link := f.linkOf(actor.MachineID); link != nil && link.run != p.Run && link.alive(ctx) {
		return protocol.None{}, errClone
	}
	return protocol.None{}, f.Revoke(actor.DeviceID)
}

// Revoke takes a device's credential away and ends its connections.
func (f *Fleet) Revoke(deviceID string) error {
	ctx := context.Background()
	if err := f.noteRevoked(ctx, deviceID); err != nil {
		return err
	}
	if err := f.hub.Store.RemoveDevice(deviceID); err != nil {
		return err
	}
	f.hub.Disconnect(deviceID)
	f.hub.MachinesChanged()
	f.tellRevoked(ctx, deviceID)
	return nil
}

// Dismiss clears a machine's notice.
func (f *Fleet) Dismiss(_ context.Context, _ sessions.Actor, machine protocol.Machine) error {
	m := f.member(machine.ID)
	m.writing.Lock()
	defer m.writing.Unlock()
	f.describe(m, func(d *protocol.Machine) { d.Notice, d.LastSeenAt = "", cmp.Or(machine.LastSeenAt, d.LastSeenAt) })
	return nil
}

// Forget removes a machine for good, with its credential, its mirrors, set aside or not, and the blobs that only they refer to.
func (f *Fleet) Forget(ctx context.Context, actor sessions.Actor, machine protocol.Machine) error {
	if machine.Local {
		return fault.Invalid.Errorf("%s is this hub's own machine, which it cannot forget", machine.Name)
	}
	if machine.DeviceID != "" {
		if err := f.Revoke(machine.DeviceID); err != nil {
			return err
		}
	}
	m := f.member(machine.ID)
	m.writing.Lock()
	defer m.writing.Unlock()
	defer f.hub.MachinesChanged()
	f.setLink(m, nil)
	// Once begun, it is finished even if the caller goes.
	ctx = context.WithoutCancel(ctx)
	erase := f.dropArriving(m, m.writers.arrivingIDs())
	erase()
	mirrors, err := f.hub.Store.Cursors(ctx, m.id)
	if err != nil {
		return err
	}
	var ids []string
	for _, mirror := range mirrors {
		ids = append(ids, mirror.SessionID)
	}
	if err := f.hub.Store.Purge(ctx, f.hub.Blobs, store.Removals(actor.Decider(), ids...)); err != nil {
		return err
	}
	return errors.Join(f.hub.Store.RemoveMachine(m.id), f.files.Remove(path.Join(AsideFolder, m.id)), f.hub.Store.Scrub(ctx))
}
