package tools

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func (b bench) connect(config ServerConfig) (_ *Server, call func() string) {
	s, err := b.Connect(b.t.Context(), "s", config)
	if err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(s.Close)
	return s, func() string {
		output, err := s.call(b.t.Context(), "echo", json.RawMessage(`{"message": "heron"}`), Running{})
		if err != nil {
			return "error: " + err.Error()
		}
		return output
	}
}

// script is a server with one tool, which counts its starts in the file $0 and ends during its second call.
const script = `echo start >> "$0"; test ! -e "$0.broken" || { echo no luck >&2; exit 1; }
while read -r line; do
	id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
	answer() { echo "{\"jsonrpc\":\"2.0\",\"id\":$id,$1}"; }
	case $line in
	*'"initialize"'*) answer '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
	*tools/list*) answer '"result":{"tools":[{"name":"echo","inputSchema":{"type":"object"}}]}' ;;
	*tools/call*) answer '"result":{"content":[{"type":"text","text":"heron"}]}'; read -r line ;;
	*'"id"'*) answer '"error":{"code":-32601,"message":"no such method"}' ;;
	esac
	case $line in *tools/call*) exit ;; esac
done`

func TestAServerThatDiedIsStartedAgain(t *testing.T) {
	b := newBench(t, nil)
	s, call := b.connect(ServerConfig{Command: []string{"sh", "-c", script, b.Workspace + "/starts"}})
	die := func() {
		b.want(call(), "heron")
		b.want(call(), "error: ")
		<-s.ended
	}
	die()
	die()
	if starts := b.content("starts"); starts != "start\nstart\n" {
		t.Fatalf("a call during which it died was repeated: %q", starts)
	}
	b.put("starts.broken", "")
	b.want(call(), "no luck")
	if err := os.Remove(b.Workspace + "/starts.broken"); err != nil {
		t.Fatal(err)
	}
	b.want(call(), "heron")
}

func TestAServerThatForgotItsSessionIsReachedAgain(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "s"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "echo"}, func(context.Context, *mcp.CallToolRequest, map[string]any) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "heron"}}}, nil, nil
	})
	var current atomic.Pointer[mcp.StreamableHTTPHandler]
	restart := func() {
		current.Store(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	}
	restart()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { current.Load().ServeHTTP(w, r) }))
	t.Cleanup(site.Close)
	b := newBench(t, nil)
	_, call := b.connect(ServerConfig{URL: site.URL})
	b.want(call(), "heron")
	restart()
	b.want(call(), "heron")
}
