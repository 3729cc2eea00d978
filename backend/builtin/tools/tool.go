// Package tools is what the built-in agent can do. A call is first prepared, which changes nothing and
// says what it would do, and is run only once that has been allowed.
package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/google/jsonschema-go/jsonschema"

	"switchboard/backend/agent"
	"switchboard/backend/builtin/model"
	"switchboard/backend/skills"
	"switchboard/internal/proc"
	"switchboard/sessions"
)

// Tool is one thing that a model can call.
type Tool struct {
	model.Tool
	// Changes is set if it may change something, and so is not for plan mode.
	Changes bool
	// Prepare's error is for the model.
	Prepare func(ctx context.Context, box *Box, arguments json.RawMessage) (Step, error)
}

// Step is a prepared call.
type Step struct {
	// Shown is what the transcript and the policy see. Its name and input are filled in.
	Shown sessions.Tool
	// Ask is what has to be approved before it runs. With no kind, it runs unasked.
	Ask agent.Request
	Run func(ctx context.Context, run Running) (string, error)
}

// Running is what a step is given once it may run.
type Running struct {
	Answer agent.Answer
	// Progress shows all of the output so far.
	Progress func(output string)
	// Image adds a picture to the result.
	Image func(name string, data []byte) error
}

// Box is the state that one conversation's tools share. Its calls are prepared and run one at a time.
type Box struct {
	Workspace string
	// ExtraDirs are open to the file tools too. Like Workspace, they are real paths.
	ExtraDirs []string
	// Home is Switchboard's, which holds keys and tokens. Of it, they reach only the context file, the session's worktree,
	// and for reading the folder of its attached files.
	Home, Worktree, Attached string
	// Hidden, if set, returns a test for the files that a search passes over.
	Hidden func() func(path string) bool
	// ContextFile, if set, can be read and changed unasked.
	ContextFile string
	// ResultBytes is how much of a result the model is given.
	ResultBytes int
	// Env is the environment of commands, with no provider's key in it.
	Env    []string
	Ledger proc.Ledger
	Blob   func(id string) ([]byte, error)
	Todos  func([]sessions.Todo)
	// Skills are those of the present turn.
	Skills []skills.Skill

	// seen holds the hash of each file as the model last read or wrote it.
	seen map[string][32]byte
}

// Own returns the tools that need no server.
func Own() []Tool {
	return []Tool{readTool(), writeTool(), editTool(), globTool(), grepTool(), bashTool(), todoTool(), askTool(), planTool(), skillTool()}
}

// define makes a tool whose schema is that of A. A field is required unless it is omitempty.
func define[A any](name string, changes bool, description string, prepare func(context.Context, *Box, A) (Step, error)) Tool {
	schema, err := jsonschema.For[A](nil)
	var resolved *jsonschema.Resolved
	if err == nil {
		plain(schema)
		resolved, err = schema.Resolve(nil)
	}
	if err != nil {
		panic(err)
	}
	encoded, _ := json.Marshal(schema)
	return Tool{model.Tool{Name: name, Description: description, InputSchema: encoded}, changes,
		func(ctx context.Context, box *Box, raw json.RawMessage) (Step, error) {
			var (
				given     map[string]any
				arguments A
			)
			err := json.Unmarshal(raw, &given)
			// Some models write null for what they leave out.
			maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil })
			if err = cmp.Or(err, resolved.Validate(given), json.Unmarshal(raw, &arguments)); err != nil {
				return Step{}, fmt.Errorf("the arguments do not fit the schema of %s: %.500s. Correct them and call it again", name, err.Error())
			}
			return prepare(ctx, box, arguments)
		},
	}
}

// plain simplifies a schema to what small models and every provider understand, and lets arguments
// that a model adds out of habit, such as a description, pass.
func plain(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if len(s.Types) > 0 {
		s.Type, s.Types = s.Types[len(s.Types)-1], nil
	}
	s.AdditionalProperties = nil
	plain(s.Items)
	for _, property := range s.Properties {
		plain(property)
	}
}

func approval() agent.Request { return agent.Request{Kind: sessions.ApprovalKind} }
