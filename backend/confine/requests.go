package confine

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"switchboard/backend/agent"
	"switchboard/backend/builtin/tools"
	"switchboard/backend/policy"
	"switchboard/backend/sandbox"
	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

// confinedHost is a session as an agent in a sandbox sees it.
type confinedHost struct {
	agent.Host
	cell *cell
}

func (h confinedHost) Tool(callID string, tool sessions.Tool) {
	if tool.Finished() {
		h.cell.settle()
	} else {
		h.cell.lookout.setRunning(callID, tool.Command != "" && tool.Status == sessions.ToolRunning)
	}
	h.Host.Tool(callID, tool)
	if tool.Finished() {
		h.cell.resultDue.Store(nil)
		h.cell.lookout.callEnded(callID)
	}
}

// Ask says what the sandbox makes of a request. One to run a command outside is decided here, before the agent's own
// limit on a command's time begins.
func (h confinedHost) Ask(ctx context.Context, request agent.Request) <-chan agent.Answer {
	c := h.cell
	request.Sandbox = &agent.Containment{}
	var outside string
	if request.Kind == sessions.ApprovalKind && request.Tool != nil {
		outside = outsideLineOf(*request.Tool)
		request.Sandbox.Holds = c.whole || request.Tool.Command != ""
		request.Sandbox.Loss = c.lossOf(ctx, *request.Tool)
		request.Sandbox.Guarded = !request.Sandbox.Holds && c.editsGuarded(*request.Tool)
	}
	if outside != "" {
		request = c.outsideRequest(request.CallID, outside)
	}
	c.lookout.checkIfQuiet()
	answers := h.Host.Ask(ctx, request)
	passed := make(chan agent.Answer, 1)
	go fault.Guard(c.confine.options.Log, func() {
		select {
		case answer := <-answers:
			if outside != "" && answer.Status == sessions.Approved {
				c.grants.Store(outside, true)
			}
			c.settle()
			passed <- answer
		case <-c.life.Done():
		}
	})()
	return passed
}

// SetScreen implements agent.Sandbox.
func (c *cell) SetScreen(answer http.HandlerFunc) { c.screen.Store(answer) }

func (c *cell) serveScreen(w http.ResponseWriter, r *http.Request) {
	answer, isSet := c.screen.Load().(http.HandlerFunc)
	if !isSet {
		answer = http.NotFound
	}
	answer(w, r)
}

func (c *cell) editsGuarded(tool sessions.Tool) bool {
	return tool.Kind == sessions.ToolEdit && slices.ContainsFunc(tool.Paths, func(path string) bool {
		real, ok := workspace.RealPath(c.session.Workspace, path)
		isOutput := c.session.Member != nil && sandbox.Within(c.session.Member.Outputs, real)
		return !ok || c.guard.holds(real) && !isOutput
	})
}

func outsideLineOf(tool sessions.Tool) string {
	words := policy.PlainWords(tool)
	if len(words) < 3 || words[0] != "switchboard" || words[1] != sandbox.OutsideCommand {
		return ""
	}
	return sandbox.OutsideLine(words[2:])
}

func (c *cell) outsideRequest(callID, line string) agent.Request {
	input, _ := jsonrpc.Marshal(map[string]string{"command": line})
	tool := sessions.Tool{
		Name: sessions.OutsideTool, Kind: sessions.ToolExecute, Title: "Outside the sandbox: " + line, Status: sessions.ToolPending,
		Input: input, Command: line, Cwd: c.session.Workspace, Outside: true,
	}
	return agent.Request{Kind: sessions.ApprovalKind, CallID: callID, Title: tool.Title, Tool: &tool, Sandbox: &agent.Containment{}}
}

const (
	outsideTime = time.Hour
	resultTime  = 3 * time.Second
	// refusedStatus is what a shell gives for a command that it may not run.
	refusedStatus = 126
)

// runOutside runs a line as the operator's shell would, once that is approved.
func (c *cell) runOutside(ctx context.Context, line string) (output string, status int) {
	if _, granted := c.grants.LoadAndDelete(line); !granted {
		select {
		case answer := <-c.host.Ask(ctx, c.outsideRequest(rand.Text(), line)):
			if err := refusalOf("running it outside", answer); err != nil {
				return "Switchboard's sandbox: " + err.Error() + "\n", refusedStatus
			}
		case <-ctx.Done():
			return "", refusedStatus
		}
	}
	c.runningOutside.Add(1)
	defer c.runningOutside.Add(-1)
	defer func() { c.resultDue.Store(new(time.Now().Add(resultTime))) }()
	c.settle()
	defer c.settle()
	box := tools.Box{Workspace: c.session.Workspace, Env: c.confine.options.Env(), Ledger: c.options.Ledger}
	output, err := box.Run(ctx, line, outsideTime.Seconds(), func(string) {})
	if exit, exited := errors.AsType[*exec.ExitError](err); exited && exit.ExitCode() > 0 {
		return output, exit.ExitCode()
	}
	if err != nil {
		return output + err.Error() + "\n", 1
	}
	return output, 0
}

// rebuilt matches the ignored files that a build or an installation makes again.
var rebuilt = regexp.MustCompile(`(^|/)(node_modules|\.?venv|target|dist|build|out|bin|obj|vendor|coverage|htmlcov|te?mp|__pycache__|` +
	`[^/]*\.egg-info|\.[\w-]*cache|\.(next|nuxt|turbo|vite|svelte-kit|tox|gradle))(/|$)|\.(log|pyc|o|tsbuildinfo)$`)

// recordedSize is that of the largest ignored file that a snapshot holds.
const recordedSize = 256 << 10

// lossOf names what a command plainly destroys that no snapshot brings back.
func (c *cell) lossOf(ctx context.Context, tool sessions.Tool) string {
	harm := policy.HarmOf(policy.FolderOf(c.session), tool)
	if harm.Loss != "" || c.repo == nil {
		return harm.Loss
	}
	var removed []string
	for _, glob := range harm.Removed {
		// A word that is no glob to Go names at most itself.
		found, _ := filepath.Glob(glob)
		for _, path := range append(found, glob) {
			if name, _ := filepath.Rel(c.top, path); !rebuilt.MatchString(filepath.ToSlash(name)) {
				removed = append(removed, path)
			}
		}
	}
	ignored, err := c.repo.IgnoredBelow(ctx, removed)
	if err != nil {
		return "what it deletes could not be checked"
	}
	for _, name := range ignored {
		if !rebuilt.MatchString(name) && !c.isRecorded(ctx, name) {
			return "it deletes " + sessions.Cut(name, 200) + ", which is ignored and in no snapshot"
		}
	}
	return ""
}

func (c *cell) isRecorded(ctx context.Context, ignored string) bool {
	info, err := os.Lstat(filepath.Join(c.top, ignored))
	return err == nil && info.Size() <= recordedSize && !c.repo.Ignores(ctx, filepath.Dir(ignored))
}
