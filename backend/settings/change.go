package settings

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"unicode/utf8"

	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/internal/textfile"
	"switchboard/internal/yamlfile"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	valueLimit = 16 << 10
	textLimit  = 256 << 10
)

var (
	errChanged = fault.Changed.Errorf("config.yaml was changed meanwhile, so nothing was saved: look at what it says now")
	errOwnOnly = fault.Forbidden.Errorf("a hub cannot read or replace config.yaml: do that on the machine itself")

	lineNumber = regexp.MustCompile(`^line \d+: `)
)

// Set changes one setting in the file as it is now, so that what was written there by hand stays.
func (f *File) Set(_ context.Context, actor sessions.Actor, p protocol.SetConfigParams) (none protocol.ConfigResult, _ error) {
	if len(p.Value) > valueLimit {
		return none, fault.TooLarge.Errorf("a setting takes at most %d KiB", valueLimit>>10)
	}
	k, path, err := findKey(p.Key)
	if err != nil {
		return none, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	data, err := f.read()
	if err != nil {
		return none, err
	}
	values, err := yamlfile.Values(data)
	if err != nil {
		return none, f.faultIn(err)
	}
	old, value := yamlfile.Lookup(values, path), k.asNumber(decode(p.Value))
	if err := k.checkChange(actor, old, value); err != nil {
		return none, err
	}
	if p.Was != nil && !bytes.Equal(encode(decode(p.Was)), encode(old)) {
		return none, errChanged
	}
	edited, err := yamlfile.Set(data, path, value)
	if err != nil {
		return none, fault.Invalid.Errorf("%.80s was not saved in %s, because %v: change it there by hand", p.Key, f.path, err)
	}
	if err := f.checkEdit(data, edited); err != nil {
		return none, err
	}
	if err := f.save(data, edited); err != nil {
		return none, err
	}
	f.log.Info("a setting was changed", "key", p.Key, "device", actor.Device)
	return f.describe(actor)
}

// decode is for JSON that came in a call, and so is valid or absent.
func decode(raw json.RawMessage) (value any) {
	_ = json.Unmarshal(raw, &value)
	return value
}

// checkEdit names a line only for a fault that the file had before, since the edited text is not kept.
func (f *File) checkEdit(before, after []byte) error {
	_, err := f.parse(after)
	if err == nil {
		return nil
	}
	if _, earlier := f.parse(before); earlier != nil {
		return f.faultIn(earlier)
	}
	return fault.Invalid.Errorf("%s", lineNumber.ReplaceAllString(err.Error(), ""))
}

// save replaces the file, unless it has stopped being what was edited, and puts it in force. The caller holds mu.
func (f *File) save(before, after []byte) error {
	path := f.path
	// It may be a link into the user's own repository of settings.
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	err := durable.WriteFileIf(path, after, func() error {
		if now, err := f.read(); err != nil || !bytes.Equal(now, before) {
			return errChanged
		}
		return nil
	})
	if errors.Is(err, errChanged) {
		return err
	}
	if err != nil {
		return fault.Invalid.Errorf("%s could not be written, and is as it was: %v", path, err)
	}
	return f.take(after)
}

// Read returns the file's text.
func (f *File) Read(_ context.Context, actor sessions.Actor, _ protocol.MachineParams) (none protocol.FileText, _ error) {
	if actor.ThroughHub {
		return none, errOwnOnly
	}
	data, err := f.read()
	switch {
	case err != nil:
		return none, err
	case len(data) > textLimit:
		return none, fault.TooLarge.Errorf("%s is larger than %d KiB: open it in an editor", f.path, textLimit>>10)
	case !utf8.Valid(data):
		return none, fault.Invalid.Errorf("%s is not UTF-8: save it as that", f.path)
	}
	return textOf(data), nil
}

func textOf(data []byte) protocol.FileText {
	return protocol.FileText{Content: textfile.Plain(data), Version: textfile.Version(data)}
}

// Write replaces the file's text.
func (f *File) Write(_ context.Context, actor sessions.Actor, p protocol.WriteConfigParams) (none protocol.FileText, _ error) {
	if actor.ThroughHub {
		return none, errOwnOnly
	}
	if len(p.Content) > textLimit {
		return none, fault.TooLarge.Errorf("the text is larger than %d KiB: shorten it", textLimit>>10)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	data, err := f.read()
	if err != nil {
		return none, err
	}
	if textfile.Version(data) != p.Version {
		return none, errChanged
	}
	edited := textfile.Like(data, p.Content)
	if _, err := f.parse(edited); err != nil {
		return none, fault.Invalid.Errorf("%v", err)
	}
	if err := f.save(data, edited); err != nil {
		return none, err
	}
	f.log.Info("config.yaml was replaced", "device", actor.Device)
	return textOf(edited), nil
}
