package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"time"

	"switchboard/sessions/protocol"
)

// preview measures an approval beside an endless download from a session's port, over a slow link to its machine.
func (b bench) preview() []figure {
	hub, box := b.newMachine(), b.newMachine()
	defer hub.remove()
	defer box.remove()
	call[struct{}](hub.start("hub"), "hub/listen", params{"listen": "127.0.0.1:0"})
	link, slow := slowly(hub, "machine")
	defer slow.Close()
	call[struct{}](box.start("box"), "link/join", params{"link": link.String()})
	ids := hub.begin(2, box)
	d := openDesk(hub.locate, ids[0])
	defer d.Close()
	idleCard, _ := d.trips(b.runs)
	idleMemory := box.resident()

	download := b.connectToSite(hub, ids[1])
	defer func() { _ = download.Close() }()
	must(fmt.Fprintf(download, "GET /zeros/%d HTTP/1.0\r\n\r\n", 1<<30))
	must(io.CopyN(io.Discard, download, 256<<10))
	go func() { _, _ = io.Copy(io.Discard, download) }()
	busyCard, _ := d.trips(2 * b.runs)
	return []figure{
		figure{
			Work: "The slowest card beside a download of 1 GiB from a preview", Unit: "ms", Names: []string{"idle", "busy", "ratio"},
			Values: []float64{idleCard, busyCard, busyCard / idleCard},
		}.against("idle + 500", busyCard <= idleCard+500),
		{Work: "The machine's memory meanwhile", Unit: "MB", Names: []string{"idle", "busy"}, Values: []float64{idleMemory, box.resident()}},
	}
}

// connectToSite has a session start a web server, and connects to that through the hub.
func (b bench) connectToSite(hub *machine, sessionID string) net.Conn {
	call[struct{}](hub, "shell/run", params{"sessionId": sessionID, "command": fmt.Sprintf("%q site 127.0.0.1:0", must(filepath.Abs(b.agent)))})
	for range 100 {
		for _, process := range call[protocol.ProcessesResult](hub, "process/list", params{"sessionId": sessionID}).Processes {
			if len(process.Ports) > 0 {
				return must(hub.ConnectPort(context.Background(), protocol.PortParams{SessionID: sessionID, Port: process.Ports[0]}))
			}
		}
		time.Sleep(100 * time.Millisecond)
	}
	panic("the session's server does not listen")
}
