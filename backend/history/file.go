package history

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"slices"

	"golang.org/x/text/encoding/unicode"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
)

// An export is read several times, an item at a time, and never held.

func scan(file io.ReadSeeker, v sessions.Visitor) error {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := sessions.ScanArchive(file, v)
	return err
}

// contentID returns the blob id that an export had before an editor laid it out anew.
func contentID(file io.Reader) (string, error) {
	sum := sha256.New()
	in, out := bufio.NewReader(unicode.UTF8BOM.NewDecoder().Reader(file)), bufio.NewWriter(sum)
	inText, escaped := false, false
	for {
		c, err := in.ReadByte()
		if err == io.EOF {
			break
		}
		if err != nil {
			return "", err
		}
		if inText || c > ' ' {
			// Nothing that is written to a hash fails.
			_ = out.WriteByte(c)
		}
		inText = inText != (c == '"' && !escaped)
		escaped = c == '\\' && !escaped
	}
	err := out.Flush()
	return hex.EncodeToString(sum.Sum(nil)), err
}

// surveyed is what a first reading finds in a sound export.
type surveyed struct {
	archive sessions.Archive
	// withImage has a prompt with an image, if there is one.
	withImage []sessions.Entry
	// referred has the blobs that it refers to, and carried whether each that it has is sound.
	referred, carried map[string]bool
}

func survey(file io.ReadSeeker) (found surveyed, err error) {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return found, err
	}
	found.referred = map[string]bool{}
	found.carried = map[string]bool{}
	refer := func(ids []string) error {
		for _, id := range ids {
			found.referred[id] = true
		}
		return nil
	}
	found.archive, err = sessions.CheckArchive(file, sessions.Visitor{
		Entry: func(e sessions.Entry) error {
			if e.Kind == sessions.UserEntry && len(e.Attachments) > 0 {
				found.withImage = []sessions.Entry{e}
			}
			return refer(sessions.Payload{Entry: &e}.Blobs())
		},
		Turn:        func(t sessions.Turn) error { return refer(sessions.Payload{Turn: &t}.Blobs()) },
		Interaction: func(i sessions.Interaction) error { return refer(sessions.Payload{Interaction: &i}.Blobs()) },
		Blob: func(id string, data []byte) error {
			found.carried[id] = blobs.ID(data) == id
			return nil
		},
	})
	if err != nil {
		return found, err
	}
	return found, refer(found.archive.BlobIDs())
}

// storeBlobs stores nothing unless every blob is right.
func (h *History) storeBlobs(file io.ReadSeeker, found surveyed) error {
	for _, id := range slices.Sorted(maps.Keys(found.referred)) {
		if isSound, inFile := found.carried[id]; !isSound && (inFile || !h.Blobs.Claim(id)) {
			return fault.Invalid.Errorf("nothing was imported, because the image or output %.64q is damaged or missing", id)
		}
	}
	if len(found.carried) == 0 {
		return nil
	}
	return scan(file, sessions.Visitor{Blob: func(id string, data []byte) (err error) {
		if found.referred[id] {
			_, err = h.Blobs.Put(data)
		}
		return err
	}})
}
