package link

import (
	"cmp"
	"context"
	"sync"
	"time"

	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

const (
	pageLength = 500
	// longestRest bounds the pause after a call with streamed text. That is as long as the call took, so that many streams
	// share each and leave the machines time for what is urgent.
	longestRest = 40 * time.Millisecond
)

// pusher brings a hub's mirrors level with this machine's logs, over one connection. One goroutine owns it.
type pusher struct {
	*uplink
	conn    *client.Connection
	uploads *uploader
	tail    *tail
	// pos is the last position whose changes are known, and connectedAt what that was when the link opened.
	pos, connectedAt int64
	// logs has every session that the hub may see, and behind those that go further than their mirrors.
	logs, behind map[string]*backlog
	// purged has the logs of which the hub has yet to be told. No later log with such an id is sent until it has been.
	purged  map[string]*backlog
	purging bool

	onTheWay [len(limits)]int
	turns    int64
	// The text lane is resting until rested.
	isResting bool
	rested    time.Time
	// ended takes what is to be done about each call that has ended.
	ended chan func() error
	calls sync.WaitGroup
}

func newPusher(l *uplink, conn *client.Connection, commits *tail) *pusher {
	uploads := &uploader{uplink: l, routes: blobRoutes(conn), wake: make(chan struct{}, 1)}
	return &pusher{
		uplink: l, conn: conn, uploads: uploads, tail: commits, ended: make(chan func() error),
		logs: map[string]*backlog{}, behind: map[string]*backlog{}, purged: map[string]*backlog{},
	}
}

// run calls level whenever the hub has all that there is, with a channel that is closed when that is no longer so.
func (p *pusher) run(ctx context.Context, level func(until <-chan struct{})) error {
	ctx, cancel := context.WithCancel(ctx)
	defer p.calls.Wait()
	defer cancel()
	for {
		next := p.hub.NextCommit()
		if err := cmp.Or(context.Cause(ctx), p.look(ctx), p.dispatch(ctx)); err != nil {
			return err
		}
		var rest <-chan time.Time
		if len(p.behind)+len(p.purged) == 0 {
			level(next)
		} else {
			next = nil
		}
		if p.isResting {
			rest = time.After(time.Until(p.rested))
		}
		select {
		case <-next:
		case conclude := <-p.ended:
			if err := conclude(); err != nil {
				return err
			}
		case <-p.tail.wake:
		case <-rest:
		case <-ctx.Done():
		}
	}
}

// look takes in what has been committed since it last did.
func (p *pusher) look(ctx context.Context) error {
	commits, changed := p.tail.take()
	if changed {
		stamps, err := p.hub.Store.Stamps(ctx, p.hub.MachineID, p.pos)
		if err != nil {
			return err
		}
		for _, id := range stamps.Purged {
			p.forget(id)
		}
		p.note(stamps)
	}
	for id, h := range commits {
		// What is older may be of an earlier log with that id.
		if b := p.logs[id]; b != nil && h.pos > b.since {
			p.hear(b, h)
		}
	}
	return nil
}

func (p *pusher) forget(sessionID string) {
	if b := p.logs[sessionID]; b != nil && p.purged[sessionID] == nil {
		p.purged[sessionID] = b
	}
	p.acknowledged.Delete(sessionID)
	delete(p.logs, sessionID)
	delete(p.behind, sessionID)
}

func (p *pusher) note(stamps store.Stamps) {
	p.pos = stamps.Pos
	for _, stamp := range stamps.Changed {
		if !p.sees(stamp.Workspace) {
			continue
		}
		b := p.logs[stamp.SessionID]
		if b == nil {
			b = &backlog{id: stamp.SessionID, since: stamps.Pos, news: stamp.Seq}
			p.logs[b.id] = b
		}
		b.seq = max(b.seq, stamp.Seq)
		b.changed = stamp.Pos
		b.waiting = stamp.Status == sessions.Waiting
		b.working = stamp.Status == sessions.Working
		p.file(b)
	}
}

func (p *pusher) hear(b *backlog, h *heard) {
	for _, record := range h.records {
		if record.Pos > b.since && record.Event.Seq > b.mirrored {
			b.recent.add(record)
		}
	}
	b.seq = max(b.seq, h.seq)
	b.news = max(b.news, h.news)
	b.streamed = true
	p.file(b)
}

func (p *pusher) file(b *backlog) {
	if b.seq > b.mirrored && !b.refused {
		p.behind[b.id] = b
	} else {
		delete(p.behind, b.id)
	}
}

func (p *pusher) advance(b *backlog, seq int64) {
	b.mirrored = seq
	b.recent.dropThrough(seq)
	if p.logs[b.id] == b {
		p.acknowledged.Store(b.id, seq)
		p.file(b)
	}
}

// begin makes a call beside the others. What that returns is then run by the pusher's goroutine.
func (p *pusher) begin(ctx context.Context, call func() (conclude func() error)) {
	p.calls.Go(func() {
		conclude := call()
		select {
		case p.ended <- conclude:
		case <-ctx.Done():
		}
	})
}

// dispatch begins every call for which there is room.
func (p *pusher) dispatch(ctx context.Context) error {
	p.dispatchPurges(ctx)
	p.isResting = time.Now().Before(p.rested)
	for _, l := range []lane{urgent, text, long} {
		for p.onTheWay[l] < limits[l].calls && (l != text || !p.isResting) {
			next, err := p.gather(ctx, l)
			if err != nil {
				return err
			}
			if len(next.logs) == 0 {
				break
			}
			p.send(ctx, l, next)
		}
	}
	return nil
}

// batch is one call's events, with the backlog of each part and the seq at which that ends.
type batch struct {
	protocol.AppendParams
	logs  []*backlog
	ends  []int64
	bytes int
}

func (p *pusher) gather(ctx context.Context, l lane) (next batch, _ error) {
	var due []*backlog
	for _, b := range p.behind {
		if !b.sending && p.purged[b.id] == nil && b.suits(l, p.connectedAt) {
			due = append(due, b)
		}
	}
	inOrder(due, p.connectedAt)
	for _, b := range due {
		if next.bytes >= limits[l].bytes {
			break
		}
		records, err := p.following(ctx, b, limits[l].events)
		if err != nil {
			return next, err
		}
		if len(records) == 0 {
			continue
		}
		wholeAt, err := p.hub.Store.CreationEnd(ctx, b.id, records[0])
		if fault.KindOf(err) == fault.NotFound {
			continue
		}
		if err != nil {
			return next, err
		}
		next.add(b, records, wholeAt, l)
	}
	return next, nil
}

// following returns the events that a mirror needs next. There are none if the log was purged just now.
func (p *pusher) following(ctx context.Context, b *backlog, most int) ([]store.Record, error) {
	b.recent.dropThrough(b.mirrored)
	if b.recent.after == b.mirrored && len(b.recent.records) > 0 {
		return b.recent.records, nil
	}
	records, _, err := p.hub.Store.Events(ctx, b.id, b.mirrored, "", most)
	if fault.KindOf(err) == fault.NotFound {
		return nil, nil
	}
	return records, err
}

// add takes as many of a session's events as there is room for. A large one has a call of the long lane to itself.
func (next *batch) add(b *backlog, records []store.Record, wholeAt int64, l lane) {
	part := protocol.LogPart{SessionID: b.id, AfterSeq: b.mirrored}
	var end int64
	for _, r := range records {
		part.Epoch = cmp.Or(part.Epoch, r.Epoch)
		if len(r.Data) >= heavyBytes && (l != long || next.bytes > 0) {
			b.heavy = part.Events == nil
			break
		}
		if next.bytes >= limits[l].bytes || r.Epoch != part.Epoch {
			break
		}
		part.Events = append(part.Events, r.Data)
		end = r.Event.Seq
		next.bytes += len(r.Data)
		if len(r.Data) >= heavyBytes {
			next.bytes += limits[l].bytes
		}
	}
	if end < wholeAt {
		part.WholeAt = wholeAt
	}
	if part.Events != nil {
		next.Logs = append(next.Logs, part)
		next.logs = append(next.logs, b)
		next.ends = append(next.ends, end)
	}
}

func (p *pusher) send(ctx context.Context, l lane, next batch) {
	p.onTheWay[l]++
	p.turns++
	for _, b := range next.logs {
		b.sending = true
		b.heavy = false
		b.turn = p.turns
	}
	began := time.Now()
	p.begin(ctx, func() func() error {
		result, err := client.Call(ctx, p.conn, protocol.LinkAppend, next.AppendParams)
		return func() error {
			p.onTheWay[l]--
			if l == text {
				p.rested = time.Now().Add(min(time.Since(began), longestRest))
			}
			if err == nil {
				p.conclude(next, result)
			}
			return err
		}
	})
}

func (p *pusher) conclude(sent batch, result protocol.AppendResult) {
	for i, b := range sent.logs {
		b.sending = false
		if reason, refused := result.Refused[b.id]; refused {
			p.hub.Log.Warn("a hub does not take a session", "hub", p.Remote.Hub, "session", b.id, "reason", reason)
			b.refused = true
			sent.ends[i] = b.mirrored
		}
		p.advance(b, sent.ends[i])
	}
	p.uploads.add(result.Missing)
}
