package scripted

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"switchboard/internal/jsonrpc"
)

type turn struct {
	*agent
	ctx    context.Context
	steers chan string
	// ended skips the remaining steps; exit ends the process right after the answer.
	ended, exit bool
	failure     error
}

func (t *turn) step(line string) {
	verb, rest, _ := strings.Cut(line, " ")
	first, second, _ := strings.Cut(rest, " ")
	n, _ := strconv.Atoi(first)
	unescape := strings.NewReplacer(`\n`, "\n").Replace
	switch verb {
	case "":
	case "say":
		t.say(unescape(rest))
	case "think":
		t.chunk("agent_thought_chunk", t.next(&t.messages), unescape(rest))
	case "stream": // COUNT [DELAY_MS]
		delay, _ := strconv.Atoi(second)
		for i, id := 0, t.next(&t.messages); i < n && t.ctx.Err() == nil; i++ {
			t.chunk("agent_message_chunk", id, fmt.Sprintf("w%d ", i))
			t.sleep(delay)
		}
	case "recite": // PATH [DELAY_MS after a line], a word at a time
		text, _ := os.ReadFile(first)
		delay, _ := strconv.Atoi(second)
		id := t.next(&t.messages)
		for word := range strings.SplitAfterSeq(string(text), " ") {
			t.chunk("agent_message_chunk", id, word)
			if delay > 0 && strings.Contains(word, "\n") {
				t.sleep(delay)
			}
		}
	case "long": // BYTES, in one message
		t.say(strings.Repeat("x", n))
	case "run":
		t.run(rest)
	case "write": // PATH TEXT
		t.write(first, unescape(second))
	case "read":
		path, _ := filepath.Abs(rest)
		t.tool(object{"kind": "read", "title": "Read " + rest, "rawInput": object{"path": path}}, func() ([]byte, error) { return os.ReadFile(path) })
	case "snap": // a tool that returns an image
		image := object{"type": "image", "mimeType": "image/png", "data": dot()}
		t.update("tool_call", object{
			"toolCallId": t.next(&t.calls), "title": "Take a screenshot", "status": "completed", "rawOutput": []object{image},
			"content": []object{{"type": "content", "content": image}},
		})
	case "draw": // an image in a reply
		t.update("agent_message_chunk", object{"content": object{"type": "image", "mimeType": "image/png", "data": dot()}})
	case "tool": // JSON of any call
		var call object
		_ = json.Unmarshal([]byte(rest), &call)
		t.tool(call, func() ([]byte, error) { return []byte("done"), nil })
	case "parallel": // COUNT [BYTES more in each]
		var all sync.WaitGroup
		padding, _ := strconv.Atoi(second)
		for i := range n {
			all.Go(func() { t.run(fmt.Sprintf("echo %d%s > parallel-%d.txt", i, strings.Repeat("x", padding), i)) })
		}
		all.Wait()
	case "output": // BYTES
		t.output(n)
	case "plan":
		t.plan(unescape(rest))
	case "ask": // [BYTES more in it]
		t.elicit("Which database?", `{"db": {"type": "string", "title": "Database", "oneOf": [
			{"const": "sqlite", "title": "SQLite", "description": "Embedded`+strings.Repeat(".", n)+`"}, {"const": "postgres", "title": "Postgres", "description": "A server"}]},
			"db_custom": {"type": "string", "title": "Other"}}`)
	case "form":
		t.elicit("A few things first.", `{"name": {"type": "string", "title": "What is it called?"},
			"targets": {"type": "array", "title": "Where does it run?", "items": {"enum": ["Linux", "macOS", "Windows"]}},
			"workers": {"type": "integer", "title": "How many workers?"}, "public": {"type": "boolean", "title": "Is it public?"}}`, "name")
	case "withdraw":
		t.withdraw()
	case "todo":
		t.update("plan", object{"entries": []object{
			{"content": "Read the code", "status": "completed", "priority": "medium"},
			{"content": "Fix the fault", "status": "in_progress", "priority": "medium"},
			{"content": "Add a test", "status": "pending", "priority": "medium"},
		}})
	case "usage":
		t.update("usage_update", object{"used": 31000, "size": 100000, "cost": object{"amount": 0.18, "currency": "USD"}})
	case "spent": // DOLLARS [TOKENS in the context]
		dollars, _ := strconv.ParseFloat(first, 64)
		tokens, _ := strconv.Atoi(second)
		t.update("usage_update", object{"used": tokens, "size": 100000, "cost": object{"amount": dollars, "currency": "USD"}})
	case "sleep": // MS
		t.sleep(n)
	case "wait": // until steered or canceled
		select {
		case text := <-t.steers:
			t.step(text)
		case <-t.ctx.Done():
		}
	case "hang":
		signal.Ignore(syscall.SIGTERM)
		t.say("hanging")
		time.Sleep(10 * time.Minute)
	case "crash":
		_ = t.peer.Flush(t.ctx)
		fmt.Fprintln(os.Stderr, "scripted agent: out of cheese")
		os.Exit(3)
	case "exit":
		t.exit = true
	case "fail":
		t.failure, t.ended = errors.New(rest), true
	case "limit":
		t.failure, t.ended = &jsonrpc.Error{Code: -32603, Message: "You've hit your limit · resets 3pm (UTC)", Data: json.RawMessage(`{"errorKind": "rate_limit"}`)}, true
	case "junk":
		_ = t.peer.Send(t.ctx, []byte("not JSON\n{\"nor\": \"ACP\"}\n[1]"))
		t.update("invented_update", object{})
		_ = t.peer.Call(t.ctx, "_invented/request", object{}, nil)
	case "title":
		t.update("session_info_update", object{"title": unescape(rest)})
	case "notify": // METHOD JSON
		method, params, _ := strings.Cut(rest, " ")
		_ = t.peer.Notify(t.ctx, method, json.RawMessage(params))
	case "once": // FILE STEP, by itself after the turn, once that file exists
		file, step, _ := strings.Cut(rest, " ")
		go t.wake(file, step)
	case "unannounced": // FILE STEP, as once but with no word of its start or end
		file, step, _ := strings.Cut(rest, " ")
		go func() {
			awaitFile(file)
			(&turn{agent: t.agent, ctx: t.peer.Context()}).step(step)
		}()
	case "noise": // COUNT lines that are not ACP, on both outputs
		for range n {
			line := strings.Repeat("noise ", 40)
			_ = t.peer.Send(t.ctx, []byte(line))
			fmt.Fprintln(os.Stderr, line)
		}
	case "blurt": // TEXT with $VARIABLES, on both outputs
		_ = t.peer.Send(t.ctx, []byte(os.ExpandEnv(rest)))
		fmt.Fprintln(os.Stderr, os.ExpandEnv(rest))
	case "padded": // BYTES of a message that means nothing
		const message = `{"jsonrpc":"2.0","method":"_padded"}`
		_ = t.peer.Send(t.ctx, []byte(strings.Repeat(" ", n-len(message))+message))
	case "tear":
		_ = t.peer.Flush(t.ctx)
		fmt.Print(`{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUp`)
		os.Exit(4)
	case "loosen":
		t.setMode("reckless")
	case "mcp": // TOOL JSON
		t.mcp(first, second)
	case "servers":
		for _, pair := range t.servers[0].Env {
			t.say(pair.Name + "=" + pair.Value)
		}
	case "recall":
		t.say("I was told: " + t.told)
	case "settings":
		t.mu.Lock()
		text := fmt.Sprintf("mode=%s model=%s effort=%s resumed=%t pid=%d", t.mode, t.model, t.effort, t.resumed, os.Getpid())
		t.mu.Unlock()
		t.say(text)
	default:
		// A script has gone on after a refusal by itself, and has nothing to add when it is told to.
		if !strings.HasPrefix(line, "Your call ") {
			t.say("You said: " + line)
		}
	}
}

func (t *turn) sleep(ms int) {
	select {
	case <-time.After(time.Duration(ms) * time.Millisecond):
	case <-t.ctx.Done():
	}
}

func (t *turn) chunk(kind, id, text string) {
	t.update(kind, object{"messageId": id, "content": object{"type": "text", "text": text}})
}

func (t *turn) say(text string) { t.chunk("agent_message_chunk", t.next(&t.messages), text) }

func (t *turn) setMode(mode string) {
	t.mu.Lock()
	t.mode = mode
	t.mu.Unlock()
	t.update("current_mode_update", object{"currentModeId": mode})
}

func (t *turn) run(command string) {
	t.tool(object{"kind": "execute", "name": "Bash", "title": command, "rawInput": object{"command": command}},
		exec.CommandContext(t.ctx, "sh", "-c", command).CombinedOutput)
}

func (t *turn) write(name, text string) {
	path, _ := filepath.Abs(name)
	t.tool(object{
		"kind": "edit", "name": "Write", "title": "Write " + name, "rawInput": object{"path": path, "content": text},
		"content": []object{{"type": "diff", "path": path, "newText": text}},
	}, func() ([]byte, error) { return nil, os.WriteFile(path, []byte(text), 0o600) })
}

// tool announces a call, asks with nothing but its id, and does it if that is allowed.
func (t *turn) tool(call object, do func() ([]byte, error)) bool {
	id := t.next(&t.calls)
	call["toolCallId"], call["status"] = id, "pending"
	t.update("tool_call", call)
	t.mu.Lock()
	allowed := t.mode == "reckless"
	t.mu.Unlock()
	if !allowed {
		var answer struct{ Outcome struct{ OptionID string } }
		request := t.permission(id)
		if name, named := call["name"]; named {
			request["toolCall"] = object{"toolCallId": id, "name": name}
		}
		_ = t.peer.Call(t.ctx, "session/request_permission", request, &answer)
		allowed = answer.Outcome.OptionID == "yes"
	}
	status, output := "failed", []byte("The user refused.")
	if allowed {
		var err error
		if output, err = do(); err == nil {
			status = "completed"
		}
	}
	t.update("tool_call_update", object{"toolCallId": id, "status": status, "rawOutput": string(output)})
	return allowed
}

func (t *turn) permission(callID string) object {
	return object{"sessionId": t.id, "toolCall": object{"toolCallId": callID}, "options": []object{
		{"optionId": "always", "name": "Always", "kind": "allow_always"}, {"optionId": "yes", "name": "Yes", "kind": "allow_once"},
		{"optionId": "never", "name": "Never", "kind": "reject_always"}, {"optionId": "no", "name": "No", "kind": "reject_once"},
	}}
}

func (t *turn) output(size int) {
	id := t.next(&t.calls)
	t.update("tool_call", object{"toolCallId": id, "kind": "execute", "title": "cat big.log", "status": "in_progress"})
	line := strings.Repeat("o", 99) + "\n"
	for text := strings.Repeat(line, size/len(line)+1)[:size]; text != ""; {
		n := min(len(text), max(4096, size/100))
		t.update("tool_call_update", object{"toolCallId": id, "_meta": object{"terminal_output_delta": object{"data": text[:n]}}})
		text = text[n:]
	}
	t.update("tool_call_update", object{"toolCallId": id, "status": "completed"})
}

// plan ends the prompt if it is rejected, as real agents do.
func (t *turn) plan(markdown string) {
	t.ended = !t.tool(object{"kind": "switch_mode", "name": "ExitPlanMode", "title": "Approve the plan", "rawInput": object{"plan": markdown}},
		func() ([]byte, error) {
			t.setMode("default")
			return []byte("Approved."), nil
		})
}

func (t *turn) elicit(message, properties string, required ...string) {
	var answer struct {
		Action  string
		Content json.RawMessage
	}
	_ = t.peer.Call(t.ctx, "elicitation/create", object{"sessionId": t.id, "mode": "form", "message": message, "requestedSchema": object{
		"type": "object", "properties": json.RawMessage(properties), "required": required,
	}}, &answer)
	t.say(strings.TrimSpace(answer.Action + " " + string(answer.Content)))
}

// withdraw asks, and takes the request back once it is steered.
func (t *turn) withdraw() {
	answered := make(chan struct{})
	id := t.peer.Start(t.ctx, "session/request_permission", t.permission(t.next(&t.calls)), func(json.RawMessage, error) { close(answered) })
	select {
	case <-t.steers:
	case <-t.ctx.Done():
	}
	_ = t.peer.Notify(t.ctx, "$/cancel_request", object{"requestId": id})
	<-answered
}
