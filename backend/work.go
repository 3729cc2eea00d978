package backend

// AtWork counts and names what a restart would interrupt.
func (b *Backend) AtWork() (count int, background []string) {
	count, background = b.Sessions.AtWork()
	commands := b.Terminals.AtWork()
	return count + len(commands), append(background, commands...)
}

// StopIfIdle begins to refuse commands, unless a stop would end any work.
func (b *Backend) StopIfIdle() bool {
	if atWork, _ := b.Sessions.AtWork(); atWork > 0 || len(b.Terminals.AtWork()) > 0 {
		return false
	}
	// Once commands are refused, their end could not be recorded.
	b.Terminals.CloseAll()
	return b.Sessions.StopIfIdle()
}
