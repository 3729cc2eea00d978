package protocol

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

func attaching(name, content string) params {
	return params{"attachments": []params{{"type": "file", "name": name, "data": base64.StdEncoding.EncodeToString([]byte(content))}}}
}

func lastFile(s *harness.Session) (path string) {
	for _, prompt := range s.Entries(sessions.UserEntry) {
		for _, file := range prompt.Attachments {
			path = file.Path
		}
	}
	return path
}

func contentOf(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	harness.Must(t, err)
	return string(data)
}

func TestAFileIsPlacedOnlyAsItsPromptGoesToTheAgent(t *testing.T) {
	_, s := begin(t)
	running := s.Send("say waiting\nwait").TurnID
	awaitText(s, running, "waiting")
	queued := s.Send("say later", attaching("later.txt", "queued"), params{"behavior": "followUp"}).TurnID
	s.Do("turn/edit", params{"turnId": queued, "text": "say edited"})
	later := s.Turn(queued).Attachments[0].Path
	_, err := os.Stat(later)
	equal(t, "whether a queued prompt's file is absent", os.IsNotExist(err), true)

	steer := s.Send("say now", attaching("now.txt", "steered"), params{"behavior": "steer"}).TurnID
	s.Finish(queued, sessions.Completed)
	now := s.Turn(steer).Attachments[0].Path
	contains(t, s.Said(running), now)
	contains(t, s.Said(queued), "edited", later)
	equal(t, "the files", []string{contentOf(t, now), contentOf(t, later)}, []string{"steered", "queued"})
}

func TestAnAttachedFileIsReadUnaskedAndNothingElseWithIt(t *testing.T) {
	m, s := begin(t)
	s.Run("", attaching("notes.txt", "first"))
	path := lastFile(s)
	s.Run("read " + path)
	equal(t, "who let it be read", s.Decider(), "mode: ask")
	s.AddRule("allow", "cat")
	s.Run("run cat " + path)

	harness.Must(t, os.Symlink(m.Home.Path("token"), filepath.Join(filepath.Dir(path), "link")))
	for _, step := range []string{
		"write " + path + " changed", "read " + filepath.Dir(path) + "/link", "run cat " + filepath.Dir(path) + "/link",
		"run cat " + filepath.Dir(path) + "/../../../token",
	} {
		turn := s.Send(step).TurnID
		s.Answer("reject")
		s.Finish(turn, sessions.Completed)
	}

	// A prompt that is sent again gets the file as it was given, and does not write through a link in its place.
	other := filepath.Join(m.UserHome, "other")
	m.Put("other", "untouched")
	harness.Must(t, os.Remove(path))
	harness.Must(t, os.Symlink(other, path))
	s.Run("", attaching("notes.txt", "first"))
	equal(t, "the files", []string{contentOf(t, path), contentOf(t, other)}, []string{"first", "untouched"})

	harness.Get[struct{}](s.Operator, "rule/add", params{"action": "deny", "tool": "read", "path": path})
	s.Run("read " + path)
	calls := s.Entries(sessions.ToolEntry)
	equal(t, "a read that a rule denies", calls[len(calls)-1].Decision.Status, sessions.Rejected)
}

func TestFilesThatACrashLeftOfAPurgedSessionGoAtTheNextStart(t *testing.T) {
	m, s := begin(t)
	s.Run("", attaching("notes.txt", "kept"))
	kept := lastFile(s)
	m.Stop()
	left := filepath.Join(m.Home.Path("attachments"), sessions.NewID())
	harness.Must(t, os.MkdirAll(filepath.Join(left, "0123"), 0o700))
	m.Start()
	_, err := os.Stat(left)
	equal(t, "what is there", []any{os.IsNotExist(err), contentOf(t, kept)}, []any{true, "kept"})
}
