package history

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"slices"

	"switchboard/backend/lifecycle"
	"switchboard/backend/live"
	"switchboard/backend/profile"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// imported is a session that has been checked, and what it is to hold.
type imported struct {
	session sessions.Session
	// archive lacks its long lists, which the file has. blobIDs are all that it refers to.
	archive sessions.Archive
	blobIDs []string
	// replaces is its worktree, if that is gone and it is to get a new one.
	replaces *sessions.SessionWorktree
	// members are a team run's. Each becomes an ordinary session below the run, since a file
	// cannot vouch for the folders that a member may write in.
	members []imported
}

// Import makes a session from an archive, whole or not at all.
func (h *History) Import(ctx context.Context, actor sessions.Actor, p protocol.ImportParams) (protocol.SessionResult, error) {
	file, unread := h.Blobs.File(p.BlobID)
	if unread == nil {
		defer func() { _ = file.Close() }()
		// After a failure or a crash it stays for a repeat, until the next purge or sweep.
		defer h.Blobs.Release(p.BlobID)
		if err := h.Store.MarkLoose(p.BlobID); err != nil {
			return protocol.SessionResult{}, err
		}
	}
	id, err := h.idFor(actor, p, file)
	if err != nil {
		return protocol.SessionResult{}, err
	}
	// Only a session that does not exist yet is refused, so that a repeat succeeds once the file is gone.
	made, refusal := imported{}, unread
	if refusal == nil {
		made, refusal = h.check(ctx, actor, id, p, file)
	}
	result, err := h.Lifecycle.Begin(ctx, actor, lifecycle.Beginning{
		ID: id, Worktree: p.WorktreeParams, Files: p.Files, Replaces: made.replaces,
		Describe: func() (sessions.Session, error) { return made.session, refusal },
		Load: func(s *live.Session) error {
			return h.writeArchive(s, made.archive, func(v sessions.Visitor) error { return scan(file, v) })
		},
	})
	if fault.KindOf(err) == fault.TooLarge {
		return result, fault.TooLarge.Errorf("nothing was imported, because a part of it is too large: %v", err)
	}
	if err != nil {
		return result, err
	}
	if err := h.addMembers(ctx, actor, made.members); err != nil {
		return result, err
	}
	h.Blobs.Release(append(made.blobIDs, p.BlobID)...)
	if err := h.Store.Collect(context.WithoutCancel(ctx), h.Blobs, []string{p.BlobID}); err != nil {
		h.Log.Warn("an imported file was not removed", "error", err)
	}
	if p.SessionID == "" {
		return h.Lifecycle.Restore(ctx, actor, protocol.SessionParams{SessionID: id})
	}
	return result, nil
}

// idFor returns the id that was chosen, or else the one that this machine always gives the session from one file. The caller's
// profiles count, or a restricted one would be given the session that another made, out of the trash too.
func (h *History) idFor(actor sessions.Actor, p protocol.ImportParams, file io.Reader) (string, error) {
	if p.SessionID != "" {
		return sessions.ChosenID("sessionId", p.SessionID)
	}
	content := p.BlobID
	if file != nil {
		var err error
		if content, err = contentID(file); err != nil {
			return "", err
		}
	}
	source := []string{h.MachineID, content, p.Agent, p.Workspace}
	return sessions.DerivedID(append(source, actor.Profiles...)...), nil
}

// check reads a file and stores its blobs, if all of it can be imported.
func (h *History) check(ctx context.Context, actor sessions.Actor, id string, p protocol.ImportParams, file io.ReadSeeker) (imported, error) {
	found, err := survey(file)
	if err != nil {
		return imported{}, err
	}
	archive := found.archive
	replaces := h.worktreeToReplace(actor, p, archive.Session)
	p.Worktree = p.Worktree || replaces != nil
	session, err := h.describe(ctx, actor, id, p, archive)
	if err == nil {
		err = h.Approvals.CheckImages(session, found.withImage)
	}
	if err != nil {
		return imported{}, err
	}
	members, err := h.describeMembers(ctx, actor, session, archive)
	if err != nil {
		return imported{}, err
	}
	if err := h.storeBlobs(file, found); err != nil {
		return imported{}, err
	}
	blobIDs := slices.Collect(maps.Keys(found.referred))
	return imported{session: session, archive: archive, blobIDs: blobIDs, replaces: replaces, members: members}, nil
}

// worktreeToReplace returns the worktree that a session had on this machine, if that is gone and no other folder was named.
// Its agent would otherwise go on in the operator's own checkout. A file that is imported only to be read needs none.
func (h *History) worktreeToReplace(actor sessions.Actor, p protocol.ImportParams, was sessions.Session) *sessions.SessionWorktree {
	if was.Worktree == nil || was.MachineID != h.MachineID || p.Workspace != "" || p.Agent == "" {
		return nil
	}
	if _, _, err := h.Checkouts.Locate(actor, was.Workspace); err == nil {
		return nil
	}
	return was.Worktree
}

// describe returns the session that an archive becomes here.
func (h *History) describe(ctx context.Context, actor sessions.Actor, id string, p protocol.ImportParams, a sessions.Archive) (sessions.Session, error) {
	was := a.Session
	s, err := h.draft(id, p, was)
	if err != nil {
		return s, err
	}
	// Its tokens come along in its usage, and its cost counts as imported there.
	s.Counted = was.Counted.Plus(sessions.Amounts{Cost: a.Usage.Cost - a.Usage.ImportedCost}).Bounded()
	// With neither named, it is imported even if this machine lacks them, and can be read and forked.
	forReading := p.Agent == "" && p.Workspace == ""
	s.Workspace, s.Worktree, err = h.locate(actor, p, was)
	if forReading && fault.KindOf(err) == fault.Invalid && len(was.Workspace) <= sessions.PreviewLimit {
		s.Workspace = filepath.Clean(was.Workspace)
	} else if err != nil {
		return s, err
	}
	hasMoved := s.Agent != was.Agent || s.Origin() != was.Origin()
	s.HandedOff = was.HandedOff || hasMoved
	s.OnlyRetold = was.HandedOff && was.OnlyRetold && !hasMoved
	refusal := h.Approvals.Restrict(&s, profile.Names(was.Profiles, actor.Profiles), false)
	// A profile that this machine lacks stays on such a session, which then takes no prompt.
	if !forReading || len(actor.Profiles) > 0 || !sessions.Fits(s) {
		if refusal != nil {
			return s, refusal
		}
		if err := h.Agents.CheckSession(ctx, s); err != nil {
			return s, err
		}
	}
	return s, h.Approvals.CheckImages(s, a.Entries)
}

// draft carries over what a session was, but for its folder and its profiles.
func (h *History) draft(id string, p protocol.ImportParams, was sessions.Session) (sessions.Session, error) {
	// A mode that is none is refused below.
	if mode, err := sessions.ParseMode(string(was.Mode)); err == nil {
		was.Mode = mode
	}
	wanted := protocol.CreateParams{
		Agent: cmp.Or(p.Agent, was.Agent), Name: was.Name, Mode: string(was.Mode), ApprovalTimeout: was.ApprovalTimeout,
		Budget: was.Budget,
	}
	// A file may come from anybody, and does not get to say what runs unasked.
	usual := protocol.Profile{MaxMode: h.Lifecycle.Config.Get().DefaultMode}
	if !p.KeepMode && was.Mode.RunsUnasked() && usual.Cap(was.Mode) != was.Mode {
		wanted.Mode = ""
	}
	if wanted.Agent == was.Agent {
		wanted.Model = was.Model
		wanted.ReasoningEffort = was.ReasoningEffort
		wanted.Tools = was.Tools
		wanted.SystemPrompt = was.SystemPrompt
	}
	s, err := h.Lifecycle.Draft(id, wanted)
	if err != nil {
		return s, err
	}
	s.ParentID = sessions.Cut(was.ParentID, sessions.NameLimit)
	s.FirstPrompt = sessions.Cut(was.FirstPrompt, sessions.ExcerptLimit)
	s.LastTurn = was.LastTurn
	s.CreatedAt = cmp.Or(was.CreatedAt, s.CreatedAt)
	if link, err := url.Parse(was.PullRequest); err == nil && link.Scheme == "https" && !p.Worktree {
		s.PullRequest = sessions.Cut(was.PullRequest, sessions.ExcerptLimit)
	}
	return s, nil
}

func (h *History) locate(actor sessions.Actor, p protocol.ImportParams, was sessions.Session) (string, *sessions.SessionWorktree, error) {
	dir, worktree, err := h.Checkouts.Locate(actor, cmp.Or(p.Workspace, was.Workspace))
	// Its worktree is gone, or on another machine.
	if err != nil && p.Workspace == "" && was.Worktree != nil {
		return h.Checkouts.Locate(actor, was.Origin())
	}
	return dir, worktree, err
}

// describeMembers returns the sessions that a run's members become, and makes the run name those.
func (h *History) describeMembers(ctx context.Context, actor sessions.Actor, run sessions.Session, a sessions.Archive) ([]imported, error) {
	if run.Agent != sessions.TeamAgent {
		return nil, nil
	}
	var members []imported
	for _, member := range a.Members {
		moved := member.Archive()
		moved.Session.ParentID = run.ID
		// Its worktree belongs to the original, which may still be here.
		moved.Session.Workspace = run.Workspace
		moved.Session.Worktree = nil
		id := sessions.DerivedID(h.MachineID, run.ID, member.Worker)
		session, err := h.describe(ctx, actor, id, protocol.ImportParams{}, moved)
		if err != nil {
			return nil, err
		}
		renameMember(a.Team, member.Worker, id)
		members = append(members, imported{session: session, archive: member.Archive()})
	}
	return members, nil
}

func renameMember(team *sessions.TeamRun, worker, id string) {
	for i, attempt := range team.Attempts {
		if attempt.SessionID == team.Members[worker] {
			team.Attempts[i].SessionID = id
		}
	}
	team.Members[worker] = id
}

// addMembers makes those that do not exist yet, so that repeating an import that was cut short completes it.
func (h *History) addMembers(ctx context.Context, actor sessions.Actor, members []imported) error {
	for _, member := range members {
		_, err := h.Lifecycle.Begin(ctx, actor, lifecycle.Beginning{
			ID:       member.session.ID,
			Describe: func() (sessions.Session, error) { return member.session, nil },
			Load:     func(s *live.Session) error { return h.writeArchive(s, member.archive, member.archive.Visit) },
		})
		if err != nil {
			return err
		}
	}
	return nil
}
