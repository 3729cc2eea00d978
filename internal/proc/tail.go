package proc

import (
	"strings"
	"sync"
)

// Tail keeps the end of what a program writes, for an error message. It is safe for concurrent use.
type Tail struct {
	// Limit is how many bytes it keeps.
	Limit int

	mu   sync.Mutex
	kept []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-t.Limit):]
	return len(p), nil
}

// String returns it as valid text, with no space around it.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.kept), "\uFFFD"))
}
