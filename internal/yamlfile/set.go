package yamlfile

import (
	"bytes"
	"errors"
	"reflect"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Set gives a key at the top of a file a value that is one plain word. It edits the text, so that comments, blank lines
// and line endings stay, and refuses if the result would say anything else.
func Set(data []byte, key, word string) ([]byte, error) {
	want := map[string]any{}
	if err := yaml.Unmarshal(data, &want); err != nil {
		return nil, Explain(err)
	}
	if want == nil {
		want = map[string]any{}
	}
	want[key] = word
	for _, edited := range edits(data, key, word) {
		var got map[string]any
		if yaml.Unmarshal(edited, &got) == nil && reflect.DeepEqual(got, want) {
			return edited, nil
		}
	}
	return nil, errors.New("it is not laid out as one key to a line, in UTF-8")
}

// edits returns the ways to write the setting: over each that looks like it, at the end, and first in a pair of braces.
func edits(data []byte, key, word string) (all [][]byte) {
	present := regexp.MustCompile(`["']?` + regexp.QuoteMeta(key) + `["']?[ \t]*:([ \t]*[^\s#,}]+|)`)
	for _, at := range present.FindAllSubmatchIndex(data, -1) {
		value := " " + word
		if data[at[0]] == '"' {
			value = ` "` + word + `"`
		}
		all = append(all, slices.Concat(data[:at[2]], []byte(value), data[at[3]:]))
	}
	ending := "\n"
	if bytes.Contains(data, []byte("\r\n")) {
		ending = "\r\n"
	}
	line := key + ": " + word + ending
	if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
		line = ending + line
	}
	all = append(all, slices.Concat(data, []byte(line)))
	return append(all, bytes.Replace(data, []byte("{"), []byte(`{"`+key+`": "`+word+`", `), 1))
}
