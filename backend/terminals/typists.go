package terminals

import (
	"io"
	"regexp"
	"slices"
	"sync"
)

// reports matches what a terminal says when a program asks for its cursor, its kind, a mode, its size or a colour.
var reports = regexp.MustCompile(`\x1b\[[?>]?[\d;]+(?:[Rcnt]|\$y)|\x1b\[\?\d+u|\x1b[\]P][^\x07\x1b]+(?:\x07|\x1b\\)`)

// typists are the viewers that may type. Each has a terminal that answers a program's queries, and the program would take
// a second answer for keys. So only the answers of the last one to come or to type count. It is safe for concurrent use.
type typists struct {
	mu  sync.Mutex
	all []*typist
}

type typist struct {
	among *typists
	shell io.Writer
}

// add returns a writer for one viewer's keys. The caller must call remove.
func (ts *typists) add(shell io.Writer) *typist {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	added := &typist{among: ts, shell: shell}
	ts.all = append(ts.all, added)
	return added
}

func (ts *typists) remove(gone *typist) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.all = slices.DeleteFunc(ts.all, func(other *typist) bool { return other == gone })
}

func (ts *typists) isEmpty() bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return len(ts.all) == 0
}

// counted returns the part of a typist's input that goes to the program.
func (ts *typists) counted(from *typist, input []byte) []byte {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	at := slices.Index(ts.all, from)
	if at < 0 || at == len(ts.all)-1 {
		return input
	}
	keys := reports.ReplaceAll(input, nil)
	if len(keys) > 0 {
		ts.all = append(slices.Delete(ts.all, at, at+1), from)
	}
	return keys
}

func (t *typist) Write(input []byte) (int, error) {
	_, err := t.shell.Write(t.among.counted(t, input))
	return len(input), err
}
