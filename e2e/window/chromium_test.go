//go:build window

package window

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"switchboard/e2e/harness"
)

// devTools reads a page in Chromium.
type devTools struct {
	conn   *websocket.Conn
	lastID int
}

// browse opens a link in Chromium, in a window as large as the program's.
func (s *screen) browse(link string) *devTools {
	profile := s.t.TempDir()
	// Its sandbox cannot start as root, or in most containers. It is shown only our own page, and can look up no host.
	cmd := s.command("chromium", "--app="+link, "--window-size=1280,820", "--user-data-dir="+profile, "--remote-debugging-port=0",
		"--no-sandbox", "--no-first-run", "--disable-gpu", "--disable-background-networking", "--log-level=3",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	// Debian starts it through a script.
	cmd.Env = append(cmd.Env, "PATH=/usr/bin:/bin")
	s.start(cmd)
	var pages []struct{ Type, WebSocketDebuggerURL string }
	page := &devTools{}
	eventually(s.t, func() error {
		active, err := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		if err != nil {
			return err
		}
		port, _, _ := strings.Cut(string(active), "\n")
		request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, "http://127.0.0.1:"+port+"/json", nil)
		harness.Must(s.t, err)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		harness.Must(s.t, json.NewDecoder(response.Body).Decode(&pages))
		for _, target := range pages {
			if target.Type == "page" {
				page.conn, _, err = websocket.Dial(s.t.Context(), target.WebSocketDebuggerURL, nil) //nolint:bodyclose // Dial closes it.
				return err
			}
		}
		return fmt.Errorf("no page is among %v", pages)
	})
	page.conn.SetReadLimit(16 << 20)
	return page
}

func (d *devTools) evaluate(ctx context.Context, expression string) (json.RawMessage, error) {
	d.lastID++
	err := wsjson.Write(ctx, d.conn, evaluation(d.lastID, expression))
	for err == nil {
		var response struct {
			ID     int
			Result struct {
				ExceptionDetails json.RawMessage
				Result           struct{ Value json.RawMessage }
			}
		}
		if err = wsjson.Read(ctx, d.conn, &response); err != nil || response.ID != d.lastID {
			continue
		}
		if thrown := response.Result.ExceptionDetails; thrown != nil {
			return nil, fmt.Errorf("%s threw: %s", expression, thrown)
		}
		return response.Result.Result.Value, nil
	}
	return nil, err
}
