package hub

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	imageLimit = 10 << 20
	// mirroredLimit is above any output or diff that one message of an agent can hold.
	mirroredLimit = 256 << 20
)

// authorize returns who sent a request, if they have the role. Their body may then take its time.
func (s *Server) authorize(w http.ResponseWriter, r *http.Request, role sessions.Role) (sessions.Actor, error) {
	actor, err := s.Auth.Authenticate(r.Context(), bearer(r), r.RemoteAddr)
	if err == nil && !actor.Role.Includes(role) {
		err = fault.Forbidden.Errorf("this needs the role %s, and this device has the role %s: ask an admin of the hub",
			role, actor.Role)
	}
	if err == nil {
		_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
	}
	return actor, err
}

func (s *Server) postBlob(w http.ResponseWriter, r *http.Request) {
	id, err := s.receiveBlob(w, r)
	if err != nil {
		writeError(w, err)
		return
	}
	writeJSON(w, http.StatusOK, map[string]string{"blobId": id})
}

func (s *Server) receiveBlob(w http.ResponseWriter, r *http.Request) (string, error) {
	if _, err := s.authorize(w, r, sessions.Operator); err != nil {
		return "", err
	}
	checkSize := func(size, limit int64) error {
		if size <= limit {
			return nil
		}
		// Many clients read no answer until they have sent everything.
		_, _ = io.CopyN(io.Discard, r.Body, 2*sessions.FileLimit)
		return fault.TooLarge.Errorf("the file is past the limit of %d MiB: make it smaller", limit>>20)
	}
	store := func(limit int64) (string, error) {
		if err := checkSize(r.ContentLength, limit); err != nil {
			return "", err
		}
		return s.Blobs.PutFrom(io.LimitReader(r.Body, limit+1), func(_ string, size int64) error { return checkSize(size, limit) })
	}
	contentType := r.Header.Get("Content-Type")
	if strings.HasPrefix(contentType, "application/json") {
		id, err := store(sessions.ArchiveLimit)
		if err != nil {
			return "", err
		}
		return id, s.Store.MarkLoose(id)
	}
	if !strings.HasPrefix(contentType, "image/") {
		return store(sessions.FileLimit)
	}
	data, err := io.ReadAll(io.LimitReader(r.Body, imageLimit+1))
	err = cmp.Or(err, checkSize(int64(len(data)), imageLimit))
	if err == nil {
		err = s.CheckImage(data)
	}
	if err != nil {
		return "", err
	}
	return s.Blobs.Put(data)
}

// putBlob takes a blob that one of the sending machine's mirrored events refers to.
func (s *Server) putBlob(w http.ResponseWriter, r *http.Request) {
	actor, err := s.authorize(w, r, sessions.Machine)
	if err == nil {
		err = s.fleet.ReceiveBlob(r.Context(), actor.MachineID, r.PathValue("id"), io.LimitReader(r.Body, mirroredLimit))
	}
	if err != nil {
		writeError(w, err)
		return
	}
	writeJSON(w, http.StatusOK, protocol.None{})
}

// Blob opens a blob, waiting for one that is on its way from a joined machine.
func (r *Router) Blob(ctx context.Context, id string) (io.ReadCloser, error) {
	if r.Blobs.Lacks(id) {
		if err := r.fleet.AwaitBlob(ctx, id); err != nil {
			return nil, err
		}
	}
	return r.Blobs.File(id)
}

func (s *Server) openBlob(w http.ResponseWriter, r *http.Request, id string) (io.ReadSeekCloser, error) {
	actor, err := s.authorize(w, r, sessions.Viewer)
	switch {
	case actor.Role == sessions.Machine && s.fleet.Lent(actor.MachineID, id):
		err = nil
	case err == nil && s.Blobs.Lacks(id):
		err = s.fleet.AwaitBlob(r.Context(), id)
	}
	if err != nil {
		return nil, err
	}
	return s.Blobs.File(id)
}

func (s *Server) getBlob(w http.ResponseWriter, r *http.Request) {
	file, err := s.openBlob(w, r, r.PathValue("id"))
	if err != nil {
		writeError(w, err)
		return
	}
	defer func() { _ = file.Close() }()
	// A blob is an image or text, and never a page, whatever a tool put in it.
	start := make([]byte, 512)
	n, _ := io.ReadFull(file, start)
	kind := http.DetectContentType(start[:n])
	if !strings.HasPrefix(kind, "image/") {
		kind = "text/plain; charset=utf-8"
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
	w.Header().Set("Cache-Control", "private, max-age=31536000, immutable")
	http.ServeContent(w, r, "", time.Time{}, file)
}
