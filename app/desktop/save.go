//go:build production || dev || bindings

package desktop

import (
	"fmt"
	"path/filepath"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"switchboard/internal/durable"
)

// SaveBlob writes a blob of a saved hub, or with no name of the local one, where the user chooses.
// The page only suggests a file name. It returns the path, or "" if the user cancels.
func (n *Native) SaveBlob(hubName, blobID, fileName string) (string, error) {
	hub, err := n.dial(hubName)
	if err != nil {
		return "", err
	}
	defer hub.Close()
	path, err := runtime.SaveFileDialog(n.window(), runtime.SaveDialogOptions{
		Title:                "Save",
		DefaultFilename:      filepath.Base(fileName),
		CanCreateDirectories: true,
	})
	if err != nil || path == "" {
		return "", err
	}
	file, err := hub.OpenBlob(n.window(), blobID)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	if err := durable.CopyTo(path, file); err != nil {
		return "", fmt.Errorf("the file was not saved, so choose another place: %w", err)
	}
	return path, nil
}
