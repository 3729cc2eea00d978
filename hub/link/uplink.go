package link

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"time"

	"switchboard/backend/rules"
	"switchboard/hub"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

// uplink keeps this machine connected to one hub.
type uplink struct {
	membership
	hub    *hub.Hub
	rules  *rules.Book
	run    string
	cancel context.CancelFunc
	// opened is closed when it first comes online, and done when it has stopped trying.
	opened, done chan struct{}
	markOpened   func()
	// acknowledged holds the seq at which each mirror was last known to end, by session id.
	acknowledged sync.Map

	mu sync.Mutex
	// problem is "" while it is online.
	problem string
	// level is open for as long as the hub has all that there is.
	level <-chan struct{}
	// conn is its last connection, if it has had one.
	conn *client.Connection
}

func (u *Uplinks) dial(m membership) *uplink {
	ctx, cancel := context.WithCancel(context.Background())
	l := &uplink{membership: m, hub: u.hub, rules: u.rules, run: u.run, cancel: cancel, opened: make(chan struct{}), done: make(chan struct{}), problem: "connecting"}
	l.markOpened = sync.OnceFunc(func() { close(l.opened) })
	go l.keepUp(ctx)
	return l
}

func (l *uplink) close() {
	l.cancel()
	<-l.done
}

// lagging reports whether the hub is connected, and lacks something.
func (l *uplink) lagging() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-l.level:
		return l.problem == ""
	default:
		return false
	}
}

func (l *uplink) describe() JoinedHub {
	l.mu.Lock()
	defer l.mu.Unlock()
	return JoinedHub{
		ID: l.Remote.HubID, Name: l.Remote.Hub, URL: l.Remote.Origin, AllowDirs: l.AllowDirs, MaxRole: l.MaxRole, Profile: l.Profile,
		Online: l.problem == "", Problem: l.problem,
	}
}

func (l *uplink) report(problem string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if problem != l.problem {
		l.hub.Log.Info("the link to a hub has changed", "hub", l.Remote.Hub, "online", problem == "", "problem", problem)
	}
	l.problem = problem
}

// keepUp tries for ever, unless the hub has taken the credential away or refuses this daemon.
func (l *uplink) keepUp(ctx context.Context) {
	defer close(l.done)
	var backoff client.Backoff
	for {
		err := l.connect(ctx, func(until <-chan struct{}) {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.level, backoff = until, client.Backoff{}
		})
		if fault.KindOf(err) == fault.Unauthorized {
			l.dropRules()
			l.report("the hub has revoked or forgotten this machine: join it again with a new link, or run `switchboard leave`")
			return
		}
		if ctx.Err() == nil {
			l.report(err.Error())
		}
		// A copy that went on trying would take the original's place at its next restart.
		if fault.KindOf(err) == fault.Invalid {
			return
		}
		if backoff.Wait(ctx) != nil {
			return
		}
	}
}

// connect serves one connection until it ends. It calls level whenever the hub has all that there is,
// with a channel that is closed when that is no longer so.
func (l *uplink) connect(ctx context.Context, level func(until <-chan struct{})) error {
	takeRules := l.rulesTaker()
	conn, err := client.Connect(ctx, l.Remote.Locate, func(r *jsonrpc.Request) { l.handle(r, takeRules) })
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Peer.Close)()
	self := l.hub.Self()
	var mirrored OpenResult
	if err := conn.Call(ctx, "link/open", OpenParams{self.Name, self.Version, self.HomeDir, l.run, l.MaxRole, l.AllowDirs, l.Profile, time.Now().UTC()}, &mirrored); err != nil {
		return err
	}
	if err := takeRules(mirrored.Rules); err != nil {
		return err
	}
	p := newPusher(l, conn)
	if err := p.reconcile(conn.Context(), mirrored); err != nil {
		return err
	}
	l.mu.Lock()
	l.conn = conn
	l.mu.Unlock()
	l.report("")
	l.markOpened()
	var uploads sync.WaitGroup
	uploads.Go(func() { p.uploads.run(conn.Context()) })
	defer uploads.Wait()
	defer conn.Peer.Close()
	return p.run(conn.Context(), level)
}

// subscribed asks the hub which of some sessions its clients have open. One that cannot say may have any.
func (l *uplink) subscribed(ctx context.Context, among []sessions.Session) []string {
	var asked, open SessionIDs
	for _, s := range among {
		if l.sees(s.Origin()) {
			asked.SessionIDs = append(asked.SessionIDs, s.ID)
		}
	}
	l.mu.Lock()
	conn := l.conn
	l.mu.Unlock()
	if conn == nil || conn.Call(ctx, "link/subscribed", asked, &open) != nil {
		return asked.SessionIDs
	}
	return open.SessionIDs
}

// sees reports whether the hub may know of a session in this folder.
func (l *uplink) sees(folder string) bool { return sessions.Actor{Dirs: l.AllowDirs}.Sees(folder) }

func (l *uplink) handle(r *jsonrpc.Request, takeRules func(rules.Set) error) {
	switch r.Method {
	case methodPing:
		r.Reply(hub.None{}, nil)
	case methodRules:
		r.Go(func(context.Context) {
			var set rules.Set
			err := json.Unmarshal(r.Params, &set)
			if err == nil {
				err = takeRules(set)
			}
			r.Reply(hub.None{}, err)
		})
	case methodCall:
		r.Go(func(ctx context.Context) { r.Reply(l.serve(ctx, r.Params)) })
	default:
		r.Reply(nil, jsonrpc.MethodNotFound(r.Method))
	}
}

// serve runs a call of the hub's, with no more rights than this machine granted when it joined.
func (l *uplink) serve(ctx context.Context, raw json.RawMessage) (done outcome, _ error) {
	var c call
	if err := json.Unmarshal(raw, &c); err != nil {
		return done, fault.Invalid.Errorf("the call is not valid: %v", err)
	}
	if c.Actor.Dirs = l.AllowDirs; c.Actor.Role.Includes(l.MaxRole) {
		c.Actor.Role = l.MaxRole
	}
	c.Actor.Profiles, c.Actor.Remote = append(c.Actor.Profiles, strings.Fields(l.Profile)...), true
	for _, id := range c.Blobs {
		if l.hub.Blobs.Lacks(id) && c.Actor.Role.Includes(sessions.Operator) {
			if err := l.fetch(ctx, id); err != nil {
				return done, err
			}
		}
	}
	result, err := l.hub.RunFor(ctx, c.Actor, c.Method, c.Params)
	if err == nil {
		done.Result, err = jsonrpc.Marshal(result)
	}
	if err != nil {
		return done, err
	}
	var made struct{ Session struct{ ID string } }
	// A result of another shape names no session.
	_ = json.Unmarshal(done.Result, &made)
	if done.SessionID = made.Session.ID; done.SessionID == "" {
		done.SessionID = hub.TargetOf(c.Params).SessionID
	}
	done.Seq, _, _ = l.hub.Store.Tip(ctx, done.SessionID)
	return done, nil
}

func (l *uplink) fetch(ctx context.Context, blobID string) error {
	ctx, cancel := context.WithTimeout(ctx, blobTime)
	defer cancel()
	data, err := l.Remote.Endpoint().Request(ctx, http.MethodGet, "/blobs/"+blobID, "", nil)
	if err != nil {
		return fault.Busy.Errorf("a file did not reach %s, so nothing was done: send it again (%v)", l.hub.Self().Name, err)
	}
	// It is stored under the hash of what came, so wrong bytes leave the call without its blob.
	_, err = l.hub.Blobs.Put(data)
	return err
}
