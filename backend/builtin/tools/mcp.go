package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"switchboard/backend/builtin/model"
	"switchboard/internal/proc"
	"switchboard/sessions"
)

const (
	connectTime = time.Minute
	callTime    = time.Hour
	// nameLimit is the longest name of a tool that every provider takes.
	nameLimit = 64
)

// ServerConfig is an MCP server's part of config.yaml. It has a command or a URL.
type ServerConfig struct {
	Command []string          `yaml:"command"`
	Env     map[string]string `yaml:"env"`
	URL     string            `yaml:"url"`
	Headers map[string]string `yaml:"headers"`
}

// Server is an MCP server that has been reached. If it ends, the next call starts or reaches it again. Its calls are made one at a time.
type Server struct {
	// Tools are those that it had at first.
	Tools []Tool

	box    *Box
	name   string
	config ServerConfig

	// session is nil while it is not connected. ended is closed once that has ended.
	session *mcp.ClientSession
	ended   chan struct{}
	process *proc.Process
}

// Prefix returns how the names of a server's tools begin.
func Prefix(server string) string { return "mcp__" + unfit.ReplaceAllString(server, "_") + "__" }

var unfit = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// Connect starts or reaches a server and lists its tools. The caller must call Close.
func (b *Box) Connect(ctx context.Context, name string, config ServerConfig) (*Server, error) {
	s := &Server{box: b, name: name, config: config}
	tools, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, tool := range tools {
		s.Tools = append(s.Tools, s.wrap(tool))
	}
	return s, nil
}

// connect takes the place of any earlier connection.
func (s *Server) connect(ctx context.Context) (tools []*mcp.Tool, err error) {
	s.Close()
	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	stderr := &proc.Tail{Limit: 2000}
	defer func() {
		if err != nil {
			s.Close()
			err = errors.New(strings.TrimSpace(fmt.Sprintf("The MCP server %s could not be used (%v): check mcp_servers in config.yaml.\n%s", s.name, withoutURL(err), stderr)))
		}
	}()
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: s.config.URL, HTTPClient: &http.Client{
		Transport:     headers(s.config.Headers),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if s.config.URL == "" {
		if transport, err = s.launch(stderr); err != nil {
			return nil, err
		}
	}
	if s.session, err = mcp.NewClient(&mcp.Implementation{Name: "switchboard", Version: "1"}, nil).Connect(ctx, transport, nil); err != nil {
		return nil, err
	}
	session, ended := s.session, make(chan struct{})
	s.ended = ended
	go func() {
		defer close(ended)
		_ = session.Wait()
	}()
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		tools = append(tools, tool)
	}
	return tools, nil
}

func (s *Server) connected() bool {
	select {
	case <-s.ended:
		return false
	default:
		return s.session != nil
	}
}

// withoutURL keeps a server's address, which may hold a secret, out of the transcript.
func withoutURL(err error) error {
	return errors.New(regexp.MustCompile(`https?://[^\s"]+`).ReplaceAllString(err.Error(), "its URL"))
}

type headers map[string]string

func (h headers) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range h {
		r.Header.Set(name, value)
	}
	return http.DefaultTransport.RoundTrip(r)
}

func (s *Server) launch(stderr io.Writer) (mcp.Transport, error) {
	b, config := s.box, s.config
	cmd := exec.Command(config.Command[0], config.Command[1:]...)
	// It starts unasked, so a workspace, with its own node_modules and the like, must not decide what runs.
	cmd.Dir, _ = os.UserHomeDir()
	cmd.Env, cmd.Stderr = b.Env[:len(b.Env):len(b.Env)], stderr
	for key, value := range config.Env {
		cmd.Env = append(cmd.Env, key+"="+value)
	}
	in, err := cmd.StdinPipe()
	out, err2 := cmd.StdoutPipe()
	if err = errors.Join(err, err2); err == nil {
		s.process, err = proc.Start(cmd, b.Ledger)
	}
	return &mcp.IOTransport{Reader: out, Writer: in}, err
}

// Close ends the connection, and the server if it was started here.
func (s *Server) Close() {
	if s.process != nil {
		s.process.Stop(time.Second)
	}
	if s.session != nil {
		_ = s.session.Close()
		<-s.ended
	}
	s.process, s.session = nil, nil
}

// wrap takes no server's word that a tool only reads.
func (s *Server) wrap(tool *mcp.Tool) Tool {
	name := Prefix(s.name) + tool.Name
	if fit := unfit.ReplaceAllString(name, "_"); fit != name || len(name) > nameLimit {
		name = fmt.Sprintf("%.55s_%08x", fit, crc32.ChecksumIEEE([]byte(name)))
	}
	schema, _ := json.Marshal(tool.InputSchema)
	return Tool{
		Tool: model.Tool{Name: name, Description: cmp.Or(tool.Description, tool.Name), InputSchema: schema}, Changes: true,
		Prepare: func(_ context.Context, _ *Box, arguments json.RawMessage) (Step, error) {
			return Step{Shown: sessions.Tool{Kind: sessions.ToolOther, Title: s.name + ": " + tool.Name}, Ask: approval(), Run: func(ctx context.Context, run Running) (string, error) {
				return s.call(ctx, tool.Name, arguments, run)
			}}, nil
		},
	}
}

// send repeats a call only if the server says that it has not taken it, since a tool may change things.
func (s *Server) send(ctx context.Context, params *mcp.CallToolParams) (*mcp.CallToolResult, error) {
	if s.connected() {
		if result, err := s.session.CallTool(ctx, params); !errors.Is(err, mcp.ErrSessionMissing) {
			return result, err
		}
	}
	if _, err := s.connect(ctx); err != nil {
		return nil, err
	}
	return s.session.CallTool(ctx, params)
}

func (s *Server) call(ctx context.Context, name string, arguments json.RawMessage, run Running) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	result, err := s.send(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return "", withoutURL(err)
	}
	var parts []string
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			parts = append(parts, content.Text)
		case *mcp.ImageContent:
			if err := run.Image(name, content.Data); err != nil {
				parts = append(parts, "[An image was left out: "+err.Error()+"]")
			}
		default:
			data, _ := json.Marshal(content)
			parts = append(parts, string(data))
		}
	}
	if parts == nil && result.StructuredContent != nil {
		data, _ := json.Marshal(result.StructuredContent)
		parts = append(parts, string(data))
	}
	if result.IsError {
		err = errors.New("the tool reported an error")
	}
	return strings.Join(parts, "\n"), err
}
