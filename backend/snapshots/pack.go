package snapshots

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"switchboard/backend/git"
	"switchboard/internal/durable"
)

const (
	// A store is packed anew when it has this many packs, or when all but its largest hold slack bytes and half as much as that one.
	mostPacks = 100
	slack     = 4 << 20
	// purgeMark is there from when a journal is removed until what only it named has gone too.
	purgeMark = "purging"
)

func (st *store) packFolder() string { return filepath.Join(st.dir, "objects", "pack") }

func (st *store) isWasteful() bool {
	entries, _ := os.ReadDir(st.packFolder())
	var count, total, largest int64
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == ".pack" {
			count++
			total += info.Size()
			largest = max(largest, info.Size())
		}
	}
	return count > mostPacks || total-largest > max(slack, largest/2)
}

// pack stores each version of a file as its difference from another, and drops what nothing names. The store stays in
// use for all but its last step. The caller holds packing.
func (st *store) pack(ctx context.Context) error {
	private, err := git.OpenPrivate(st.dir)
	if err != nil {
		return err
	}
	named, err := st.named()
	if err != nil {
		return err
	}
	first, err := st.writePack(ctx, private, named, "")
	if err != nil {
		return err
	}
	unlock, err := st.useAlone(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	namedNow, err := st.named()
	if err != nil {
		return err
	}
	since := slices.DeleteFunc(namedNow, func(id string) bool {
		_, packed := slices.BinarySearch(named, id)
		return packed
	})
	second, err := st.writePack(ctx, private, since, first)
	if err != nil {
		return err
	}
	return st.removePacksBut(first, second)
}

// useAlone waits for a moment at which no Folder is open. Nobody waits behind it meanwhile.
func (st *store) useAlone(ctx context.Context) (unlock func(), _ error) {
	for !st.inUse.TryLock() {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return st.inUse.Unlock, nil
}

// named returns, in order, the snapshots that must stay.
func (st *store) named() ([]string, error) {
	ids := st.cachedSnapshots()
	journals, err := os.ReadDir(filepath.Join(st.dir, journalFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, journal := range journals {
		points, err := readJournal(st.journal(journal.Name()), 0)
		if err != nil {
			return nil, err
		}
		for _, p := range points {
			ids = append(ids, p.Files, p.Without, p.Committed, p.Displaced.Files, p.Displaced.Without, p.Displaced.Committed)
		}
	}
	st.mu.Lock()
	for _, lists := range st.shown {
		for _, span := range lists {
			ids = append(ids, span.From, span.To)
		}
	}
	st.mu.Unlock()
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return id == "" }), nil
}

// writePack packs some snapshots, but for what another pack has, and returns the new pack's name.
func (st *store) writePack(ctx context.Context, private git.Private, ids []string, except string) (string, error) {
	if len(ids) == 0 {
		return "", nil
	}
	scratch, err := st.scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	if err := borrowObjects(scratch); err != nil {
		return "", err
	}
	args := []string{"pack-objects", "--quiet", "--revs", "--delta-base-offset", "--threads=1", "--depth=100", "--window-memory=128m"}
	if except != "" {
		args = append(args, "--keep-pack="+except+".pack")
	}
	var hash strings.Builder
	input := strings.NewReader(strings.Join(ids, "\n") + "\n")
	err = private.WritingTo(scratch).With("pack.compression=1").Run(ctx, input, &hash, append(args, filepath.Join(scratch, "pack", "pack"))...)
	if err != nil {
		return "", err
	}
	return "pack-" + strings.TrimSpace(hash.String()), st.takePacks(scratch)
}

// borrowObjects makes a scratch folder a place for new objects, from which git also sees those of the store.
// If its work is cut short, removing the folder leaves nothing behind.
func borrowObjects(scratch string) error {
	if err := errors.Join(os.Mkdir(filepath.Join(scratch, "info"), 0o700), os.Mkdir(filepath.Join(scratch, "pack"), 0o700)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(scratch, "info", "alternates"), []byte("../../objects\n"), 0o600)
}

// takePacks moves the packs of a scratch folder into the store. Git finds a pack by its index, so that goes last.
func (st *store) takePacks(scratch string) error {
	entries, err := os.ReadDir(filepath.Join(scratch, "pack"))
	if err != nil || len(entries) == 0 {
		return err
	}
	for _, kind := range []string{".pack", ".idx"} {
		for _, entry := range entries {
			to := filepath.Join(st.packFolder(), entry.Name())
			if filepath.Ext(to) != kind || exists(to) {
				continue
			}
			if err := os.Rename(filepath.Join(scratch, "pack", entry.Name()), to); err != nil {
				return err
			}
		}
	}
	return durable.SyncDir(st.packFolder())
}

func (st *store) removePacksBut(names ...string) error {
	entries, err := os.ReadDir(st.packFolder())
	for _, entry := range entries {
		if !slices.Contains(names, strings.TrimSuffix(entry.Name(), filepath.Ext(entry.Name()))) {
			err = errors.Join(err, os.Remove(filepath.Join(st.packFolder(), entry.Name())))
		}
	}
	return err
}

// Purge removes a session's journal, and all the content that no other session's snapshots hold.
func (s *Stores) Purge(ctx context.Context, sessionID string) error {
	var failures error
	for _, key := range s.keys() {
		failures = errors.Join(failures, s.store(key).purge(ctx, sessionID))
	}
	return failures
}

func (st *store) purge(ctx context.Context, sessionID string) error {
	st.mu.Lock()
	_, wasShown := st.shown[sessionID]
	delete(st.shown, sessionID)
	st.mu.Unlock()
	journals := []string{st.journal(sessionID), st.journal(sessionID + keptSuffix)}
	if !wasShown && !slices.ContainsFunc(journals, exists) {
		return nil
	}
	st.packing.Lock()
	defer st.packing.Unlock()
	if !exists(st.dir) {
		return nil
	}
	if err := os.WriteFile(filepath.Join(st.dir, purgeMark), nil, 0o600); err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(journals[0]), os.RemoveAll(journals[1])); err != nil {
		return err
	}
	return st.finishPurge(ctx)
}

func (st *store) owesPurge() bool { return exists(filepath.Join(st.dir, purgeMark)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (st *store) finishPurge(ctx context.Context) error {
	removed, err := st.dropUnjournalled(ctx)
	if err != nil || removed {
		return err
	}
	if err := st.pack(ctx); err != nil {
		return err
	}
	return os.Remove(filepath.Join(st.dir, purgeMark))
}

// dropUnjournalled forgets the last look at each checkout, which may have been the purged session's. If no session is
// left, it removes the whole store.
func (st *store) dropUnjournalled(ctx context.Context) (removed bool, _ error) {
	unlock, err := st.useAlone(ctx)
	if err != nil {
		return false, err
	}
	defer unlock()
	journals, err := os.ReadDir(filepath.Join(st.dir, journalFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	st.mu.Lock()
	clear(st.shown)
	st.mu.Unlock()
	if len(journals) == 0 {
		return true, os.RemoveAll(st.dir)
	}
	return false, os.RemoveAll(filepath.Join(st.dir, cacheFolder))
}
