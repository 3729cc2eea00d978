package teams

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"switchboard/backend/builtin"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

const (
	folder    = ".switchboard"
	fileLimit = 64 << 10
)

func invalid(file, format string, args ...any) error {
	return fault.ConfigInvalid.Errorf("%s: %.500s", path.Join(folder, file), strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", `\n`))
}

// readFile reads one of the team's files, whatever the case of its name, under one of some extensions. It is nil if there is none.
func readFile(workspace, dir, name string, extensions ...string) (file string, data []byte, _ error) {
	entries, _ := os.ReadDir(filepath.Join(workspace, folder, dir))
	for _, entry := range entries {
		if !slices.ContainsFunc(extensions, func(ext string) bool { return strings.EqualFold(entry.Name(), name+ext) }) {
			continue
		}
		if file != "" {
			return "", nil, invalid(file, "%s is there too: keep one of them", entry.Name())
		}
		file = path.Join(dir, entry.Name())
	}
	if file == "" {
		return "", nil, nil
	}
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(filepath.Join(workspace, folder, file)); err != nil || !info.Mode().IsRegular() || info.Size() > fileLimit {
		return "", nil, invalid(file, "it must be a file of at most 64 KiB")
	}
	opened, err := os.OpenInRoot(workspace, path.Join(folder, file))
	if err == nil {
		data, err = io.ReadAll(transform.NewReader(opened, encoding.BOMOverride(transform.Nop)))
		err = errors.Join(err, opened.Close())
	}
	if err != nil {
		return "", nil, invalid(file, "%v", err)
	}
	if !utf8.Valid(data) {
		return "", nil, invalid(file, "it is not text: save it as UTF-8")
	}
	return file, data, nil
}

// roster is every row of both files.
type roster []sessions.Worker

func (r roster) find(name string) (sessions.Worker, bool) {
	if i := slices.IndexFunc(r, func(w sessions.Worker) bool { return strings.EqualFold(w.Name, strings.TrimSpace(name)) }); i >= 0 {
		return r[i], true
	}
	return sessions.Worker{}, false
}

// readRoster checks every row, chosen or not.
func readRoster(workspace string) (roster, error) {
	all := roster{}
	for _, kind := range []sessions.StepKind{sessions.AgentStep, sessions.GateStep} {
		key := string(kind) + "s"
		file, data, err := readFile(workspace, "", key, ".json")
		if err != nil {
			return nil, err
		} else if file == "" {
			continue
		}
		var (
			top  map[string]json.RawMessage
			rows []json.RawMessage
		)
		err = json.Unmarshal(data, &top)
		if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, invalid(file, "line %d: it is not valid JSON: %v", 1+bytes.Count(data[:broken.Offset], []byte("\n")), err)
		} else if err != nil || top == nil {
			return nil, invalid(file, `it must be an object, as {%q: [...]}`, key)
		}
		if json.Unmarshal(top[key], &rows) != nil || rows == nil {
			return nil, invalid(file, "it has no array %q", key)
		}
		for i, data := range rows {
			w, err := readRow(data, kind)
			if earlier, twice := all.find(w.Name); twice && err == nil {
				err = fmt.Errorf("that name is taken by row %d of %s", earlier.Row, earlier.File)
			}
			if err != nil {
				return nil, invalid(file, "%s: %v", strings.TrimSuffix(fmt.Sprintf("row %d (%.64s)", i+1, w.Name), " ()"), err)
			}
			w.Project, w.File, w.Row = cmp.Or(w.Project, filepath.Base(workspace)), path.Join(folder, file), i+1
			all = append(all, w)
		}
	}
	return all, nil
}

func readRow(data json.RawMessage, usual sessions.StepKind) (w sessions.Worker, _ error) {
	var row struct {
		Name, Purpose, Project, Agent, Model, Thinking, Mode string
		Kind, Driver                                         *string
		Command, Artifacts                                   []string
		Timeout                                              any
	}
	if data[0] != '{' {
		return w, errors.New("it must be an object with a name")
	}
	err := json.Unmarshal(data, &row)
	w = sessions.Worker{Name: strings.TrimSpace(row.Name), Purpose: row.Purpose, Project: strings.TrimSpace(row.Project)}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := strings.ToLower(wrong.Field)
		forms := map[string]string{"command": `a list of words, as ["go", "test"]`, "artifacts": "a list of paths"}
		return w, fmt.Errorf("%s must be %s", field, cmp.Or(forms[field], "a text"))
	}
	if err := checkSpelling(data); err != nil {
		return w, err
	}
	if w.Name == "" || len(w.Name) > 64 || strings.ContainsFunc(w.Name, unicode.IsControl) {
		return w, errors.New("it needs a name, of at most 64 bytes on one line")
	}
	w.Kind, w.Driver, err = kindOf(row.Kind, row.Driver, usual)
	if err != nil {
		return w, err
	}
	if w.Kind == sessions.AgentStep {
		w.Agent, w.Model, w.Thinking = cmp.Or(strings.TrimSpace(row.Agent), builtin.Name), row.Model, row.Thinking
		if row.Mode != "" {
			w.Mode, err = sessions.ParseMode(strings.TrimSpace(row.Mode))
		}
		return w, err
	}
	w.Command, w.Artifacts = row.Command, row.Artifacts
	if seconds, ok := row.Timeout.(float64); ok {
		w.Timeout = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
	} else if row.Timeout != nil {
		w.Timeout = fmt.Sprint(row.Timeout)
	}
	switch limit, err := timeoutOf(w); {
	case err != nil || limit <= 0 || limit > time.Hour:
		return w, errors.New(`timeout must be a length of time of up to an hour, such as "90s"`)
	case len(w.Command) > 0 && strings.TrimSpace(w.Command[0]) == "":
		return w, errors.New("command must begin with a program")
	case slices.ContainsFunc(w.Artifacts, func(p string) bool { return !filepath.IsLocal(p) }):
		return w, errors.New("an artifact must be a path within the workspace")
	}
	return w, nil
}

func timeoutOf(gate sessions.Worker) (time.Duration, error) {
	return time.ParseDuration(cmp.Or(gate.Timeout, "10m"))
}

// kindOf lets a kind or a driver imply the other.
func kindOf(kind, driver *string, usual sessions.StepKind) (sessions.StepKind, string, error) {
	drivers := map[sessions.StepKind]string{sessions.AgentStep: "ai", sessions.GateStep: "code"}
	plain := func(text *string) string { return strings.ToLower(strings.TrimSpace(*text)) }
	if driver != nil {
		usual = map[string]sessions.StepKind{"ai": sessions.AgentStep, "code": sessions.GateStep}[plain(driver)]
		if usual == "" {
			return "", "", fmt.Errorf("there is no driver %.40q: use ai or code", *driver)
		}
	}
	if kind != nil {
		named := sessions.StepKind(plain(kind))
		if drivers[named] == "" {
			return "", "", fmt.Errorf("there is no kind %.40q: use agent or gate", *kind)
		}
		if driver != nil && named != usual {
			return "", "", fmt.Errorf("the kind %s cannot have the driver %s: an agent's is ai, and a gate's code", named, plain(driver))
		}
		usual = named
	}
	return usual, drivers[usual], nil
}

// planMix returns the steps and workers of a mix.
func (r roster) planMix(names []string) (steps []sessions.Step, chosen roster, _ error) {
	for _, name := range names {
		w, found := r.find(name)
		if !found {
			return nil, nil, invalid("agents.json", "neither it nor gates.json has a row named %.64q", name)
		}
		if _, twice := chosen.find(name); !twice {
			chosen = append(chosen, w)
			steps = append(steps, sessions.Step{Name: w.Name, Kind: w.Kind, Worker: w.Name, Outcomes: usualOutcomes(w.Kind)})
		}
	}
	return steps, chosen, nil
}
