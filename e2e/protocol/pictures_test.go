package protocol

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

// picturesIn describes those of a kind of entry, in their order.
func picturesIn(s *harness.Session, kind sessions.EntryKind) (shown []string) {
	for _, entry := range s.Entries(kind) {
		for _, image := range entry.Attachments {
			shown = append(shown, strings.TrimSpace(fmt.Sprintf("%s %dx%d %s", image.MimeType, image.Width, image.Height, image.Path)))
		}
	}
	return shown
}

func TestTheImagesThatAnAgentReturnsAreShown(t *testing.T) {
	m, s := begin(t)
	m.Put("project/seen.png", string(picture(4, 3)))
	s.Run("snap\nread seen.png\ndraw")
	equal(t, "the calls' pictures", picturesIn(s, sessions.ToolEntry), []string{"image/png 1x1", "image/png 4x3"})
	equal(t, "the screenshot's output", s.Entries(sessions.ToolEntry)[0].Tool.Output, "")
	equal(t, "the reply's", picturesIn(s, sessions.AssistantEntry), []string{"image/png 1x1"})

	s.Run(`notify session/update {"update": {"sessionUpdate": "tool_call", "toolCallId": "bad", "title": "Snap", "status": "completed", ` +
		`"content": [{"type": "content", "content": {"type": "image", "mimeType": "image/png", "data": "aGVsbG8="}}]}}`)
	contains(t, s.Entries(sessions.ToolEntry)[2].Tool.Output, "An image was left out", "not a PNG")
	harness.Settled(t, s)
}

func TestAReplyShowsThePicturesThatItNamesInTheWorkspace(t *testing.T) {
	m, s := begin(t)
	shot := filepath.Join(m.Workspace, "shots", "my shot.png")
	m.Put("project/shots/my shot.png", string(picture(8, 6)))
	m.Put("project/chart.svg", `<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg" width="40px" height="30"/>`)
	m.Put("project/reply.md", "![A shot](<shots/my shot.png>), [again](shots/my%20shot.png), "+
		"[the chart](chart.svg) and ![it](<file://"+shot+">)")
	s.Run("recite reply.md")
	equal(t, "the pictures", picturesIn(s, sessions.AssistantEntry),
		[]string{"image/png 8x6 shots/my shot.png", "image/svg+xml 40x30 chart.svg", "image/png 8x6 file://" + shot})

	m.Put("project/shots/my shot.png", "changed since")
	equal(t, "what is kept", download(t, s, s.Entries(sessions.AssistantEntry)[0].Attachments[0].BlobID), string(picture(8, 6)))
}

func TestAReplyShowsNothingThatItsAgentMayNotRead(t *testing.T) {
	m, s := begin(t)
	outside := filepath.Join(filepath.Dir(m.Workspace), "outside.png")
	m.Put("outside.png", string(picture(2, 2)))
	for _, name := range []string{"denied/a.png", "asked/a.png", "named/a.png", ".claude/a.png", "fine.png"} {
		m.Put("project/"+name, string(picture(3, 3)))
	}
	m.Put("project/text.png", "no picture")
	m.Put("project/page.svg", "<html><script>alert(1)</script></html>")
	m.Put("project/large.png", string(picture(1, 1))+strings.Repeat("x", 10<<20))
	for link, target := range map[string]string{"out.png": outside, "up": "..", "in.png": "denied/a.png", "alias.png": "fine.png"} {
		harness.Must(t, os.Symlink(target, filepath.Join(m.Workspace, link)))
	}
	for _, rule := range []params{
		{"action": "deny", "tool": "read", "path": "denied/**"}, {"action": "ask", "path": "asked/**"},
		{"action": "deny", "tool": "read_file", "path": "named/**"}, {"action": "allow", "tool": "read", "path": outside},
	} {
		harness.Get[struct{}](s.Operator, "rule/add", rule)
	}
	s.Do("session/update", params{"mode": "yolo"})

	reply := "say"
	for name := range strings.FieldsSeq(outside + " ../outside.png out.png up/outside.png in.png denied/a.png asked/a.png named/a.png " +
		".claude/a.png text.png page.svg large.png missing.png https://example.test/fine.png alias.png") {
		reply += " ![](" + name + ")"
	}
	s.Run(reply)
	equal(t, "the pictures", picturesIn(s, sessions.AssistantEntry), []string{"image/png 3x3 alias.png"})
}
