package jsonrpc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"switchboard/internal/fault"
)

// The error codes that JSON-RPC defines, and the one for every other refusal.
const (
	CodeParse          = -32700
	CodeInvalidRequest = -32600
	CodeMethodNotFound = -32601
	CodeInvalidParams  = -32602
	CodeInternal       = -32603
	CodeRefused        = -32001
)

type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

// Error is an error as it travels.
type Error struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

type errorData struct {
	Kind fault.Kind `json:"kind"`
}

// NewError returns an error with this code and kind.
func NewError(code int, kind fault.Kind, text string) *Error {
	data, _ := json.Marshal(errorData{kind})
	return &Error{Code: code, Message: text, Data: data}
}

// MethodNotFound is the answer to a method that the receiver does not have.
func MethodNotFound(method string) *Error {
	return NewError(CodeMethodNotFound, fault.NotFound, fmt.Sprintf("there is no method %.64q", method))
}

// ErrorOf returns the form in which err travels.
func ErrorOf(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return &Error{Code: e.Code, Message: err.Error(), Data: e.Data}
	}
	kind, code := fault.KindOf(err), CodeRefused
	switch kind {
	case fault.Invalid:
		code = CodeInvalidParams
	case fault.Internal:
		code = CodeInternal
	}
	return NewError(code, kind, fault.Text(err))
}

func (e *Error) Error() string { return e.Message }

// Unwrap lets fault.KindOf find the kind that the other side sent.
func (e *Error) Unwrap() error {
	var data errorData
	if json.Unmarshal(e.Data, &data) != nil || data.Kind == "" {
		return nil
	}
	return &fault.Error{Kind: data.Kind, Message: e.Message}
}

// Marshal encodes v without the escapes meant for HTML, which make code up to six times as long.
func Marshal(v any) (json.RawMessage, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), err
}
