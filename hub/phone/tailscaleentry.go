package phone

import (
	"context"
	"os/exec"
	"strconv"
	"time"

	"switchboard/internal/fault"
	"switchboard/internal/proc"
)

// entry is a running `tailscale serve`. Tailscale keeps what that serves only while it runs, and it ends with the daemon.
// An entry that outlived the daemon would give the phones' credentials to whichever program took the loopback port.
type entry struct {
	served
	// target is the hub's address on loopback.
	target  string
	process *proc.Process
	said    *proc.Tail
}

// addEntry returns once Tailscale lists it. The caller must call remove.
func addEntry(ctx context.Context, at served, target string) (*entry, error) {
	e := &entry{served: at, target: target, said: &proc.Tail{Limit: 1000}}
	cmd := exec.Command("tailscale", "serve", "--https="+strconv.Itoa(at.Port), target)
	cmd.Stdout = e.said
	cmd.Stderr = e.said
	var err error
	e.process, err = proc.StartTethered(cmd)
	if err != nil {
		return nil, err
	}
	if err := e.awaitListing(ctx); err != nil {
		e.remove()
		return nil, err
	}
	return e, nil
}

// awaitListing also fails if the program only says what the tailnet's admin must allow, whether or not it waits for that.
func (e *entry) awaitListing(ctx context.Context) error {
	for deadline := time.After(tailscaleTime); ; {
		config, err := readServeConfig(ctx)
		if err != nil || config.has(e.served, e.target) {
			return err
		}
		select {
		case <-time.After(100 * time.Millisecond):
			continue
		case <-e.process.Exited():
		case <-deadline:
		}
		return fault.Invalid.Errorf("Tailscale does not serve this hub yet. Do as it says, and try again:\n%s", e.said)
	}
}

// remove gives Tailscale a moment to notice, so that the same port can be taken again at once.
func (e *entry) remove() {
	e.process.Stop(0)
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	for {
		config, err := readServeConfig(ctx)
		if err != nil || !config.has(e.served, e.target) {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
}
