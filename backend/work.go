package backend

// AtWork counts and names what a restart would interrupt.
func (b *Backend) AtWork() (count int, background []string) {
	count, background = b.Sessions.AtWork()
	commands := b.Terminals.AtWork()
	return count + len(commands), append(background, commands...)
}

// StopIfIdle begins to refuse commands, unless a stop would end any work.
func (b *Backend) StopIfIdle() bool { return len(b.Terminals.AtWork()) == 0 && b.Sessions.StopIfIdle() }
