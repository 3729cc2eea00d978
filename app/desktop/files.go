//go:build production || dev || bindings

package desktop

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"

	"github.com/wailsapp/wails/v2/pkg/runtime"
)

// File is one that the user picked or dropped. The page can upload it by its id, and never learns its path.
type File struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// PickFiles returns the files that the user chooses.
func (n *Native) PickFiles() ([]File, error) {
	paths, err := runtime.OpenMultipleFilesDialog(n.window(), runtime.OpenDialogOptions{Title: "Attach files"})
	return n.offer(paths), err
}

// UploadFile stores a file on a saved hub, or on the local one, for an attachment of some type. It returns the blob's id.
func (n *Native) UploadFile(hubName, fileID, attachmentType string) (string, error) {
	offered, _ := n.offered.Load(fileID)
	path, known := offered.(string)
	if !known {
		return "", errors.New("it was not picked or dropped in this window")
	}
	hub, err := n.dial(hubName)
	if err != nil {
		return "", err
	}
	defer hub.Close()
	blobID, err := hub.UploadFile(n.window(), attachmentType, path)
	if err != nil {
		return "", err
	}
	n.offered.Delete(fileID)
	return blobID, nil
}

func (n *Native) offer(paths []string) []File {
	files := []File{}
	for _, path := range paths {
		// Dropping a link gives an empty path.
		if path == "" {
			continue
		}
		file := File{ID: rand.Text(), Name: filepath.Base(path)}
		// The upload says what is wrong with a file that cannot be read.
		if info, err := os.Stat(path); err == nil {
			file.Size = info.Size()
		}
		n.offered.Store(file.ID, path)
		files = append(files, file)
	}
	return files
}
