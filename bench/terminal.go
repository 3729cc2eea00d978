package main

import (
	"context"
	"io"
	"net"
	"sync/atomic"
	"time"

	"switchboard/sessions/protocol"
)

// terminal measures a key's echo over a slow link to a machine, and an approval there beside a flood of output.
func (b bench) terminal() []figure {
	hub, box := b.newMachine(), b.newMachine()
	defer hub.remove()
	defer box.remove()
	call[struct{}](hub.start("hub"), "hub/listen", params{"listen": "127.0.0.1:0"})
	link, slow := slowly(hub, "machine")
	defer slow.Close()
	call[struct{}](box.start("box"), "link/join", params{"link": link.String()})
	id := hub.begin(1, box)[0]
	opened := call[protocol.Terminal](hub, "terminal/open", params{"sessionId": id, "columns": 120, "rows": 30})
	d := openDesk(hub.locate, id)
	defer d.Close()
	idleCard, _ := d.trips(b.runs)

	offered := call[protocol.StreamResult](hub, "terminal/attach", params{"sessionId": id, "terminalId": opened.ID})
	stream := must(hub.Stream(context.Background(), offered))
	defer func() { _ = stream.Close() }()
	heard := listenTo(stream)
	echoes := make([]float64, 30)
	for i := range echoes {
		heard.awaitQuiet()
		echoes[i] = timed(func() {
			must(io.WriteString(stream, " "))
			<-heard.output
		})
	}

	idleMemory := box.resident()
	must(io.WriteString(stream, "/usr/bin/yes\n"))
	time.Sleep(5 * time.Second)
	busyCard, _ := d.trips(2 * b.runs)
	busyMemory := box.resident()
	stopped := time.Now()
	must(io.WriteString(stream, "\x03"))
	heard.awaitQuiet()
	return []figure{
		single("A key's echo over a link with a round trip of 50 ms", "ms", quantile(echoes, 0.5)).against("60", quantile(echoes, 0.5) <= 60),
		figure{
			Work: "The slowest card beside yes in a terminal on that link", Unit: "ms", Names: []string{"idle", "busy", "ratio"},
			Values: []float64{idleCard, busyCard, busyCard / idleCard},
		}.against("idle + 500", busyCard <= idleCard+500),
		{Work: "The machine's memory meanwhile", Unit: "MB", Names: []string{"idle", "busy"}, Values: []float64{idleMemory, busyMemory}},
		single("From Ctrl C to the last output", "ms", float64(heard.last.Load().Sub(stopped).Milliseconds())),
	}
}

// listener notes when a stream has output.
type listener struct {
	output chan struct{}
	last   atomic.Pointer[time.Time]
}

func listenTo(stream net.Conn) *listener {
	l := &listener{output: make(chan struct{}, 1)}
	go func() { _, _ = io.Copy(l, stream) }()
	return l
}

func (l *listener) Write(data []byte) (int, error) {
	l.last.Store(new(time.Now()))
	select {
	case l.output <- struct{}{}:
	default:
	}
	return len(data), nil
}

func (l *listener) awaitQuiet() {
	for {
		select {
		case <-l.output:
		case <-time.After(300 * time.Millisecond):
			return
		}
	}
}
