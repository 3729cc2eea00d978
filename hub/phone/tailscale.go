package phone

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"switchboard/hub"
	"switchboard/internal/fault"
	"switchboard/internal/setting"
)

const portSetting = "phone port"

// served is an entry of `tailscale serve`: HTTPS at a name and port of the tailnet, passed on to a target on loopback.
type served struct {
	Name   string `json:"name"`
	Port   int    `json:"port"`
	Target string `json:"target"`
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
		listener, target, err := a.listenForTailscale()
		if err != nil {
			return choice{}, err
		}
		entry, err := offer(a.ctx, target, before.Tailscale)
		if err != nil {
			_ = listener.Close()
			return choice{}, err
		}
		a.serveTailscale(listener, entry)
		return choice{Tailscale: &entry}, nil
	})
}

// resumeTailscale adds the entry again.
func (a *Access) resumeTailscale(kept served) (*served, error) {
	listener, target, err := a.listenForTailscale()
	if err != nil {
		return &kept, err
	}
	entry, err := offerAgain(a.ctx, target, kept)
	if err == nil {
		err = setting.Save(a.hub.Store, Setting, choice{Tailscale: &entry})
	}
	if err != nil {
		_ = listener.Close()
		return &kept, err
	}
	a.serveTailscale(listener, entry)
	return &entry, nil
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
		entry, err := a.resumeTailscale(kept)
		if err != nil {
			a.retryTailscale(kept, min(2*wait, time.Minute))
		}
		a.note(choice{Tailscale: entry}, err)
	})
	a.stop = func() {
		cancel()
		timer.Stop()
	}
}

// leaveTailscale takes the entry away while the daemon is stopped. A program that took its port would get the phones' credentials.
func (a *Access) leaveTailscale() {
	a.mu.Lock()
	entry := a.chosen.Tailscale
	a.mu.Unlock()
	if entry == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	if err := withdraw(ctx, *entry); err != nil {
		a.hub.Log.Warn("Tailscale's entry was not removed", "error", err)
	}
}

func (a *Access) listenForTailscale() (_ net.Listener, target string, _ error) {
	listener, err := a.hub.Listen("127.0.0.1:0", portSetting)
	if err != nil {
		return nil, "", fmt.Errorf("listening for Tailscale: %w", err)
	}
	return listener, "http://" + listener.Addr().String(), nil
}

func (a *Access) serveTailscale(listener net.Listener, entry served) {
	a.stop = a.server.Serve(listener, hub.Site{Origins: []string{entry.origin()}, Proxied: true})
}

// offer adds the hub's entry, in place of an earlier one. It takes a port that serves nothing else, since pages of
// the same origin could read a phone's credential.
func offer(ctx context.Context, target string, earlier *served) (served, error) {
	name, err := tailnetName(ctx)
	if err != nil {
		return served{}, err
	}
	config, err := readServeConfig(ctx)
	if err != nil {
		return served{}, err
	}
	// The phones know the earlier port.
	if earlier != nil && earlier.Name == name && (config.has(*earlier) || !config.uses(earlier.Port)) {
		return addEntry(ctx, served{Name: name, Port: earlier.Port, Target: target})
	}
	for _, port := range []int{443, 8443, 10000} {
		entry := served{Name: name, Port: port, Target: target}
		if config.has(entry) || !config.uses(port) {
			return addEntry(ctx, entry)
		}
	}
	return served{}, fault.Invalid.Errorf("Tailscale serves other things on the ports 443, 8443 and 10000: " +
		"see `tailscale serve status`, and turn one of them off")
}

// offerAgain is offer for the address that the phones know, and for no other.
func offerAgain(ctx context.Context, target string, kept served) (served, error) {
	name, err := tailnetName(ctx)
	if err != nil {
		return kept, err
	}
	config, err := readServeConfig(ctx)
	if err != nil {
		return kept, err
	}
	entry := served{Name: name, Port: kept.Port, Target: target}
	isTaken := config.uses(kept.Port) && !config.has(kept) && !config.has(entry)
	if name != kept.Name || isTaken {
		return kept, fault.Invalid.Errorf("Tailscale can no longer give this hub %s: see `tailscale serve status`. "+
			"To take another address, run `switchboard phone tailscale`, and give each phone a new code", kept.origin())
	}
	return addEntry(ctx, entry)
}

func addEntry(ctx context.Context, entry served) (served, error) {
	said, err := tailscale(ctx, "serve", "--bg", "--https="+strconv.Itoa(entry.Port), entry.Target)
	if err != nil {
		return entry, err
	}
	config, err := readServeConfig(ctx)
	// It also ends well when it has only said what the tailnet's admin must allow.
	if err == nil && !config.has(entry) {
		return entry, fault.Invalid.Errorf("Tailscale does not serve this hub yet. Do as it says, and try again:\n%s", excerpt(said))
	}
	return entry, err
}

// withdraw removes the hub's entry, unless it has been replaced by somebody else's.
func withdraw(ctx context.Context, entry served) error {
	off := []string{"serve", "--https=" + strconv.Itoa(entry.Port), "--set-path=/", "off"}
	config, err := readServeConfig(ctx)
	if err == nil && config.has(entry) {
		_, err = tailscale(ctx, off...)
	}
	if err != nil {
		return fmt.Errorf("the hub no longer answers Tailscale, which may still list it: run `tailscale %s`\n%w", strings.Join(off, " "), err)
	}
	return nil
}
