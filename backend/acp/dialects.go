package acp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"

	sdk "github.com/coder/acp-go-sdk"
	"mvdan.cc/sh/v3/shell"

	"switchboard/backend/agents/presets"
	"switchboard/internal/proc"
	"switchboard/sessions"
)

// toolNamesIn returns each name that a request gives its tool, in any vendor's way.
func toolNamesIn(u sdk.ToolCallUpdate) []string {
	names := []string{valueOf(u.Name)}
	var guesses []string
	for _, preset := range presets.All() {
		if read := preset.Dialect.ToolName; read != nil {
			names = append(names, read(u))
		}
		if guess := preset.Dialect.GuessToolName; guess != nil {
			guesses = append(guesses, guess(u))
		}
	}
	if cmp.Or(names...) == "" {
		return guesses
	}
	return names
}

// questionsIn reads the questions that a vendor puts in a request for permission.
func questionsIn(meta sdk.Meta) []sessions.Question {
	var questions []sessions.Question
	for _, preset := range presets.All() {
		if read := preset.Dialect.Questions; read != nil {
			questions = append(questions, read(meta)...)
		}
	}
	return questions
}

// firstOf returns the first thing that any vendor's dialect makes of a message.
func firstOf[T comparable](read func(presets.Dialect) T) T {
	var found T
	for _, preset := range presets.All() {
		found = cmp.Or(found, read(preset.Dialect))
	}
	return found
}

// anyDialect reports whether something is so in any vendor's dialect.
func anyDialect(holds func(presets.Dialect) bool) bool { return firstOf(holds) }

// holdIn says why an agent's account cannot work, if the data of its error tells that.
func holdIn(data json.RawMessage) sessions.HoldReason {
	return firstOf(func(d presets.Dialect) sessions.HoldReason {
		if d.Hold == nil {
			return ""
		}
		return d.Hold(data)
	})
}

// signalIn reads what an agent says of its own state.
func signalIn(method string, params json.RawMessage) presets.Signal {
	return firstOf(func(d presets.Dialect) presets.Signal {
		if d.Signal == nil {
			return presets.Signal{}
		}
		return d.Signal(method, params)
	})
}

func callNewsIn(meta sdk.Meta, input json.RawMessage) presets.CallNews {
	return firstOf(func(d presets.Dialect) presets.CallNews {
		if d.Call == nil || len(meta) == 0 {
			return presets.CallNews{}
		}
		return d.Call(meta, input)
	})
}

func textNewsIn(text string, meta sdk.Meta) presets.TextNews {
	return firstOf(func(d presets.Dialect) presets.TextNews {
		if d.Text == nil {
			return presets.TextNews{}
		}
		return d.Text(text, meta)
	})
}

// firstName finds a tool's name in the first report of its call. A name that is stated goes before one that is guessed.
func firstName(u sdk.ToolCallUpdate) string {
	var stated, guessed string
	for _, preset := range presets.All() {
		if read := preset.Dialect.FirstName; read != nil {
			stated = cmp.Or(stated, read(u))
		}
		if guess := preset.Dialect.GuessFirstName; guess != nil {
			guessed = cmp.Or(guessed, guess(u))
		}
	}
	return cmp.Or(stated, guessed)
}

// planFileOf returns the path of the plan whose approval a request for permission stands for, or "".
func planFileOf(call sessions.Tool) string {
	return firstOf(func(d presets.Dialect) string {
		if d.PlanFile == nil {
			return ""
		}
		return d.PlanFile(call)
	})
}

// query implements presets.Query, in the conversation's folder.
func (c *conversation) query(ctx context.Context, result any, adapt func(*exec.Cmd)) error {
	cmd, err := c.program.agentCommand()
	if err != nil {
		return err
	}
	var out bytes.Buffer
	stderr := newTail()
	cmd.Dir = c.options.Workspace
	cmd.Env = append(cmd.Env, "PWD="+c.options.Workspace)
	adapt(cmd)
	cmd.Stdout, cmd.Stderr = &out, stderr
	process, err := proc.StartHelper(cmd, c.options.Ledger)
	if err != nil {
		return err
	}
	select {
	case <-process.Exited():
	case <-ctx.Done():
	}
	process.Stop(0)
	if err := cmp.Or(ctx.Err(), process.Wait(), json.Unmarshal(out.Bytes(), result)); err != nil {
		return fmt.Errorf("%w%s", err, quoted(stderr))
	}
	return nil
}

// repeatsInQuotes reports whether a call's command line is only the one that it had before, quoted as one word.
func repeatsInQuotes(input object, command, before string) bool {
	mayQuote := anyDialect(func(d presets.Dialect) bool { return d.MayQuoteCommand != nil && d.MayQuoteCommand(input) })
	if !mayQuote || !strings.Contains(before, " ") {
		return false
	}
	// No line has a NUL, so one that uses a variable never matches.
	words, err := shell.Fields(command, func(string) string { return "\x00" })
	return err == nil && len(words) == 1 && words[0] == before
}
