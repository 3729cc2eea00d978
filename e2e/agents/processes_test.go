//go:build agents

package agents

import (
	"fmt"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestAnAgentsServerIsItsOnlyProcessAndCanBePreviewedAndStopped(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		r.InitRepository()
		s := r.open(harness.Params{"mode": "yolo", "worktree": true})
		s.Finish(r.send("Serve it.", r.background(harness.ScriptedAgent()+" site 127.0.0.1:$PORT")), sessions.Completed)
		server := s.Server(protocol.FromAgent)
		harness.Equal(t, "whether it has a log", server.HasLog, r.name == "claude")
		harness.Equal(t, "its command", server.Command, fmt.Sprintf("scripted-agent site 127.0.0.1:%d", server.Ports[0]))
		harness.Eventually(t, "nothing else to be listed", func() bool { return len(s.Processes()) == 1 })
		harness.Contains(t, harness.Page(t, s.Preview(server.Ports[0])), "served from "+s.Info().Workspace)
		s.Do("process/stop", harness.Params{"processId": server.ID})
		harness.Eventually(t, "it to leave the session's status", func() bool { return len(s.Info().Background) == 0 })
	}, "claude", "codex", "qwen")
}
