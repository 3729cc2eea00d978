package sessions

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"io"
	"iter"
	"maps"
	"slices"
)

// Source is an archive whose long lists are read as they are needed. Its own are not used.
type Source struct {
	Archive
	// Each can be gone through more than once.
	EachEntry       iter.Seq2[Entry, error]
	EachTurn        iter.Seq2[Turn, error]
	EachInteraction iter.Seq2[Interaction, error]
	// Blob opens one. If it is nil, the blobs are left out.
	Blob func(id string) (io.ReadCloser, error)
}

// Source returns an archive that is held whole as one.
func (a Archive) Source() Source {
	return Source{
		Archive: a, EachEntry: Each(a.Entries), EachTurn: Each(a.Turns), EachInteraction: Each(a.Interactions),
		Blob: func(id string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(a.Blobs[id])), nil },
	}
}

// Each returns a list in the form that a source has.
func Each[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// archiveWriter writes nothing more after its first error.
type archiveWriter struct {
	out   io.Writer
	err   error
	value bytes.Buffer
	blobs map[string]bool
}

func (w *archiveWriter) text(text string) {
	if w.err == nil {
		_, w.err = io.WriteString(w.out, text)
	}
}

// put writes a value after a text.
func (w *archiveWriter) put(before string, value any) {
	w.text(before)
	w.value.Reset()
	encoder := json.NewEncoder(&w.value)
	encoder.SetEscapeHTML(false)
	w.err = cmp.Or(w.err, encoder.Encode(value))
	if w.err == nil {
		_, w.err = w.out.Write(w.value.Bytes()[:w.value.Len()-1])
	}
}

func (w *archiveWriter) refer(ids []string) {
	for _, id := range ids {
		w.blobs[id] = true
	}
}

func putList[T any](w *archiveWriter, key string, items iter.Seq2[T, error], payload func(*T) Payload) {
	w.text(`,"` + key + `":[`)
	comma := ""
	for item, err := range items {
		if w.err = cmp.Or(w.err, err); w.err != nil {
			return
		}
		w.put(comma, &item)
		w.refer(payload(&item).Blobs())
		comma = ","
	}
	w.text("]")
}

// WriteJSON writes the archive as one would that held it whole.
func (s Source) WriteJSON(out io.Writer) error {
	w := &archiveWriter{out: out, blobs: map[string]bool{}}
	w.put(`{"format":`, s.Format)
	w.put(`,"session":`, s.Session)
	putList(w, "entries", s.EachEntry, func(e *Entry) Payload { return Payload{Entry: e} })
	putList(w, "turns", s.EachTurn, func(t *Turn) Payload { return Payload{Turn: t} })
	putList(w, "interactions", s.EachInteraction, func(i *Interaction) Payload { return Payload{Interaction: i} })
	w.put(`,"todos":`, s.Todos)
	w.put(`,"usage":`, s.Usage)
	if s.Team != nil {
		w.put(`,"team":`, s.Team)
	}
	if len(s.Members) > 0 {
		w.put(`,"members":`, s.Members)
	}
	if len(s.Cost) > 0 {
		w.put(`,"cost":`, s.Cost)
	}
	w.text(`,"blobs":{`)
	if s.Blob != nil {
		w.refer(Archive{Team: s.Team, Members: s.Members}.BlobIDs())
		s.putBlobs(w)
	}
	w.text("}}")
	return w.err
}

func (s Source) putBlobs(w *archiveWriter) {
	comma := ""
	for _, id := range slices.Sorted(maps.Keys(w.blobs)) {
		w.put(comma, id)
		w.text(`:"`)
		if w.err == nil {
			w.err = s.encodeBlob(w.out, id)
		}
		w.text(`"`)
		comma = ","
	}
}

func (s Source) encodeBlob(out io.Writer, id string) error {
	blob, err := s.Blob(id)
	if err != nil {
		return err
	}
	defer func() { _ = blob.Close() }()
	encoder := base64.NewEncoder(base64.StdEncoding, out)
	_, err = io.Copy(encoder, blob)
	return cmp.Or(err, encoder.Close())
}
