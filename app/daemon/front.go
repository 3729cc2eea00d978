package daemon

import (
	"context"
	"net"
	"os"
	"time"

	"switchboard/app/homedir"
	"switchboard/backend/attention"
	"switchboard/backend/images"
	"switchboard/backend/rules"
	"switchboard/frontend"
	"switchboard/hub"
	"switchboard/hub/api"
	"switchboard/hub/auth"
	"switchboard/hub/link"
	"switchboard/hub/network"
	"switchboard/hub/phone"
	"switchboard/hub/preview"
	"switchboard/hub/push"
	"switchboard/hub/restart"
	"switchboard/internal/durable"
	"switchboard/internal/version"
	"switchboard/sessions/blobs"
)

// base is the parts that every daemon has, and that call no handler.
type base struct {
	hub      *hub.Hub
	rules    *rules.Book
	fleet    *link.Fleet
	network  *network.Listener
	phone    *phone.Access
	inbox    *attention.Inbox
	push     *push.Pusher
	loopback net.Listener
}

// newBase makes each part from those before it. None answers yet. The caller must call close.
func (d *daemon) newBase(ctx context.Context, files durable.Files, members auth.Members) (*base, error) {
	book, err := rules.Open(ctx, d.store)
	if err != nil {
		return nil, err
	}
	core := hub.New(hub.Options{
		MachineID: d.machineID, Team: d.postgres != nil, Version: version.Current, Store: d.store, Blobs: blobs.New(files),
		OwnerToken: d.token, Members: members, Log: d.Log, CheckImage: checkImage,
	}, d.Name)
	listener := network.New(core, string(d.home), files, d.Network.Or(d.config.Network))
	access := phone.New(core, files, listener)
	inbox := attention.NewInbox(d.store, d.machineID, d.Log)
	pusher, err := push.New(ctx, push.Options{Store: d.store, Inbox: inbox, Address: access.URL, Transport: d.PushTransport})
	if err != nil {
		return nil, err
	}
	loopback, err := core.Listen("127.0.0.1:0", "port")
	if err != nil {
		return nil, err
	}
	return &base{
		hub: core, rules: book, fleet: link.NewFleet(core, book, files), loopback: loopback,
		network: listener, phone: access, inbox: inbox, push: pusher,
	}, nil
}

func checkImage(data []byte) error {
	_, err := images.Inspect(data)
	return err
}

func (b *base) close() {
	_ = b.loopback.Close()
	b.fleet.Wait()
}

func (b *base) address() string { return b.loopback.Addr().String() }

func (b *base) socketURL() string { return "ws://" + b.address() + "/ws" }

func (d *daemon) local(b *base) api.Local {
	return api.Local{Hub: b.hub, Rules: b.rules, ClaudeSettings: d.config.agents().ClaudeSettings()}
}

// front is the parts that take calls, from clients and from the hubs that this machine has joined.
type front struct {
	*base
	server   *hub.Server
	uplinks  *link.Uplinks
	previews *preview.Server
}

// frontOptions is what differs between a machine's front and a team hub's.
type frontOptions struct {
	// handlers are the router's.
	handlers     []hub.Handler
	restarter    api.Restarter
	stop         func()
	checkProfile func(name string) error
}

// newFront makes each part from those before it. None answers yet.
func (d *daemon) newFront(b *base, o frontOptions) *front {
	router := hub.NewRouter(b.hub, b.fleet, o.handlers)
	uplinks := link.NewUplinks(router, b.rules)
	services := api.Services{
		Hub: router, Rules: b.rules, Network: b.network, Fleet: b.fleet, Uplinks: uplinks, Previews: &preview.Server{},
		Phone: b.phone, Push: b.push,
		Restart: o.restarter, Service: d.Service, Demo: d.Demo, Stop: o.stop, CheckProfile: o.checkProfile,
		Home: string(d.home), Address: b.address(), Database: d.database(), StartedAt: time.Now().UTC(),
	}
	server := hub.NewServer(router, hub.ServerOptions{
		Handlers: services.Handlers(), UI: frontend.Assets(), CSP: frontend.CSP, Measure: uplinks.Measure,
	})
	return &front{base: b, server: server, uplinks: uplinks, previews: services.Previews}
}

// answer serves methods on loopback. stop ends that, the other listeners and every connection.
func (f *front) answer() (stop func()) {
	_, port, _ := net.SplitHostPort(f.address())
	stopLoopback := f.server.Serve(f.loopback, hub.Site{Origins: []string{"http://" + f.address(), "http://localhost:" + port}})
	return func() {
		f.phone.Close()
		f.network.Close()
		stopLoopback()
		f.server.Close()
		f.previews.Close()
	}
}

// listen opens the listeners for other machines and for phones, and begins to push. The caller must close the pusher.
func (f *front) listen(ctx context.Context) error {
	if err := f.network.Start(ctx, f.server); err != nil {
		return err
	}
	if err := f.phone.Start(ctx, f.server); err != nil {
		return err
	}
	return f.push.Start(ctx)
}

// database names a team hub's, and is "" for any other daemon.
func (d *daemon) database() string {
	if d.postgres == nil {
		return ""
	}
	return d.postgres.String()
}

// announce lets this machine's clients find the daemon.
func (d *daemon) announce(f *front) error {
	address := homedir.Address{URL: f.socketURL(), Token: d.token, PID: os.Getpid(), Database: d.database()}
	if err := publish(d.home, address); err != nil {
		return err
	}
	if d.Ready != nil {
		d.Ready(address)
	}
	return nil
}

// offerRestart lets the daemon give way to another program, until end is called.
func (d *daemon) offerRestart(ctx context.Context, work restart.Work, stop func()) (_ api.Restarter, end func()) {
	if d.Restart == nil {
		return api.NoRestart{}, func() {}
	}
	checkConfig := func() error {
		_, err := LoadConfig(d.home)
		return err
	}
	scheduler := restart.Start(d.Program, work, d.Log, checkConfig, func(program string) {
		// A daemon that is being stopped is idle too, and is to stay stopped.
		if ctx.Err() == nil {
			d.Restart(program)
			stop()
		}
	})
	return scheduler, scheduler.Close
}
