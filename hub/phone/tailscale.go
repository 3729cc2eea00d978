package phone

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"switchboard/hub"
	"switchboard/internal/fault"
)

const portSetting = "phone port"

// served is where `tailscale serve` offers the hub: HTTPS at a name and port of the tailnet.
type served struct {
	Name string `json:"name"`
	Port int    `json:"port"`
}

func (s served) hostPort() string { return net.JoinHostPort(s.Name, strconv.Itoa(s.Port)) }

func (s served) origin() string { return "https://" + strings.TrimSuffix(s.hostPort(), ":443") }

// UseTailscale has the machine's own Tailscale offer the hub to its tailnet.
func (a *Access) UseTailscale() error {
	if a.hub.Team {
		return fault.Unsupported.Errorf("a team hub moves between servers, and a Tailscale name does not: use a domain, " +
			"or put a proxy in front and start the hub with `--advertise https://HOST`")
	}
	return a.change(func(before choice) (choice, error) {
		at, err := choosePort(a.ctx, before.Tailscale)
		if err != nil {
			return choice{}, err
		}
		return choice{Tailscale: &at}, a.serveTailscale(at)
	})
}

// resumeTailscale serves at the address that the phones know, and at no other.
func (a *Access) resumeTailscale(kept served) error {
	name, err := tailnetName(a.ctx)
	if err != nil {
		return err
	}
	config, err := readServeConfig(a.ctx)
	if err != nil {
		return err
	}
	if name != kept.Name || config.uses(kept.Port) {
		return fault.Invalid.Errorf("Tailscale can no longer give this hub %s: see `tailscale serve status`. "+
			"To take another address, run `switchboard phone tailscale`, and give each phone a new code", kept.origin())
	}
	return a.serveTailscale(kept)
}

// retryTailscale resumes after a wait, unless the way is closed first. At boot, Tailscale may come up after the daemon.
func (a *Access) retryTailscale(kept served, wait time.Duration) {
	wanted, cancel := context.WithCancel(a.ctx)
	timer := time.AfterFunc(wait, func() {
		a.changing.Lock()
		defer a.changing.Unlock()
		if wanted.Err() != nil {
			return
		}
		cancel()
		err := a.resumeTailscale(kept)
		if err != nil {
			a.retryTailscale(kept, min(2*wait, time.Minute))
		}
		a.note(choice{Tailscale: &kept}, err)
	})
	a.stop = func() {
		cancel()
		timer.Stop()
	}
}

func (a *Access) serveTailscale(at served) error {
	listener, err := a.hub.Listen("127.0.0.1:0", portSetting)
	if err != nil {
		return fmt.Errorf("listening for Tailscale: %w", err)
	}
	added, err := addEntry(a.ctx, at, "http://"+listener.Addr().String())
	if err != nil {
		_ = listener.Close()
		return err
	}
	stopServing := a.server.Serve(listener, hub.Site{Origins: []string{at.origin()}, Proxied: true})
	wanted, cancel := context.WithCancel(a.ctx)
	a.stop = func() {
		cancel()
		added.remove()
		stopServing()
	}
	go a.outlastTailscale(wanted, added)
	return nil
}

// outlastTailscale serves again if the entry ends while it is wanted, as when Tailscale is restarted.
func (a *Access) outlastTailscale(wanted context.Context, added *entry) {
	<-added.process.Exited()
	if wanted.Err() != nil {
		return
	}
	a.changing.Lock()
	defer a.changing.Unlock()
	if wanted.Err() != nil {
		return
	}
	a.note(choice{Tailscale: &added.served}, fault.Invalid.Errorf("Tailscale has stopped serving this hub, which is trying again"))
	a.closeListener()
	a.retryTailscale(added.served, time.Second)
}

// choosePort takes one that serves nothing else, since pages of the same origin could read a phone's credential.
func choosePort(ctx context.Context, earlier *served) (served, error) {
	name, err := tailnetName(ctx)
	if err != nil {
		return served{}, err
	}
	config, err := readServeConfig(ctx)
	if err != nil {
		return served{}, err
	}
	ports := []int{443, 8443, 10000}
	// The phones know the earlier one.
	if earlier != nil && earlier.Name == name {
		ports = slices.Insert(ports, 0, earlier.Port)
	}
	for _, port := range ports {
		if !config.uses(port) {
			return served{Name: name, Port: port}, nil
		}
	}
	return served{}, fault.Invalid.Errorf("Tailscale serves other things on the ports 443, 8443 and 10000: " +
		"see `tailscale serve status`, and turn one of them off")
}
