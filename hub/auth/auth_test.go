package auth

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/store"
)

func TestAnExpiredCodeSaysSo(t *testing.T) {
	s, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	a := New(s, NewSecret(), nil, nil)
	code, _ := a.Invite(sessions.Actor{}, store.Invite{Role: sessions.Admin, Expires: time.Now()})
	if _, _, err := a.Redeem(code, "late", "", "127.0.0.1:1"); err == nil || !strings.Contains(err.Error(), "has expired") {
		t.Errorf("got %v", err)
	}
	code, _ = a.Invite(sessions.Actor{}, store.Invite{Role: sessions.Viewer, Name: "phone", Expires: time.Now().Add(time.Hour)})
	if _, device, err := a.Redeem(code, "boss", "", "127.0.0.1:1"); err != nil || device.Name != "phone" || device.Role != sessions.Viewer {
		t.Errorf("the invite's name and role gave %+v, %v", device, err)
	}
}

func TestFailuresAreCountedBySourceAndLapse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var f failures
		for i := range failuresAllowed {
			f.try(fmt.Sprintf("[2001:db8::%d]:%d", i+1, i+1))
		}
		if f.try("[2001:db8::99]:1") || !f.try("[2001:db8:1::1]:1") || !f.try("192.0.2.1:1") {
			t.Error("the limit should hold for one network, and for no other")
		}
		time.Sleep(failureWindow + time.Second)
		if !f.try("[2001:db8::99]:1") {
			t.Error("the limit did not lapse")
		}
	})
}
