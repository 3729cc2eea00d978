// Package ports gives each worktree a block of ports of its own, so that the same server can run in all of them.
package ports

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"log/slog"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"sync"

	"switchboard/backend/live"
	"switchboard/internal/proc"
	"switchboard/internal/setting"
	"switchboard/sessions"
)

const (
	settingName = "ports"
	// The blocks lie above the usual servers' ports, and below those that systems hand out by themselves.
	lowest, blockSize, blockCount = 20000, 10, 700
)

// Blocks is safe for concurrent use.
type Blocks struct {
	store setting.Store
	log   *slog.Logger

	mu sync.Mutex
	// first has the first port of each folder's block.
	first map[string]int
}

// Open reads the blocks that were given out.
func Open(ctx context.Context, store setting.Store, log *slog.Logger) (*Blocks, error) {
	b := &Blocks{store: store, log: log, first: map[string]int{}}
	if err := setting.Load(ctx, store, settingName, &b.first); err != nil {
		return nil, fmt.Errorf("reading the worktrees' ports: %w", err)
	}
	return b, nil
}

// Hooks gives the variables to an agent, and so to all that it runs.
func (b *Blocks) Hooks() live.Hooks {
	return live.Hooks{Launch: func(s sessions.Session, _ live.Host, launch *live.Launch) {
		launch.Options.Ledger = proc.With(launch.Options.Ledger, b.Variables(s))
	}}
}

// Variables returns those that name the block of a session's worktree. A session in a person's own checkout has none,
// since its servers belong where that person expects them.
func (b *Blocks) Variables(s sessions.Session) []string {
	if s.Worktree == nil {
		return nil
	}
	return b.variablesOf(s.Worktree.Path)
}

// ForScript is Variables for a run command, which counts on them wherever it runs.
func (b *Blocks) ForScript(s sessions.Session) []string {
	if s.Worktree == nil {
		return b.variablesOf(s.Workspace)
	}
	return b.Variables(s)
}

func (b *Blocks) variablesOf(folder string) []string {
	first, err := b.firstOf(folder)
	if err != nil {
		b.log.Warn("a folder was given no ports", "folder", folder, "error", err)
		return nil
	}
	port := strconv.Itoa(first)
	return []string{"PORT=" + port, "SWITCHBOARD_PORT=" + port}
}

func (b *Blocks) firstOf(folder string) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if first, isGiven := b.first[folder]; isGiven {
		return first, nil
	}
	next := maps.Clone(b.first)
	maps.DeleteFunc(next, func(other string, _ int) bool {
		_, err := os.Stat(other)
		return errors.Is(err, fs.ErrNotExist)
	})
	first, err := freeBlock(folder, slices.Collect(maps.Values(next)))
	if err != nil {
		return 0, err
	}
	next[folder] = first
	if err := setting.Save(b.store, settingName, next); err != nil {
		return 0, err
	}
	b.first = next
	return first, nil
}

// freeBlock begins its search at a place that depends on the folder, so that two daemons on one machine seldom meet.
func freeBlock(folder string, given []int) (int, error) {
	start := int(crc32.ChecksumIEEE([]byte(folder)) % blockCount)
	for step := range blockCount {
		first := lowest + (start+step)%blockCount*blockSize
		if !slices.Contains(given, first) && isUnused(first) {
			return first, nil
		}
	}
	return 0, errors.New("no block is free")
}

func isUnused(first int) bool {
	for port := first; port < first+blockSize; port++ {
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err != nil {
			return false
		}
		listener.Close()
	}
	return true
}
