package images

import (
	"fmt"
	"sync"

	"switchboard/backend/agent"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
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

// Put stores a picture, and copies that are fit for a model if the picture is not.
func (s *Store) Put(name string, data []byte) (sessions.Attachment, error) {
	return s.put(name, data, sliceLimit)
}

// PutAmong is Put for one of a prompt's images, of which there are count.
func (s *Store) PutAmong(count int, name string, data []byte) (sessions.Attachment, error) {
	return s.put(name, data, min(sliceLimit, promptSlices/count))
}

// Keep stores a picture that is only shown, and so may be an SVG image.
func (s *Store) Keep(name string, data []byte) (sessions.Attachment, error) {
	inspect := Inspect
	if MimeType(data) == "" {
		inspect = inspectSVG
	}
	img, err := inspect(data)
	if err != nil {
		return sessions.Attachment{}, err
	}
	a := img.attachment(name)
	a.BlobID, err = s.blobs.Put(data)
	return a, err
}

func (img Image) attachment(name string) sessions.Attachment {
	return sessions.Attachment{
		Type: sessions.ImageAttachment, Name: sessions.Cut(name, sessions.NameLimit),
		MimeType: img.MimeType, Width: img.Width, Height: img.Height,
	}
}

func (s *Store) put(name string, data []byte, mostSlices int) (sessions.Attachment, error) {
	s.decoding.Lock()
	defer s.decoding.Unlock()
	img, err := Inspect(data)
	if err != nil {
		return sessions.Attachment{}, err
	}
	a := img.attachment(name)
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

// Load returns the images among some attachments in the form that a model gets.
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
