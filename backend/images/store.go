package images

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strconv"
	"sync"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/protocol"
)

// promptSlices is how many slices the images of a prompt share. Anthropic takes 100 images in a request.
const promptSlices = 60

// Store keeps images as blobs. It is safe for concurrent use.
type Store struct {
	blobs *blobs.Store
	// decoding lets one image at a time be decoded, since each may take 200 MB.
	decoding sync.Mutex
}

// NewStore returns a store on a machine's blobs.
func NewStore(files *blobs.Store) *Store { return &Store{blobs: files} }

// Attach stores the images of a prompt.
func (s *Store) Attach(inputs []protocol.AttachmentInput) ([]sessions.Attachment, error) {
	if len(inputs) > sessions.ImageLimit {
		return nil, fault.TooLarge.Errorf("%d images are past the limit of %d in a turn", len(inputs), sessions.ImageLimit)
	}
	var attachments []sessions.Attachment
	for i, input := range inputs {
		attachment, err := s.attach(input, min(sliceLimit, promptSlices/len(inputs)))
		if err != nil {
			name := cmp.Or(sessions.Cut(input.Name, sessions.NameLimit), "image "+strconv.Itoa(i+1))
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		attachments = append(attachments, attachment)
	}
	return attachments, nil
}

func (s *Store) attach(input protocol.AttachmentInput, mostSlices int) (sessions.Attachment, error) {
	data, err := s.read(input)
	if err != nil {
		return sessions.Attachment{}, err
	}
	return s.put(input.Name, data, mostSlices)
}

func (s *Store) read(input protocol.AttachmentInput) ([]byte, error) {
	switch {
	case input.Type != "image":
		return nil, fault.Invalid.Errorf(`the type of an attachment must be "image"`)
	case (input.BlobID == "") == (input.Data == ""):
		return nil, fault.Invalid.Errorf("give either blobId or data")
	case input.BlobID != "":
		return s.blobs.Get(input.BlobID)
	}
	data, err := base64.StdEncoding.DecodeString(input.Data)
	if err != nil {
		return nil, fault.Invalid.Errorf("data must be plain base64: %v", err)
	}
	return data, nil
}

// Put stores a picture, and copies that are fit for a model if the picture is not.
func (s *Store) Put(name string, data []byte) (sessions.Attachment, error) {
	return s.put(name, data, sliceLimit)
}

func (s *Store) put(name string, data []byte, mostSlices int) (sessions.Attachment, error) {
	s.decoding.Lock()
	defer s.decoding.Unlock()
	img, err := Inspect(data)
	if err != nil {
		return sessions.Attachment{}, err
	}
	a := sessions.Attachment{
		Type: "image", Name: sessions.Cut(name, sessions.NameLimit), MimeType: img.MimeType, Width: img.Width, Height: img.Height,
	}
	fitted, err := img.ForModel(mostSlices)
	if err != nil {
		return a, err
	}
	if fitted.Whole != nil {
		a.ModelBlobID, err = s.blobs.Put(fitted.Whole)
		if err != nil {
			return a, err
		}
	}
	for _, piece := range fitted.Slices {
		id, err := s.blobs.Put(piece)
		if err != nil {
			return a, err
		}
		a.SliceBlobIDs = append(a.SliceBlobIDs, id)
	}
	a.BlobID, err = s.blobs.Put(data)
	return a, err
}

// Load returns images in the form that a model gets.
func (s *Store) Load(attachments []sessions.Attachment) ([]agent.Image, error) {
	var loaded []agent.Image
	for _, a := range attachments {
		pictures := a.ModelBlobs()
		for i, id := range pictures {
			data, err := s.blobs.Get(id)
			if err != nil {
				return nil, fmt.Errorf("loading an image: %w", err)
			}
			image := agent.Image{MimeType: MimeType(data), Data: data}
			if i == 0 && len(pictures) > 1 {
				image.Caption = fmt.Sprintf("[The next %d pictures are overlapping slices, in order, of one image of %d × %d pixels.]",
					len(pictures), a.Width, a.Height)
			}
			loaded = append(loaded, image)
		}
	}
	return loaded, nil
}
