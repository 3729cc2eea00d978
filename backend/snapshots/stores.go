// Package snapshots keeps states of a session's files, privately, under Switchboard's home. Each repository or plain
// folder has a store: a bare git repository that shares nothing with the user's, and that has no refs. What the
// sessions' journals name stays, and the rest goes when a store is packed.
//
// A snapshot is a commit without parents. Its tree has the bytes that were on the disk, and its message the notes.
// Paths are relative to the top of the checkout, with forward slashes.
package snapshots

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"switchboard/backend/git"
	"switchboard/internal/fault"
)

// Stores is all the stores of a machine. It is safe for concurrent use.
type Stores struct {
	// home is Switchboard's, which no snapshot may hold.
	home, dir string
	log       *slog.Logger

	life    context.Context
	end     context.CancelFunc
	packing sync.WaitGroup
	working working

	mu    sync.Mutex
	byKey map[string]*store
}

// store is the snapshots of one repository, with all its worktrees, or of one plain folder.
type store struct {
	dir string
	// inUse is shared by every open Folder. Objects are removed only by one who holds it alone.
	inUse sync.RWMutex
	// packing lets one at a time pack the store.
	packing sync.Mutex

	mu    sync.Mutex
	locks map[string]chan struct{}
	// shown has, by session and by list, the two states that were last compared.
	shown map[string]map[string]Span
}

// Span is two states, of which the second came from the first.
type Span struct{ From, To string }

// New returns the stores in a home, given by its real path. The caller must call Close.
func New(home string, log *slog.Logger) *Stores {
	s := &Stores{home: home, dir: filepath.Join(home, "snapshots"), log: log, byKey: map[string]*store{}}
	s.working.journals = map[string]string{}
	s.life, s.end = context.WithCancel(context.Background())
	for _, key := range s.keys() {
		// What a crash has left.
		_ = os.RemoveAll(filepath.Join(s.dir, key, scratchFolder))
		if st := s.store(key); st.owesPurge() {
			s.inBackground(st, st.finishPurge)
		}
	}
	return s
}

// Close stops the work that goes on in the background.
func (s *Stores) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.working.endAll()
	s.packing.Wait()
}

func (s *Stores) keys() (keys []string) {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if entry.IsDir() {
			keys = append(keys, entry.Name())
		}
	}
	return keys
}

func (s *Stores) store(key string) *store {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey[key] == nil {
		s.byKey[key] = &store{dir: filepath.Join(s.dir, key), locks: map[string]chan struct{}{}, shown: map[string]map[string]Span{}}
	}
	return s.byKey[key]
}

// inBackground packs a store, unless that is being done.
func (s *Stores) inBackground(st *store, pack func(context.Context) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil || !st.packing.TryLock() {
		return
	}
	s.packing.Go(fault.Guard(s.log, func() {
		defer st.packing.Unlock()
		if err := pack(s.life); err != nil && s.life.Err() == nil {
			s.log.Warn("the snapshots could not be packed", "store", st.dir, "error", err)
		}
	}))
}

func keyOf(path string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(path)))[:20] }

// Folder is a checkout or a plain folder, together with its store. Until it is closed, nothing leaves that store.
// It belongs to one goroutine.
type Folder struct {
	git.Objects
	// Root is the top of the checkout, or the plain folder.
	Root string
	// Repo is nil for a plain folder.
	Repo *git.Repo

	// key tells it from the other checkouts of its store.
	key     string
	private git.Private
	store   *store
	stores  *Stores
	written bool
	closed  bool
}

// Open returns the files of a session that works in a folder, which is given by its real path.
func (s *Stores) Open(ctx context.Context, workspace string) (*Folder, error) {
	repo, err := git.OpenWorkspace(ctx, workspace)
	if err == nil {
		return s.OpenCheckout(repo)
	}
	if fault.KindOf(err) != fault.NotFound {
		return nil, err
	}
	if git.HoldsUserHome(workspace) {
		return nil, fault.NotFound.Errorf("%s holds your whole home folder, with its keys, and is no repository: "+
			"work in a folder below it", workspace)
	}
	return s.open(&Folder{Root: workspace, key: keyOf(workspace)}, s.store(keyOf(workspace)))
}

// OpenCheckout returns the files of a checkout.
func (s *Stores) OpenCheckout(repo git.Repo) (*Folder, error) {
	return s.open(checkoutOf(repo), s.store(keyOf(filepath.Join(repo.Main, repo.Scope))))
}

// Sibling returns the files of another checkout, in this one's store.
func (f *Folder) Sibling(repo git.Repo) (*Folder, error) {
	return f.stores.open(checkoutOf(repo), f.store)
}

func checkoutOf(repo git.Repo) *Folder {
	if repo.Scope == "." {
		return &Folder{Root: repo.Root, Repo: &repo, key: keyOf(repo.Root)}
	}
	return &Folder{Root: repo.Root, Repo: &repo, key: keyOf(repo.Root + "\x00" + repo.Scope)}
}

func (s *Stores) open(f *Folder, st *store) (*Folder, error) {
	f.stores = s
	f.store = st
	f.store.inUse.RLock()
	private, err := git.OpenPrivate(f.store.dir)
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("the store of snapshots cannot be opened: %w", err)
	}
	f.private = private
	f.Objects = private.Objects
	return f, nil
}

// Close gives the store back. It may be called again.
func (f *Folder) Close() {
	if f.closed {
		return
	}
	f.closed = true
	f.store.inUse.RUnlock()
	if f.written && f.store.isWasteful() {
		f.stores.inBackground(f.store, f.store.pack)
	}
}

// Lock waits until nobody else holds a name in this store.
func (f *Folder) Lock(ctx context.Context, name string) (unlock func(), _ error) {
	st := f.store
	for {
		st.mu.Lock()
		released, taken := st.locks[name]
		if !taken {
			released = make(chan struct{})
			st.locks[name] = released
		}
		st.mu.Unlock()
		if !taken {
			return func() {
				st.mu.Lock()
				defer st.mu.Unlock()
				delete(st.locks, name)
				close(released)
			}, nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Show keeps the states of a list that a session is shown, so that its diffs are those of that list.
func (f *Folder) Show(sessionID, list string, span Span) {
	f.store.mu.Lock()
	defer f.store.mu.Unlock()
	if f.store.shown[sessionID] == nil {
		f.store.shown[sessionID] = map[string]Span{}
	}
	f.store.shown[sessionID][list] = span
}

// Shown returns what Show was last given since the daemon started.
func (f *Folder) Shown(sessionID, list string) (Span, bool) {
	f.store.mu.Lock()
	defer f.store.mu.Unlock()
	span, found := f.store.shown[sessionID][list]
	return span, found
}

const scratchFolder = "scratch"

// scratch makes a private folder, which the caller removes.
func (st *store) scratch() (string, error) {
	parent := filepath.Join(st.dir, scratchFolder)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "")
}
