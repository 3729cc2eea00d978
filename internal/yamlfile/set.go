package yamlfile

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"unicode/utf8"
)

var errLayout = errors.New("it is written in a way that cannot be changed safely, as with an anchor or a comment inside brackets")

// Set gives a value to the key that a path of keys leads to, or removes that key if the value is nil. It edits only
// the text of what differs, so that comments, blank lines and line endings stay, and refuses if the result would say
// anything else. The comments inside a mapping that is removed go with it.
func Set(data []byte, path []string, value any) ([]byte, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("it is not UTF-8: save it as that")
	}
	want, err := Values(data)
	if err != nil {
		return nil, err
	}
	value, err = asRead(value)
	if err != nil {
		return nil, err
	}
	f := newFile(data)
	if value == nil {
		err = f.remove(path)
	} else {
		err = f.change(path, Lookup(want, path), value)
	}
	if err != nil {
		return nil, err
	}
	put(want, path, value)
	got, err := Values(f.bytes())
	if err != nil || !reflect.DeepEqual(got, want) {
		return nil, errLayout
	}
	return f.bytes(), nil
}

// asRead gives a value the types that it has when it is read from a file.
func asRead(value any) (any, error) {
	text, err := inline(value)
	if err != nil {
		return nil, err
	}
	return Value(text)
}

func put(values map[string]any, path []string, value any) {
	key := path[0]
	inner, isMapping := values[key].(map[string]any)
	switch {
	case len(path) == 1 && value == nil:
		delete(values, key)
	case len(path) == 1:
		values[key] = value
	case isMapping:
		put(inner, path[1:], value)
	case value != nil:
		values[key] = nest(path[1:], value)
	}
}

// nest returns a value inside a mapping for each key of a path.
func nest(path []string, value any) any {
	for _, key := range slices.Backward(path) {
		value = map[string]any{key: value}
	}
	return value
}

// change goes key by key where one mapping takes the place of another.
func (f *file) change(path []string, old, value any) error {
	if old != nil && reflect.DeepEqual(old, value) {
		return nil
	}
	before, wasMapping := old.(map[string]any)
	after, isMapping := value.(map[string]any)
	if !wasMapping || !isMapping {
		return f.write(path, value)
	}
	for _, key := range slices.Sorted(maps.Keys(after)) {
		if err := f.change(append(slices.Clip(path), key), before[key], after[key]); err != nil {
			return err
		}
	}
	for key := range before {
		if _, stays := after[key]; stays {
			continue
		}
		if err := f.remove(append(slices.Clip(path), key)); err != nil {
			return err
		}
	}
	return nil
}
