package sandbox

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const (
	// ToolsCommand is the one usual command of Switchboard's program that works inside. It serves a team member's tools.
	ToolsCommand = "member-tools"
	// The gate takes a tool's arguments below this path.
	toolPath  = "/tool/"
	toolLimit = 1 << 20
)

// IsInside reports whether this process is Switchboard's program in a sandbox.
func IsInside() bool { return gateAddress() != "" }

// post sends a request to the gate itself.
func post(ctx context.Context, path, body string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+gateAddress()+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	// The proxy's variables must not apply to the proxy's own address.
	return (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
}

// CallTool has the gate run one of the tools that it was given.
func CallTool(ctx context.Context, name string, arguments []byte) (string, error) {
	answer, err := post(ctx, toolPath+url.PathEscape(name), string(arguments))
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	if err == nil && answer.StatusCode != http.StatusOK {
		return "", errors.New(strings.TrimSpace(string(text)))
	}
	return string(text), err
}

func (g Gate) runTool(w http.ResponseWriter, r *http.Request) {
	arguments, err := io.ReadAll(http.MaxBytesReader(w, r.Body, toolLimit))
	if err != nil {
		http.Error(w, "The arguments are past the limit of 1 MiB.", http.StatusBadRequest)
		return
	}
	output, err := g.Tool(r.Context(), strings.TrimPrefix(r.URL.Path, toolPath), arguments)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	_, _ = io.WriteString(w, output)
}
