// Package yamlfile reads the YAML that people write, and words its faults for them.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Decode reads a file's one document, which may be empty. It refuses a key that into does not have.
func Decode(data []byte, into any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil && !errors.Is(err, io.EOF) {
		return Explain(err)
	}
	for {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return Explain(err)
		case next.Content[0].Tag != "!!null":
			return fmt.Errorf("line %d: a second document begins: remove the --- line", next.Line)
		}
	}
}

// Explain rewords a decoder's error, which speaks of Go types.
func Explain(err error) error {
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	if several, ok := errors.AsType[*yaml.TypeError](err); ok {
		text = several.Errors[0]
	}
	if strings.Contains(text, "UTF-8") || strings.Contains(text, "control characters") {
		return errors.New("it is not text: save it as UTF-8")
	}
	// The decoder leaves the first line unnamed.
	if !strings.HasPrefix(text, "line ") {
		text = "line 1: " + text
	}
	for _, rule := range [][2]string{
		{`field (.*) not found in type .*`, `unknown key "$1"`},
		{`cannot unmarshal .* into \[\].*`, "write a list here, in brackets or with a dash before each item"},
		{`cannot unmarshal .* into bool`, "write true or false here"},
		{`cannot unmarshal .* into (int|float)\d*`, "write a number here"},
		{`cannot unmarshal (!!map|!!seq into (string|sessions)).*`, "write a single value here, in quotes if it begins with a bracket or a brace"},
		{`cannot unmarshal .*`, "write keys with values here, such as `key: value`"},
		{`found character that cannot start any token`, "indent with spaces, and put a value that begins with a symbol in quotes"},
	} {
		text = regexp.MustCompile("(?s)"+rule[0]).ReplaceAllString(text, rule[1])
	}
	return errors.New(text)
}
