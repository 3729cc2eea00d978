package api

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"switchboard/hub"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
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
	made, err := s.copy(ctx, actor, p.CloneParams, p.EntryID, " (fork)", func(a *sessions.Archive) {
		a.Session.LeafID = entry.ParentID
		a.Todos = nil
	})
	return protocol.BranchResult{Session: made.Session, Text: &entry.Text, Attachments: entry.Attachments}, err
}

func (s Services) clone(ctx context.Context, actor sessions.Actor, p protocol.CloneParams) (protocol.SessionResult, error) {
	return s.copy(ctx, actor, p, "", " (copy)", func(*sessions.Archive) {})
}

// copy exports one branch of a session, and imports it on the machine that is to have it.
func (s Services) copy(
	ctx context.Context, actor sessions.Actor, p protocol.CloneParams, entryID, suffix string, cut func(*sessions.Archive),
) (made protocol.SessionResult, _ error) {
	a, err := s.Hub.Store.Archive(ctx, p.SessionID)
	if err != nil {
		return made, err
	}
	target, err := s.Hub.Machine(ctx, cmp.Or(p.Machine, a.Session.Machine))
	if err != nil {
		return made, err
	}
	cut(&a)
	a.Team = nil
	// The size of the same model's window says how much of the branch can be retold to it.
	var usage sessions.Usage
	if p.Agent == "" || p.Agent == a.Session.Agent {
		usage.ContextSize = a.Usage.ContextSize
	}
	a.Entries, a.Turns, a.Interactions, a.Usage = sessions.Path(a.Entries, a.Session.LeafID), nil, nil, usage
	if a.Session.Name != "" && len(a.Session.Name) < 180 {
		a.Session.Name = strings.TrimSuffix(a.Session.Name, suffix) + suffix
	}
	a.Session.ParentID, a.Session.CreatedAt, a.Session.LastTurn = a.Session.ID, time.Time{}, ""
	if a.Entries == nil {
		a.Session.FirstPrompt = ""
	}
	wanted := protocol.ImportParams{
		Machine: target.Name, SessionID: cmp.Or(p.NewSessionID, uuid.Must(uuid.NewV7()).String()),
		Agent: cmp.Or(p.Agent, a.Session.Agent), Workspace: p.Workspace,
	}
	wanted.WorktreeParams = p.WorktreeParams
	if p.Files {
		wanted.Files = &protocol.RewindParams{SessionID: p.SessionID, EntryID: entryID}
	}
	if target.ID != a.Session.MachineID {
		a.Session.HandedOff = true
		if err := s.loadBlobs(ctx, &a); err != nil {
			return made, err
		}
	}
	wanted.BlobID, err = s.putFile(a, asJSON)
	if err == nil {
		made, err = hub.Call(ctx, s.Hub, actor, protocol.SessionImport, wanted)
	}
	if err == nil && made.Session.ParentID != p.SessionID {
		err = fault.Invalid.Errorf("this newSessionId is taken: pick another")
	}
	return made, err
}

var errHuge = fault.TooLarge.Errorf("with its images and outputs, the session is past the limit of 256 MiB for one file")

func (s Services) loadBlobs(ctx context.Context, a *sessions.Archive) (err error) {
	size := 0
	for _, id := range a.BlobIDs() {
		a.Blobs[id], err = s.Hub.Blob(ctx, id)
		if err != nil {
			return err
		}
		size += len(a.Blobs[id])
		if size > sessions.ArchiveLimit {
			return errHuge
		}
	}
	return nil
}

func (s Services) putFile(a sessions.Archive, write func(sessions.Archive) ([]byte, error)) (string, error) {
	data, err := write(a)
	if err != nil || len(data) > sessions.ArchiveLimit {
		return "", cmp.Or(err, errHuge)
	}
	return s.Hub.Blobs.PutBrief(a.Session.ID, data)
}

func asJSON(a sessions.Archive) ([]byte, error) { return jsonrpc.Marshal(a) }

func (s Services) export(ctx context.Context, actor sessions.Actor, p protocol.ExportParams) (result protocol.ExportResult, _ error) {
	write := map[string]func(sessions.Archive) ([]byte, error){
		"json": asJSON, "html": export.HTML, "markdown": func(a sessions.Archive) ([]byte, error) { return export.Markdown(a), nil },
	}[p.Format]
	if write == nil {
		return result, fault.Invalid.Errorf("there is no format %.40q: use markdown, html or json", p.Format)
	}
	a, err := s.Hub.Store.Archive(ctx, p.SessionID)
	if p.Format != "json" {
		// The blobs of the rest would count towards the limit.
		a.Entries, a.Turns, a.Interactions = sessions.Path(a.Entries, a.Session.LeafID), nil, nil
	} else if err == nil && a.Team != nil {
		err = s.addMembers(ctx, actor, &a)
	}
	if err == nil {
		err = s.loadBlobs(ctx, &a)
	}
	if err == nil {
		result.BlobID, err = s.putFile(a, write)
	}
	return result, err
}
