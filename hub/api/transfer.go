package api

import (
	"cmp"
	"context"
	"io"
	"strings"
	"time"

	"github.com/google/uuid"

	"switchboard/hub"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/export"
	"switchboard/sessions/protocol"
)

func (s Services) fork(ctx context.Context, actor sessions.Actor, p protocol.ForkParams) (result protocol.BranchResult, _ error) {
	entry, err := s.Hub.Store.Entry(ctx, p.SessionID, p.EntryID)
	if err == nil && entry.Kind != sessions.UserEntry {
		err = fault.Invalid.Errorf("a fork begins before a user's message, and this entry is of the kind %.40s", entry.Kind)
	}
	if err != nil {
		return result, err
	}
	made, err := s.copy(ctx, actor, p.CloneParams, &entry)
	return protocol.BranchResult{Session: made.Session, Text: &entry.Text, Attachments: entry.Attachments}, err
}

func (s Services) clone(ctx context.Context, actor sessions.Actor, p protocol.CloneParams) (protocol.SessionResult, error) {
	return s.copy(ctx, actor, p, nil)
}

// copy exports one branch of a session, and imports it on the machine that is to have it. A fork ends before an entry.
func (s Services) copy(
	ctx context.Context, actor sessions.Actor, p protocol.CloneParams, before *sessions.Entry,
) (made protocol.SessionResult, _ error) {
	var leafID *string
	entryID, suffix := "", " (copy)"
	if before != nil {
		leafID, entryID, suffix = &before.ParentID, before.ID, " (fork)"
	}
	a, err := s.Hub.Store.BranchSource(ctx, p.SessionID, leafID)
	if err != nil {
		return made, err
	}
	target, err := s.Hub.Machine(ctx, cmp.Or(p.Machine, a.Session.Machine))
	if err != nil {
		return made, err
	}
	if before != nil {
		a.Todos, err = s.Hub.Store.TodosAt(ctx, p.SessionID, before.ParentID)
	}
	if err != nil {
		return made, err
	}
	a.Team = nil
	// The size of the same model's window says how much of the branch can be retold to it.
	var usage sessions.Usage
	if p.Agent == "" || p.Agent == a.Session.Agent {
		usage.ContextSize = a.Usage.ContextSize
	}
	a.Session.Counted = sessions.SpentBy(a.Session, a.Usage)
	a.Usage = usage
	if a.Session.Name != "" && len(a.Session.Name) < 180 {
		a.Session.Name = strings.TrimSuffix(a.Session.Name, suffix) + suffix
	}
	a.Session.ParentID, a.Session.CreatedAt, a.Session.LastTurn = a.Session.ID, time.Time{}, ""
	if a.Session.LeafID == "" {
		a.Session.FirstPrompt = ""
	}
	wanted := protocol.ImportParams{
		Machine: target.Name, SessionID: cmp.Or(p.NewSessionID, uuid.Must(uuid.NewV7()).String()),
		Agent: cmp.Or(p.Agent, a.Session.Agent), Workspace: p.Workspace, KeepMode: a.Session.Mode.RunsUnasked(),
	}
	wanted.WorktreeParams = p.WorktreeParams
	if p.Files {
		wanted.Files = &protocol.RewindParams{SessionID: p.SessionID, EntryID: entryID}
	}
	if target.ID != a.Session.MachineID {
		a.Session.HandedOff = true
		a.Session.OnlyRetold = false
		a.Blob = s.blobs(ctx)
	}
	wanted.BlobID, err = s.putFile(a, sessions.Source.WriteJSON)
	if err != nil {
		return made, err
	}
	made, err = hub.Call(ctx, s.Hub, actor, protocol.SessionImport, wanted)
	// Unless the import may have been done, a purge that took its file away is the reason to give.
	if err != nil && fault.KindOf(err) != fault.OutcomeUnknown && s.isGone(wanted.BlobID) {
		return made, blobs.ErrPurged
	}
	if err == nil && made.Session.ParentID != p.SessionID {
		err = fault.Invalid.Errorf("this newSessionId is taken: pick another")
	}
	return made, err
}

func (s Services) isGone(blobID string) bool {
	file, err := s.Hub.Blobs.File(blobID)
	if err == nil {
		_ = file.Close()
	}
	return fault.KindOf(err) == fault.NotFound
}

var errHuge = fault.TooLarge.Errorf("with its images and outputs, the session is past the limit of 4 GiB for one file")

func (s Services) blobs(ctx context.Context) func(string) (io.ReadCloser, error) {
	return func(id string) (io.ReadCloser, error) { return s.Hub.Blob(ctx, id) }
}

type format func(sessions.Source, io.Writer) error

func (s Services) putFile(a sessions.Source, write format) (string, error) {
	return s.Hub.Blobs.PutBrief(a.Session.ID, func(w io.Writer) error { return write(a, &bounded{out: w, room: sessions.ArchiveLimit}) })
}

type bounded struct {
	out  io.Writer
	room int64
}

func (b *bounded) Write(data []byte) (int, error) {
	b.room -= int64(len(data))
	if b.room < 0 {
		return 0, errHuge
	}
	return b.out.Write(data)
}

func (s Services) export(ctx context.Context, actor sessions.Actor, p protocol.ExportParams) (result protocol.ExportResult, err error) {
	write := map[string]format{"json": sessions.Source.WriteJSON, "html": export.HTML, "markdown": export.Markdown}[p.Format]
	if write == nil {
		return result, fault.Invalid.Errorf("there is no format %.40q: use markdown, html or json", p.Format)
	}
	var a sessions.Source
	if p.Format == "json" {
		a, err = s.Hub.Store.Source(ctx, p.SessionID)
	} else {
		a, err = s.Hub.Store.BranchSource(ctx, p.SessionID, nil)
	}
	if err == nil && p.Format == "json" && a.Team != nil {
		err = s.addMembers(ctx, actor, &a.Archive)
	}
	if err != nil {
		return result, err
	}
	a.Blob = s.blobs(ctx)
	result.BlobID, err = s.putFile(a, write)
	return result, err
}
