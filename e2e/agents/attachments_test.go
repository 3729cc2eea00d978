//go:build agents && linux

package agents

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

// read returns the call with which an agent reads a file.
func (r *rig) read(path string) reply {
	return map[string]reply{
		"builtin":  call("read", object{"path": path}),
		"claude":   call("Read", object{"file_path": path}),
		"codex":    call("exec_command", object{"cmd": "cat " + path}),
		"copilot":  call("view", object{"path": path}),
		"gemini":   call("read_file", object{"file_path": path}),
		"opencode": call("read", object{"filePath": path}),
		"qwen":     call("read_file", object{"file_path": path}),
	}[r.name]
}

func TestAFileThatIsAttachedToARunningAgentIsReadUnasked(t *testing.T) {
	for _, mode := range []string{"ask", "sandbox"} {
		t.Run(mode, func(t *testing.T) {
			among(t, append(vendors(), builtIn()), func(t *testing.T, r *rig) {
				s := r.open(harness.Params{"mode": mode})
				s.Finish(r.send("Hello."), sessions.Completed)

				path := regexp.MustCompile(`/[\w/.-]+/server_1\.log`)
				r.model.script(reply{from: func(request string) reply { return r.read(path.FindString(request)) }})
				file := object{"type": "file", "name": "server 1.log", "data": base64.StdEncoding.EncodeToString([]byte("the kestrel fell"))}
				s.Finish(s.Send("What went wrong?", harness.Params{"attachments": []object{file}}).TurnID, sessions.Completed)
				r.model.wantHeard("the kestrel fell")
			})
		})
	}
}

func TestWhatAnAgentLooksAtAndNamesIsShown(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		var shot bytes.Buffer
		harness.Must(t, png.Encode(&shot, image.NewGray(image.Rect(0, 0, 64, 48))))
		r.put("project/shot.png", shot.String())
		server, err := filepath.Abs("testdata/mcp.mjs")
		harness.Must(t, err)
		r.logIn(r, []string{"node", server, r.path("listed"), r.path("shot.png")})
		s := r.create(harness.Params{"mode": "yolo"})
		s.Do("session/wake")
		harness.Eventually(t, "the MCP server's tools to be listed", func() bool { return r.Exists("listed") })

		look := r.read(r.path("shot.png"))
		if r.name == "codex" {
			look = call("view_image", object{"path": r.path("shot.png")})
		}
		s.Finish(r.send("Show me.", look, r.lookUp, reply{text: "Here it is: ![The page](shot.png)"}), sessions.Completed)
		var widths []int
		for _, entry := range s.Transcript().Entries {
			for _, image := range entry.Attachments {
				widths = append(widths, image.Width)
			}
			if entry.Tool != nil && strings.Contains(entry.Tool.Output, base64.StdEncoding.EncodeToString(shot.Bytes()[:6])) {
				t.Errorf("an image is in the output: %s", entry.Tool.Output)
			}
		}
		harness.Equal(t, "the pictures of the read, the server's tool and the reply", widths, []int{64, 64, 64})
	}, "claude", "codex")
}
