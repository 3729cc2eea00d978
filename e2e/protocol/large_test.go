package protocol

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

func download(t *testing.T, s *harness.Session, id string) string {
	data, err := s.Download(t.Context(), id)
	harness.Must(t, err)
	return string(data)
}

func TestLargeToolTextIsAPreviewAndABlob(t *testing.T) {
	_, s := begin(t)
	command := "true " + strings.Repeat("é", 20_000) + "; echo the hidden end"
	id := s.Send("output 1000000\nrun " + command).TurnID
	asked := s.Answer("reject").Tool
	s.Finish(id, sessions.Completed)
	equal(t, "the command", []any{len(asked.Command), download(t, s, asked.Truncated["command"])}, []any{sessions.PreviewLimit - 1, command})
	contains(t, download(t, s, asked.Truncated["input"]), "the hidden end")
	tool := s.Entries(sessions.ToolEntry)[0].Tool
	equal(t, "the output", []int{len(tool.Output), len(download(t, s, tool.Truncated["output"]))}, []int{sessions.PreviewLimit, 1_000_000})
	equal(t, "an event owns the blob", slices.ContainsFunc(s.Log(), func(e sessions.Event) bool { return slices.Contains(e.Blobs, tool.Truncated["output"]) }), true)
}

func TestALongReplyContinuesInAnotherEntry(t *testing.T) {
	t.Parallel()
	s := harness.NewMachine(t, "").Start().Connect().Create("scripted")
	s.Finish(s.Send("long 9000000").TurnID, sessions.Completed)
	last := s.Transcript()
	earlier := harness.Get[sessions.Transcript](s.Operator, "session/transcript", s.With(params{"before": last.Entries[0].ID}))
	equal(t, "the pages", []any{len(last.Entries), len(earlier.Entries), len(last.Entries[0].Text) + len(earlier.Entries[0].Text)}, []any{1, 1, 9_000_000})

	contains(t, s.Finish(s.Send("long 67108865").TurnID, sessions.Failed).Error, "64 MiB")
	s.Finish(s.Send("say back").TurnID, sessions.Completed)
}

func picture(width, height int) []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewGray(image.Rect(0, 0, width, height)))
	return out.Bytes()
}

func TestImagesReachTheAgentScaledAndAreKeptWhole(t *testing.T) {
	_, s := begin(t)
	wide := picture(4000, 20)
	id, err := s.Upload(t.Context(), "image/png", bytes.NewReader(wide))
	harness.Must(t, err)
	inline := params{"type": "image", "mimeType": "image/jpeg", "data": base64.StdEncoding.EncodeToString(picture(8, 6))}
	said := s.Run("", params{"attachments": []params{{"type": "image", "name": "wide.png", "blobId": id}, inline}})
	equal(t, "what the agent got", said, "image image/png 2000x10\nimage image/png 8x6")
	attachments := s.Entries(sessions.UserEntry)[0].Attachments
	equal(t, "the original", []any{download(t, s, attachments[0].BlobID), attachments[0].Width, attachments[1].ModelBlobID}, []any{string(wide), 4000, ""})
}

func TestAnAgentThatTakesNoImagesGetsThemAsFiles(t *testing.T) {
	m, s := begin(t)
	bare := s.Create("bare")
	shot := picture(8, 6)
	image := params{"type": "image", "data": base64.StdEncoding.EncodeToString(shot)}
	log := params{"type": "file", "name": "app.log", "data": "aGVsbG8="}
	said := bare.Run("say look", params{"attachments": []params{image, log}})
	attached := bare.Entries(sessions.UserEntry)[0].Attachments
	path := filepath.Join(string(m.Home), "attachments", bare.ID, attached[0].BlobID[:16], "image.png")
	contains(t, said, "look", path, attached[1].Path)
	copied, err := os.ReadFile(path)
	harness.Must(t, err)
	equal(t, "the copy", copied, shot)
}

func TestBadAttachmentsAreRefused(t *testing.T) {
	_, s := begin(t)
	try := func(attachments ...params) error {
		return s.Try("turn/start", s.With(params{"text": "look", "attachments": attachments}), nil)
	}
	good := params{"type": "image", "data": base64.StdEncoding.EncodeToString(picture(1, 1))}
	refused(t, try(good, params{"type": "image", "name": "notes.png", "data": "aGVsbG8="}), fault.Invalid, "notes.png", "not a PNG")
	refused(t, try(params{"type": "image", "data": "data:image/png;base64,AAAA"}), fault.Invalid, "base64")
	refused(t, try(params{"type": "image", "blobId": "../token"}), fault.NotFound)
	refused(t, try(params{"type": "file", "data": "AAAA"}), fault.Invalid, "needs a name")
	refused(t, try(params{"type": "file", "name": "token", "blobId": "../token"}), fault.NotFound)
	refused(t, try(params{"type": "video", "data": "AAAA"}), fault.Invalid, `"image" or "file"`)
	refused(t, try(slices.Repeat([]params{good}, 21)...), fault.TooLarge, "20")
	_, err := s.Upload(t.Context(), "image/png", strings.NewReader("hello"))
	refused(t, err, fault.Invalid, "not a PNG")
	_, err = s.Upload(t.Context(), "", bytes.NewReader(make([]byte, 50<<20+1)))
	refused(t, err, fault.TooLarge, "50 MiB")
	equal(t, "the log", len(s.Log()), 1)
}
