//go:build production || dev || bindings

package desktop

import (
	goruntime "runtime"

	"github.com/wailsapp/wails/v2/pkg/menu"
	"github.com/wailsapp/wails/v2/pkg/menu/keys"
	"github.com/wailsapp/wails/v2/pkg/runtime"
)

// commandKey is ⌘ and a letter, on a Mac. Elsewhere the page has that key, since a menu would take it from a terminal.
func commandKey(letter string) *keys.Accelerator {
	if goruntime.GOOS != "darwin" {
		return nil
	}
	return keys.CmdOrCtrl(letter)
}

// menuBar sends the page "menu:chosen", with the name that the action has in its palette.
func (n *Native) menuBar() *menu.Menu {
	item := func(label, action string, key *keys.Accelerator) *menu.MenuItem {
		return menu.Text(label, key, func(*menu.CallbackData) { runtime.EventsEmit(n.window(), "menu:chosen", action) })
	}
	dialog := func(action string, key *keys.Accelerator) *menu.MenuItem { return item(action+"…", action, key) }
	file := menu.NewMenuFromItems(
		dialog("New session", commandKey("n")),
		dialog("New team run", nil),
		dialog("Import a session", nil),
		menu.Separator(),
		dialog("Connect to a hub", nil),
		item("Open in a browser", "Open in a browser", nil),
		menu.Separator(),
		menu.Text("Close window", commandKey("w"), func(*menu.CallbackData) { runtime.Quit(n.window()) }),
	)
	places := menu.SubMenu("Go", menu.NewMenuFromItems(
		// The page has the key for it, as it must in a browser.
		dialog("Search", nil),
		menu.Separator(),
		item("Inbox", "Go to the inbox", keys.CmdOrCtrl("1")),
		item("Rules", "Go to rules", nil),
		item("History", "Go to history", nil),
		item("Notifications", "Go to notifications", nil),
		menu.Separator(),
		item("Library", "Go to memory", nil),
		item("Settings", "Go to settings", keys.CmdOrCtrl(",")),
		item("Machines", "Go to machines", nil),
		item("Agents", "Go to agents", nil),
		item("Models", "Go to models", nil),
		item("Worktrees", "Go to worktrees", nil),
		item("Trash", "Go to the trash", nil),
	))
	help := menu.SubMenu("Help", menu.NewMenuFromItems(item("Keyboard shortcuts", "Keyboard shortcuts", nil)))
	if goruntime.GOOS == "darwin" {
		// Without the Edit menu, copying and pasting have no keys there.
		return menu.NewMenuFromItems(menu.AppMenu(), menu.SubMenu("File", file), menu.EditMenu(), places, menu.WindowMenu(), help)
	}
	return menu.NewMenuFromItems(menu.SubMenu("File", file), places, help)
}
