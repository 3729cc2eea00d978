package terminals

// Source is a terminal, as something that processes come from.
type Source struct {
	ID  string
	PID int
	// Tag is set for a shell, whose processes carry it, and Script for a script.
	Tag, Script string
	// Text returns its scrollback and its screen, with their escapes.
	Text func() string
}

func tagOf(sessionID, terminalID string) string { return sessionID + "." + terminalID }

// Sources lists the terminals whose programs are running.
func (ts *Terminals) Sources() (all []Source) {
	for _, t := range ts.all() {
		source := Source{ID: t.info.ID, PID: t.cmd.Process.Pid, Text: t.text}
		if t.script == nil {
			source.Tag = tagOf(t.session.ID, t.info.ID)
		} else {
			source.Script = t.script.Name
		}
		if t.outcome.Load() == nil {
			all = append(all, source)
		}
	}
	return all
}
