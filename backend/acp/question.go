package acp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"switchboard/backend/agent"
	"switchboard/backend/agents/presets"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

// property is one field of the form that an elicitation asks to have filled in.
type property struct {
	Type, Title, Description string
	choices
	Items choices
}

// choices are the ways in which a form's schema lists what can be chosen.
type choices struct {
	Enum         []any
	EnumNames    []string
	OneOf, AnyOf []struct {
		Const              any
		Title, Description string
	}
}

// field is a question, and how to put its answer in the form.
type field struct {
	sessions.Question
	list   bool
	values map[string]any
	// textID is the field that takes typed text: this one, or its companion.
	textID string
}

// elicit puts a form to the host as questions. The caller holds mu.
func (c *conversation) elicit(r *jsonrpc.Request) error {
	var params struct {
		Message, ToolCallID, URL string
		RequestedSchema          struct {
			Properties json.RawMessage
			Required   []string
		}
	}
	if err := json.Unmarshal(r.Params, &params); err != nil {
		return err
	}
	fields := readForm(params.RequestedSchema.Properties, params.RequestedSchema.Required)
	request := agent.Request{Kind: sessions.QuestionKind, CallID: params.ToolCallID, Title: paragraphs(params.Message, params.URL)}
	for _, f := range fields {
		request.Questions = append(request.Questions, f.Question)
	}
	// A lone question is worded either in the message or in its field; the other holds a heading, or boilerplate.
	if len(fields) == 1 {
		if q := &request.Questions[0]; strings.HasSuffix(request.Title, "?") && len(request.Title) > len(q.Text) {
			q.Text = request.Title
		} else if strings.HasSuffix(q.Text, "?") && isBoilerplate(request.Title) {
			request.Title = q.Text
		}
	}
	request.Title = cmp.Or(request.Title, c.program.Title+" has a question")
	c.ask(r, request, func(_ context.Context, answer agent.Answer) {
		switch answer.Status {
		case sessions.Approved:
			content := object{}
			for _, f := range fields {
				f.fill(content, answer.Answers[f.ID])
			}
			r.Reply(object{"action": "accept", "content": content}, nil)
		case sessions.Withdrawn:
			r.Reply(object{"action": "cancel"}, nil)
		default:
			r.Reply(object{"action": "decline"}, nil)
		}
	})
	return nil
}

// readForm keeps the fields in the order in which they were written. What it cannot make out of one is left out of it.
func readForm(properties json.RawMessage, required []string) (fields []field) {
	decoder := json.NewDecoder(bytes.NewReader(properties))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return nil
	}
	for decoder.More() {
		key, _ := decoder.Token()
		var p property
		_ = decoder.Decode(&p)
		f := newField(text(key), p)
		f.Required = slices.Contains(required, f.ID)
		if last := len(fields) - 1; last >= 0 && f.takesOwnWordsFor(fields[last]) {
			fields[last].FreeText = true
			fields[last].textID = f.ID
		} else {
			fields = append(fields, f)
		}
	}
	return fields
}

func newField(id string, p property) field {
	f := field{Question: sessions.Question{ID: id, Options: []sessions.Option{}}, list: p.Type == "array", values: map[string]any{}}
	add := func(value any, label, description string) {
		encoded, _ := json.Marshal(value)
		label = cmp.Or(label, text(value), string(encoded))
		if _, taken := f.values[label]; taken {
			label += " (" + cmp.Or(text(value), string(encoded)) + ")"
		}
		f.values[label] = value
		f.Options = append(f.Options, sessions.Option{Label: label, Description: description})
	}
	for _, list := range []choices{p.choices, p.Items} {
		for i, value := range list.Enum {
			label := ""
			if i < len(list.EnumNames) {
				label = list.EnumNames[i]
			}
			add(value, label, "")
		}
		for _, option := range slices.Concat(list.OneOf, list.AnyOf) {
			add(option.Const, option.Title, option.Description)
		}
	}
	if p.Type == "boolean" && len(f.Options) == 0 {
		add(true, "Yes", "")
		add(false, "No", "")
	}
	if len(f.Options) == 0 {
		f.FreeText, f.textID = true, id
		if p.Type == "number" || p.Type == "integer" {
			f.Format = p.Type
		}
	}
	f.Multiple = f.list && len(f.Options) > 0
	switch {
	case strings.HasSuffix(p.Title, "?"):
		f.Text = p.Title
	case strings.HasSuffix(p.Description, "?") || p.Title == "":
		f.Text = cmp.Or(p.Description, id)
	default:
		f.Text = strings.TrimSuffix(p.Title+": "+p.Description, ": ")
	}
	return f
}

// fill puts an answer, which has been checked, in the form.
func (f field) fill(content object, answer []string) {
	chosen, typed := f.Split(answer)
	if len(chosen) == 0 && len(typed) > 0 {
		chosen = f.ownWordsOptions()
	}
	var values []any
	for _, label := range chosen {
		values = append(values, f.values[label])
	}
	for _, words := range typed {
		switch {
		case f.textID != f.ID:
			content[f.textID] = words
		case f.Format != "":
			number, _ := strconv.ParseFloat(strings.TrimSpace(words), 64)
			values = append(values, number)
		default:
			values = append(values, words)
		}
	}
	if len(values) > 0 && f.list {
		content[f.ID] = values
	} else if len(values) > 0 {
		content[f.ID] = values[0]
	}
}

func isBoilerplate(message string) bool {
	return anyDialect(func(d presets.Dialect) bool {
		return d.FormBoilerplate != "" && strings.HasSuffix(message, d.FormBoilerplate)
	})
}

// takesOwnWordsFor reports whether a field is only there to answer the choice before it in a person's own words.
func (f field) takesOwnWordsFor(choice field) bool {
	if len(choice.Options) == 0 || !f.FreeText || f.Required {
		return false
	}
	return anyDialect(func(d presets.Dialect) bool { return d.OwnWordsSuffix != "" && f.ID == choice.ID+d.OwnWordsSuffix })
}

// ownWordsOptions returns the option that has to be chosen with such an answer, if the field has one.
func (f field) ownWordsOptions() []string {
	for _, preset := range presets.All() {
		label := preset.Dialect.OwnWordsOption
		if _, offered := f.values[label]; offered && label != "" {
			return []string{label}
		}
	}
	return nil
}
