package hub

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Site says under which names a listener is reached.
type Site struct {
	// Origins are such as "https://hub.example:7433". Their hosts are the only ones answered.
	Origins []string
	// Tunnels also admits any port of loopback, where the near end of an SSH tunnel is.
	Tunnels bool
	// Proxied says that its callers are on other machines, even those that come from loopback.
	Proxied bool
}

// admits checks a request's Host and Origin. A page of any site can send requests to an address
// that its reader can reach, and by DNS rebinding read the answers.
func (s Site) admits(r *http.Request) error {
	host, origin := strings.ToLower(r.Host), r.Header.Get("Origin")
	origins := append(invite.WindowOrigins(), s.Origins...)
	if name, _, _ := net.SplitHostPort(host); s.Tunnels && invite.IsLoopback(name) {
		origins = append(origins, "http://"+host, "https://"+host)
	} else if !slices.Contains(s.Origins, "http://"+host) && !slices.Contains(s.Origins, "https://"+host) {
		return fault.Forbidden.Errorf("this hub does not answer under the name %.100q: if it should, give that as its address for others, "+
			"or start it with `switchboard serve --advertise`", r.Host)
	}
	if origin != "" && !slices.Contains(origins, origin) {
		return fault.Forbidden.Errorf("this hub does not answer pages from %.100q", origin)
	}
	return nil
}

func (s *Server) handler(site Site) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", s.stored(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") }))
	mux.HandleFunc("GET /metrics", s.stored(s.serveMetrics))
	mux.HandleFunc("GET /ws", func(w http.ResponseWriter, r *http.Request) { s.serveSocket(w, r, site) })
	mux.HandleFunc("POST /redeem", s.stored(s.redeem))
	mux.HandleFunc("POST /blobs", s.stored(s.postBlob))
	mux.HandleFunc("PUT /blobs/{id}", s.stored(s.putBlob))
	mux.HandleFunc("GET /blobs/{id}", s.stored(s.getBlob))
	mux.HandleFunc("GET /", s.serveUI)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength != 0 {
			// The server's own deadline ends with the header, and it waits for a body even where nobody reads that.
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(strangerTime))
		}
		header, origin := w.Header(), r.Header.Get("Origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Vary", "Origin")
		if err := site.admits(r); err != nil {
			writeError(w, err)
			return
		}
		if origin != "" {
			header.Set("Access-Control-Allow-Origin", origin)
		}
		if r.Method == http.MethodOptions {
			header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
			header.Set("Access-Control-Allow-Methods", "GET, POST")
			header.Set("Access-Control-Max-Age", "600")
			w.WriteHeader(http.StatusNoContent)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// stored refuses a request while the database is down.
func (s *Server) stored(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := s.outage(); err != nil {
			writeError(w, err)
			return
		}
		serve(w, r)
	}
}

func (s *Server) serveUI(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", s.CSP)
	w.Header().Set("Cache-Control", "no-cache")
	if strings.HasPrefix(r.URL.Path, "/assets/") {
		// Their names hold a hash of their content.
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	http.FileServerFS(s.UI).ServeHTTP(w, r)
}

// redeem takes a browser's request, which has no body, as one for a device called "browser".
func (s *Server) redeem(w http.ResponseWriter, r *http.Request) {
	request := invite.Request{Protocol: protocol.Version, Name: "browser"}
	err := json.NewDecoder(io.LimitReader(r.Body, strangerBytes)).Decode(&request)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		writeError(w, fault.Invalid.Errorf("the request is not valid: %v", err))
	case request.Protocol != protocol.Version:
		writeError(w, otherProtocol(request.Protocol))
	case request.MachineID == s.MachineID:
		writeError(w, fault.Invalid.Errorf("this link is from this very machine, or from one that it is a copy of: "+
			"use it on another, with a home folder of its own"))
	default:
		// A device on a machine of the same name must not pass for this one's owner.
		if request.MachineID == "" && strings.EqualFold(request.Name, s.Self().Name) {
			request.Name = sessions.Cut(request.Name, 62) + "-2"
		}
		token, device, err := s.Auth.Redeem(bearer(r), request.Name, request.MachineID, r.RemoteAddr)
		if err != nil {
			writeError(w, err)
			return
		}
		s.MachinesChanged()
		writeJSON(w, http.StatusOK, invite.Grant{Token: token, Role: device.Role, Device: device.Name, Hub: s.Self().Name, HubID: s.MachineID})
	}
}

func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return token
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	// The only failure is a client that has gone.
	_ = json.NewEncoder(w).Encode(body)
}

func writeError(w http.ResponseWriter, err error) {
	status := map[fault.Kind]int{
		fault.Invalid: http.StatusBadRequest, fault.Unsupported: http.StatusBadRequest,
		fault.Unauthorized: http.StatusUnauthorized, fault.Forbidden: http.StatusForbidden,
		fault.NotFound: http.StatusNotFound, fault.TooLarge: http.StatusRequestEntityTooLarge,
		fault.Busy: http.StatusTooManyRequests, fault.MachineOffline: http.StatusServiceUnavailable,
	}[fault.KindOf(err)]
	writeJSON(w, cmp.Or(status, http.StatusInternalServerError), jsonrpc.ErrorOf(err))
}
