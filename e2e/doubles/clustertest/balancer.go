//go:build unix

package clustertest

import (
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Balancer is HAProxy in front of two hubs.
type Balancer struct {
	dir string
	cmd *exec.Cmd
}

// StartBalancer runs it as the page docs/machines.md configures it. The caller must call Stop.
func StartBalancer(page, address string, hubs [2]string) (*Balancer, error) {
	text, err := os.ReadFile(page)
	config := regexp.MustCompile("(?s)```haproxy\n(.*?)```").FindSubmatch(text)
	if config == nil {
		return nil, errors.Join(err, errors.New(page+" has no configuration for HAProxy"))
	}
	dir, err := os.MkdirTemp("/tmp", "switchboard-balancer-")
	if err != nil {
		return nil, err
	}
	here := "global\n    stats socket " + filepath.Join(dir, "stats") + "\n" +
		strings.NewReplacer("bind :7433", "bind "+address, "10.0.0.11:7433", hubs[0], "10.0.0.12:7433", hubs[1]).Replace(string(config[1]))
	cmd := exec.Command(find("haproxy", "/usr/sbin"), "-db", "-f", filepath.Join(dir, "haproxy.cfg"))
	cmd.Env = []string{}
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "haproxy.cfg"), []byte(here), 0o600), cmd.Start()); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return &Balancer{dir, cmd}, nil
}

// Settled reports whether it takes one hub for healthy and the other for down. Until then, a connection may go to either.
func (b *Balancer) Settled() bool {
	conn, err := net.Dial("unix", filepath.Join(b.dir, "stats"))
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }()
	_, _ = io.WriteString(conn, "show stat\n")
	stats, _ := io.ReadAll(conn)
	var states []string
	for line := range strings.Lines(string(stats)) {
		const status = 17
		if fields := strings.Split(line, ","); len(fields) > status && fields[0] == "active" && fields[1] != "BACKEND" {
			states = append(states, fields[status])
		}
	}
	slices.Sort(states)
	return slices.Equal(states, []string{"DOWN", "UP"})
}

// Stop ends it.
func (b *Balancer) Stop() { _, _, _ = b.cmd.Process.Kill(), b.cmd.Wait(), os.RemoveAll(b.dir) }
