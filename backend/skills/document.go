package skills

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"switchboard/internal/yamlfile"
)

// fileLimit is the most bytes of a skill's file or a template.
const fileLimit = 256 << 10

var (
	errTooLarge = fmt.Errorf("it is larger than %d KiB: shorten it", fileLimit>>10)

	fence = regexp.MustCompile(`(?m)^---[ \t]*$`)
	// Other programs take these lines as text, though YAML does not: a hint in brackets, and a description with a colon.
	looseLine = regexp.MustCompile(`(?m)^(argument-hint:[ \t]+\[|description:[ \t]+[^"'|>\s].*: ).*$`)
)

// A document is Markdown with optional YAML front matter. Fields that are not here are ignored.
type document struct {
	Name         string `yaml:"name"`
	Description  string `yaml:"description"`
	ArgumentHint string `yaml:"argument-hint"`
	body         string
}

func readText(files fs.FS, name string) (string, error) {
	data, err := readBytes(files, name)
	if err != nil {
		return "", err
	}
	return decode(string(data))
}

// readBytes stops one byte past the limit.
func readBytes(files fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(files, name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, fileLimit+1))
}

// decode gives a file as Windows saves it the form that it has elsewhere.
func decode(data string) (string, error) {
	if len(data) > fileLimit {
		return "", errTooLarge
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", errors.New("it is not text: save it as UTF-8")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}

// parse splits a text into its front matter and its body. Unless strict, it forgives a looseLine, and
// the no-break spaces of front matter that was copied from a web page.
func parse(text string, strict bool) (d document, err error) {
	text = strings.TrimSpace(text)
	fences := fence.FindAllStringIndex(text, 2)
	if len(fences) == 0 || fences[0][0] != 0 {
		return document{body: text}, nil
	}
	if len(fences) == 1 {
		return d, errors.New("its front matter has no end: close it with a line of ---")
	}
	// The first fence stays, so that YAML counts lines as the file does.
	front := text[:fences[1][0]]
	if !strict {
		front = looseLine.ReplaceAllStringFunc(strings.ReplaceAll(front, "\u00a0", " "), func(line string) string {
			key, value, _ := strings.Cut(line, ":")
			return key + ": " + strconv.Quote(strings.TrimSpace(value))
		})
	}
	if err := yaml.Unmarshal([]byte(front), &d); err != nil {
		return d, fmt.Errorf("its front matter needs correcting: %w", yamlfile.Explain(err))
	}
	d.Description, d.body = oneLine(d.Description), strings.TrimSpace(text[fences[1][1]:])
	return d, nil
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// shorten cuts a text to at most length characters.
func shorten(text string, length int) string {
	if utf8.RuneCountInString(text) <= length {
		return text
	}
	return fmt.Sprintf("%.*s…", length-1, text)
}
