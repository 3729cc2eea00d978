package link

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"switchboard/backend/rules"
	"switchboard/backend/workspace"
	"switchboard/hub"
	"switchboard/hub/client"
	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/internal/setting"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	joinedSetting = "joined hubs"
	joinTime      = 20 * time.Second
	partingTime   = 2 * time.Second
	leaveTime     = 5 * time.Second
)

// membership is what is kept of a joined hub.
type membership struct {
	Remote    client.Remote `json:"remote"`
	AllowDirs []string      `json:"allowDirs"`
	MaxRole   sessions.Role `json:"maxRole"`
	Profile   string        `json:"profile,omitempty"`
	Terminals bool          `json:"terminals,omitempty"`
}

// Uplinks is the hubs that this machine has joined. It is safe for concurrent use.
type Uplinks struct {
	hub   *hub.Router
	rules *rules.Book
	tails *tails
	run   string

	// changing lets one join or leave run at a time.
	changing sync.Mutex
	closed   bool

	mu    sync.Mutex
	links []*uplink
}

// NewUplinks returns links that are not yet started. The caller must call Close.
func NewUplinks(h *hub.Router, book *rules.Book) *Uplinks {
	return &Uplinks{hub: h, rules: book, tails: listenTo(h.Store), run: rand.Text()}
}

// Start dials every hub that this machine has joined. It is called once the hub has its methods.
func (u *Uplinks) Start(ctx context.Context) error {
	u.changing.Lock()
	defer u.changing.Unlock()
	var kept []membership
	text, err := u.hub.Store.Setting(ctx, joinedSetting)
	if err == nil {
		err = json.Unmarshal([]byte(cmp.Or(text, "[]")), &kept)
	}
	if err != nil {
		return fmt.Errorf("reading the joined hubs: %w", err)
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	var ids []string
	for _, m := range kept {
		ids = append(ids, m.Remote.HubID)
	}
	// A crash may have come between leaving a hub and dropping its rules.
	if err := u.rules.KeepHubs(func(id string) bool { return slices.Contains(ids, id) }); err != nil {
		return err
	}
	for _, m := range kept {
		u.links = append(u.links, u.dial(m))
	}
	return nil
}

// Close ends every link, after a moment in which its hub can learn how the last turns ended.
func (u *Uplinks) Close() {
	u.changing.Lock()
	defer u.changing.Unlock()
	u.closed = true
	deadline := time.Now().Add(partingTime)
	for _, link := range u.current() {
		for link.lagging() && time.Now().Before(deadline) {
			time.Sleep(5 * time.Millisecond)
		}
		link.close()
	}
}

func (u *Uplinks) current() []*uplink {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Clone(u.links)
}

// List describes the joined hubs.
func (u *Uplinks) List() []protocol.JoinedHub {
	hubs := []protocol.JoinedHub{}
	for _, link := range u.current() {
		hubs = append(hubs, link.describe())
	}
	return hubs
}

// InUse returns the ids of those of this machine's sessions that a client may have open, here or on a joined hub.
func (u *Uplinks) InUse(ctx context.Context, among []sessions.Session) (ids []string) {
	for _, link := range u.current() {
		ids = append(ids, link.subscribed(ctx, among)...)
	}
	for _, s := range among {
		ids = append(ids, u.hub.Subscribed([]string{s.ID})...)
	}
	return ids
}

// replace drops the link to a hub, and adds one if next is set. The caller holds changing.
func (u *Uplinks) replace(hubID string, next *membership) (added *uplink, _ error) {
	var links, dropped []*uplink
	kept := []membership{}
	for _, link := range u.current() {
		if link.Remote.HubID == hubID {
			dropped = append(dropped, link)
		} else {
			links, kept = append(links, link), append(kept, link.membership)
		}
	}
	if next != nil {
		kept = append(kept, *next)
	}
	text, _ := json.Marshal(kept)
	if err := u.hub.Store.SetSetting(joinedSetting, string(text)); err != nil {
		return nil, err
	}
	for _, link := range dropped {
		link.close()
		// With the same credential it is the same membership, and the hub's rules must hold without a gap.
		if next == nil || next.Remote != link.Remote {
			link.dropRules()
		}
	}
	if next != nil {
		added = u.dial(*next)
		links = append(links, added)
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.links = links
	return added, nil
}

// Join redeems a link and waits until the hub has this machine online.
func (u *Uplinks) Join(ctx context.Context, _ sessions.Actor, p protocol.JoinParams) (protocol.JoinedHub, error) {
	added, err := u.redeem(ctx, p)
	if err != nil {
		return protocol.JoinedHub{}, err
	}
	select {
	case <-added.opened:
		return added.describe(), nil
	case <-added.done:
	case <-time.After(joinTime):
	case <-ctx.Done():
	}
	return protocol.JoinedHub{}, fmt.Errorf("this machine has joined %s, but its link is not up (%s). "+
		"The Machines page and `switchboard status` show how it goes, and Leave or `switchboard leave` undoes it",
		added.Remote.Hub, added.describe().Problem)
}

func (u *Uplinks) redeem(ctx context.Context, p protocol.JoinParams) (*uplink, error) {
	link, err := invite.Parse(p.Link)
	if err != nil {
		return nil, err
	}
	m := membership{AllowDirs: []string{}, MaxRole: cmp.Or(p.MaxRole, sessions.Admin), Profile: p.Profile, Terminals: !p.NoTerminals}
	if !m.MaxRole.Includes(sessions.Viewer) {
		return nil, fault.Invalid.Errorf("the role that a hub gets here must be viewer, operator or admin")
	}
	for _, path := range p.AllowDirs {
		dir, err := workspace.Resolve(path)
		if err != nil {
			return nil, err
		}
		m.AllowDirs = append(m.AllowDirs, dir)
	}
	u.changing.Lock()
	defer u.changing.Unlock()
	if u.closed {
		return nil, fault.Busy.Errorf("the daemon is stopping: try again once it is back")
	}
	name := cmp.Or(p.Name, u.hub.Self().Name)
	// A credential that the hub has issued must be kept, even if the caller goes.
	m.Remote, err = client.Redeem(context.WithoutCancel(ctx), link, name, u.hub.MachineID, p.Insecure)
	if err != nil {
		return nil, err
	}
	if err := u.hub.Rename(name); err != nil {
		u.hub.Log.Warn("this machine keeps its name", "error", err)
	}
	return u.replace(m.Remote.HubID, &m)
}

// named finds a joined hub by its name or id, or with neither the only one.
func (u *Uplinks) named(hub string) (*uplink, error) {
	var names []string
	matches := slices.DeleteFunc(u.current(), func(link *uplink) bool {
		names = append(names, link.Remote.Hub+" ("+link.Remote.HubID+")")
		return hub != "" && hub != link.Remote.HubID && !strings.EqualFold(hub, link.Remote.Hub)
	})
	switch {
	case len(names) == 0:
		return nil, fault.NotFound.Errorf("this machine has joined no hub")
	case len(matches) != 1:
		return nil, fault.Invalid.Errorf("name one of the hubs that this machine has joined: %s", strings.Join(names, ", "))
	}
	return matches[0], nil
}

// SetTerminals gives or refuses a hub terminals.
func (u *Uplinks) SetTerminals(_ context.Context, _ sessions.Actor, p protocol.SetTerminalsParams) (none protocol.JoinedHub, _ error) {
	u.changing.Lock()
	defer u.changing.Unlock()
	if u.closed {
		return none, fault.Busy.Errorf("the daemon is stopping: try again once it is back")
	}
	link, err := u.named(p.Hub)
	if err == nil && link.Terminals != p.Allowed {
		changed := link.membership
		changed.Terminals = p.Allowed
		link, err = u.replace(changed.Remote.HubID, &changed)
	}
	if err != nil {
		return none, err
	}
	return link.describe(), nil
}

// Leave ends the link to a hub for good.
func (u *Uplinks) Leave(ctx context.Context, _ sessions.Actor, p protocol.LeaveParams) (protocol.LeaveResult, error) {
	u.changing.Lock()
	defer u.changing.Unlock()
	link, err := u.named(p.Hub)
	if err != nil {
		return protocol.LeaveResult{}, err
	}
	remote := link.Remote
	var heard standing
	if err := setting.Load(ctx, u.hub.Store, link.standingSetting(), &heard); err != nil {
		return protocol.LeaveResult{}, err
	}
	if _, err := u.replace(remote.HubID, nil); err != nil {
		return protocol.LeaveResult{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, leaveTime)
	defer cancel()
	// The hub cuts the connection as it drops the credential, so only a second try shows that it has.
	conn, err := client.Connect(ctx, remote.Locate, nil)
	if err == nil {
		_, _ = client.Call(ctx, conn, protocol.LinkClose, protocol.CloseParams{Run: u.run})
		conn.Close()
		conn, err = client.Connect(ctx, remote.Locate, nil)
		if err == nil {
			conn.Close()
		}
	}
	return protocol.LeaveResult{Hub: remote.Hub, Told: heard.MachineRevoked || fault.KindOf(err) == fault.Unauthorized}, nil
}
