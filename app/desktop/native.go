//go:build production || dev || bindings

package desktop

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"switchboard/app/homedir"
	"switchboard/app/launch"
	"switchboard/app/remotes"
)

// finder leads to the window's own daemon, as launch.Keeper does.
type finder interface {
	Find(context.Context) (homedir.Address, error)
	Allow()
}

// Native is bound to the page as window.go.desktop.Native. Its methods may be called concurrently.
// None reads a file that the page names: only what the user picked or dropped is read.
type Native struct {
	daemon   finder
	saved    remotes.Saved
	relay    *remotes.Relay
	previews previews
	// The path of each picked or dropped file that is not uploaded yet, by its id.
	offered sync.Map

	notifying sync.Mutex
	canNotify bool

	// Closed once ctx is set, which Wails does not promise before the page's first call.
	started chan struct{}
	ctx     context.Context
	// The window's title without a count.
	title string
}

// Hub says where the page connects, and with what.
type Hub struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	// Stopped is set in their place while the daemon waits for AllowStart.
	Stopped bool `json:"stopped,omitempty"`
}

// Hub starts the daemon if it is not running, unless it has been stopped or is a demo's.
func (n *Native) Hub() (Hub, error) {
	address, err := n.daemon.Find(n.window())
	if errors.Is(err, launch.ErrStopped) {
		return Hub{Stopped: true}, nil
	}
	return Hub{URL: address.URL, Token: address.Token}, err
}

// AllowStart lets the next call of Hub start a daemon that has been stopped.
func (n *Native) AllowStart() { n.daemon.Allow() }

// PickFolder returns "" if the user cancels.
func (n *Native) PickFolder(start string) (string, error) {
	// Wails refuses to open at a folder that does not exist.
	if info, err := os.Stat(start); err != nil || !info.IsDir() {
		start = ""
	}
	return runtime.OpenDirectoryDialog(n.window(), runtime.OpenDialogOptions{
		Title:                "Choose a workspace",
		DefaultDirectory:     start,
		CanCreateDirectories: true,
	})
}

// OpenLink opens an http or https link in the user's browser.
func (n *Native) OpenLink(link string) error {
	link, err := n.previews.server.Conceal(link)
	if err != nil {
		return err
	}
	return launch.Browser(link)
}

// OpenInEditor opens a file of this computer in the user's editor, which only the login shell's PATH may have.
func (n *Native) OpenInEditor(path string) error {
	return launch.Editor(path, launch.Login(n.window(), io.Discard))
}

func (n *Native) window() context.Context {
	<-n.started
	return n.ctx
}
