//go:build window || agents

package window

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

type evaluator interface {
	// evaluate returns the value of a JavaScript expression, as JSON.
	evaluate(ctx context.Context, expression string) (json.RawMessage, error)
}

// inspector reads the page through WebKit's remote inspector, since WebDriver cannot drive a Wails window.
type inspector struct {
	conn   *websocket.Conn
	target string
	lastID int
}

type inspectorMessage struct {
	Method string
	Params struct {
		TargetInfo struct{ TargetID, Type string }
		Message    string
	}
}

const pageSocket = "/socket/1/1/WebPage"

// listsPage returns an error until the inspector's index offers the page.
func listsPage(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/", nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	index, err := io.ReadAll(response.Body)
	if err == nil && !bytes.Contains(index, []byte(pageSocket)) {
		err = fmt.Errorf("the inspector does not list the page: %s", index)
	}
	return err
}

func dialInspector(ctx context.Context, address string) (*inspector, error) {
	// WebKit listens before it has connected to its own inspector, and a socket that is opened in between crashes the program.
	if err := listsPage(ctx, address); err != nil {
		return nil, err
	}
	conn, _, err := websocket.Dial(ctx, "ws://"+address+pageSocket, nil) //nolint:bodyclose // Dial closes it.
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(16 << 20)
	for {
		var message inspectorMessage
		if err := wsjson.Read(ctx, conn, &message); err != nil {
			_ = conn.CloseNow()
			return nil, err
		}
		if info := message.Params.TargetInfo; message.Method == "Target.targetCreated" && info.Type == "page" {
			return &inspector{conn: conn, target: info.TargetID}, nil
		}
	}
}

func evaluation(id int, expression string) map[string]any {
	return map[string]any{"id": id, "method": "Runtime.evaluate", "params": map[string]any{"expression": expression, "returnByValue": true}}
}

func (i *inspector) evaluate(ctx context.Context, expression string) (json.RawMessage, error) {
	i.lastID++
	request, err := json.Marshal(evaluation(i.lastID, expression))
	if err != nil {
		return nil, err
	}
	err = wsjson.Write(ctx, i.conn, map[string]any{
		"id": i.lastID, "method": "Target.sendMessageToTarget",
		"params": map[string]any{"targetId": i.target, "message": string(request)},
	})
	for err == nil {
		var message inspectorMessage
		if err = wsjson.Read(ctx, i.conn, &message); err != nil || message.Method != "Target.dispatchMessageFromTarget" {
			continue
		}
		var response struct {
			ID     int
			Result struct {
				WasThrown bool
				Result    struct{ Value json.RawMessage }
			}
		}
		if err = json.Unmarshal([]byte(message.Params.Message), &response); err != nil || response.ID != i.lastID {
			continue
		}
		if response.Result.WasThrown {
			return nil, fmt.Errorf("%s threw: %s", expression, message.Params.Message)
		}
		return response.Result.Result.Value, nil
	}
	return nil, err
}
