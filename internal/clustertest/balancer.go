//go:build unix

package clustertest

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// StartBalancer runs HAProxy in front of two hubs, of which one is active, until stop is called, as the page docs/deploy.md configures it.
func StartBalancer(page, address string, hubs [2]string) (stop func(), _ error) {
	text, err := os.ReadFile(page)
	config := regexp.MustCompile("(?s)```haproxy\n(.*?)```").FindSubmatch(text)
	if config == nil {
		return nil, errors.Join(err, errors.New(page+" has no configuration for HAProxy"))
	}
	dir, err := os.MkdirTemp("", "switchboard-balancer-")
	if err != nil {
		return nil, err
	}
	here := strings.NewReplacer("bind :7433", "bind "+address, "10.0.0.11:7433", hubs[0], "10.0.0.12:7433", hubs[1]).Replace(string(config[1]))
	cmd := exec.Command(find("haproxy", "/usr/sbin"), "-db", "-f", filepath.Join(dir, "haproxy.cfg"))
	cmd.Env = []string{}
	if err := errors.Join(os.WriteFile(filepath.Join(dir, "haproxy.cfg"), []byte(here), 0o600), cmd.Start()); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	stop = func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), os.RemoveAll(dir) }
	// It takes both for healthy until it has checked them, and tries them in turn.
	for reached, deadline := 0, time.Now().Add(time.Minute); reached < 3; time.Sleep(20 * time.Millisecond) {
		conn, err := tls.DialWithDialer(&net.Dialer{Deadline: deadline}, "tcp", address, &tls.Config{InsecureSkipVerify: true})
		if reached++; err == nil {
			_ = conn.Close()
		} else if reached = 0; time.Now().After(deadline) {
			stop()
			return nil, fmt.Errorf("no hub is reached through HAProxy: %w", err)
		}
	}
	return stop, nil
}
