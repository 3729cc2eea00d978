package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"switchboard/internal/fault"
	"switchboard/internal/proc"
	"switchboard/sessions/protocol"
)

const installTime = 30 * time.Minute

// versionForm admits a version or a tag, but none of the paths and addresses that npm would also take.
var versionForm = regexp.MustCompile(`^(\d+\.\d+\.\d+(-[\w.-]*\w)?|\d+(\.\d+)?|[a-z]+)$`)

// Install begins to install a preset's npm package, at its pinned version unless another is given.
// List shows how far it is. If one is running already, that one goes on.
func (c *Catalog) Install(name, version string, ledger proc.Ledger) (protocol.AgentInfo, error) {
	p, err := c.find(name)
	if err != nil {
		return protocol.AgentInfo{}, err
	}
	if p.isAccount() {
		return protocol.AgentInfo{}, fault.Unsupported.Errorf("%s is an account of %s: install that", name, p.config.Preset)
	}
	if p.Package == "" {
		return protocol.AgentInfo{}, fault.Unsupported.Errorf("%s comes from config.yaml: install its command yourself", name)
	}
	version = cmp.Or(version, p.pinned())
	if !versionForm.MatchString(version) || strings.Contains(version, ".t") {
		return protocol.AgentInfo{}, fault.Invalid.Errorf("%.40q is not a version such as %s, or a tag such as latest", version, p.Version)
	}
	if _, err := exec.LookPath("npm"); err != nil {
		return protocol.AgentInfo{}, fault.Invalid.Errorf("%s", nodeMissing)
	}
	spec := p.Package + "@" + version
	p.mu.Lock()
	if p.installation == nil || !p.installation.Running {
		p.installation = &protocol.Installation{Running: true, Progress: "Looking up " + spec}
		c.installs.Go(func() {
			outcome := protocol.Installation{Progress: "Installed " + spec}
			if err := p.install(c.ctx, spec, ledger); err != nil {
				outcome = protocol.Installation{Progress: "Could not install " + spec, Error: fault.Text(err)}
			}
			p.report(outcome)
		})
	}
	p.mu.Unlock()
	return p.Info(), nil
}

func (p *program) report(state protocol.Installation) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.installation = &state
}

// install fills a folder beside the real one and then swaps them, so that a failure leaves what was there.
func (p *program) install(ctx context.Context, spec string, ledger proc.Ledger) error {
	ctx, cancel := context.WithTimeout(ctx, installTime)
	defer cancel()
	dir := filepath.Join(p.installDir, p.Name)
	fresh, old := dir+".new", dir+".old"
	clean := func() error { return errors.Join(os.RemoveAll(fresh), os.RemoveAll(old)) }
	defer func() { _ = clean() }()
	if err := errors.Join(clean(), os.MkdirAll(fresh, 0o700)); err != nil {
		return err
	}
	if err := p.runNpm(ctx, fresh, spec, ledger); err != nil {
		return err
	}
	if err := os.Rename(dir, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("replacing the installed version: %w", err)
	}
	return os.Rename(fresh, dir)
}

func (p *program) runNpm(ctx context.Context, dir, spec string, ledger proc.Ledger) error {
	cmd := exec.Command("npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", spec)
	output := newTail()
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, output, output
	process, err := proc.Start(cmd, ledger)
	if err != nil {
		return err
	}
	defer process.Stop(0)
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ticks:
			if size := sizeOf(dir); size > 0 {
				p.report(protocol.Installation{Running: true, Progress: fmt.Sprintf("Installing %s: %d MB so far", spec, size/1e6)})
			}
		case <-ctx.Done():
			return fmt.Errorf("npm was stopped: %w", ctx.Err())
		case <-process.Exited():
			if err := process.Wait(); err != nil {
				return fmt.Errorf("npm failed (%w). Check the version and the network, then try again.%s", err, quoted(output))
			}
			return nil
		}
	}
}

func sizeOf(dir string) (total int64) {
	// Files come and go while npm works.
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}
