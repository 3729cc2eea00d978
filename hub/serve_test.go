package hub

import (
	"net"
	"testing"
	"time"
)

func TestAPortIsTakenOnceItsLastCopyHasBeenClosed(t *testing.T) {
	lingering, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(30*time.Millisecond, func() { lingering.Close() })
	listener, err := Bind(lingering.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
}
