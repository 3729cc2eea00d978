package yamlfile

import (
	"regexp"

	"go.yaml.in/yaml/v3"
)

var exact = regexp.MustCompile(`^(true|false|0|-?[1-9]\d{0,14}|(0|[1-9]\d{0,8})\.\d{0,3}[1-9])$`)

// Values returns all that a file says, in types that JSON has. A number or a date that would come back written in
// another way, such as 1.10 or 0755, is a text.
func Values(data []byte) (map[string]any, error) {
	var values map[string]any
	if err := decodeAsWritten(data, &values); err != nil {
		return nil, err
	}
	if values == nil {
		values = map[string]any{}
	}
	return values, nil
}

// Value is Values for a text that need not be a mapping.
func Value(text string) (any, error) {
	var value any
	err := decodeAsWritten([]byte(text), &value)
	return value, err
}

func decodeAsWritten(data []byte, into any) error {
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		return Explain(err)
	}
	keepText(&document)
	if err := document.Decode(into); err != nil {
		return Explain(err)
	}
	return nil
}

func keepText(n *yaml.Node) {
	for i, child := range n.Content {
		isKey := n.Kind == yaml.MappingNode && i%2 == 0
		switch {
		case child.Kind != yaml.ScalarNode:
			keepText(child)
		case isKey && child.Tag != "!!merge", !isKey && child.Tag != "!!null" && !exact.MatchString(child.Value):
			child.Tag = "!!str"
		}
	}
}

// Lookup returns the value that a path of keys leads to, or nil.
func Lookup(values map[string]any, path []string) any {
	var found any = values
	for _, key := range path {
		inner, _ := found.(map[string]any)
		found = inner[key]
	}
	return found
}
