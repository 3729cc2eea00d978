package hub

import (
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

const (
	uploadLimit = 10 << 20
	// mirroredLimit is above any output or diff that one message of an agent can hold.
	mirroredLimit = 256 << 20
)

// authorize returns who sent a request, if they have the role. Their body may then take its time.
func (h *Hub) authorize(w http.ResponseWriter, r *http.Request, role sessions.Role) (sessions.Actor, error) {
	actor, err := h.Auth.Authenticate(r.Context(), bearer(r), r.RemoteAddr)
	if err == nil && !actor.Role.Includes(role) {
		err = forbidden("this", role, actor)
	}
	if err == nil {
		_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
	}
	return actor, err
}

func (h *Hub) postBlob(w http.ResponseWriter, r *http.Request) {
	id, err := h.receiveBlob(w, r)
	if err != nil {
		writeError(w, err)
		return
	}
	writeJSON(w, http.StatusOK, map[string]string{"blobId": id})
}

func (h *Hub) receiveBlob(w http.ResponseWriter, r *http.Request) (string, error) {
	if _, err := h.authorize(w, r, sessions.Operator); err != nil {
		return "", err
	}
	limit := uploadLimit
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		limit = sessions.ArchiveLimit
	}
	data, err := io.ReadAll(io.LimitReader(r.Body, int64(limit)+1))
	if len(data) > limit {
		// Many clients read no answer until they have sent everything.
		_, _ = io.CopyN(io.Discard, r.Body, 5*uploadLimit)
		return "", fault.TooLarge.Errorf("the file is past the limit of %d MiB: make it smaller", limit>>20)
	}
	if err == nil && strings.HasPrefix(r.Header.Get("Content-Type"), "image/") {
		err = h.CheckImage(data)
	}
	if err != nil {
		return "", err
	}
	return h.Blobs.Put(data)
}

// putBlob takes a blob that one of the sending machine's mirrored events refers to.
func (h *Hub) putBlob(w http.ResponseWriter, r *http.Request) {
	actor, err := h.authorize(w, r, sessions.Machine)
	if err == nil {
		err = h.Fleet.ReceiveBlob(r.Context(), actor.MachineID, r.PathValue("id"), io.LimitReader(r.Body, mirroredLimit))
	}
	if err != nil {
		writeError(w, err)
		return
	}
	writeJSON(w, http.StatusOK, None{})
}

// Blob reads a blob, waiting for one that is on its way from a joined machine.
func (h *Hub) Blob(ctx context.Context, id string) ([]byte, error) {
	if h.Blobs.Lacks(id) {
		if err := h.Fleet.AwaitBlob(ctx, id); err != nil {
			return nil, err
		}
	}
	return h.Blobs.Get(id)
}

func (h *Hub) openBlob(w http.ResponseWriter, r *http.Request, id string) (io.ReadSeekCloser, error) {
	actor, err := h.authorize(w, r, sessions.Viewer)
	switch {
	case actor.Role == sessions.Machine && h.Fleet.Lent(actor.MachineID, id):
		err = nil
	case err == nil && h.Blobs.Lacks(id):
		err = h.Fleet.AwaitBlob(r.Context(), id)
	}
	if err != nil {
		return nil, err
	}
	return h.Blobs.File(id)
}

func (h *Hub) getBlob(w http.ResponseWriter, r *http.Request) {
	file, err := h.openBlob(w, r, r.PathValue("id"))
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
