// Package pictures puts in a transcript the images that an agent returns, and those in its workspace that it names or looks at.
package pictures

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"

	"switchboard/backend/agent"
	"switchboard/backend/entries"
	"switchboard/backend/images"
	"switchboard/backend/live"
	"switchboard/sessions"
)

// Pictures is safe for concurrent use.
type Pictures struct {
	Images *images.Store
	// ReadsUnasked reports whether a session's agent could read a file without anybody's leave.
	ReadsUnasked func(s sessions.Session, path string) bool
}

// Hooks follows what each agent says.
func (p Pictures) Hooks() live.Hooks { return live.Hooks{Launch: p.launch} }

func (p Pictures) launch(s sessions.Session, host live.Host, launch *live.Launch) {
	shown := gallery{Pictures: p, session: s, host: host}
	launch.Options.Gallery = shown
	launch.Agent = followedAgent{Agent: launch.Agent, gallery: shown}
}

// gallery implements agent.Gallery. Images are read and stored on its caller's goroutine, never on the session's.
type gallery struct {
	Pictures
	session sessions.Session
	host    live.Host
}

// target finds the images of an entry that is still open, or returns nil.
type target func(*entries.Writer) *[]sessions.Attachment

func inCall(callID string) target {
	return func(w *entries.Writer) *[]sessions.Attachment { return w.OpenCall(callID) }
}

func (g gallery) ShowInCall(callID string, data []byte) error {
	// The built-in agent's model is given these if it takes the conversation over.
	return g.show(inCall(callID), nil, func() (sessions.Attachment, error) { return g.Images.Put("", data) })
}

func (g gallery) ShowInReply(data []byte) error {
	return g.show((*entries.Writer).OpenReply, nil, func() (sessions.Attachment, error) { return g.Images.Keep("", data) })
}

// showNamed adds to the reply a file that it names.
func (g gallery) showNamed(name string) error {
	isSame := func(a sessions.Attachment) bool { return a.Path == name }
	return g.show((*entries.Writer).OpenReply, isSame, func() (sessions.Attachment, error) {
		data, err := g.read(name)
		if err != nil {
			return sessions.Attachment{}, err
		}
		image, err := g.Images.Keep(path.Base(name), data)
		image.Path = name
		return image, err
	})
}

// showRead adds to a call the file that it has read, unless the call has brought an image along.
func (g gallery) showRead(callID, name string) error {
	isAny := func(sessions.Attachment) bool { return true }
	return g.show(inCall(callID), isAny, func() (sessions.Attachment, error) {
		data, err := g.read(name)
		if err != nil {
			return sessions.Attachment{}, err
		}
		return g.Images.Put(path.Base(name), data)
	})
}

var errClosed = errors.New("its entry has ended")

// show stores an image and adds it to an entry, unless that has one for which isSame holds.
// It looks first, since a purge would not find a blob that no entry has taken.
func (g gallery) show(where target, isSame func(sessions.Attachment) bool, store func() (sessions.Attachment, error)) error {
	err := g.host.Change(func(s *live.Session) error {
		switch shown := where(s.Entries); {
		case shown == nil:
			return errClosed
		case isSame != nil && slices.ContainsFunc(*shown, isSame):
			return errors.New("it is shown already")
		case len(*shown) >= sessions.AttachmentLimit:
			return fmt.Errorf("only %d are shown together", sessions.AttachmentLimit)
		}
		return nil
	})
	if err != nil {
		return err
	}
	image, err := store()
	if err != nil {
		return err
	}
	return g.host.Change(func(s *live.Session) error {
		shown := where(s.Entries)
		if shown == nil {
			return errClosed
		}
		*shown = append(*shown, image)
		return nil
	})
}

// followedAgent is an agent whose replies and reads are searched for the paths of pictures.
type followedAgent struct {
	agent.Agent
	gallery gallery
}

func (a followedAgent) Start(ctx context.Context, options agent.Options, host agent.Host) (agent.Conversation, error) {
	return a.Agent.Start(ctx, options, &followingHost{Host: host, gallery: a.gallery})
}

// followingHost drops its errors: a path that cannot be shown stays the text that it is.
type followingHost struct {
	agent.Host
	gallery gallery

	mu    sync.Mutex
	links linkFinder
}

func (h *followingHost) Text(kind sessions.EntryKind, messageID, text string) {
	h.Host.Text(kind, messageID, text)
	if kind != sessions.AssistantEntry {
		return
	}
	h.mu.Lock()
	named := h.links.add(messageID, text)
	h.mu.Unlock()
	for _, name := range named {
		_ = h.gallery.showNamed(name)
	}
}

// Tool shows what was looked at by an agent that reports only the path.
func (h *followingHost) Tool(callID string, tool sessions.Tool) {
	hasRead := tool.Status == sessions.ToolCompleted && tool.Kind == sessions.ToolRead && tool.Command == ""
	if hasRead && len(tool.Paths) > 0 && bitmapName.MatchString(tool.Paths[0]) {
		running := tool
		running.Status = sessions.ToolRunning
		h.Host.Tool(callID, running)
		_ = h.gallery.showRead(callID, tool.Paths[0])
	}
	h.Host.Tool(callID, tool)
}
