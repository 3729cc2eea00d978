package presets

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"
)

// RequestLog is a file in which an agent writes a line for each request to its model.
type RequestLog struct {
	// File is a glob in the agent's state, with a verb for the conversation's id.
	File string
	// Subagents is such a glob too, if those have files of their own. No news comes while they work.
	Subagents string
	Read      func(line []byte) (_ LoggedRequest, isRequest bool)
	// ReadReply is set if it reports a failure in the same way as the model's words. It returns those, or "".
	ReadReply func(line []byte) string
	// ReadCall is set if some commands are told of only there.
	ReadCall func(line []byte) (_ LoggedCall, isCall bool)
}

// LoggedRequest is one of those requests.
type LoggedRequest struct {
	// ID tells it from the others, since a request's line may be repeated.
	ID string
	At time.Time
	// Tokens leaves out what was cached.
	Tokens int64
}

func codexRequest(line []byte) (_ LoggedRequest, isRequest bool) {
	type usage struct {
		Total      int64 `json:"total_tokens"`
		CacheRead  int64 `json:"cached_input_tokens"`
		CacheWrite int64 `json:"cache_write_input_tokens"`
	}
	var record struct {
		Timestamp time.Time
		Payload   struct {
			Info struct {
				All  usage `json:"total_token_usage"`
				Last usage `json:"last_token_usage"`
			}
		}
	}
	if !bytes.Contains(line, []byte(`"payload":{"type":"token_count"`)) || json.Unmarshal(line, &record) != nil {
		return LoggedRequest{}, false
	}
	info := record.Payload.Info
	tokens := max(0, info.Last.Total-info.Last.CacheRead-info.Last.CacheWrite)
	// The running total is repeated where no request was made.
	return LoggedRequest{ID: strconv.FormatInt(info.All.Total, 10), At: record.Timestamp, Tokens: tokens}, tokens > 0
}

func copilotRequest(line []byte) (_ LoggedRequest, isRequest bool) {
	var record struct {
		ID        string
		Timestamp time.Time
		Data      struct {
			Usage struct{ InputTokens, OutputTokens, CacheReadTokens, CacheWriteTokens int64 }
		}
	}
	if !bytes.HasPrefix(line, []byte(`{"type":"session.usage_record"`)) || json.Unmarshal(line, &record) != nil {
		return LoggedRequest{}, false
	}
	usage := record.Data.Usage
	tokens := max(0, usage.InputTokens-usage.CacheReadTokens-usage.CacheWriteTokens) + usage.OutputTokens
	return LoggedRequest{ID: record.ID, At: record.Timestamp, Tokens: tokens}, tokens > 0
}

func copilotReply(line []byte) string {
	var record struct{ Data struct{ Content string } }
	if !bytes.HasPrefix(line, []byte(`{"type":"assistant.message"`)) || json.Unmarshal(line, &record) != nil {
		return ""
	}
	return record.Data.Content
}

// geminiRequest reads a model's message, which is written again as each of its calls goes on.
func geminiRequest(line []byte) (_ LoggedRequest, isRequest bool) {
	var record struct {
		ID        string
		Timestamp time.Time
		Tokens    struct{ Input, Output, Cached int64 }
	}
	if !bytes.Contains(line, []byte(`"tokens":{`)) || json.Unmarshal(line, &record) != nil {
		return LoggedRequest{}, false
	}
	tokens := max(0, record.Tokens.Input-record.Tokens.Cached) + record.Tokens.Output
	return LoggedRequest{ID: record.ID, At: record.Timestamp, Tokens: tokens}, tokens > 0
}
