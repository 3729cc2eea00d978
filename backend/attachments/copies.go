package attachments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/backend/workspace"
	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/store"
)

func (s *Store) folderOf(sessionID string) string { return workspace.Attached(s.home, sessionID) }

// Place gives a session's agent a fresh copy of each file among some attachments.
func (s *Store) Place(sessionID string, attachments []sessions.Attachment) error {
	for _, file := range attachments {
		if !file.IsFile() {
			continue
		}
		if err := s.place(sessionID, file); err != nil {
			return fmt.Errorf("giving the agent the file %s: %w", plainName(file.Name), err)
		}
	}
	return nil
}

// PlaceImages gives an agent that takes no images a copy of each, and returns all the attachments as files.
func (s *Store) PlaceImages(sessionID string, attachments []sessions.Attachment) ([]sessions.Attachment, error) {
	files := slices.Clone(attachments)
	for i, image := range attachments {
		if image.IsFile() {
			continue
		}
		size, err := s.sizeOf(image.BlobID)
		if err != nil {
			return nil, err
		}
		name := cmp.Or(image.Name, "image."+path.Base(image.MimeType))
		files[i] = sessions.Attachment{Type: sessions.FileAttachment, Name: name, BlobID: image.BlobID, Bytes: size}
		files[i].Path = s.pathOf(sessionID, files[i])
		if err := s.Place(sessionID, files[i:i+1]); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (s *Store) place(sessionID string, file sessions.Attachment) error {
	blob, err := s.blobs.File(file.BlobID)
	if err != nil {
		return err
	}
	defer func() { _ = blob.Close() }()
	folder := s.folderOf(sessionID)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	// An agent may have left a link here, which the root does not follow out of the folder.
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	name := nameOf(file)
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	copied, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, blob)
	return errors.Join(err, copied.Close())
}

// Adopt gives the files of a prompt from an archive their paths in a new session. The archive's own are not trusted.
func (s *Store) Adopt(sessionID string, attachments []sessions.Attachment) error {
	for i, file := range attachments {
		if !file.IsFile() {
			continue
		}
		if !blobs.Valid(file.BlobID) {
			return fault.Invalid.Errorf("nothing was imported, because the file %s has no content", plainName(file.Name))
		}
		attachments[i].Path = s.pathOf(sessionID, file)
	}
	return nil
}

// Forget removes a session's copies.
func (s *Store) Forget(sessionID string) error {
	return errors.Join(os.RemoveAll(s.folderOf(sessionID)), os.RemoveAll(s.markOf(sessionID)))
}

// RemoveLeftovers removes the copies of sessions that do not exist, as a crash in a purge or an import leaves them.
// No session may be at work meanwhile.
func (s *Store) RemoveLeftovers(ctx context.Context, logs *store.Store) error {
	names, err := durable.Folder(workspace.Attached(s.home, "")).List("")
	if err != nil {
		return err
	}
	for _, name := range names {
		sessionID := strings.TrimSuffix(name, markSuffix)
		_, err := logs.Head(ctx, sessionID)
		if fault.KindOf(err) == fault.NotFound && sessionID != "" {
			err = s.Forget(sessionID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
