package yamlfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// An entry is where a path of keys ends, or the deepest key on it that the file has.
type entry struct {
	// mapping holds the key and its value. All three are nil if the file lacks even the path's first key.
	mapping, key, value *yaml.Node
	// rest is what the file lacks of the path.
	rest []string
}

// find reads the text afresh. The root is nil if that has no mapping.
func (f *file) find(path []string) (root *yaml.Node, found entry, _ error) {
	var document yaml.Node
	if yaml.Unmarshal([]byte(f.text), &document) != nil {
		return nil, found, errLayout
	}
	found.rest = path
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return nil, found, nil
	}
	keepText(&document)
	root = document.Content[0]
	for node := root; len(found.rest) > 0 && node.Kind == yaml.MappingNode; node = found.value {
		at := indexOfKey(node, found.rest[0])
		if at < 0 {
			break
		}
		found = entry{node, node.Content[at], node.Content[at+1], found.rest[1:]}
	}
	return root, found, nil
}

func indexOfKey(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func (f *file) write(path []string, value any) error {
	root, found, err := f.find(path)
	switch {
	case err != nil:
		return err
	case root == nil:
		return f.addBlock(len(f.text), 0, nest(path, value))
	case found.key == nil && !isFlow(root):
		return f.addBlock(len(f.text), root.Column-1, nest(path, value))
	case found.key == nil:
		return f.addInBraces(root, path, value)
	case len(found.rest) == 0 || found.value.Kind != yaml.MappingNode:
		return f.replace(found, nest(found.rest, value))
	case isFlow(found.value):
		return f.addInBraces(found.value, found.rest, value)
	}
	end := f.end(found.value, found.key.Column)
	return f.addBlock(f.nextLine(end), found.value.Content[0].Column-1, nest(found.rest, value))
}

// addBlock puts a mapping's lines at the start of a line, or at the end of the text.
func (f *file) addBlock(at, indent int, mapping any) error {
	lines, err := block(mapping, indent)
	if err != nil {
		return err
	}
	f.addLines(at, lines)
	return nil
}

func (f *file) addInBraces(mapping *yaml.Node, path []string, value any) error {
	text, err := f.render(nest(path, value))
	if err != nil {
		return err
	}
	pair := text[1 : len(text)-1]
	at := f.afterProperties(mapping) + 1
	if len(mapping.Content) > 0 {
		pair = ", " + pair
		at = f.endOfLast(mapping, 0)
	}
	f.splice(at, at, pair)
	return nil
}

func (f *file) replace(e entry, value any) error {
	items, isList := value.([]any)
	if isList && e.value.Kind == yaml.SequenceNode && !isFlow(e.value) {
		return f.replaceItems(e, items)
	}
	colon := f.afterColon(e.key)
	mapping, _ := value.(map[string]any)
	if isEmpty(e.value) && len(mapping) > 0 && !isFlow(e.mapping) {
		return f.addBlock(f.nextLine(colon), e.key.Column+1, mapping)
	}
	text, err := f.render(value)
	switch {
	case err != nil:
		return err
	case isEmpty(e.value):
		f.splice(colon, colon, " "+text)
		return nil
	}
	from, to := f.start(e.value), f.end(e.value, e.key.Column)
	if f.holdsComment(e.value, from, to) {
		return errLayout
	}
	if isBlockText(e.value) && e.value.LineComment != "" {
		text += " " + e.value.LineComment
	}
	f.splice(from, to, text)
	return nil
}

// replaceItems changes a list that has a dash before each item. The items that stay keep their lines.
func (f *file) replaceItems(e entry, items []any) error {
	old := e.value.Content
	dash := f.text[f.lineStart(f.start(old[0])):f.start(old[0])]
	if strings.TrimSpace(dash) != "-" {
		return errLayout
	}
	column := strings.Index(dash, "-") + 1
	// added[i] is what goes before the old item i, or after the last.
	added := make([]string, len(old)+1)
	stays := make([]bool, len(old))
	next := 0
	for _, item := range items {
		if at := slices.IndexFunc(old[next:], func(n *yaml.Node) bool { return says(n, item) }); at >= 0 {
			next += at + 1
			stays[next-1] = true
			continue
		}
		text, err := inline(item)
		if err != nil {
			return err
		}
		added[next] += dash + text + "\n"
	}
	// From the end, so that each edit leaves the places before it as they are.
	for i, item := range slices.Backward(old) {
		from, to := f.lineStart(f.start(item))+column-1, f.end(item, column)
		f.addLines(f.nextLine(to), added[i+1])
		if !stays[i] {
			f.cut(from, to)
		}
	}
	colon := f.afterColon(e.key)
	f.addLines(f.nextLine(colon), added[0])
	if len(items) == 0 {
		f.splice(colon, colon, " []")
	}
	return nil
}

func (f *file) remove(path []string) error {
	root, e, err := f.find(path)
	if err != nil || len(e.rest) > 0 {
		return err
	}
	from, to := f.start(e.key), f.endOfEntry(e.key, e.value)
	if isFlow(e.mapping) {
		f.cutFromBraces(e, from, to)
		return nil
	}
	f.cut(from, to)
	if e.mapping != root && len(e.mapping.Content) == 2 {
		// With nothing under it, its key would have no value at all.
		return f.write(path[:len(path)-1], map[string]any{})
	}
	return nil
}

// cutFromBraces takes a comma along: the one after the entry, or else the one before.
func (f *file) cutFromBraces(e entry, from, to int) {
	after := strings.TrimLeft(f.text[to:], " \t")
	before := strings.TrimRight(f.text[:from], " \t\r\n")
	at := slices.Index(e.mapping.Content, e.key)
	switch {
	case strings.HasPrefix(after, ","):
		f.cut(from, len(f.text)-len(strings.TrimLeft(after[1:], " \t")))
	case at > 0 && f.endOfEntry(e.mapping.Content[at-2], e.mapping.Content[at-1]) == len(before)-1:
		f.splice(len(before)-1, to, "")
	default:
		f.cut(from, to)
	}
}
