//go:build window

package window

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"switchboard/e2e/harness"
)

const (
	notifications     = "org.freedesktop.Notifications"
	notificationsPath = "/org/freedesktop/Notifications"
)

// desk is a desktop's notification service, on a bus of its own that can start no other service.
type desk struct {
	bus   *dbus.Conn
	shown chan string
}

func (d desk) Notify(_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	d.shown <- title + "\n" + body
	return 1, nil
}

func newDesk(t *testing.T, s *screen) desk {
	folder := t.TempDir()
	address, config := "unix:path="+filepath.Join(folder, "bus"), filepath.Join(folder, "bus.conf")
	harness.Must(t, os.WriteFile(config, []byte(`<busconfig><listen>`+address+`</listen><policy context="default">
		<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`), 0o600))
	s.start(s.command("dbus-daemon", "--nofork", "--config-file", config))
	s.env = append(s.env, "DBUS_SESSION_BUS_ADDRESS="+address)
	d := desk{shown: make(chan string, 8)}
	eventually(t, func() (err error) {
		d.bus, err = dbus.Connect(address)
		return err
	})
	t.Cleanup(func() { _ = d.bus.Close() })
	harness.Must(t, d.bus.Export(d, notificationsPath, notifications))
	_, err := d.bus.RequestName(notifications, 0)
	harness.Must(t, err)
	return d
}

func TestAMinimisedWindowNotifiesAndAClickOpensTheCard(t *testing.T) {
	machine := harness.NewMachine(t, "")
	machine.Start()
	operator := machine.Connect()
	screen := newScreen(t, machine.Env)
	desk := newDesk(t, screen)
	operator.Create("scripted", harness.Params{"name": "Earlier"}).Send("run echo earlier", nil)
	w := screen.open(desktopProgram(t))
	w.findWindow(`^\(1\) Switchboard$`)
	w.xdotool("windowminimize --sync %s", w.id)
	w.await("!document.hasFocus()")

	operator.Create("scripted", harness.Params{"name": "Orders"}).Send("run echo '<b>' && ls", nil)
	select {
	case text := <-desk.shown:
		if want := "Orders needs you\nCommand: echo '&lt;b&gt;' &amp;&amp; ls"; text != want {
			t.Errorf("the notification says %q, want %q", text, want)
		}
	case <-time.After(timeout):
		t.Fatal("no notification was shown")
	}
	// The window learns the notification's number only from the answer, which may still be on its way.
	eventually(t, func() error {
		harness.Must(t, desk.bus.Emit(notificationsPath, notifications+".ActionInvoked", uint32(1), "default"))
		return w.command("xdotool", "search", "--onlyvisible", "--name", `^\(2\) Switchboard$`).Run()
	})
	w.see("article", "echo '<b>' && ls")
	w.close()
}
