package sessions

import (
	"fmt"
	"strings"

	"switchboard/internal/fault"
)

// The types of attachment.
const (
	ImageAttachment = "image"
	FileAttachment  = "file"
)

// SVGType is the type of the one kind of picture that is shown, and that no model is given.
const SVGType = "image/svg+xml"

// Attachment is an image or a file that came with a prompt, or an image that a tool returned or a reply named.
type Attachment struct {
	// "image" or "file". Only a prompt has files.
	Type string `json:"type"`
	Name string `json:"name,omitempty"`
	// Its content as it was given.
	BlobID string `json:"blobId"`
	// A file's is "application/octet-stream". A reply's image may be "image/svg+xml", which must be shown only where no script can run.
	MimeType string `json:"mimeType"`
	// An image's size in pixels when upright. Zero for a file, and for an SVG image that states none.
	Width  int `json:"width"`
	Height int `json:"height"`
	// A file's size.
	Bytes int64 `json:"bytes,omitempty"`
	// For a file, where the agent finds it on the session's machine. For a reply's image, the path by which the reply names it.
	Path string `json:"path,omitempty"`
	// The upright, smaller copy that the model gets, where the original would not do.
	ModelBlobID string `json:"modelBlobId,omitempty"`
	// Overlapping slices of a very tall or wide image, from the top or the left. The model gets them instead of that copy.
	SliceBlobIDs []string `json:"sliceBlobIds,omitempty"`
}

// IsFile reports whether the agent is given its path, and not its content.
func (a Attachment) IsFile() bool { return a.Type == FileAttachment }

// ModelBlobs returns the pictures that a model is given for it.
func (a Attachment) ModelBlobs() []string {
	switch {
	case a.IsFile():
		return nil
	case len(a.SliceBlobIDs) > 0:
		return a.SliceBlobIDs
	case a.ModelBlobID != "":
		return []string{a.ModelBlobID}
	}
	return []string{a.BlobID}
}

// CheckFileSize refuses a file that is past FileLimit.
func CheckFileSize(size int64) error {
	if size > FileLimit {
		return fault.TooLarge.Errorf("the file is past the limit of %d MiB: compress it, or attach a part of it", FileLimit>>20)
	}
	return nil
}

// WithFiles returns a prompt's text, followed by where the files among its attachments are.
func WithFiles(text string, attachments []Attachment) string {
	var list strings.Builder
	for _, a := range attachments {
		if a.IsFile() {
			fmt.Fprintf(&list, "%s (%d bytes)\n", a.Path, a.Bytes)
		}
	}
	if list.Len() == 0 {
		return text
	}
	if text != "" {
		text += "\n\n"
	}
	return text + "The operator attached these files. Read them where they are, or copy one to change it:\n" + list.String()
}

// imageMarks stands for the images among some attachments, where only text can go.
func imageMarks(attachments []Attachment) string {
	var marks string
	for _, a := range attachments {
		if !a.IsFile() {
			marks += " [an image]"
		}
	}
	return marks
}
