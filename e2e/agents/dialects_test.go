//go:build agents

package agents

import (
	"encoding/json"
	"fmt"
	"io"
)

// Every answer claims to have used this many tokens.
const (
	inputTokens  = 1000
	outputTokens = 20
)

// A dialect streams a reply in one vendor's API.
type dialect func(s stream, id string, r reply)

// stream writes server-sent events.
type stream struct{ io.Writer }

func (s stream) data(value object) { fmt.Fprintf(s, "data: %s\n\n", encode(value)) }

func (s stream) event(kind string, value object) {
	value["type"] = kind
	fmt.Fprintf(s, "event: %s\n", kind)
	s.data(value)
}

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func messages(s stream, id string, r reply) {
	s.event("message_start", object{"message": object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": r.model, "content": []object{},
		"usage": object{"input_tokens": inputTokens, "output_tokens": 1},
	}})
	index, stop := 0, "end_turn"
	block := func(start object, deltas ...object) {
		s.event("content_block_start", object{"index": index, "content_block": start})
		for _, delta := range deltas {
			s.event("content_block_delta", object{"index": index, "delta": delta})
		}
		s.event("content_block_stop", object{"index": index})
		index++
	}
	if r.think != "" {
		block(object{"type": "thinking", "thinking": ""},
			object{"type": "thinking_delta", "thinking": r.think}, object{"type": "signature_delta", "signature": "signed"})
	}
	if r.tool != "" {
		stop = "tool_use"
		for i, input := range append([]object{r.input}, r.more...) {
			block(object{"type": "tool_use", "id": fmt.Sprintf("toolu_%s_%d", id, i), "name": r.tool, "input": object{}},
				object{"type": "input_json_delta", "partial_json": encode(input)})
		}
	} else {
		block(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": r.text})
	}
	s.event("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": outputTokens}})
	s.event("message_stop", object{})
}

func responses(s stream, id string, r reply) {
	s.event("response.created", object{"response": object{"id": "resp_" + id}})
	if r.think != "" {
		item := object{"type": "reasoning", "id": "rs_" + id, "summary": []object{}}
		s.event("response.output_item.added", object{"item": item})
		s.event("response.reasoning_summary_text.delta", object{"item_id": item["id"], "summary_index": 0, "delta": r.think})
		item["summary"] = []object{{"type": "summary_text", "text": r.think}}
		s.event("response.output_item.done", object{"item": item})
	}
	item := object{"type": "function_call", "id": "fc_" + id, "call_id": "call_" + id, "name": r.tool, "arguments": encode(r.input)}
	if r.script != "" {
		item = object{"type": "custom_tool_call", "id": "ctc_" + id, "call_id": "call_" + id, "name": r.tool, "input": r.script}
	}
	if r.namespace != "" {
		item["namespace"] = r.namespace
	}
	if r.tool == "" {
		item = object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{}}
		s.event("response.output_item.added", object{"item": item})
		s.event("response.output_text.delta", object{"item_id": item["id"], "delta": r.text})
		item["content"] = []object{{"type": "output_text", "text": r.text}}
	}
	s.event("response.output_item.done", object{"item": item})
	for i, input := range r.more {
		item["id"], item["call_id"], item["arguments"] = fmt.Sprintf("fc_%s_%d", id, i), fmt.Sprintf("call_%s_%d", id, i), encode(input)
		s.event("response.output_item.done", object{"item": item})
	}
	s.event("response.completed", object{"response": object{"id": "resp_" + id, "usage": object{
		"input_tokens": inputTokens, "output_tokens": outputTokens, "total_tokens": inputTokens + outputTokens,
	}}})
}

func chatCompletions(s stream, id string, r reply) {
	chunk := func(choice, usage object) {
		choice["index"] = 0
		s.data(object{"id": "chat_" + id, "object": "chat.completion.chunk", "choices": []object{choice}, "usage": usage})
	}
	if r.think != "" {
		chunk(object{"delta": object{"role": "assistant", "reasoning_content": r.think}}, nil)
	}
	delta, finish := object{"role": "assistant", "content": r.text}, "stop"
	if r.tool != "" {
		delta, finish = object{"role": "assistant", "tool_calls": []object{{
			"index": 0, "id": "call_" + id, "type": "function", "function": object{"name": r.tool, "arguments": encode(r.input)},
		}}}, "tool_calls"
	}
	chunk(object{"delta": delta}, nil)
	chunk(object{"delta": object{}, "finish_reason": finish},
		object{"prompt_tokens": inputTokens, "completion_tokens": outputTokens, "total_tokens": inputTokens + outputTokens})
	fmt.Fprint(s, "data: [DONE]\n\n")
}

func generateContent(s stream, _ string, r reply) {
	content := func(part object) object { return object{"role": "model", "parts": []object{part}} }
	if r.think != "" {
		s.data(object{"candidates": []object{{"content": content(object{"thought": true, "text": r.think})}}})
	}
	part := object{"text": r.text}
	if r.tool != "" {
		part = object{"functionCall": object{"name": r.tool, "args": r.input}}
	}
	s.data(object{
		"candidates":    []object{{"content": content(part), "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": inputTokens, "candidatesTokenCount": outputTokens, "totalTokenCount": inputTokens + outputTokens},
	})
}
