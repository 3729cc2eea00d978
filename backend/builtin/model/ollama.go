package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Ollama chooses a model's window when it loads it, and drops what does not fit without an error. Its OpenAI API
// can neither tell nor set that window, so its own API is asked.

const (
	// ollamaLeast is its default on a machine with less than 24 GiB of video memory.
	ollamaLeast = 4096
	// ollamaTight is the window below which an agent has to compact every few steps.
	ollamaTight  = 16_384
	loadTimeout  = 5 * time.Minute
	ollamaAdvice = "Raise the context length in Ollama's settings, or start it with OLLAMA_CONTEXT_LENGTH=64000."
)

// isOllama goes by the provider's name, its port, or what its list said. The caller holds p.mu.
func (p *provider) isOllama() bool {
	for _, listed := range p.listed {
		if listed.byOllama {
			return true
		}
	}
	address, err := url.Parse(p.address)
	return p.name == "ollama" || err == nil && address.Port() == "11434"
}

// Load has Ollama load the model, as the first request would, and returns it with the window that it got.
// If that fails, what was known before stands, and the first request says why.
func (m *remote) Load(ctx context.Context) Model {
	if !m.onOllama {
		return m
	}
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	// This is needed for a loaded model too: another client may have loaded it with a window that ours would not get.
	load := map[string]any{"model": m.name, "stream": false}
	var running map[string]int64
	err := m.provider.askOllama(ctx, "generate", load, &struct{}{})
	if err == nil {
		running, err = m.provider.runningWindows(ctx)
	}
	loaded := *m
	if err == nil {
		loaded.running = running[ollamaKey(m.name)]
	}
	if loaded.running > 0 {
		m.provider.noteRunning(m.name, loaded.running)
	} else if window := m.likelyWindow(ctx, err == nil); window > 0 {
		loaded.listing.window = window
	}
	return &loaded
}

var windowParameter = regexp.MustCompile(`(?m)^num_ctx\s+(\d{1,9})\s*$`)

// likelyWindow is for a model whose running window Ollama did not tell: an old version does not, and a cloud model
// never runs there. It returns 0 if nothing can be said.
func (m *remote) likelyWindow(ctx context.Context, loaded bool) int64 {
	var shown struct {
		Parameters string
		RemoteHost string                     `json:"remote_host"`
		Info       map[string]json.RawMessage `json:"model_info"`
	}
	if m.provider.askOllama(ctx, "show", map[string]any{"model": m.name}, &shown) != nil {
		return 0
	}
	var trained int64
	var architecture string
	_ = json.Unmarshal(shown.Info["general.architecture"], &architecture) // Either may be absent.
	_ = json.Unmarshal(shown.Info[architecture+".context_length"], &trained)
	if shown.RemoteHost != "" || strings.HasSuffix(m.name, "cloud") || m.provider.under("ollama.com") {
		return trained
	}
	if found := windowParameter.FindStringSubmatch(shown.Parameters); found != nil {
		asked, _ := strconv.ParseInt(found[1], 10, 64) // It is a few digits.
		return min(asked, cmp.Or(trained, asked))
	}
	if !loaded {
		return 0
	}
	return min(ollamaLeast, cmp.Or(trained, ollamaLeast))
}

// runningWindows returns the window of each loaded model, by its ollamaKey.
func (p *provider) runningWindows(ctx context.Context) (map[string]int64, error) {
	var running struct {
		Models []struct {
			Name   string
			Window int64 `json:"context_length"`
		}
	}
	if err := p.askOllama(ctx, "ps", nil, &running); err != nil {
		return nil, err
	}
	windows := map[string]int64{}
	for _, loaded := range running.Models {
		windows[ollamaKey(loaded.Name)] = loaded.Window
	}
	return windows, nil
}

// listRunning replaces what is known of the windows of Ollama's loaded models.
func (p *provider) listRunning(ctx context.Context) {
	p.mu.Lock()
	onOllama := p.isOllama()
	p.mu.Unlock()
	if !onOllama {
		return
	}
	windows, _ := p.runningWindows(ctx) // Without them, a window is found at the model's next turn.
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = windows
}

func (p *provider) noteRunning(name string, window int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running == nil {
		p.running = map[string]int64{}
	}
	p.running[ollamaKey(name)] = window
}

// ollamaKey is the same for all the ways to write one model's name.
func ollamaKey(name string) string { return strings.TrimSuffix(strings.ToLower(name), ":latest") }

// askOllama calls its own API, which lies beside /v1. With no params it makes a GET request.
func (p *provider) askOllama(ctx context.Context, path string, params map[string]any, result any) error {
	method, body := http.MethodGet, []byte(nil)
	if params != nil {
		method, body = http.MethodPost, encode(params)
	}
	address := strings.TrimSuffix(p.address, "/v1") + "/api/" + path
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if p.key != "" {
		request.Header.Set("Authorization", "Bearer "+p.key)
	}
	response, err := (&link{provider: p}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.NewDecoder(io.LimitReader(response.Body, 16<<20)).Decode(result)
}

// windowWarning says what is wrong with the window of one of Ollama's models, if anything is.
func (m *remote) windowWarning() string {
	window, set := m.window(), m.limits.ContextWindow
	switch {
	case !m.onOllama || window == 0:
		return ""
	case set > window:
		return fmt.Sprintf("Ollama runs %s with a window of %d tokens, which is used instead of the %d that are set. %s",
			m.name, window, set, ollamaAdvice)
	case window < ollamaTight && m.running == window:
		return fmt.Sprintf("Ollama runs %s with a window of %d tokens, which is little for an agent. %s",
			m.name, window, ollamaAdvice)
	case window < ollamaTight && set == 0:
		return fmt.Sprintf("Ollama does not tell the window of %s, so %d tokens are assumed. "+
			"If it has more, set its window under Models in Settings.", m.name, window)
	}
	return ""
}

// checkFit refuses a request that Ollama would cut. It counts few tokens, so as not to refuse one that fits.
func (m *remote) checkFit(request Request) error {
	const bytesPerToken = 4
	window := m.window()
	if !m.onOllama || window == 0 {
		return nil
	}
	size := len(request.System)
	for _, tool := range request.Tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.InputSchema)
	}
	for _, message := range request.Messages {
		size += len(message.Text)
		for _, call := range message.Calls {
			size += len(call.Name) + len(call.Arguments)
		}
	}
	tokens := int64(size / bytesPerToken)
	if tokens <= window {
		return nil
	}
	advice := ollamaAdvice
	if window == m.limits.ContextWindow && window != m.running {
		advice = "Raise the window that is set for this model."
	}
	return fmt.Errorf("%w: it has about %d tokens, and the window of %s has %d. %s",
		ErrOverflow, tokens, m.id(), window, advice)
}
