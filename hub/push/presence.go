package push

import (
	"context"
	"sync"
	"time"
)

// lookTime is how long a client's word holds, since one that is put to sleep takes nothing back.
const lookTime = time.Minute

// presence knows whether anybody is looking. It is safe for concurrent use.
type presence struct {
	mu sync.Mutex
	// looks holds when the word of each connection ends, by that connection's context.
	looks map[context.Context]time.Time
	// left is when the last of those that have gone stopped looking.
	left time.Time
}

// Look notes whether a person is looking at the client of a connection, given the context that ends with that.
func (p *Pusher) Look(connection context.Context, looking bool) {
	if !looking {
		p.lookAway(connection)
		return
	}
	p.presence.mu.Lock()
	defer p.presence.mu.Unlock()
	if _, known := p.presence.looks[connection]; !known {
		context.AfterFunc(connection, func() {
			p.lookAway(connection)
			p.presence.mu.Lock()
			defer p.presence.mu.Unlock()
			delete(p.presence.looks, connection)
		})
	}
	p.presence.looks[connection] = time.Now().Add(lookTime)
}

func (p *Pusher) lookAway(connection context.Context) {
	if !p.presence.end(connection) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, device := range p.devices {
		device.courier.Changed()
	}
}

// end reports whether the connection's person was looking until now.
func (p *presence) end(connection context.Context) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.looks[connection].After(time.Now()) {
		return false
	}
	p.left = time.Now()
	p.looks[connection] = p.left
	return true
}

// restart counts the present as the last look.
func (p *presence) restart() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.left = time.Now()
}

// until returns when somebody last looked, or a time to come while they do.
func (p *presence) until() time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := p.left
	for _, end := range p.looks {
		if end.After(last) {
			last = end
		}
	}
	return last
}
