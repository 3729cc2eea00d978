//go:build agents

package agents

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"switchboard/e2e/harness"
)

type object = map[string]any

// summary is what the model makes of any branch.
const summary = "It was about a kestrel."

// reply is one answer of the model: reasoning, then a tool call or else text.
type reply struct {
	think, text string
	// namespace is the group that a tool is in, in the Responses API.
	namespace, tool string
	input           object
	// script, if set, is the whole input of a tool that takes text, in the Responses API.
	script string
	// more repeats the call with other inputs in the same answer, in the Messages and Responses APIs.
	more []object
	// model is filled in from the request.
	model string
	// until, if set, holds the answer back until it is closed.
	until <-chan struct{}
	// from, if set, makes the answer from the request.
	from func(request string) reply
}

// model is a scripted model that speaks the four vendors' APIs. It is safe for concurrent use.
type model struct {
	t   *testing.T
	url string

	mu      sync.Mutex
	replies []reply
	// requests holds the path and body of each request for the conversation itself.
	requests []string
	// summaries holds the body of each request for a branch's summary or a commit message.
	summaries []string
	answered  int
	// credentials holds what the last request was paid with.
	credentials string
}

func newModel(t *testing.T) *model {
	m := &model{t: t}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// script sets the next answers. After them the model says "Done."
func (m *model) script(replies ...reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.replies = replies
}

func (m *model) heard() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *model) askedToSummarise() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.summaries)
}

func (m *model) paidWith() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.credentials
}

// answers counts side calls too.
func (m *model) answers() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.answered
}

// wantHeard checks the latest request.
func (m *model) wantHeard(texts ...string) {
	m.t.Helper()
	requests := m.heard()
	for _, text := range texts {
		if len(requests) == 0 || !strings.Contains(requests[len(requests)-1], text) {
			m.t.Errorf("%q is not in the last of the model's %d requests", text, len(requests))
		}
	}
}

// awaitHeard waits for a request with this text.
func (m *model) awaitHeard(text string) {
	m.t.Helper()
	harness.Eventually(m.t, "the model to hear "+text, func() bool {
		return slices.ContainsFunc(m.heard(), func(request string) bool { return strings.Contains(request, text) })
	})
}

func (m *model) awaitRequests(count int) {
	m.t.Helper()
	harness.Eventually(m.t, "the model's requests", func() bool { return len(m.heard()) >= count })
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var speak dialect
	switch path := r.URL.Path; {
	case r.Method != http.MethodPost || r.URL.IsAbs():
	case strings.HasSuffix(path, "/messages"):
		speak = messages
	case strings.HasSuffix(path, "/responses"):
		speak = responses
	case strings.HasSuffix(path, "/chat/completions"):
		speak = chatCompletions
	case strings.HasSuffix(path, ":streamGenerateContent"):
		speak = generateContent
	}
	if speak == nil {
		// It is also the agents' proxy, which is where whatever they send to other hosts ends.
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	m.credentials = strings.TrimSpace(r.Header.Get("X-Api-Key") + " " + r.Header.Get("Authorization"))
	m.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	next, id := m.next(r.URL.Path, body)
	if next.until != nil {
		select {
		case <-next.until:
		case <-r.Context().Done():
			return
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	speak(stream{w}, id, next)
}

func (m *model) next(path string, body []byte) (next reply, id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answered++
	id = strconv.Itoa(m.answered)
	var request struct {
		Model string
		Tools []json.RawMessage
		Text  struct{ Format json.RawMessage }

		OutputConfig struct{ Format json.RawMessage } `json:"output_config"`
	}
	err := json.Unmarshal(body, &request)
	if strings.Contains(string(body), "Summarise this conversation between") {
		m.summaries = append(m.summaries, string(body))
		return reply{text: summary, model: request.Model}, id
	}
	if strings.Contains(string(body), "Write the git commit message") {
		m.summaries = append(m.summaries, string(body))
		return reply{text: commitMessage, model: request.Model}, id
	}
	if strings.Contains(string(body), "Write a title for this task") {
		return reply{text: "A title", model: request.Model}, id
	}
	if strings.Contains(string(request.OutputConfig.Format)+string(request.Text.Format), `"title"`) {
		return reply{text: `{"title": "A title"}`, model: request.Model}, id
	}
	// A request with no tools, or for a formatted answer, is a side call, such as for a title.
	hasTools := len(request.Tools) > 0 || strings.Contains(string(body), `"additional_tools"`)
	if err != nil || !hasTools || request.Text.Format != nil {
		return reply{text: "A title", model: request.Model}, id
	}
	m.requests = append(m.requests, path+"\n"+string(body))
	if len(m.replies) > 0 {
		next, m.replies = m.replies[0], m.replies[1:]
	}
	if next.from != nil {
		next = next.from(string(body))
	}
	next.text, next.model = cmp.Or(next.text, "Done."), request.Model
	return next, id
}
