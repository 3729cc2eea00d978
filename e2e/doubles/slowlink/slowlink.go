// Package slowlink is a slow network on loopback. Like a cheap router, it queues without bound, and all its connections share
// one queue in each direction.
package slowlink

import (
	"bytes"
	"net"
	"sync"
	"time"
)

// Link passes connections on to one target.
type Link struct {
	listener net.Listener
	target   string
	up, down direction
	all      sync.WaitGroup
	closed   chan struct{}
}

type direction struct {
	perSecond int
	delay     time.Duration

	mu sync.Mutex
	// free is when all that is queued will have been sent.
	free time.Time
}

// Start returns a link that carries some bytes a second each way, and delays each. The caller must call Close.
func Start(target string, perSecond int, delay time.Duration) (*Link, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l := &Link{
		listener: listener, target: target, closed: make(chan struct{}),
		up: direction{perSecond: perSecond, delay: delay}, down: direction{perSecond: perSecond, delay: delay},
	}
	l.all.Go(func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			l.all.Go(func() { l.serve(near) })
		}
	})
	return l, nil
}

// Address is where it listens.
func (l *Link) Address() string { return l.listener.Addr().String() }

// Close ends it and its connections.
func (l *Link) Close() {
	close(l.closed)
	_ = l.listener.Close()
	l.all.Wait()
}

func (l *Link) serve(near net.Conn) {
	defer func() { _ = near.Close() }()
	far, err := net.Dial("tcp", l.target)
	if err != nil {
		return
	}
	defer func() { _ = far.Close() }()
	ended := make(chan struct{}, 2)
	l.all.Go(func() { l.carry(&l.up, far, near, ended) })
	l.all.Go(func() { l.carry(&l.down, near, far, ended) })
	select {
	case <-ended:
	case <-l.closed:
	}
}

type packet struct {
	data []byte
	due  time.Time
}

func (l *Link) carry(d *direction, to, from net.Conn, ended chan<- struct{}) {
	queue := make(chan packet, 1<<16)
	defer close(queue)
	l.all.Go(func() {
		for p := range queue {
			select {
			case <-time.After(time.Until(p.due)):
				_, _ = to.Write(p.data)
			case <-l.closed:
			}
		}
		ended <- struct{}{}
	})
	buffer := make([]byte, 1400)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		queue <- packet{data: bytes.Clone(buffer[:n]), due: d.schedule(n)}
	}
}

func (d *direction) schedule(size int) time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	if now := time.Now(); d.free.Before(now) {
		d.free = now
	}
	d.free = d.free.Add(time.Duration(size) * time.Second / time.Duration(d.perSecond))
	return d.free.Add(d.delay)
}
