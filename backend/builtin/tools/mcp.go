package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"switchboard/internal/fault"
	"switchboard/internal/proc"
)

const (
	connectTime = time.Minute
	// refreshTime is shorter, so that a server that hangs does not hold up every turn for long.
	refreshTime = 10 * time.Second
)

// ServerConfig is an MCP server's part of config.yaml. It has a command or a URL.
type ServerConfig struct {
	// The program, with its arguments. It starts in your home folder, once for each running session.
	Command []string `yaml:"command"`
	// More variables for its environment.
	Env map[string]string `yaml:"env"`
	// The address of a server that speaks HTTP.
	URL string `yaml:"url"`
	// Headers for each request to that address.
	Headers map[string]string `yaml:"headers"`
}

// Server is an MCP server, which may be connected or not. If it ends, the next call or Refresh starts or reaches it
// again. Its methods are called one at a time.
type Server struct {
	box    *Box
	name   string
	config ServerConfig

	tools []Tool
	// stale is set if its tools may have changed since they were listed. The connection's goroutine sets it too.
	stale atomic.Bool
	// tried is set once a first connection has had all its time.
	tried bool

	// session is nil while it is not connected. ended is closed once that has ended.
	session *mcp.ClientSession
	ended   chan struct{}
	process *proc.Process
}

// Server returns a server that is not connected yet. The caller must call Close.
func (b *Box) Server(name string, config ServerConfig) *Server {
	return &Server{box: b, name: name, config: config}
}

// Tools returns those that it last listed, which stay while it is away.
func (s *Server) Tools() []Tool { return s.tools }

// Stale reports whether its tools may have changed since they were listed.
func (s *Server) Stale() bool { return s.stale.Load() }

// Refresh lists its tools, for which it is started or reached if need be.
func (s *Server) Refresh(ctx context.Context) error {
	if s.connected() {
		bounded, cancel := context.WithTimeout(ctx, refreshTime)
		defer cancel()
		err := s.list(bounded)
		// A server that is only slow is not ended, since it may hold state, such as an open browser.
		if err == nil || bounded.Err() != nil {
			return ctx.Err()
		}
	}
	limit := connectTime
	if s.tried {
		limit = refreshTime
	}
	s.tried = true
	return s.connect(ctx, limit)
}

// connect takes the place of any earlier connection.
func (s *Server) connect(ctx context.Context, limit time.Duration) error {
	s.Close()
	s.stale.Store(false)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	stderr := &proc.Tail{Limit: 2000}
	err := s.open(ctx, stderr)
	if err == nil {
		return nil
	}
	s.Close()
	return errors.New(strings.TrimSpace(fmt.Sprintf(
		"The MCP server %s could not be used (%v): check it under Agents in Settings, or mcp_servers in config.yaml.\n%s", s.name, withoutURL(err), stderr)))
}

func (s *Server) open(ctx context.Context, stderr io.Writer) error {
	transport, err := s.transport(stderr)
	if err != nil {
		return err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "switchboard", Version: "1"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { s.stale.Store(true) },
	})
	session, err := client.Connect(ctx, transport, nil)
	if err != nil {
		return err
	}
	ended := make(chan struct{})
	s.session, s.ended = session, ended
	go func() {
		defer close(ended)
		_ = session.Wait()
	}()
	return s.list(ctx)
}

func (s *Server) list(ctx context.Context) error {
	s.stale.Store(false)
	var tools []Tool
	for tool, err := range s.session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		tools = append(tools, s.wrap(tool))
	}
	s.tools = tools
	return nil
}

func (s *Server) connected() bool {
	select {
	case <-s.ended:
		return false
	default:
		return s.session != nil
	}
}

// announcesChanges reports whether the server has said that its tools can change.
func (s *Server) announcesChanges() bool {
	if !s.connected() {
		return false
	}
	offered := s.session.InitializeResult().Capabilities
	return offered != nil && offered.Tools != nil && offered.Tools.ListChanged
}

// withoutURL keeps a server's address, which may hold a secret, out of the transcript.
func withoutURL(err error) error {
	return errors.New(regexp.MustCompile(`https?://[^\s"]+`).ReplaceAllString(fault.Text(err), "its URL"))
}

func (s *Server) transport(stderr io.Writer) (mcp.Transport, error) {
	if s.config.URL == "" {
		return s.launch(stderr)
	}
	client := &http.Client{
		Transport:     sameOrigin{headers: s.config.Headers},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &mcp.StreamableClientTransport{Endpoint: s.config.URL, HTTPClient: client}, nil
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
		s.process, err = proc.StartHelper(cmd, b.Ledger)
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
