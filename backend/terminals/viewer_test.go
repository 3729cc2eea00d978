package terminals

import (
	"bytes"
	"context"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestASlowViewerSeesTheEndOfAFloodSoon(t *testing.T) {
	checkSlowViewer(t, 8*time.Second, 4*time.Second)
}

func TestASlowViewerDoesNotWaitForAllOfTheScrollback(t *testing.T) {
	checkSlowViewer(t, 0, 5*time.Second)
}

func checkSlowViewer(t *testing.T, floodTime, patience time.Duration) {
	const bytesASecond = 32_000
	synctest.Test(t, func(t *testing.T) {
		term := &terminal{screen: newScreen(80, 5), viewers: map[*viewer]bool{}}
		defer term.screen.close()
		line := strings.Repeat("x", 76)
		for range 5000 {
			term.screen.scrollback = append(term.screen.scrollback, line)
		}
		near, far := net.Pipe()
		defer near.Close()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go term.serveUntyped(ctx, far)
		show := func(output string) {
			term.mu.Lock()
			defer term.mu.Unlock()
			for v := range term.viewers {
				v.add([]byte(output))
			}
		}
		go func() {
			for range floodTime / (100 * time.Millisecond) {
				time.Sleep(100 * time.Millisecond)
				show(strings.Repeat(line, 4000))
			}
			term.mu.Lock()
			term.screen.write([]byte("END"))
			term.mu.Unlock()
			show("END")
		}()

		began := time.Now()
		var seen []byte
		for !bytes.Contains(seen, []byte("END")) {
			piece := make([]byte, bytesASecond/10)
			n, err := near.Read(piece)
			if err != nil {
				t.Fatal(err)
			}
			seen = append(seen, piece[:n]...)
			time.Sleep(time.Duration(n) * time.Second / bytesASecond)
		}
		if late := time.Since(began) - floodTime; late > patience {
			t.Errorf("the prompt came %v after the flood", late)
		}
	})
}
