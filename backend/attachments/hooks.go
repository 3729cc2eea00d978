package attachments

import (
	"context"
	"os"
	"slices"
	"strings"

	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

const markSuffix = ".moved"

// markOf is an empty file that exists until a session's agent has been told where its files have moved to.
func (s *Store) markOf(sessionID string) string { return s.folderOf(sessionID) + markSuffix }

// Move places the files of a prompt that a new session has from an archive. Its agent may remember their old paths,
// and so is told of the new ones.
func (s *Store) Move(sessionID string, attachments []sessions.Attachment) error {
	if !slices.ContainsFunc(attachments, sessions.Attachment.IsFile) {
		return nil
	}
	if err := s.Adopt(sessionID, attachments); err != nil {
		return err
	}
	if err := s.Place(sessionID, attachments); err != nil {
		return err
	}
	return os.WriteFile(s.markOf(sessionID), nil, 0o600)
}

// Hooks refuses files that no agent would get, and tells the agent of a copied session where its files are.
func (s *Store) Hooks() live.Hooks {
	return live.Hooks{Admit: admit, Launch: s.launch, Prepare: s.tellOfMove}
}

// launch makes the folder ahead of any file, since some agents take only folders that exist as they start.
func (s *Store) launch(session sessions.Session, _ live.Host, launch *live.Launch) {
	folder := s.folderOf(session.ID)
	// If this fails, so does attaching a file, which says why.
	if os.MkdirAll(folder, 0o700) == nil {
		launch.Options.Attached = folder
	}
}

func admit(session sessions.Session, turn *sessions.Turn) error {
	if session.Agent == sessions.TeamAgent && slices.ContainsFunc(turn.Attachments, sessions.Attachment.IsFile) {
		return fault.Unsupported.Errorf("a team run takes no files: attach them to a prompt for one of its members")
	}
	return nil
}

func (s *Store) tellOfMove(_ context.Context, run *live.Run) (func(context.Context), error) {
	mark := s.markOf(run.Session.ID)
	_, err := os.Stat(mark)
	if isMarked := err == nil; !isMarked {
		return nil, nil
	}
	const lead = "The files that were attached earlier in this conversation have moved, with their folders, into "
	run.Notes = append(run.Notes, lead+s.folderOf(run.Session.ID)+".")
	return func(context.Context) {
		// A command goes to the agent without notes. If the mark stays, the agent is only told again.
		if strings.Contains(run.Context, lead) {
			_ = os.Remove(mark)
		}
	}, nil
}
