package remotes

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions/protocol"
)

// answerLimit is above the hub's limit for what it is sent, because some of its lists have no pages.
const answerLimit = 256 << 20

// greeting is a page's first message. Whatever else it holds is left out of what the hub is sent.
type greeting struct {
	Version string                    `json:"jsonrpc"`
	ID      json.RawMessage           `json:"id"`
	Method  string                    `json:"method"`
	Params  protocol.InitializeParams `json:"params"`
}

func (r *Relay) serveSocket(w http.ResponseWriter, request *http.Request) {
	// The handler has checked the origin against an exact list.
	page, err := websocket.Accept(w, request, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer func() { _ = page.CloseNow() }()
	remote := r.introduce(request, page)
	if remote == nil {
		return
	}
	near, far := jsonrpc.NewSocket(page, r.heartbeat), jsonrpc.NewSocket(remote, r.heartbeat)
	near.SetReadLimit(protocol.MessageLimit)
	far.SetReadLimit(answerLimit)
	defer context.AfterFunc(request.Context(), func() { _, _ = near.Close(), far.Close() })()
	var up sync.WaitGroup
	up.Go(func() { pass(far, near) })
	pass(near, far)
	up.Wait()
	_, _ = near.Close(), far.Close()
}

// introduce checks the page's `initialize`, dials its hub and sends that call on with the real credential.
// It returns nil when the page is to be let go.
func (r *Relay) introduce(request *http.Request, page *websocket.Conn) *websocket.Conn {
	ctx, cancel := context.WithTimeout(request.Context(), strangerTime)
	defer cancel()
	var first greeting
	if wsjson.Read(ctx, page, &first) != nil {
		return nil
	}
	saved, err := r.admit(request, first.Params.Token)
	if first.Method != protocol.Initialize.Name {
		err = fault.Unauthorized.Errorf("the first call must be initialize, with a token")
	}
	if err != nil {
		_ = wsjson.Write(ctx, page, map[string]any{"jsonrpc": "2.0", "id": first.ID, "error": jsonrpc.ErrorOf(err)})
		_ = page.Close(websocket.StatusPolicyViolation, "initialize was refused")
		return nil
	}

	ctx, cancel = context.WithTimeout(request.Context(), dialTime)
	defer cancel()
	endpoint := saved.Endpoint()
	// They are put together here, past the slow part of the way.
	endpoint.URL += "?" + protocol.PiecesParameter
	remote, _, err := websocket.Dial(ctx, endpoint.URL, &websocket.DialOptions{HTTPClient: endpoint.HTTP}) //nolint:bodyclose // Dial closes it.
	if err != nil {
		// The page learns why from Address, before its next attempt.
		return nil
	}
	first.Params.Token = endpoint.Token
	if wsjson.Write(ctx, remote, first) != nil {
		_ = remote.CloseNow()
		return nil
	}
	return remote
}

// pass copies messages until either socket ends. The end of from ends to, with the same close code if it had one.
func pass(to, from *jsonrpc.Socket) {
	for {
		message, err := from.Read()
		if closed, ok := errors.AsType[websocket.CloseError](err); ok {
			_ = to.Conn.Close(closed.Code, closed.Reason)
		}
		if err != nil {
			_ = to.Close()
			return
		}
		if to.Write(message) != nil {
			return
		}
	}
}
