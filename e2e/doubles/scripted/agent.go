// Package scripted is an ACP agent for tests. It has no model: each line of a prompt is a step to
// perform, as listed in steps.go.
//
// SCRIPTED_LOGGED_OUT makes it refuse sessions, SCRIPTED_BARE leaves it with nothing optional,
// and SCRIPTED_FORGETS makes it fail to resume.
package scripted

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"image"
	_ "image/gif" // Decoders, like those below.
	_ "image/jpeg"
	"image/png"
	"os"
	"strings"
	"sync"
	"time"

	_ "golang.org/x/image/webp" // The decoder.

	"switchboard/internal/jsonrpc"
)

type object = map[string]any

type block struct {
	Text, MimeType string
	Data           []byte
}

type agent struct {
	peer *jsonrpc.Peer
	bare bool

	mu                      sync.Mutex
	id, mode, model, effort string
	resumed                 bool
	cancel                  context.CancelFunc
	steers                  chan string
	messages, calls         int
	// told is the conversation that it was handed, and the context that came with its prompts.
	told    string
	servers []server
}

// Serve speaks ACP on the standard streams until its input ends.
func Serve() {
	a := &agent{bare: os.Getenv("SCRIPTED_BARE") != "", mode: "reckless", model: "small", effort: "low"}
	a.peer = jsonrpc.NewPeer(jsonrpc.Lines(os.Stdin, os.Stdout, 128<<20), jsonrpc.Options{Handle: a.handle})
	_ = a.peer.Run(context.Background())
}

func (a *agent) handle(r *jsonrpc.Request) {
	var p struct {
		SessionID, ModeID, ConfigID, Value string
		Prompt                             []block
		McpServers                         []server
	}
	_ = json.Unmarshal(r.Params, &p)
	a.mu.Lock()
	defer a.mu.Unlock()
	switch r.Method {
	case "initialize":
		hello := object{"protocolVersion": 1, "authMethods": []object{}}
		if !a.bare {
			hello["_meta"] = object{"steering": object{"supported": true}}
			hello["agentCapabilities"] = object{"loadSession": true, "promptCapabilities": object{"image": true}, "sessionCapabilities": object{"list": object{}}}
		}
		r.Reply(hello, nil)
	case "session/new", "session/load":
		a.servers = p.McpServers
		a.open(r, p.SessionID)
	case "session/list":
		cwd, _ := os.UserHomeDir()
		r.Reply(object{"sessions": []object{{"sessionId": "from-terminal", "cwd": cwd, "title": "Fix the build", "updatedAt": "2026-01-02T03:04:05Z"}}}, nil)
	case "session/set_mode":
		a.mode = p.ModeID
		r.Reply(object{}, nil)
	case "session/set_config_option":
		switch {
		case p.ConfigID == "effort":
			a.effort = p.Value
		case p.Value == "small" || p.Value == "large":
			a.model = p.Value
		default:
			r.Reply(nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "Unknown model"})
			return
		}
		r.Reply(object{"configOptions": a.options()}, nil)
	case "session/prompt":
		ctx, cancel := context.WithCancel(a.peer.Context())
		a.cancel, a.steers = cancel, make(chan string, 128)
		steers := a.steers
		r.Go(func(context.Context) { a.perform(ctx, r, p.Prompt, steers) })
	case "session/cancel":
		if a.cancel != nil {
			a.cancel()
		}
	case "_session/steering":
		if a.steers == nil {
			r.Reply(object{"outcome": "promptRequired"}, nil)
			return
		}
		r.Reply(object{"outcome": "injected"}, nil)
		a.steers <- p.Prompt[0].Text
	default:
		r.Reply(nil, jsonrpc.MethodNotFound(r.Method))
	}
}

func (a *agent) open(r *jsonrpc.Request, id string) {
	switch a.resumed = id != ""; {
	case os.Getenv("SCRIPTED_LOGGED_OUT") != "":
		r.Reply(nil, &jsonrpc.Error{Code: -32000, Message: "Authentication required"})
		return
	case a.resumed && os.Getenv("SCRIPTED_FORGETS") != "":
		r.Reply(nil, &jsonrpc.Error{Code: -32002, Message: "Session not found"})
		return
	case a.resumed:
		a.id = id
		a.update("user_message_chunk", object{"content": object{"type": "text", "text": "Fix the build"}})
		a.update("user_message_chunk", object{"content": object{"type": "image", "mimeType": "image/png", "data": dot()}})
		a.update("tool_call", object{"toolCallId": "old", "kind": "execute", "title": "make", "status": "completed", "rawInput": object{"command": "make"}})
		a.update("agent_message_chunk", object{"content": object{"type": "text", "text": "replayed history"}})
	default:
		a.id = rand.Text()
	}
	if a.bare {
		a.mode = "default"
		r.Reply(object{"sessionId": a.id}, nil)
		return
	}
	r.Reply(object{"sessionId": a.id, "configOptions": a.options(), "modes": object{"currentModeId": a.mode, "availableModes": []object{
		{"id": "reckless", "name": "Never ask"}, {"id": "default", "name": "Ask"}, {"id": "plan", "name": "Plan"},
	}}}, nil)
	a.update("available_commands_update", object{"availableCommands": []object{
		{"name": "review", "description": "Review the changes", "input": object{"hint": "what to look at"}},
		{"name": "compact", "description": "Shorten the conversation"},
	}})
}

func dot() []byte {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, 1, 1)))
	return data.Bytes()
}

func (a *agent) options() []object {
	option := func(id, category, current string, values ...string) object {
		var choices []object
		for _, value := range values {
			choices = append(choices, object{"value": value, "name": strings.ToUpper(value[:1]) + value[1:]})
		}
		return object{"id": id, "name": id, "category": category, "type": "select", "currentValue": current, "options": choices}
	}
	return []object{option("model", "model", a.model, "small", "large"), option("effort", "thought_level", a.effort, "low", "high")}
}

func (a *agent) perform(ctx context.Context, r *jsonrpc.Request, prompt []block, steers chan string) {
	t := &turn{agent: a, ctx: ctx, steers: steers}
	for _, b := range prompt {
		if config, _, err := image.DecodeConfig(bytes.NewReader(b.Data)); err == nil {
			t.say(fmt.Sprintf("image %s %dx%d", b.MimeType, config.Width, config.Height))
		}
	}
	if strings.HasPrefix(prompt[0].Text, "<earlier-conversation>") {
		a.told = prompt[0].Text
		if prompt = prompt[1:]; len(prompt) == 0 {
			prompt = []block{{Text: "say Ready."}}
		}
	}
	var script string
	for _, b := range prompt {
		if strings.HasPrefix(b.Text, "<context>") {
			a.told += b.Text
		} else {
			script += b.Text
		}
	}
	// A side question quotes a conversation, which is no script. The answer shows what it was given.
	if strings.HasPrefix(script, "<") {
		if strings.Contains(script, "Write a title") {
			t.say("A scripted title")
		} else {
			t.say("Aside: " + script)
		}
		// Only its last line can make it slow.
		last := script[strings.LastIndexByte(script, '\n')+1:]
		script = ""
		if strings.HasPrefix(last, "sleep ") {
			script = last
		}
	}
	for more := true; more; {
		for line := range strings.Lines(script) {
			if ctx.Err() == nil && !t.ended {
				t.step(strings.TrimSpace(line))
			}
		}
		a.mu.Lock()
		if more = len(steers) > 0; more {
			script = <-steers
		} else {
			a.steers = nil
		}
		a.mu.Unlock()
	}
	reason := "end_turn"
	if ctx.Err() != nil || t.ended {
		reason = "cancelled"
	}
	r.Reply(object{"stopReason": reason, "usage": object{"inputTokens": 100, "outputTokens": 20, "totalTokens": 120}}, t.failure)
	if t.exit {
		_ = a.peer.Flush(a.peer.Context())
		os.Exit(0)
	}
}

func (a *agent) update(kind string, update object) {
	update["sessionUpdate"] = kind
	_ = a.peer.Notify(a.peer.Context(), "session/update", object{"sessionId": a.id, "update": update})
}

// next returns a new id from one of the agent's counters.
func (a *agent) next(counter *int) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	*counter++
	return fmt.Sprint("id", *counter)
}

// wake does a step without a prompt, and tells of that as Qwen Code does.
func (a *agent) wake(file, step string) {
	awaitFile(file)
	life := a.peer.Context()
	ctx, cancel := context.WithCancel(life)
	defer cancel()
	a.mu.Lock()
	a.cancel = cancel
	a.mu.Unlock()
	_ = a.peer.Notify(life, "_qwencode/start_turn", object{})
	(&turn{agent: a, ctx: ctx}).step(step)
	_ = a.peer.Notify(life, "_qwencode/end_turn", object{})
}

// awaitFile takes a file away once it exists.
func awaitFile(file string) {
	for os.Remove(file) != nil {
		time.Sleep(20 * time.Millisecond)
	}
}
