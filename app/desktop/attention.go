//go:build production || dev || bindings

package desktop

import (
	"errors"
	"fmt"
	goruntime "runtime"
	"strings"

	"github.com/wailsapp/wails/v2/pkg/runtime"
)

// On Linux, Wails reports a dismissal as a click, unless the click is an action of our own. That takes a category.
const (
	clickAction = "default"
	category    = "attention"
)

// ShowCount puts the number of waiting requests in the window's title.
func (n *Native) ShowCount(count int) {
	window, title := n.window(), n.title
	if count > 0 {
		title = fmt.Sprintf("(%d) %s", count, title)
	}
	runtime.WindowSetTitle(window, title)
}

// Notify shows a notification. A click on it raises the window, and sends the page "notification:clicked" with the id.
func (n *Native) Notify(id, title, body string) error {
	n.notifying.Lock()
	defer n.notifying.Unlock()
	if !n.canNotify {
		if err := n.startNotifications(); err != nil {
			return fmt.Errorf("the desktop takes no notifications: %w", err)
		}
		n.canNotify = true
	}
	notification := runtime.NotificationOptions{ID: id, Title: title, Body: body}
	switch goruntime.GOOS {
	case "linux":
		// The body is markup there.
		notification.Body = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(body)
		notification.CategoryID = category
		return runtime.SendNotificationWithActions(n.window(), notification)
	case "windows":
		// Both are put in a CDATA section as they are.
		safe := strings.NewReplacer("]]>", "]] >").Replace
		notification.Title, notification.Body = safe(title), safe(body)
	}
	return runtime.SendNotification(n.window(), notification)
}

// startNotifications waits for the first one, because macOS asks the user.
func (n *Native) startNotifications() error {
	window := n.window()
	if err := runtime.InitializeNotifications(window); err != nil {
		return err
	}
	if allowed, err := runtime.RequestNotificationAuthorization(window); !allowed {
		return errors.Join(errors.New("allow them for Switchboard in the system's settings"), err)
	}
	runtime.OnNotificationResponse(window, func(result runtime.NotificationResult) {
		if result.Error != nil || goruntime.GOOS == "linux" && result.Response.ActionIdentifier != clickAction {
			return
		}
		// On Windows it would also unmaximise, and showing is enough.
		if goruntime.GOOS != "windows" {
			runtime.WindowUnminimise(window)
		}
		runtime.WindowShow(window)
		runtime.EventsEmit(window, "notification:clicked", result.Response.ID)
	})
	if goruntime.GOOS != "linux" {
		return nil
	}
	return runtime.RegisterNotificationCategory(window, runtime.NotificationCategory{
		ID: category, Actions: []runtime.NotificationAction{{ID: clickAction, Title: "Open"}},
	})
}
