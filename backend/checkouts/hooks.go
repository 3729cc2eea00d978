package checkouts

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/backend/live"
	"switchboard/backend/workspace"
	"switchboard/sessions"
)

// Hooks keeps a turn out of a folder that is gone, records the files around each turn, and warns when two sessions
// edit the same one.
func (c *Commands) Hooks() live.Hooks {
	return live.Hooks{Begin: c.checkFolder, Launch: c.launch, Prepare: c.recordTurn, Observe: c.observe}
}

func (c *Checkouts) checkFolder(s *live.Session, run *live.Run) error {
	if err := c.refuseIfRemoving(s, run); err != nil {
		return err
	}
	return workspace.CheckPresent(s.State().Session)
}

func (c *Checkouts) launch(s sessions.Session, _ live.Host, launch *live.Launch) {
	watchFolder(s, launch)
	launch.Agent = waitingAgent{Agent: launch.Agent, checkouts: c, session: s}
}

// watchFolder has an agent start again once another folder has taken its workspace's place. Its process would
// otherwise go on in the one that was moved away.
func watchFolder(s sessions.Session, launch *live.Launch) {
	startedIn, err := os.Stat(s.Workspace)
	if err != nil {
		return
	}
	otherwise := launch.Outdated
	launch.Outdated = func() bool {
		present, err := os.Stat(s.Workspace)
		return err != nil || !os.SameFile(startedIn, present) || otherwise != nil && otherwise()
	}
}

func (c *Checkouts) observe(s *live.Session, e sessions.Event) {
	c.quiet.observe(s.State().Session, e)
	if session := e.Payload.Session; session != nil && session.Status == sessions.Closed {
		c.edits.drop(session.ID)
	}
	if e.Type == sessions.EntryCompleted && e.Payload.Entry.Tool != nil {
		c.snapshots.StillWorking(s.State().Session.ID)
	}
	if e.Type == sessions.EntryCompleted && isCompletedEdit(e.Payload.Entry.Tool) {
		c.noteEdit(s, e.Payload.Entry.Tool.Paths)
	}
}

func isCompletedEdit(tool *sessions.Tool) bool {
	edits := []sessions.ToolKind{sessions.ToolEdit, sessions.ToolDelete, sessions.ToolMove}
	return tool != nil && tool.Status == sessions.ToolCompleted && slices.Contains(edits, tool.Kind)
}

// noteEdit warns of a file that another live session has edited too.
func (c *Checkouts) noteEdit(s *live.Session, paths []string) {
	state := s.State()
	session := state.Session
	// An entry outside any turn was imported, and the steps of a workflow are meant to work on the same files.
	if state.RunningTurnID == "" || session.Member != nil {
		return
	}
	for _, path := range paths {
		real, ok := workspace.RealPath(session.Workspace, path)
		if !ok || !sessions.Within(session.Workspace, real) {
			continue
		}
		others := c.edits.note(session.ID, session.Name, real)
		if others == nil {
			continue
		}
		name := strings.TrimPrefix(real, session.Workspace+string(filepath.Separator))
		s.Add(sessions.Notice(fmt.Sprintf("%s was also edited by %q, in this same checkout. A worktree for each would keep their work apart.",
			name, strings.Join(others, ", "))))
	}
}
