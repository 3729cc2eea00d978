package phone

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

// tailscaleTime bounds one run, and the wait for an entry. `tailscale serve` waits for ever for a tailnet's admin to allow it.
const tailscaleTime = 15 * time.Second

// tailscale runs the program, and returns what it printed.
func tailscale(ctx context.Context, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, tailscaleTime)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "tailscale", args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	err := cmd.Run()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, fault.Invalid.Errorf("the hub's machine has no `tailscale` on its PATH: " +
			"install Tailscale there from https://tailscale.com/download, log in, and try again")
	}
	if err != nil {
		said := cmp.Or(excerpt(append(stderr.Bytes(), stdout.Bytes()...)), err.Error())
		return nil, fault.Invalid.Errorf("`tailscale %s` has failed on the hub's machine:\n%s", strings.Join(args, " "), said)
	}
	return stdout.Bytes(), nil
}

func excerpt(output []byte) string { return sessions.Cut(string(bytes.TrimSpace(output)), 1000) }

func askTailscale(ctx context.Context, answer any, args ...string) error {
	output, err := tailscale(ctx, args...)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(output, answer); err != nil {
		return fault.Invalid.Errorf("`tailscale %s` printed no JSON, so it may need an upgrade:\n%s", strings.Join(args, " "), excerpt(output))
	}
	return nil
}

// tailnetName returns the machine's name, or says what keeps Tailscale from having a certificate for it.
func tailnetName(ctx context.Context) (string, error) {
	var status struct {
		BackendState string
		Self         struct{ DNSName string }
		CertDomains  []string
	}
	if err := askTailscale(ctx, &status, "status", "--json", "--peers=false"); err != nil {
		return "", err
	}
	if status.BackendState != "Running" {
		return "", fault.Invalid.Errorf("Tailscale is not connected on the hub's machine (%.40s): run `tailscale up` there, and try again",
			status.BackendState)
	}
	if status.Self.DNSName == "" || len(status.CertDomains) == 0 {
		return "", fault.Invalid.Errorf("your tailnet has no HTTPS certificates yet: " +
			"turn on MagicDNS and HTTPS Certificates at https://login.tailscale.com/admin/dns, and try again")
	}
	return strings.ToLower(strings.TrimSuffix(status.Self.DNSName, ".")), nil
}

// serveConfig is the part of Tailscale's ipn.ServeConfig that says what is served.
type serveConfig struct {
	TCP map[int]struct{}
	// Web is by HOST:PORT, and its handlers by path.
	Web map[string]struct {
		Handlers map[string]struct{ Proxy string }
	}
	// Foreground holds what commands without --bg serve.
	Foreground map[string]serveConfig
}

func readServeConfig(ctx context.Context) (config serveConfig, err error) {
	err = askTailscale(ctx, &config, "serve", "status", "--json")
	return config, err
}

func (c serveConfig) has(at served, target string) bool {
	for _, foreground := range c.Foreground {
		if foreground.Web[at.hostPort()].Handlers["/"].Proxy == target {
			return true
		}
	}
	return false
}

func (c serveConfig) uses(port int) bool {
	for _, foreground := range c.Foreground {
		if foreground.uses(port) {
			return true
		}
	}
	_, used := c.TCP[port]
	return used
}
