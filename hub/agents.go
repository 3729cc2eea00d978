package hub

import (
	"context"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"switchboard/internal/fault"
	"switchboard/internal/proc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// reportEvery is how often the same attempt is shown, so that a loop cannot fill a transcript.
const reportEvery = time.Minute

// origin tells whether a connection's caller is an agent, or anything else that a daemon started. Such a process
// runs as the user and can read the user's credential, but must not act as a person. It is safe for concurrent use.
type origin struct {
	local, remote netip.AddrPort

	once   sync.Once
	marker string
	err    error
}

func originOf(r *http.Request) *origin {
	o := &origin{}
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); ok {
		o.local = local.AddrPort()
	}
	o.remote, _ = netip.ParseAddrPort(r.RemoteAddr)
	return o
}

// declare takes the caller's own word that it carries a marker.
func (o *origin) declare(marker string) {
	if marker != "" {
		o.once.Do(func() { o.marker = marker })
	}
}

// find returns the caller's marker, which is "" for a person's program.
func (o *origin) find(ctx context.Context, h *Hub) (string, error) {
	o.once.Do(func() {
		// A team hub starts no programs.
		if h.Team {
			return
		}
		var started []proc.Identity
		started, o.err = h.Store.Processes(context.WithoutCancel(ctx))
		if o.err == nil {
			o.marker, o.err = proc.MarkerOfPeer(o.local, o.remote, started)
		}
	})
	return o.marker, o.err
}

// refuseAgent refuses a marked process every method that needs an operator, and shows the attempt.
func (s *Server) refuseAgent(ctx context.Context, from *origin, actor sessions.Actor, call protocol.Call) error {
	if !call.Role.Includes(sessions.Operator) {
		return nil
	}
	marker, err := from.find(ctx, s.Hub)
	if err != nil {
		return fault.Busy.Errorf("%s was not done, since its caller could not be told from an agent: %v", call.Name, err)
	}
	if marker == "" {
		return nil
	}
	if s.attempts.isNew(marker + " " + call.Name) {
		s.showAttempt(context.WithoutCancel(ctx), actor, call.Name, proc.Owner(marker), call.Target.SessionID)
	}
	return fault.Forbidden.Errorf("%s is for a person, and this process was started by an agent or by Switchboard, "+
		"so it may only read: ask the operator to do it", call.Name)
}

// showAttempt records an attempt in the first of the sessions that takes it.
func (s *Server) showAttempt(ctx context.Context, actor sessions.Actor, method string, sessionIDs ...string) {
	s.Log.Warn("refused a call from an agent's process", "method", method, "sessions", sessionIDs)
	for _, id := range sessionIDs {
		_, err := Call(ctx, s.Router, actor, protocol.AuditReport, protocol.AttemptParams{SessionID: id, Method: method})
		if err == nil {
			return
		}
	}
}

// attempts remembers when each attempt was last shown. It is safe for concurrent use.
type attempts struct {
	mu    sync.Mutex
	shown map[string]time.Time
}

func (a *attempts) isNew(key string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.shown, func(_ string, at time.Time) bool { return time.Since(at) > reportEvery })
	if _, recent := a.shown[key]; recent {
		return false
	}
	a.shown[key] = time.Now()
	return true
}
