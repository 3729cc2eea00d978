package link

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"switchboard/backend/attention"
	"switchboard/hub/client"
	"switchboard/internal/setting"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// askTime is how long a hub has to say what was read there. One that does not is taken to have read nothing.
const askTime = 2 * time.Second

// mostAsked bounds the turns of one link/read.
const mostAsked = 500

// WasRead returns those of the calling machine's turns that have been looked at through this hub.
func (f *Fleet) WasRead(ctx context.Context, actor sessions.Actor, marks []protocol.ReadMark) ([]protocol.ReadMark, error) {
	read := []protocol.ReadMark{}
	for _, mark := range marks[:min(len(marks), mostAsked)] {
		was, err := f.hub.Store.WasRead(ctx, actor.MachineID, mark.SessionID, mark.Seq)
		if err != nil {
			return nil, err
		}
		if was {
			read = append(read, mark)
		}
	}
	return read, nil
}

// Unread leaves out the turns that have been read on a joined hub. It also learns where each hub's phones reach it.
func (u *Uplinks) Unread(ctx context.Context, items []attention.Item) []attention.Item {
	read := map[protocol.ReadMark]bool{}
	for _, link := range u.current() {
		var marks []protocol.ReadMark
		for _, item := range items {
			if item.TurnEnd != 0 && link.seesSession(ctx, item.SessionID) {
				marks = append(marks, markOf(item))
			}
		}
		for _, mark := range link.askWhatWasRead(ctx, marks) {
			read[mark] = slices.Contains(marks, mark) || read[mark]
		}
	}
	return slices.DeleteFunc(slices.Clone(items), func(item attention.Item) bool { return read[markOf(item)] })
}

func markOf(item attention.Item) protocol.ReadMark {
	return protocol.ReadMark{SessionID: item.SessionID, Seq: item.TurnEnd}
}

// Origin returns the address of a joined hub that sees a session, by choice one that is online, or "" if none sees it.
func (u *Uplinks) Origin(ctx context.Context, sessionID string) (origin string) {
	for _, link := range u.current() {
		if sessionID != "" && !link.seesSession(ctx, sessionID) {
			continue
		}
		address := cmp.Or(link.phoneURL(ctx), link.Remote.Origin)
		if link.describe().Online {
			return address
		}
		origin = cmp.Or(origin, address)
	}
	return origin
}

func (l *uplink) seesSession(ctx context.Context, sessionID string) bool {
	head, err := l.hub.Store.Head(ctx, sessionID)
	return err == nil && head.Session.MachineID == l.hub.MachineID && l.sees(head.Session.Origin())
}

func (l *uplink) askWhatWasRead(ctx context.Context, marks []protocol.ReadMark) (read []protocol.ReadMark) {
	ctx, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	if l.describe().Problem == connecting {
		select {
		case <-l.opened:
		case <-ctx.Done():
		}
	}
	l.mu.Lock()
	conn := l.conn
	l.mu.Unlock()
	if conn == nil {
		return nil
	}
	for {
		some := marks[:min(len(marks), mostAsked)]
		answer, err := client.Call(ctx, conn, protocol.LinkRead, protocol.ReadParams{Marks: append([]protocol.ReadMark{}, some...)})
		if err != nil {
			return read
		}
		l.notePhoneURL(ctx, answer.PhoneURL)
		read = append(read, answer.Read...)
		marks = marks[len(some):]
		if len(marks) == 0 {
			return read
		}
	}
}

// notePhoneURL takes only an origin, since it goes into a message and a header.
func (l *uplink) notePhoneURL(ctx context.Context, address string) {
	if parsed, err := url.Parse(address); err != nil || "https://"+parsed.Host != address || len(address) > 300 {
		address = ""
	}
	if address == l.phoneURL(ctx) {
		return
	}
	if err := setting.Save(l.hub.Store, l.phoneSetting(), address); err != nil {
		l.hub.Log.Warn("a hub's address for phones was not saved", "hub", l.Remote.Hub, "error", err)
	}
}

// phoneURL returns where the hub last said that phones reach it, if that is known.
func (l *uplink) phoneURL(ctx context.Context) (address string) {
	// Without it, a link leads to the address by which this machine joined.
	_ = setting.Load(ctx, l.hub.Store, l.phoneSetting(), &address)
	return address
}

func (l membership) phoneSetting() string { return "phones of " + l.Remote.HubID }
