package teams

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

const assets = folder + "/assets"

func errTaken(id string) error {
	return fault.Invalid.Errorf("there is a run %s already: choose another id", id)
}

// taken goes by the manifest, since a folder without one holds the inputs that were laid out for the run.
func taken(workspace, id string) bool {
	dir := filepath.Join(workspace, assets, "sessions")
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		if e.Name() != id {
			return strings.EqualFold(e.Name(), id)
		}
		_, absent := os.Lstat(filepath.Join(dir, id, "session.json"))
		return absent == nil
	})
}

// startedIn returns the workspace that has a run's assets, which is not the worktree that was made for it.
func startedIn(m sessions.Manifest) string { return filepath.Join(m.AssetDir, "../../../..") }

// makeFolder makes a folder in a workspace, and refuses one to which a link leads: a repository could point that anywhere.
func makeFolder(workspace, name string) (string, error) {
	dir := workspace
	for part := range strings.SplitSeq(name, "/") {
		dir = filepath.Join(dir, part)
		if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
			return "", fault.Invalid.Errorf("%s must be a folder, and no link", dir)
		}
	}
	return dir, nil
}

func writeFile(workspace, name string, data []byte) error {
	dir, err := makeFolder(workspace, path.Dir(name))
	if err != nil {
		return err
	}
	return durable.WriteFile(filepath.Join(dir, path.Base(name)), data)
}

func writeJSON(workspace, name string, value any) error {
	data, _ := json.MarshalIndent(value, "", "  ")
	return writeFile(workspace, name, append(data, '\n'))
}

func writeManifest(workspace string, m sessions.Manifest) error {
	if taken(workspace, m.ID) {
		return errTaken(m.ID)
	}
	folders, own := []string{"retrospectives", "improvements", "generated"}, "sessions/"+m.ID
	if m.WorkflowID != "" {
		own = "workflows/" + m.WorkflowID
		folders = append(folders, own+"/generated")
	}
	for _, name := range append(folders, own+"/inputs", own+"/outputs") {
		if _, err := makeFolder(workspace, assets+"/"+name); err != nil {
			return fmt.Errorf("making the run's folders: %w", err)
		}
	}
	// Otherwise what a run writes would show as its changes, and make every gate's result stale.
	if _, absent := os.Lstat(filepath.Join(workspace, assets, ".gitignore")); absent != nil {
		if err := writeFile(workspace, assets+"/.gitignore", []byte("*\n")); err != nil {
			return err
		}
	}
	return writeJSON(workspace, assets+"/sessions/"+m.ID+"/session.json", m)
}
