//go:build linux

package sandbox

import (
	"fmt"
	"net"
	"strconv"
	"sync"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

func TestAPreviewLeadsIntoTheSandboxAndNeverToTheMachinesOwnPort(t *testing.T) {
	r := start(t, "")
	_, digits, _ := net.SplitHostPort(local(t))
	port, _ := strconv.Atoi(digits)
	for _, host := range []string{"127.0.0.1", "[::1]", ""} {
		s := r.o.Create("scripted", params{"worktree": true})
		run(s, "true")
		harness.Refused(t, r.o.Try("preview/open", s.With(params{"port": port}), nil), fault.NotFound)
		run(s, fmt.Sprintf("scripted-agent site %s:%d > /tmp/site.log 2>&1 &", host, port))
		server := s.Server(protocol.FromAgent)
		harness.Equal(t, "its ports", server.Ports, []int{port})
		link, folder := s.Preview(port), s.Info().Workspace
		var all sync.WaitGroup
		for range 20 {
			all.Go(func() {
				harness.Equal(t, "a download", harness.Page(t, link+"zeros/3"), "200 OK\n000")
				harness.Contains(t, harness.Page(t, link), "served from "+folder)
			})
		}
		all.Wait()
		chosen := s.With(params{"processId": server.ID})
		harness.Contains(t, harness.Get[protocol.LogResult](r.o, "process/log", chosen).Text, "listening on")
		s.Do("process/stop", chosen)
		harness.Equal(t, "the agent after that", run(s, "echo here"), "here")
		harness.Contains(t, harness.Page(t, link), "502")
	}
}

func TestRunAndTeardownCommandsRunInTheSandboxUnasked(t *testing.T) {
	r := start(t, "")
	r.Put("project/.switchboard/worktree.yaml", `
run:
  dev: echo "$SWITCHBOARD_SANDBOX$CLOUD_SECRET $(curl -sp http://fonts.example.com)"; scripted-agent site 127.0.0.1:$PORT
teardown: echo "inside $SWITCHBOARD_SANDBOX"; exit 1
`)
	s := r.o.Create("scripted", params{"worktree": true})
	harness.Equal(t, "how it would run", []bool{s.Script("dev").NeedsApproval, s.Script("dev").Sandboxed}, []bool{false, true})
	s.Do("script/start", params{"name": "dev"})
	harness.Equal(t, "what is asked", s.Pending(1)[0].Tool.Host, "fonts.example.com:80")
	s.Answer("approve")
	server := s.Server(protocol.FromScript)
	harness.Contains(t, harness.Page(t, s.Preview(server.Ports[0])), "served from "+s.Info().Workspace)
	log := harness.Get[protocol.LogResult](r.o, "process/log", s.With(params{"processId": server.ID})).Text
	harness.Contains(t, log, "1 reached fonts.example.com:80")
	harness.Equal(t, "the agent beside it", run(s, "echo $PORT"), strconv.Itoa(server.Ports[0]))

	harness.Refused(t, r.o.Try("worktree/remove", params{"path": s.Info().Workspace}, nil), fault.Invalid, "inside 1")
	harness.Equal(t, "what is left", s.Processes(), []protocol.Process{})
	harness.Must(t, r.o.Try("worktree/remove", params{"path": s.Info().Workspace, "skipTeardown": true}, nil))
}
