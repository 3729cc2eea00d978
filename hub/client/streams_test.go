package client

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestRetriesHaveJitterAndAreAtMostFiveSecondsApart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var backoff Backoff
		pauses := map[time.Duration]bool{}
		for range 100 {
			began := time.Now()
			if err := backoff.Wait(t.Context()); err != nil || time.Since(began) > 5*time.Second {
				t.Fatalf("it waited %s: %v", time.Since(began), err)
			}
			pauses[time.Since(began)] = true
		}
		if len(pauses) < 90 {
			t.Errorf("100 pauses had only %d lengths", len(pauses))
		}
	})
}
