package link

import (
	"context"
	"sync"
	"time"

	"switchboard/backend/rules"
	"switchboard/hub"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// connecting is the problem of a link whose first attempt has not ended.
const connecting = "connecting"

// uplink keeps this machine connected to one hub.
type uplink struct {
	membership
	hub    *hub.Router
	rules  *rules.Book
	tails  *tails
	run    string
	cancel context.CancelFunc
	// opened is closed when it first comes online, and done when it has stopped trying.
	opened, done chan struct{}
	markOpened   func()
	// acknowledged holds the seq at which each mirror was last known to end, by session id.
	acknowledged sync.Map
	// hearing lets one change be made at a time to what the hub has said of revocations.
	hearing sync.Mutex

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
	l := &uplink{
		membership: m, hub: u.hub, rules: u.rules, tails: u.tails, run: u.run, cancel: cancel,
		opened: make(chan struct{}), done: make(chan struct{}), problem: connecting,
	}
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

func (l *uplink) describe() protocol.JoinedHub {
	l.mu.Lock()
	defer l.mu.Unlock()
	return protocol.JoinedHub{
		ID: l.Remote.HubID, Name: l.Remote.Hub, URL: l.Remote.Origin, AllowDirs: l.AllowDirs, MaxRole: l.MaxRole, Profile: l.Profile,
		Terminals: l.Terminals, Online: l.problem == "", Problem: l.problem,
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
			if err := l.changeStanding(func(heard *standing) { heard.MachineRevoked = true }); err != nil {
				l.hub.Log.Error("it was not recorded that a hub has revoked this machine", "hub", l.Remote.Hub, "error", err)
			}
			l.report("the hub has revoked or forgotten this machine: join it again with a new link, or leave it (`switchboard leave`)")
			return
		}
		if ctx.Err() == nil {
			l.report(fault.Text(err))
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
	answering := &callee{uplink: l, takeRules: l.rulesTaker()}
	conn, err := client.Connect(ctx, l.Remote.Locate, answering.handle)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Peer.Close)()
	conn.AllowStreams(true, l.hub.ServeOwnStream)
	answering.routes.Store(new(blobRoutes(conn)))
	self := l.hub.Self()
	mirrored, err := client.Call(ctx, conn, protocol.LinkOpen, protocol.OpenParams{
		Name: self.Name, Version: self.Version, HomeDir: self.HomeDir, Run: l.run,
		MaxRole: l.MaxRole, AllowDirs: l.AllowDirs, Profile: l.Profile, Time: time.Now().UTC(),
	})
	if err != nil {
		return err
	}
	if err := answering.takeRules(mirrored.Rules); err != nil {
		return err
	}
	if err := l.takeRevoked(mirrored.RevokedDevices); err != nil {
		return err
	}
	commits, leave := l.tails.follow()
	defer leave()
	p := newPusher(l, conn, commits)
	if err := p.reconcile(conn.Context(), mirrored); err != nil {
		return err
	}
	l.mu.Lock()
	l.conn = conn
	l.mu.Unlock()
	l.report("")
	l.markOpened()
	var beside sync.WaitGroup
	beside.Go(func() { p.uploads.run(conn.Context()) })
	// The answer says where phones reach the hub, which may be away when a link to it is next needed.
	beside.Go(func() { l.askWhatWasRead(conn.Context(), nil) })
	defer beside.Wait()
	defer conn.Peer.Close()
	return p.run(conn.Context(), level)
}

// subscribed asks the hub which of some sessions its clients have open. One that cannot say may have any.
func (l *uplink) subscribed(ctx context.Context, among []sessions.Session) []string {
	var asked protocol.SessionIDs
	for _, s := range among {
		if l.sees(s.Origin()) {
			asked.SessionIDs = append(asked.SessionIDs, s.ID)
		}
	}
	l.mu.Lock()
	conn := l.conn
	l.mu.Unlock()
	if conn == nil {
		return asked.SessionIDs
	}
	open, err := client.Call(ctx, conn, protocol.LinkSubscribed, asked)
	if err != nil {
		return asked.SessionIDs
	}
	return open.SessionIDs
}

// sees reports whether the hub may know of a session in this folder.
func (l *uplink) sees(folder string) bool { return sessions.Allowed(l.AllowDirs, folder) }
