package yamlfile

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// render writes a value on one line, so that a file which is JSON stays that.
func (f *file) render(value any) (string, error) {
	if !f.isJSON {
		return inline(value)
	}
	text, err := json.Marshal(value)
	return string(text), err
}

// inline writes a value on one line, in a form that is also good inside brackets.
func inline(value any) (string, error) {
	list, err := nodeOf([]any{value})
	if err != nil {
		return "", err
	}
	text, err := yaml.Marshal(list)
	if err != nil {
		return "", err
	}
	return string(text[1 : len(text)-len("]\n")]), nil
}

func nodeOf(value any) (*yaml.Node, error) {
	node := &yaml.Node{Style: yaml.FlowStyle}
	var children []any
	switch value := value.(type) {
	case string:
		node = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
		if strings.ContainsAny(value, "\n\r\u0085\u2028\u2029") || value == "<<" {
			node.Style = yaml.DoubleQuotedStyle
		}
	case float64:
		// A whole number that came as JSON would be written with an exponent.
		node = &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatFloat(value, 'f', -1, 64)}
	case []any:
		node.Kind, children = yaml.SequenceNode, value
	case map[string]any:
		node.Kind = yaml.MappingNode
		for _, key := range slices.Sorted(maps.Keys(value)) {
			children = append(children, key, value[key])
		}
	default:
		return node, node.Encode(value)
	}
	for _, child := range children {
		inner, err := nodeOf(child)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, inner)
	}
	return node, nil
}

// block writes a mapping with a line for each key.
func block(mapping any, indent int) (string, error) {
	var lines strings.Builder
	entries, _ := mapping.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		name, err := inline(key)
		if err != nil {
			return "", err
		}
		rest, err := afterKey(entries[key], indent)
		if err != nil {
			return "", err
		}
		lines.WriteString(strings.Repeat(" ", indent) + name + ":" + rest)
	}
	return lines.String(), nil
}

func afterKey(value any, indent int) (string, error) {
	if inner, _ := value.(map[string]any); len(inner) > 0 {
		lines, err := block(inner, indent+2)
		return "\n" + lines, err
	}
	text, err := inline(value)
	return " " + text + "\n", err
}

// says reports whether a node has a value.
func says(n *yaml.Node, value any) bool {
	var own any
	return n.Decode(&own) == nil && reflect.DeepEqual(own, value)
}
