//go:build faults && linux

package faults

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// onSmallDisk returns a running machine whose home is a file system of its own.
func onSmallDisk(t *testing.T) *harness.Machine {
	t.Parallel()
	m := harness.NewMachine(t, "")
	must(t, unix.Mount("tmpfs", string(m.Home), "tmpfs", 0, "size=16m,mode=700"))
	t.Cleanup(func() {
		m.Stop()
		must(t, unix.Unmount(string(m.Home), unix.MNT_DETACH))
	})
	m.Configure("")
	return m.Start()
}

func fill(m *harness.Machine) (free func()) {
	ballast := filepath.Join(string(m.Home), "ballast")
	contains(m.T, os.WriteFile(ballast, make([]byte, 16<<20), 0o600).Error(), "no space")
	return func() { must(m.T, os.Remove(ballast)) }
}

func TestADiskFillsUnderLoadAndHasSpaceAgain(t *testing.T) {
	m := onSmallDisk(t)
	asking := m.Connect().Create("scripted")
	streaming := asking.Create("scripted")
	asked, streamed := asking.Send("run touch never").TurnID, streaming.Send("stream 1000000 5").TurnID
	pending := asking.Pending(1)[0]
	harness.Eventually(t, "text", func() bool { return streaming.Said(streamed) != "" })

	free := fill(m)
	// The write-ahead log may have room to use again.
	var err error
	harness.Eventually(t, "a write to fail", func() bool {
		err = asking.Try("turn/start", asking.With(params{"text": strings.Repeat("x", 1<<20)}), nil)
		return err != nil
	})
	refused(t, err, fault.Internal, "disk is full")
	_, err = asking.Upload(t.Context(), "", strings.NewReader(strings.Repeat("x", 1<<20)))
	refused(t, err, fault.Internal, "no space")
	shown := streaming.Said(streamed)
	equal(t, "the answer is taken", asking.Try("interaction/resolve", asking.Answering(pending, "approve"), nil) == nil, false)

	free()
	asking.Finish(asked, sessions.Interrupted)
	_ = streaming.Try("turn/cancel", streaming.With(), nil)
	harness.Eventually(t, "the stream's end", func() bool { return streaming.Turn(streamed).Finished() })
	contains(t, streaming.Said(streamed), shown)
	for _, s := range []*harness.Session{asking, streaming} {
		for _, held := range s.Transcript().Turns {
			s.Do("turn/cancel", params{"turnId": held.ID})
		}
		equal(t, "a new turn", s.Run("say back"), "back")
		settled(t, s)
	}
	equal(t, "the command ran", m.Exists("never"), false)
	contains(t, cli(m, 0, "doctor"), "as the log gives them")
}

func TestAStartOnAFullDiskSaysSoAndHarmsNothing(t *testing.T) {
	m := onSmallDisk(t)
	s := m.Connect().Create("scripted")
	id := s.Send("say before").TurnID
	s.Finish(id, sessions.Completed)
	m.Stop()
	free := fill(m)
	contains(t, cli(m, 1, "ls"), "full")
	free()
	s.Operator = m.Start().Connect()
	equal(t, "what was said", s.Said(id), "before")
}

func TestAReadOnlyHomeIsRefused(t *testing.T) {
	m := onSmallDisk(t)
	m.Connect().Create("scripted").Run("say before")
	m.Stop()
	must(t, unix.Mount("", string(m.Home), "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY, ""))
	for _, command := range []string{"serve", "ls", "doctor"} {
		contains(t, cli(m, 1, command), string(m.Home)+" is read-only", "make it writable")
	}
	contains(t, cli(m, 1, "doctor"), "as the log gives them")
}

func TestADamagedDatabaseIsNamedByWhateverStartsTheDaemon(t *testing.T) {
	m, s := begin(t)
	s.Run("say before")
	m.Stop()
	path := filepath.Join(string(m.Home), "switchboard.db")
	must(t, os.Truncate(path, 20_000))
	before, _ := os.ReadFile(path)
	for _, command := range []string{"serve", "ls", "doctor"} {
		contains(t, cli(m, 1, command), "it is damaged", "restore a backup")
	}
	after, _ := os.ReadFile(path)
	equal(t, "the file", after, before)
}

func TestAHomeThatIsFullOrReadOnlyIsBackedUp(t *testing.T) {
	m := onSmallDisk(t)
	s := m.Connect().Create("scripted")
	id := s.Send("say before").TurnID
	s.Finish(id, sessions.Completed)
	restores := func() {
		other := harness.NewMachine(t, "")
		must(t, os.RemoveAll(string(other.Home)))
		cli(m, 0, "backup", string(other.Home))
		equal(t, "what was said", (&harness.Session{Operator: other.Start().Connect(), ID: s.ID}).Said(id), "before")
	}
	m.Stop()
	free := fill(m)
	restores()
	free()
	// After a crash, some of it is only in the write-ahead log.
	s.Operator = m.Start().Connect()
	id = s.Send("say before").TurnID
	s.Finish(id, sessions.Completed)
	m.Kill()
	must(t, unix.Mount("", string(m.Home), "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY, ""))
	restores()
}
