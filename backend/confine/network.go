package confine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"sync"

	"switchboard/backend/agent"
	"switchboard/backend/sandbox"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

// mostWaiting bounds the cards that one sandbox can have open.
const mostWaiting = 20

// network decides a sandbox's connections.
type network struct {
	cell *cell
	// forwarded has the address of each model on this machine, by the port that it has inside too.
	forwarded map[int]string
	asking    sync.WaitGroup

	mu sync.Mutex
	// asked has the requests whose answers hold until the end of a turn, by host and port. rules are those they were made under.
	asked map[string]*question
	rules string
}

// question is a request about one host. Its refusal is set before done is closed.
type question struct {
	done    chan struct{}
	refusal error
}

func (q *question) isAnswered() bool {
	select {
	case <-q.done:
		return true
	default:
		return false
	}
}

func newNetwork(c *cell) *network {
	n := &network{cell: c, forwarded: map[int]string{}, asked: map[string]*question{}}
	for _, address := range c.needs.Hosts {
		host, port, _ := sessions.ParseHost(address)
		// A lower port cannot be opened inside.
		if literal, ok := sandbox.Literal(host); ok && literal.IsLoopback() && port >= 1024 && !n.isDaemons(port) {
			n.forwarded[int(port)] = address
		}
	}
	for _, rule := range c.rules() {
		host, port, _ := sessions.ParseHost(rule.Host)
		if host == "127.0.0.1" && port >= 1024 && n.isNamed(netip.AddrPortFrom(netip.MustParseAddr(host), port)) {
			n.forwarded[int(port)] = rule.Host
		}
	}
	delete(n.forwarded, sandbox.GatePort)
	return n
}

func (n *network) ports() []int {
	return append(slices.Sorted(maps.Keys(n.forwarded)), sandbox.GatePort)
}

func (n *network) serve(ctx context.Context, port int, listener net.Listener) {
	if address, isForwarded := n.forwarded[port]; isForwarded {
		sandbox.Forward(ctx, listener, address)
		return
	}
	gate := sandbox.Gate{Connect: n.connect, Outside: n.cell.runOutside, Screen: n.cell.serveScreen}
	if equipment := n.cell.options.Equipment; equipment != nil {
		gate.Tool = equipment.Call
	}
	gate.Serve(ctx, listener)
}

func (n *network) isDaemons(port uint16) bool {
	daemon, err := url.Parse(n.cell.confine.options.DaemonURL)
	return err == nil && daemon.Port() == strconv.Itoa(int(port))
}

// isNamed reports whether a rule allows an address as such, and none restricts it. A name will not do, since its
// owner decides where that leads.
func (n *network) isNamed(to netip.AddrPort) (named bool) {
	if n.isDaemons(to.Port()) && sandbox.IsOwn(to.Addr()) {
		return false
	}
	for _, rule := range n.cell.rules() {
		if rule.MatchesHost(to.Addr().String(), to.Port()) {
			if rule.Action != sessions.RuleAllow {
				return false
			}
			named = true
		}
	}
	return named
}

func listed(patterns []string, host string, port uint16) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return sessions.Rule{Action: sessions.RuleAllow, Host: pattern}.MatchesHost(host, port)
	})
}

func (n *network) connect(ctx context.Context, address string) (net.Conn, error) {
	host, port, ok := sessions.ParseHost(address)
	if !ok || port == 0 {
		return nil, errors.New("that is no host and port")
	}
	if listed(n.cell.needs.Hosts, host, port) {
		// The user has chosen the model's address, which may well be a private one.
		isNotDaemon := func(to netip.AddrPort) bool { return !n.isDaemons(to.Port()) || !sandbox.IsOwn(to.Addr()) }
		return sandbox.NewDialer(isNotDaemon).Connect(ctx, host, port)
	}
	isRuled := slices.ContainsFunc(n.cell.rules(), func(rule sessions.Rule) bool { return rule.MatchesHost(host, port) })
	if listed(n.cell.needs.Quiet, host, port) && !isRuled {
		return nil, fmt.Errorf("%s only takes the agent's reports, so it needs a rule", host)
	}
	dialer := sandbox.NewDialer(n.isNamed)
	if literal, ok := sandbox.Literal(host); ok {
		if err := dialer.Check(netip.AddrPortFrom(literal, port)); err != nil {
			return nil, err
		}
	}
	q, err := n.ask(net.JoinHostPort(host, strconv.Itoa(int(port))))
	if err != nil {
		return nil, err
	}
	if err := n.await(ctx, q); err != nil {
		return nil, err
	}
	return dialer.Connect(ctx, host, port)
}

// await returns a request's refusal, if it gets one.
func (n *network) await(ctx context.Context, q *question) error {
	if !q.isAnswered() {
		defer n.cell.confine.options.Block(n.cell.session.ID)()
	}
	select {
	case <-q.done:
		return q.refusal
	case <-ctx.Done():
		return ctx.Err()
	}
}

// ask returns the request about an address, which it makes unless there is one.
func (n *network) ask(address string) (*question, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if rules := fmt.Sprint(n.cell.rules()); rules != n.rules {
		n.rules = rules
		n.forgetAnswers()
	}
	if q := n.asked[address]; q != nil {
		return q, nil
	}
	waiting := 0
	for _, q := range n.asked {
		if !q.isAnswered() {
			waiting++
		}
	}
	if waiting >= mostWaiting || n.cell.life.Err() != nil {
		return nil, fmt.Errorf("%d other hosts are waiting for the operator", waiting)
	}
	q := &question{done: make(chan struct{})}
	n.asked[address] = q
	n.asking.Go(func() {
		defer close(q.done)
		q.refusal = n.put(address)
	})
	return q, nil
}

// put asks for as long as the agent lives, since a client gives up long before a person may come.
func (n *network) put(address string) error {
	input, _ := jsonrpc.Marshal(map[string]string{"host": address})
	tool := sessions.Tool{
		Name: sessions.NetworkTool, Kind: sessions.ToolFetch, Title: "Connect to " + address, Status: sessions.ToolPending,
		Input: input, Host: address,
	}
	request := agent.Request{Kind: sessions.ApprovalKind, Title: tool.Title, Tool: &tool, Lasting: true, Sandbox: &agent.Containment{}}
	select {
	case answer := <-n.cell.host.Ask(n.cell.life, request):
		if answer.Status == sessions.Withdrawn {
			// A run command outlives the agent, whose end withdraws all of a session's requests.
			n.forget(address)
		}
		return refusalOf("the connection to "+address, answer)
	case <-n.cell.life.Done():
		return n.cell.life.Err()
	}
}

func refusalOf(what string, answer agent.Answer) error {
	if answer.Status == sessions.Approved {
		return nil
	}
	return fmt.Errorf("%s was %s (%s: %s). %s", what, answer.Status, answer.By.Kind, answer.By.Name, answer.Feedback)
}

func (n *network) forget(address string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.asked, address)
}

func (n *network) endTurn() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.forgetAnswers()
}

func (n *network) forgetAnswers() {
	maps.DeleteFunc(n.asked, func(_ string, q *question) bool { return q.isAnswered() })
}

// wait is called once the cell's life has ended.
func (n *network) wait() {
	// A request that began before that has been counted once the lock is free.
	n.endTurn()
	n.asking.Wait()
}
