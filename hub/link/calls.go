package link

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"switchboard/hub"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/internal/line"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// callee answers the calls that a hub makes over one connection.
type callee struct {
	*uplink
	takeRules func(protocol.RuleSet) error
	// routes has the hub's blobs. It is set before the link is opened.
	routes atomic.Pointer[client.Endpoint]
	// lines is owned by the connection's reader.
	lines line.Lines
}

func (c *callee) handle(r *jsonrpc.Request) {
	switch r.Method {
	case methodPing:
		r.Reply(protocol.None{}, nil)
	case methodRules:
		r.Go(func(context.Context) { r.Reply(protocol.None{}, c.receiveRules(r.Params)) })
	case methodRevoked:
		r.Go(func(context.Context) { r.Reply(protocol.None{}, c.receiveRevoked(r.Params)) })
	case methodSeen:
		r.Go(func(ctx context.Context) { r.Reply(protocol.None{}, c.receiveSeen(ctx, r.Params)) })
	case methodCall:
		c.begin(r)
	default:
		r.Reply(nil, jsonrpc.MethodNotFound(r.Method))
	}
}

func (c *callee) receiveRules(params json.RawMessage) error {
	var set protocol.RuleSet
	if err := json.Unmarshal(params, &set); err != nil {
		return err
	}
	return c.takeRules(set)
}

// begin starts a forwarded call, behind the earlier ones for the same session.
func (c *callee) begin(r *jsonrpc.Request) {
	var forwarded forwardedCall
	if err := json.Unmarshal(r.Params, &forwarded); err != nil {
		r.Reply(nil, fault.Invalid.Errorf("the call is not valid: %v", err))
		return
	}
	spec, err := c.hub.Forwardable(forwarded.Method)
	if err != nil {
		r.Reply(nil, err)
		return
	}
	call := spec.Read(forwarded.Params)
	place := hub.PlaceOf(&c.lines, call)
	r.Go(func(ctx context.Context) {
		ctx, end := place.Wait(ctx)
		defer end()
		r.Reply(c.serve(ctx, c.limit(forwarded.Actor), call, forwarded.Blobs))
	})
}

func (c *callee) serve(ctx context.Context, actor sessions.Actor, call protocol.Call, blobIDs []string) (outcome, error) {
	for _, id := range blobIDs {
		if !c.hub.Blobs.Lacks(id) || !actor.Role.Includes(sessions.Operator) {
			continue
		}
		if err := c.fetch(ctx, id); err != nil {
			return outcome{}, err
		}
	}
	result, err := c.hub.RunFor(ctx, actor, call)
	if err != nil {
		return outcome{}, err
	}
	done := outcome{SessionID: call.Target.SessionID}
	if made, ok := result.(protocol.Made); ok {
		done.SessionID = made.MadeSession()
	}
	done.Seq, _, _ = c.hub.Store.Tip(ctx, done.SessionID)
	done.Result, err = jsonrpc.Marshal(result)
	return done, err
}

// limit leaves a caller of the hub's no more rights than this machine granted when it joined.
func (l membership) limit(actor sessions.Actor) sessions.Actor {
	if actor.Role.Includes(l.MaxRole) {
		actor.Role = l.MaxRole
	}
	actor.Dirs = l.AllowDirs
	if l.Profile != "" && !slices.Contains(actor.Profiles, l.Profile) {
		actor.Profiles = slices.Concat(actor.Profiles, strings.Fields(l.Profile))
	}
	actor.Remote = true
	actor.ThroughHub = true
	actor.HubID = l.Remote.HubID
	actor.NoTerminals = !l.Terminals
	return actor
}

func (c *callee) fetch(ctx context.Context, blobID string) error {
	body, err := c.routes.Load().Open(ctx, http.MethodGet, "/blobs/"+blobID, "", nil)
	if err == nil {
		defer func() { _ = body.Close() }()
		_, err = c.hub.Blobs.PutFrom(io.LimitReader(body, sessions.ArchiveLimit), isBlob(blobID))
	}
	if err != nil {
		return fault.Busy.Errorf("a file did not reach %s, so nothing was done: send it again (%v)", c.hub.Self().Name, err)
	}
	return nil
}
