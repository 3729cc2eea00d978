package sessioncmd

import (
	"testing"
	"time"

	"switchboard/sessions"
)

func TestOnlyAWorkingSessionIsCalledSilent(t *testing.T) {
	long := time.Now().Add(-longSilence)
	for want, got := range map[string]string{
		"working (silent)": condition(sessions.Session{Status: sessions.Working}, long, false, false),
		"working":          condition(sessions.Session{Status: sessions.Working}, time.Now(), false, false),
		"waiting":          condition(sessions.Session{Status: sessions.Waiting}, long, false, false),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
