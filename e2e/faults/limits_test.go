//go:build faults && linux

package faults

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

func TestTheLimitsOfAClientsMessage(t *testing.T) {
	m, s := begin(t)
	padded := func(message string, size int) string { return strings.Repeat(" ", size-len(message)) + message }
	stranger, known := dial(m), dial(m)
	equal(t, "past 4 KiB", stranger.ask(padded(stranger.hello, 4<<10+1)), "StatusMessageTooBig")
	contains(t, known.ask(padded(known.hello, 4<<10)), `"result"`)
	contains(t, known.ask(padded(request("hub/ping", "{}"), 16<<20)), `"result"`)
	equal(t, "past 16 MiB", known.ask(padded(request("hub/ping", "{}"), 16<<20+1)), "StatusMessageTooBig")
	unharmed(s)
}

func TestTheLimitOfAnAgentsMessage(t *testing.T) {
	_, s := begin(t)
	equal(t, "after 64 MiB", s.Run(fmt.Sprint("padded ", 64<<20, "\nsay fine")), "fine")
	contains(t, s.Finish(s.Send(fmt.Sprint("padded ", 64<<20+1)).TurnID, sessions.Failed).Error, "64 MiB")
	equal(t, "the next turn", s.Run("say back"), "back")
}

func TestTheLimitsOfImages(t *testing.T) {
	_, s := begin(t)
	var dot bytes.Buffer
	must(t, png.Encode(&dot, image.NewGray(image.Rect(0, 0, 1, 1))))
	// An upload is judged by its header.
	upload := func(width, height uint32, size int) error {
		data := append(slices.Clone(dot.Bytes()), make([]byte, size-dot.Len())...)
		binary.BigEndian.PutUint32(data[16:], width)
		binary.BigEndian.PutUint32(data[20:], height)
		binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
		_, err := s.Upload(t.Context(), "image/png", bytes.NewReader(data))
		return err
	}
	must(t, upload(10_000, 5_000, 10<<20))
	refused(t, upload(1, 1, 10<<20+1), fault.TooLarge, "10 MiB")
	refused(t, upload(16_666_667, 3, 1000), fault.TooLarge, "50 megapixels")

	images := slices.Repeat([]params{{"type": "image", "data": base64.StdEncoding.EncodeToString(dot.Bytes())}}, 21)
	equal(t, "the images that reach the agent", strings.Count(s.Run("", params{"attachments": images[:20]}), "1x1"), 20)
	refused(t, s.Try("turn/start", s.With(params{"text": "look", "attachments": images}), nil), fault.TooLarge, "20")
}

func TestTheLimitOfAPreview(t *testing.T) {
	_, s := begin(t)
	s.Run(fmt.Sprint("output ", 16<<10, "\noutput ", 16<<10+1))
	tools := s.Entries(sessions.ToolEntry)
	at, past := tools[0].Tool, tools[1].Tool
	whole, err := s.Download(t.Context(), past.Truncated["output"])
	must(t, err)
	equal(t, "the sizes", []int{len(at.Output), len(at.Truncated), len(past.Output), len(whole)}, []int{16 << 10, 0, 16 << 10, 16<<10 + 1})

	for past := range 2 {
		input := `{"a":"` + strings.Repeat("x", 16<<10+past-len(`{"a":""}`)) + `"}`
		id := s.Send(`tool {"kind": "other", "title": "Ask", "rawInput": ` + input + `}`).TurnID
		equal(t, "the fields that are cut, of a request", len(s.Answer("reject").Tool.Truncated), past)
		s.Finish(id, sessions.Completed)
	}
}

func TestTheLimitsOfAPage(t *testing.T) {
	_, s := begin(t)
	s.Run("say one\nsay two")
	page := func(limit int) []any {
		transcript := harness.Get[sessions.Transcript](s.Operator, "session/transcript", s.With(params{"limit": limit}))
		return []any{len(transcript.Entries), transcript.HasMore}
	}
	equal(t, "by count", [][]any{page(3), page(2)}, [][]any{{3, false}, {2, true}})
	s.Run("long 4200000")
	equal(t, "by bytes, with an entry that is larger than a page", page(100), []any{1, true})
}
