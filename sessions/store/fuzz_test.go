package store

import (
	"path/filepath"
	"testing"

	"switchboard/internal/fault"
	"switchboard/sessions/search"
)

// FuzzQueries holds whatever is typed as a search to being a sound query, and an audit's cursor to being read or refused.
func FuzzQueries(f *testing.F) {
	f.Add(`a" OR "b NEAR(c* ＂d＂ -e:` + "\x00\xff\u0301")
	f.Add("17/-3")
	s := must(Open(f.Context(), filepath.Join(f.TempDir(), "test.db")))
	defer func() { _ = s.Close() }()
	f.Fuzz(func(t *testing.T, text string) {
		_, err := s.Search(t.Context(), search.Parse(text), "", 1)
		check(t, err)
		if _, _, err := s.Audit(t.Context(), AuditFilter{}, text, 1); fault.KindOf(err) != fault.Invalid {
			check(t, err)
		}
	})
}
