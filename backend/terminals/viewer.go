package terminals

import (
	"context"
	"io"
	"net"

	"github.com/charmbracelet/x/ansi"
)

// behindLimit is how much output may wait for one viewer. Past it, the viewer skips to the screen as it then is.
const behindLimit = 256 << 10

// viewer is one attached stream. Its terminal's mutex guards it.
type viewer struct {
	waiting []byte
	behind  bool
	// woken holds one signal.
	woken chan struct{}
}

func (v *viewer) add(output []byte) {
	v.behind = v.behind || len(v.waiting)+len(output) > behindLimit
	if v.behind {
		v.waiting = nil
	} else {
		v.waiting = append(v.waiting, output...)
	}
	select {
	case v.woken <- struct{}{}:
	default:
	}
}

// serve shows the terminal on a stream, and types what comes from it, until either ends.
func (t *terminal) serve(ctx context.Context, stream net.Conn) { t.serveWith(ctx, stream, t.shell) }

// serveUntyped drops what comes from the stream.
func (t *terminal) serveUntyped(ctx context.Context, stream net.Conn) {
	t.serveWith(ctx, stream, io.Discard)
}

func (t *terminal) serveWith(ctx context.Context, stream net.Conn, keys io.Writer) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		_, _ = io.Copy(keys, stream)
	}()
	v := &viewer{woken: make(chan struct{}, 1)}
	output := t.attach(v)
	defer t.detach(v)
	for {
		if _, err := stream.Write(output); err != nil {
			return
		}
		select {
		case <-v.woken:
			output = t.take(v)
		case <-t.ended:
			_, _ = stream.Write(t.take(v))
			return
		case <-ctx.Done():
			return
		}
	}
}

func (t *terminal) attach(v *viewer) (drawn []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.viewers[v] = true
	t.isWatched.Store(true)
	return t.screen.draw()
}

func (t *terminal) detach(v *viewer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.viewers, v)
	t.isWatched.Store(len(t.viewers) > 0)
}

func (t *terminal) take(v *viewer) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	output := v.waiting
	if v.behind {
		output = append([]byte(ansi.ResetInitialState), t.screen.draw()...)
	}
	v.waiting = nil
	v.behind = false
	return output
}
