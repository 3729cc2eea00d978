//go:build production || dev || bindings

package desktop

import (
	"context"

	"github.com/wailsapp/wails/v2"
	"github.com/wailsapp/wails/v2/pkg/options"
	"github.com/wailsapp/wails/v2/pkg/options/assetserver"
	"github.com/wailsapp/wails/v2/pkg/options/linux"
	"github.com/wailsapp/wails/v2/pkg/options/mac"
	"github.com/wailsapp/wails/v2/pkg/runtime"

	"switchboard/app/homedir"
	"switchboard/app/launch"
	"switchboard/app/remotes"
	"switchboard/build"
	"switchboard/frontend"
	"switchboard/internal/jsonrpc"
	"switchboard/internal/version"
)

// Open shows the window until it is closed, which stops no agent. It must run on the main goroutine.
func Open(home homedir.Home) error {
	return open(home, &launch.Keeper{Home: home, Environment: launch.Login}, func(*options.App) {})
}

// open takes no single-instance lock, so that a demo's window can stand beside the user's own.
func open(home homedir.Home, daemon finder, adjust func(*options.App)) error {
	saved := remotes.Saved{Home: home}
	relay, err := remotes.NewRelay(saved, jsonrpc.Heartbeat{})
	if err != nil {
		return err
	}
	defer relay.Close()
	native := &Native{daemon: daemon, saved: saved, relay: relay, started: make(chan struct{})}
	app := &options.App{
		Title:       "Switchboard",
		Width:       1280,
		Height:      820,
		MinWidth:    380,
		MinHeight:   480,
		AssetServer: &assetserver.Options{Assets: frontend.Assets()},
		Menu:        native.menuBar(),
		Bind:        []any{native},
		DragAndDrop: &options.DragAndDrop{EnableFileDrop: true},
		// For copy and paste with the mouse.
		EnableDefaultContextMenu: true,
		Linux: &linux.Options{
			Icon:        build.Icon,
			ProgramName: "switchboard",
			// Wails' own default, for want of which some drivers draw a blank window.
			WebviewGpuPolicy: linux.WebviewGpuPolicyNever,
		},
		// Without these options, Wails disables the zoom button.
		Mac: &mac.Options{
			// Otherwise Tab passes over buttons and links.
			Preferences: &mac.Preferences{TabFocusesLinks: mac.Enabled},
			// The page closes its dialogs with Escape, and a terminal needs the key too.
			DisableEscapeExitsFullscreen: true,
			About:                        &mac.AboutInfo{Title: "Switchboard", Message: "Version " + version.Current, Icon: build.Icon},
		},
		OnStartup: func(ctx context.Context) {
			native.ctx = ctx
			close(native.started)
			runtime.OnFileDrop(ctx, func(_, _ int, paths []string) {
				runtime.EventsEmit(ctx, "files:offered", native.offer(paths))
			})
		},
	}
	rememberSize(app, home)
	adjust(app)
	native.title = app.Title
	return wails.Run(app)
}
