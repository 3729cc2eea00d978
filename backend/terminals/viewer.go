package terminals

import (
	"context"
	"io"
	"net"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// behindLimit is how much output may wait for one viewer. Past it, the viewer skips to the screen as it then is.
const behindLimit = 256 << 10

// scrollbackTime is how long a viewer that has just come is sent the scrollback, before it skips to the screen.
const scrollbackTime = 3 * time.Second

// wholeHistory is more than any scrollback takes.
const wholeHistory = 1 << 30

// viewer is one attached stream. Its terminal's mutex guards it.
type viewer struct {
	waiting []byte
	behind  bool
	// history is how many bytes of scrollback come with a skip: about what its link carries in a second.
	history int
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
func (t *terminal) serve(ctx context.Context, stream net.Conn) {
	keys := t.typists.add(t.shell)
	defer t.typists.remove(keys)
	t.serveWith(ctx, stream, keys)
}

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
	v := &viewer{history: wholeHistory, woken: make(chan struct{}, 1)}
	output := t.attach(v)
	defer t.detach(v)
	// Over a slow link, the prompt must not wait for all of the scrollback.
	impatient := time.AfterFunc(scrollbackTime, func() { t.skip(v) })
	defer impatient.Stop()
	for {
		if err := t.send(stream, v, output); err != nil {
			return
		}
		impatient.Stop()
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

// send gives up on output that has taken a second and that a skip is going to replace.
func (t *terminal) send(stream io.Writer, v *viewer, output []byte) error {
	began := time.Now()
	var sent int
	for piece := range slices.Chunk(output, 16<<10) {
		if _, err := stream.Write(piece); err != nil {
			return err
		}
		sent += len(piece)
		if time.Since(began) > time.Second && t.isBehind(v) {
			break
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if took := time.Since(began); took > time.Second {
		v.history = max(int(float64(sent)/took.Seconds()), 4<<10)
	} else if sent > v.history/2 {
		v.history = min(v.history, wholeHistory/2) * 2
	}
	return nil
}

func (t *terminal) skip(v *viewer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	v.behind = true
	v.add(nil)
}

func (t *terminal) isBehind(v *viewer) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return v.behind
}

func (t *terminal) attach(v *viewer) (drawn []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.viewers[v] = true
	return t.screen.draw()
}

func (t *terminal) detach(v *viewer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.viewers, v)
}

func (t *terminal) take(v *viewer) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	output := v.waiting
	if v.behind {
		output = append([]byte(ansi.ResetInitialState), t.screen.drawWithin(v.history)...)
	}
	v.waiting = nil
	v.behind = false
	return output
}
