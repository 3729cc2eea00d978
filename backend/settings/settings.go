// Package settings keeps a machine's config.yaml in force while the daemon runs, and changes it for those who may.
package settings

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"switchboard/internal/fault"
	"switchboard/internal/yamlfile"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	watchInterval = time.Second
	// settleTime is how long a changed file must stay the same, since an editor may empty it before it writes.
	settleTime = 250 * time.Millisecond
)

// Parse checks a text of config.yaml, and changes nothing. Its error begins with the line at fault.
// Calling apply puts the text in force, and returns what of it needs a restart.
type Parse func(data []byte) (apply func() []string, _ error)

// File is config.yaml. It is safe for concurrent use.
type File struct {
	path  string
	parse Parse
	log   *slog.Logger

	mu sync.Mutex
	// inForce is the last text that had no fault, and seen the last that was read.
	inForce, seen []byte
	problem       error
	needsRestart  []string
}

// New takes over a file whose text is in force already.
func New(path string, inForce []byte, parse Parse, log *slog.Logger) *File {
	return &File{path: path, parse: parse, log: log, inForce: inForce, seen: inForce, needsRestart: []string{}}
}

// read takes a missing file for an empty one.
func (f *File) read() ([]byte, error) {
	data, err := os.ReadFile(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Invalid.Errorf("%v", err)
	}
	return data, nil
}

func (f *File) faultIn(err error) error { return fault.Invalid.Errorf("%s, %v", f.path, err) }

// take puts a text that the file has in force, or notes its fault. The caller holds mu.
func (f *File) take(data []byte) error {
	f.seen = data
	apply, err := f.parse(data)
	if err != nil {
		f.problem = f.faultIn(err)
		return f.problem
	}
	f.inForce, f.problem = data, nil
	f.needsRestart = apply()
	return nil
}

// Reload puts the file in force at once, and returns what needs a restart. A file with a fault changes nothing.
func (f *File) Reload() ([]string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	data, err := f.read()
	if err != nil {
		return nil, err
	}
	if err := f.take(data); err != nil {
		return nil, err
	}
	return f.needsRestart, nil
}

// Watch puts each change of the file in force until ctx ends. Reading it on a timer also works through
// links, on network disks, and with editors that replace the file.
func (f *File) Watch(ctx context.Context) {
	var (
		last    []byte
		changed bool
	)
	for {
		wait := watchInterval
		if changed {
			wait = settleTime
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		last, changed = f.look(last, changed)
	}
}

// look takes a change that the look before it found too. Otherwise it returns the change, if there is one.
func (f *File) look(last []byte, lastChanged bool) (_ []byte, changed bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	data, err := f.read()
	switch {
	case err != nil:
		// No file has this text, so it is taken again as soon as it can be read.
		f.seen, f.problem = []byte{0}, err
		return nil, false
	case bytes.Equal(data, f.seen):
		return nil, false
	case !lastChanged || !bytes.Equal(data, last):
		return data, true
	}
	if err := f.take(data); err != nil {
		f.log.Warn("config.yaml has a fault, so the last good settings stay in force", "error", err)
	} else {
		f.log.Info("config.yaml has changed, and is in force")
	}
	return nil, false
}

// Get describes the settings that are in force.
func (f *File) Get(_ context.Context, actor sessions.Actor, _ protocol.MachineParams) (protocol.ConfigResult, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.describe(actor)
}

func (f *File) describe(actor sessions.Actor) (protocol.ConfigResult, error) {
	result := protocol.ConfigResult{File: f.path, NeedsRestart: f.needsRestart, MayWrite: isAdmin(actor) && !actor.ThroughHub}
	switch {
	case f.problem != nil && isAdmin(actor):
		result.Problem = f.problem.Error()
	case f.problem != nil:
		// The details may quote a secret.
		result.Problem = f.path + " has a fault, which an admin can see"
	}
	values, err := yamlfile.Values(f.inForce)
	if err != nil {
		return result, err
	}
	for _, k := range keys() {
		setting := protocol.Setting{Key: k.name, Default: encode(k.usual), Change: k.changeBy(actor)}
		value := yamlfile.Lookup(values, strings.Split(k.name, "."))
		// Entries hold commands, variables and headers, in any of which there may be a secret.
		if value != nil && (result.MayWrite || !k.hasEntries()) {
			setting.Value = encode(value)
		}
		result.Settings = append(result.Settings, setting)
	}
	return result, nil
}

// encode is for what yamlfile has read, all of which JSON can say.
func encode(value any) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}
