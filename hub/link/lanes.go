package link

import (
	"cmp"
	"slices"
)

// backlog is one session that a hub may see.
type backlog struct {
	id string
	// The log ends at seq and its mirror at mirrored. news is the seq of its last event that is no streamed text.
	seq, mirrored, news int64
	// since is the position up to which the log was known when this was made, and changed that of its last news.
	since, changed int64
	recent         recent
	// waiting and working are by its status, and streamed is set once it has had an event while the link was open.
	waiting, working, streamed bool
	// sending is set while a call has some of it, heavy if its next event is too large for a quick lane, and refused for good.
	sending, heavy, refused bool
	// turn counts the calls that had been made when it last had a place in one.
	turn int64
}

// lane is a kind of call with events. Each has its own calls on the way, and a session is in one at a time.
type lane int

const (
	// urgent has requests, turns' ends and other news. Its calls are short enough to go ahead of all bulk.
	urgent lane = iota
	// text has the streamed text of the sessions that keep up.
	text
	// long has large events, sessions that have fallen behind, and old history.
	long
)

const (
	// shortBacklog is the most events by which a session that keeps up is behind.
	shortBacklog = 64
	// heavyBytes is the size from which an event is for the long lane.
	heavyBytes = 64 << 10
)

// limits has how many calls of each lane may be on the way, and about how many bytes and events of a session one has.
var limits = [...]struct{ calls, bytes, events int }{
	urgent: {1, 8 << 10, shortBacklog},
	text:   {1, 128 << 10, shortBacklog},
	long:   {3, 128 << 10, pageLength},
}

// suits reports whether a lane may take a session, given the position at which the link opened.
func (b *backlog) suits(l lane, connectedAt int64) bool {
	isShort := b.seq-b.mirrored <= shortBacklog && !b.heavy
	isLive := b.streamed || b.changed > connectedAt
	switch l {
	case urgent:
		return b.waiting && !b.heavy || isShort && isLive && b.news > b.mirrored
	case text:
		return isShort && isLive
	}
	return !isShort || !isLive
}

// inOrder puts sessions that wait for a person first, and old history last. The others take turns.
func inOrder(all []*backlog, connectedAt int64) {
	rank := func(b *backlog) int {
		switch {
		case b.waiting:
			return 0
		case b.changed > connectedAt || b.working || b.streamed:
			return 1
		}
		return 2
	}
	slices.SortFunc(all, func(a, b *backlog) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.turn, b.turn), cmp.Compare(b.changed, a.changed))
	})
}
