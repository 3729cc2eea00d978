package harness

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
)

// Proxy passes TCP connections on loopback to one target, and breaks them when told to.
type Proxy struct {
	Address string

	mu     sync.Mutex
	target string
	links  map[*link]bool
	budget func() int
	down   bool
	// ration is how many bytes a later connection carries to the target before the proxy goes down, or 0 for any number.
	ration int
}

type link struct {
	near, far *net.TCPConn
	// held is locked while nothing may pass.
	held sync.RWMutex
	// halfClosed keeps the failure of one direction from ending the other.
	halfClosed atomic.Bool
}

// NewProxy starts a proxy that lasts as long as the test.
func NewProxy(t testing.TB, target string) *Proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	p := &Proxy{Address: listener.Addr().String(), target: target, links: map[*link]bool{}}
	var all sync.WaitGroup
	all.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			all.Go(func() { p.serve(near.(*net.TCPConn)) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		p.Down(true)
		all.Wait()
	})
	return p
}

// Client returns an HTTP client that goes through the proxy, whatever address it is given.
func (p *Proxy) Client() *http.Client {
	return &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, p.Address)
	}}}
}

func (p *Proxy) serve(near *net.TCPConn) {
	defer func() { _ = near.Close() }()
	p.mu.Lock()
	target := p.target
	p.mu.Unlock()
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	l := &link{near: near, far: far.(*net.TCPConn)}
	defer l.cut()
	budget := -1
	p.mu.Lock()
	down, ration := p.down, cmp.Or(p.ration, -1)
	if p.links[l] = true; p.budget != nil {
		budget = p.budget()
	}
	p.mu.Unlock()
	if !down {
		var both sync.WaitGroup
		both.Go(func() { l.pass(l.near, l.far, budget) })
		if l.pass(l.far, l.near, ration) {
			p.Down(true)
		}
		both.Wait()
	}
	p.mu.Lock()
	delete(p.links, l)
	p.mu.Unlock()
}

// pass copies until the stream ends, or it has passed budget bytes, if that is not negative.
func (l *link) pass(to, from *net.TCPConn, budget int) (spent bool) {
	defer l.cut()
	buffer := make([]byte, 32<<10)
	for budget != 0 {
		n, err := from.Read(buffer)
		if budget > 0 {
			n = min(n, budget)
			budget -= n
		}
		l.held.RLock()
		_, failed := to.Write(buffer[:n])
		l.held.RUnlock()
		if err != nil || failed != nil && !l.halfClosed.Load() {
			return false
		}
	}
	return true
}

func (l *link) cut() { _, _ = l.near.Close(), l.far.Close() }

func (p *Proxy) each(do func(*link)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		do(l)
	}
}

// CutAfter cuts each later connection once it has carried as many bytes from the target as budget says.
func (p *Proxy) CutAfter(budget func() int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.budget = budget
}

// Down cuts every connection and refuses new ones, or takes them again.
func (p *Proxy) Down(down bool) {
	p.mu.Lock()
	p.down = down
	p.ration = 0
	p.mu.Unlock()
	if down {
		p.each((*link).cut)
	}
}

// UpFor takes connections again, and goes down once one of those has carried some bytes to the target.
func (p *Proxy) UpFor(bytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = false
	p.ration = bytes
}

// IsDown reports whether it refuses connections.
func (p *Proxy) IsDown() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.down
}

// Retarget sends later connections elsewhere.
func (p *Proxy) Retarget(target string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target = target
}

// Cut ends the present connections, and returns how many there were.
func (p *Proxy) Cut() (count int) {
	p.each(func(l *link) {
		l.cut()
		count++
	})
	return count
}

// HalfClose ends one direction of the present connections, and returns how many there were.
func (p *Proxy) HalfClose(towardsTarget bool) (count int) {
	p.each(func(l *link) {
		l.halfClosed.Store(true)
		_ = map[bool]*net.TCPConn{true: l.far, false: l.near}[towardsTarget].CloseWrite()
		count++
	})
	return count
}

// Stall lets nothing pass on the present connections until resume is called, and returns how many there were.
func (p *Proxy) Stall() (count int, resume func()) {
	var stalled []*link
	p.each(func(l *link) { stalled = append(stalled, l) })
	for _, l := range stalled {
		l.held.Lock()
	}
	return len(stalled), sync.OnceFunc(func() {
		for _, l := range stalled {
			l.held.Unlock()
		}
	})
}
