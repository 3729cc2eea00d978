// Package porttest finds ports for servers that tests stop and start again, or that cannot say which port they took.
package porttest

import (
	"math/rand/v2"
	"net"
	"strconv"
)

// The system hands out ports from 32768 up. Those from end to there are left to worktrees, and to tests that need a fixed one.
const start, end = 12_000, 20_000

// FreeAddress returns one on loopback. Its port is below those that the system hands out, so it stays free while its server is down.
func FreeAddress() string {
	for {
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(start+rand.IntN(end-start))); err == nil {
			defer func() { _ = listener.Close() }()
			return listener.Addr().String()
		}
	}
}
