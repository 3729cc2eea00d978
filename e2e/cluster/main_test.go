//go:build cluster

// Package cluster tests team hubs on a real PostgreSQL, behind a real HAProxy.
package cluster

import (
	"errors"
	"flag"
	"net"
	"os"
	"testing"

	"switchboard/app/homedir"
	"switchboard/e2e/doubles/clustertest"
	"switchboard/e2e/doubles/porttest"
	"switchboard/e2e/harness"
	"switchboard/hub/client"
	"switchboard/hub/invite"
	"switchboard/sessions/protocol"
)

var rounds = flag.Int("rounds", 2, "how often to go through all the faults")

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type cluster struct {
	t        *testing.T
	postgres *clustertest.Postgres
	url      string
	// front is the balancer's address.
	front    string
	balancer *clustertest.Balancer
	hubs     [2]*teamHub
}

type teamHub struct {
	*harness.Machine
	address string
	args    []string
}

// newCluster has started all but the hubs, of which one is given its store by a flag and one by config.yaml.
func newCluster(t *testing.T) *cluster {
	t.Parallel()
	c := &cluster{t: t, postgres: must(clustertest.StartPostgres()), front: porttest.FreeAddress()}
	t.Cleanup(c.postgres.Remove)
	c.url = must(c.postgres.NewDatabase())
	for i, config := range []string{"", "store: " + c.url + "\n"} {
		h := &teamHub{Machine: harness.NewMachine(t, config), address: porttest.FreeAddress()}
		if h.args = []string{"--listen", h.address, "--advertise", c.front}; config == "" {
			h.args = append(h.args, "--store", c.url)
		}
		c.hubs[i] = h
	}
	return c
}

func (c *cluster) start() *cluster {
	c.hubs[0].start()
	c.hubs[1].start()
	c.balancer = must(clustertest.StartBalancer("../../docs/machines.md", c.front, [2]string{c.hubs[0].address, c.hubs[1].address}))
	c.t.Cleanup(c.balancer.Stop)
	harness.Eventually(c.t, "the balancer to find the active hub", c.balancer.Settled)
	return c
}

func (h *teamHub) start() { h.Start(h.args...) }

func (h *teamHub) listens() bool {
	conn, err := net.Dial("tcp", h.address)
	return err == nil && conn.Close() == nil
}

func (h *teamHub) answers() bool {
	_, err := h.Home.Address()
	return err == nil
}

// roles waits until one hub is active and the other a standby.
func (c *cluster) roles() (active, standby *teamHub) {
	c.t.Helper()
	harness.Eventually(c.t, "an active hub and a standby", func() bool {
		if active, standby = c.hubs[0], c.hubs[1]; standby.answers() {
			active, standby = standby, active
		}
		_, err := standby.Home.Address()
		return active.answers() && errors.Is(err, homedir.ErrWaiting) && !standby.listens()
	})
	return active, standby
}

func link(o *harness.Operator, role string) string {
	return harness.Get[protocol.InviteResult](o, "invite/create", harness.Params{"role": role}).Link
}

// admit returns a credential for a hub.
func admit(t *testing.T, owner *harness.Operator, name string) client.Remote {
	return must(client.Redeem(t.Context(), must(invite.Parse(link(owner, "admin"))), name, "", false))
}

// operator waits until a hub answers through the balancer.
func (c *cluster) operator(remote client.Remote, workspace string) *harness.Operator {
	o := &harness.Operator{T: c.t, Workspace: workspace}
	harness.Eventually(c.t, "a hub to answer", func() bool {
		if c.balancer.Settled() {
			o.Client, _ = client.Dial(c.t.Context(), remote.Locate)
		}
		return o.Client != nil
	})
	c.t.Cleanup(o.Close)
	return o
}

func join(m *harness.Machine, owner *harness.Operator) *harness.Machine {
	harness.Get[struct{}](m.Connect(), "link/join", harness.Params{"link": link(owner, "machine")})
	return m
}

func awaitOnline(o *harness.Operator, count int) {
	o.T.Helper()
	harness.Eventually(o.T, "the machines to be online", func() bool {
		var list protocol.MachinesResult
		online := 0
		_ = o.Try("machine/list", nil, &list)
		for _, m := range list.Machines {
			if m.Online {
				online++
			}
		}
		return online == count
	})
}

// say runs the program, and returns all that it printed and whether it succeeded.
func say(m *harness.Machine, args ...string) (string, bool) {
	out, err := m.Command(args...).CombinedOutput()
	return string(out), err == nil
}
