package machines

import (
	"bytes"
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func inlineFile(name, content string) params {
	return params{"type": "file", "name": name, "data": base64.StdEncoding.EncodeToString([]byte(content))}
}

func uploadedFile(o *harness.Operator, name string, content []byte) params {
	id, err := o.Upload(o.T.Context(), "application/octet-stream", bytes.NewReader(content))
	must(o.T, err)
	return params{"type": "file", "name": name, "blobId": id}
}

// wantFiles checks the copies of the first prompt's files, and returns their paths.
func (n *node) wantFiles(s *harness.Session, contents ...string) (paths []string) {
	n.t.Helper()
	var got []string
	for _, file := range s.Entries(sessions.UserEntry)[0].Attachments {
		equal(n.t, "the folder", filepath.Dir(filepath.Dir(file.Path)), filepath.Join(string(n.Home), "attachments", s.ID))
		data, err := os.ReadFile(file.Path)
		must(n.t, err)
		got = append(got, string(data))
		paths = append(paths, file.Path)
	}
	equal(n.t, "the files", got, contents)
	return paths
}

func TestFilesReachAMachineFollowItsSessionsCopiesAndGoOnPurge(t *testing.T) {
	// Closing a database's file would drop the locks of a daemon in this process.
	h := startHub(t, true)
	box := h.admit("box")
	s := h.createOn(box)
	files := []params{
		uploadedFile(h.Operator, "app.log", []byte(password)), inlineFile("app.log", "second"),
		inlineFile("../../../token", "third"), uploadedFile(h.Operator, "empty", nil),
	}
	contents := []string{password, "second", "third", ""}
	said := s.Run("say look", params{"attachments": files})
	paths := box.wantFiles(s, contents...)
	contains(t, said, paths...)

	box.Stop()
	h.await("box", false)
	box.resume()
	h.await("box", true)
	equal(t, "a read after a restart, with nobody asked", s.Run("read "+paths[1]), "")
	equal(t, "what it read", s.Entries(sessions.ToolEntry)[0].Tool.Output, "second")

	beside := h.Made("session/clone", s.With())
	box.wantFiles(beside, contents...)
	contains(t, beside.Run("recall"), "have moved, with their folders, into "+filepath.Join(string(box.Home), "attachments", beside.ID))
	beside.Run("say once is enough")
	equal(t, "how often it is told", len(beside.Entries(sessions.ContextEntry)), 1)
	turn := beside.Send("read " + paths[1]).TurnID
	beside.Answer("reject")
	beside.Finish(turn, sessions.Completed)

	handed := h.Made("session/clone", s.With(params{"machine": "hub", "workspace": h.Machine.Workspace}))
	contains(t, handed.Run("recall"), h.wantFiles(handed, contents...)...)

	outside := filepath.Join(t.TempDir(), "outside")
	export := bytes.ReplaceAll(s.Export("json"), []byte(paths[0]), []byte(outside))
	imported := h.Made("session/import", h.Importing(export, params{"workspace": h.Machine.Workspace}))
	h.wantFiles(imported, contents...)
	_, err := os.Stat(outside)
	equal(t, "whether an archive's own path is passed over", os.IsNotExist(err), true)
	contains(t, string(s.Export("markdown")), "Attached file: app.log (6 bytes)")

	for _, session := range []*harness.Session{s, beside, handed, imported} {
		session.Do("session/delete")
	}
	equal(t, "the sessions purged", harness.Get[protocol.EmptyTrashResult](h.Operator, "trash/empty", nil).Count, 4)
	for _, n := range []*node{h, box} {
		equal(t, "what is left on "+n.name, filesWithPassword(t, string(n.Home)), []string(nil))
		left, _ := filepath.Glob(filepath.Join(string(n.Home), "attachments", "*"))
		equal(t, "the folders on "+n.name, left, []string(nil))
	}
}

func TestAFileOnItsWayDelaysNoApproval(t *testing.T) {
	h := startHub(t, false)
	box := start(t, "box", false)
	link := h.invite(sessions.Machine)
	link.Origin = h.slowOrigin()
	harness.Get[struct{}](box.Operator, "link/join", params{"link": link.String()})
	s := h.createOn(box)
	turn := s.Send("run touch approved").TurnID
	file := uploadedFile(h.Operator, "core", make([]byte, sessions.FileLimit))
	sent := make(chan error, 1)
	go func() { sent <- h.Call(t.Context(), "attachment/send", s.With(params{"blobId": file["blobId"]}), nil) }()
	harness.Eventually(t, "the file to be on its way", func() bool {
		partial, _ := filepath.Glob(filepath.Join(string(box.Home), "blobs", ".partial-*"))
		return len(partial) > 0
	})

	s.Answer("approve")
	s.Finish(turn, sessions.Completed)
	equal(t, "whether the file came first", len(sent), 0)

	// Only an export can be stored at this size. Over this link, anything but a refusal would take minutes.
	large, err := h.Upload(t.Context(), "application/json", strings.NewReader(strings.Repeat(" ", sessions.FileLimit+1)))
	must(t, err)
	attached := []params{{"type": "file", "name": "large", "blobId": large}}
	refused(t, s.Try("turn/start", s.With(params{"text": "look", "attachments": attached}), nil), fault.TooLarge, "50 MiB")
}

func TestPicturesReachTheHubFollowAHandOffAndGoOnPurge(t *testing.T) {
	h := startHub(t, true)
	box := h.admit("box")
	drawing := `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 30"><text>` + password + `</text></svg>`
	box.Put("project/chart.svg", drawing)
	s := h.createOn(box)
	s.Run("snap\nsay ![The chart](chart.svg)")
	must(t, os.Remove(filepath.Join(box.Machine.Workspace, "chart.svg")))
	handed := h.Made("session/clone", s.With(params{"machine": "hub", "workspace": h.Machine.Workspace}))

	viewer, _ := h.device(sessions.Viewer, "ann")
	for _, session := range []*harness.Session{s, handed} {
		shown, err := viewer.Download(t.Context(), session.Entries(sessions.AssistantEntry)[0].Attachments[0].BlobID)
		must(t, err)
		equal(t, "the reply's picture", string(shown), drawing)
		shown, err = viewer.Download(t.Context(), session.Entries(sessions.ToolEntry)[0].Attachments[0].BlobID)
		must(t, err)
		contains(t, string(shown), "PNG")
		contains(t, string(session.Export("html")), `src="data:image/png;base64,`, `src="data:image/svg`)
		session.Do("session/delete")
	}
	harness.Get[struct{}](h.Operator, "trash/empty", nil)
	for _, n := range []*node{h, box} {
		equal(t, "what is left on "+n.name, filesWithPassword(t, n.Home.Path("blobs")), []string(nil))
	}
}
