// Package attachments takes what comes with a prompt, and keeps a copy of each attached file where the session's agent can read it.
package attachments

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"path/filepath"
	"strconv"

	"switchboard/backend/images"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/protocol"
)

// Store is safe for concurrent use. The blob of a file is the record, and the agent has only a copy.
type Store struct {
	// home is the real path of the daemon's folder.
	home   string
	blobs  *blobs.Store
	images *images.Store
}

// NewStore returns the store of a daemon's folder.
func NewStore(home string, files *blobs.Store, pictures *images.Store) (*Store, error) {
	home, err := filepath.EvalSymlinks(home)
	if err != nil {
		return nil, err
	}
	return &Store{home: home, blobs: files, images: pictures}, nil
}

// Attach stores the images and files of a prompt as blobs.
func (s *Store) Attach(sessionID string, inputs []protocol.AttachmentInput) ([]sessions.Attachment, error) {
	if err := checkCount(len(inputs)); err != nil {
		return nil, err
	}
	imageCount := 0
	for _, input := range inputs {
		if input.Type == sessions.ImageAttachment {
			imageCount++
		}
	}
	var attachments []sessions.Attachment
	for i, input := range inputs {
		attachment, err := s.attach(sessionID, input, imageCount)
		if err != nil {
			name := cmp.Or(sessions.Cut(input.Name, sessions.NameLimit), "attachment "+strconv.Itoa(i+1))
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		attachments = append(attachments, attachment)
	}
	return attachments, nil
}

// Send answers attachment/send. The link has brought the blobs by the time that it is called.
func (s *Store) Send(_ context.Context, _ sessions.Actor, p protocol.SendAttachmentParams) (protocol.None, error) {
	_, err := s.sizeOf(p.BlobID)
	return protocol.None{}, err
}

func checkCount(count int) error {
	if count > sessions.AttachmentLimit {
		return fault.TooLarge.Errorf("%d images and files are past the limit of %d in a turn", count, sessions.AttachmentLimit)
	}
	return nil
}

func (s *Store) attach(sessionID string, input protocol.AttachmentInput, imageCount int) (sessions.Attachment, error) {
	if input.Type != sessions.ImageAttachment && input.Type != sessions.FileAttachment {
		return sessions.Attachment{}, fault.Invalid.Errorf(`the type of an attachment must be "image" or "file"`)
	}
	if (input.BlobID == "") == (input.Data == "") {
		return sessions.Attachment{}, fault.Invalid.Errorf("give either blobId or data")
	}
	data, err := base64.StdEncoding.DecodeString(input.Data)
	if err != nil {
		return sessions.Attachment{}, fault.Invalid.Errorf("data must be plain base64: %v", err)
	}
	if input.Type == sessions.FileAttachment {
		return s.attachFile(sessionID, input, data)
	}
	if input.BlobID != "" {
		data, err = s.readImage(input.BlobID)
		if err != nil {
			return sessions.Attachment{}, err
		}
	}
	return s.images.PutAmong(imageCount, input.Name, data)
}

// readImage reads no more of a blob than it takes to refuse it.
func (s *Store) readImage(blobID string) ([]byte, error) {
	blob, err := s.blobs.File(blobID)
	if err != nil {
		return nil, err
	}
	defer func() { _ = blob.Close() }()
	return io.ReadAll(io.LimitReader(blob, images.ByteLimit+1))
}

func (s *Store) attachFile(sessionID string, input protocol.AttachmentInput, data []byte) (file sessions.Attachment, err error) {
	if input.Name == "" {
		return file, fault.Invalid.Errorf("a file needs a name")
	}
	file = sessions.Attachment{
		Type: sessions.FileAttachment, Name: sessions.Cut(input.Name, sessions.NameLimit),
		BlobID: input.BlobID, MimeType: "application/octet-stream",
	}
	if file.BlobID == "" {
		file.BlobID, err = s.blobs.Put(data)
		if err != nil {
			return file, err
		}
	}
	// The claim keeps the purge of another session from taking the blob before this one refers to it.
	if !blobs.Valid(file.BlobID) || !s.blobs.Claim(file.BlobID) {
		return file, fault.NotFound.Errorf("the attached file %.12q is not stored here: attach it again", file.BlobID)
	}
	file.Bytes, err = s.sizeOf(file.BlobID)
	file.Path = s.pathOf(sessionID, file)
	return file, err
}

// sizeOf refuses a blob that is too large to be attached.
func (s *Store) sizeOf(blobID string) (int64, error) {
	blob, err := s.blobs.File(blobID)
	if err != nil {
		return 0, err
	}
	defer func() { _ = blob.Close() }()
	size, err := blob.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	return size, sessions.CheckFileSize(size)
}
