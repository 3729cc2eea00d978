package confine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"switchboard/backend/agent"
	"switchboard/backend/config"
	"switchboard/backend/git"
	"switchboard/backend/policy"
	"switchboard/backend/sandbox"
	"switchboard/internal/fault"
	"switchboard/internal/proc"
	"switchboard/sessions"
)

// cell is the sandbox of one life of a session's agent, or of one command.
type cell struct {
	// covered has the repositories' settings of which it shows a copy without credentials.
	covered []string
	confine *Confine
	session sessions.Session
	// key names its private git folder and transcripts, and project the private home that it shares with its like.
	key, project string
	began        time.Time
	// life ends with the agent. options and host are those that it would have had outside.
	life    context.Context
	end     context.CancelFunc
	options agent.Options
	host    agent.Asker
	needs   agent.Needs
	// whole is set if the agent's own tools run inside too, and not only its commands.
	whole bool

	// home and userHome are the real paths of Switchboard's and the user's, and top that of the folder that can be written.
	home, userHome, top string
	// repo and gitDir are nil outside a repository, and gitDir and staging also where nothing can be mounted.
	repo   *git.Repo
	layout git.Layout
	// modules is the real folder for submodules' repositories, if the sandbox may fill it.
	modules string
	// earlier returns the settings files that other repositories in the folder had at first, by their paths.
	earlier func() map[string][]byte
	gitDir  *gitDir
	staging *staging
	guard   *guard
	network *network
	spec    sandbox.Spec

	// What it was made from, and the files whose mounts end if they are replaced.
	settings config.Sandbox
	hidden   []string
	// sealed has the files that the rules deny, and unsealed the mounts before those were added.
	sealed   []string
	unsealed []sandbox.Mount
	mounted  map[string]os.FileInfo
	// held keeps the sealed files open, so that no new file gets one's inode and passes for it.
	held []*os.File
	// searched has the folders in which a denied file could appear.
	searched []string
	lookout  *lookout

	// recording guards the record on disk, and surveyed, which is what earlier returns for as long as there is to be one.
	recording sync.Mutex
	surveyed  map[string][]byte

	// screen holds an http.HandlerFunc once the agent has a hook.
	screen  atomic.Value
	briefed atomic.Bool
	// exposedFile is set before a renewal is asked for.
	exposedFile string
	isRenewed   atomic.Bool
	// hasAnswered is set from the end of a turn's work until the next turn, and runningOutside counts its commands out there.
	hasAnswered    atomic.Bool
	runningOutside atomic.Int32
	// resultDue is, unless nil, how long the agent is given to take in the result of such a command.
	resultDue atomic.Pointer[time.Time]
	// grants has, as keys, the lines that were approved to run outside and have not run yet.
	grants sync.Map
}

func checkWorkspace(folder string) error {
	userHome, err := realHome()
	if err != nil {
		return fault.Unsupported.Errorf("a sandbox needs the daemon's user to have a home folder: %v", err)
	}
	if sandbox.Within(folder, userHome) {
		return fault.Invalid.Errorf("a sandbox around %s would hold your whole home: choose a project's folder, or another mode", folder)
	}
	return nil
}

func realHome() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(home)
}

func (c *Confine) newCell(s sessions.Session, options agent.Options, host agent.Asker) *cell {
	project := sha256.Sum256([]byte(s.Origin()))
	return &cell{
		confine: c, session: s, options: options, host: host, settings: c.options.Config.Get().Sandbox,
		key: s.ID, project: fmt.Sprintf("%s-%x", s.Agent, project[:10]),
	}
}

// open makes the sandbox. If it succeeds, the caller must call close. exposed, unless nil, is called if a denied file comes into view.
func (c *cell) open(ctx context.Context, exposed func(path string)) error {
	if err := c.confine.Check(c.session); err != nil {
		return err
	}
	c.life, c.end = context.WithCancel(ctx)
	c.began = time.Now()
	c.top = c.session.Workspace
	c.hidden = c.hiddenGlobs()
	c.network = newNetwork(c)
	err := c.build(ctx)
	if err == nil {
		err = c.startLookout(exposed)
	}
	if err != nil {
		c.close()
		return fault.Invalid.Errorf("the sandbox could not be made: %v", err)
	}
	return nil
}

func (c *cell) build(ctx context.Context) (err error) {
	c.home, err = filepath.EvalSymlinks(c.confine.options.Home)
	if err != nil {
		return err
	}
	c.userHome, err = realHome()
	if err != nil {
		return err
	}
	if err := c.openRepository(ctx); err != nil {
		return err
	}
	c.guard, err = c.newGuard()
	if err != nil {
		return err
	}
	mounts, err := c.mounts()
	if err != nil {
		return err
	}
	mounts, err = c.coverSecrets(ctx, mounts)
	if err != nil {
		return err
	}
	if c.gitDir != nil {
		if err := c.gitDir.hide(c.sealed); err != nil {
			return err
		}
	}
	if err := c.configureGit(); err != nil {
		return err
	}
	c.spec = sandbox.Spec{Mounts: mounts, NotAsRoot: c.needs.NotAsRoot, Ports: c.network.ports(), Serve: c.network.serve}
	c.survey()
	return errors.Join(keepPath(c.privateHome()), c.keepIdentity())
}

func (c *cell) openRepository(ctx context.Context) error {
	repo, err := git.OpenWorkspace(ctx, c.session.Workspace)
	// A repository around the user's home stays hidden with that.
	if fault.KindOf(err) == fault.NotFound || err == nil && (repo.Scope != "." || sandbox.Within(repo.Root, c.userHome)) {
		return nil
	}
	if err != nil {
		return err
	}
	c.layout, err = repo.Layout(ctx)
	if err != nil {
		return err
	}
	c.repo = &repo
	c.top = repo.Root
	if sandbox.Mounting {
		c.staging = c.confine.stagings.hold(repo, c.layout.Own)
		c.gitDir, err = newGitDir(repo, c.layout, c.staging, gitFolders(c.home), c.key)
	}
	return err
}

func (c *cell) rules() []sessions.Rule { return c.confine.options.Rules.For(c.session) }

func (c *cell) hiddenGlobs() []string {
	return c.confine.options.Config.Get().Policy.HiddenGlobs(policy.FolderOf(c.session), c.rules())
}

func (c *cell) ledger() proc.Ledger {
	return proc.Enclosed(c.options.Ledger, func(cmd *exec.Cmd) (func(), error) {
		cmd.Env = c.environment(cmd.Environ())
		cmd.Dir = cmp.Or(cmd.Dir, c.session.Workspace)
		// A link to the program may lie in a folder that is hidden.
		if real, err := filepath.EvalSymlinks(cmd.Path); err == nil && !c.spec.Shows(cmd.Path) {
			cmd.Path = real
		}
		if err := c.clearWays(); err != nil {
			return nil, err
		}
		return c.spec.Enclose(cmd)
	})
}

// isOutdated reports whether a sandbox that was made now would protect anything else.
func (c *cell) isOutdated() bool {
	if !reflect.DeepEqual(c.settings, c.confine.options.Config.Get().Sandbox) || !slices.Equal(c.hidden, c.hiddenGlobs()) {
		return true
	}
	if !maps.Equal(c.network.forwarded, newNetwork(c).forwarded) {
		return true
	}
	for path, was := range c.mounted {
		if now, _ := os.Lstat(path); !isSameFile(was, now) {
			return true
		}
	}
	// A file that a wildcard denies may have appeared.
	found, err := findDenied(c.unsealed, c.hidden)
	return err != nil || !slices.Equal(found.outermost, c.sealed)
}

func isSameFile(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b)
}

// settle brings git's state up to date on both sides, and takes away what must not be left for programs outside.
// It is called before and after all that the agent does.
func (c *cell) settle() {
	if c.gitDir != nil {
		if err := errors.Join(c.gitDir.settle(), c.configureGit()); err != nil {
			c.confine.options.Log.Warn("git's state was not passed through the sandbox", "session", c.session.ID, "error", err)
		}
	}
	for _, moved := range c.guard.sweep() {
		c.tell("The sandbox does not let an agent add settings that would later run outside it, so a new file was renamed to " +
			moved + ". If it is yours, close the session and rename it back.")
	}
}

// tell gives the session a notice.
func (c *cell) tell(notice string) {
	if c.life.Err() == nil {
		c.host.Notice(notice)
		return
	}
	c.confine.tellLater(c.session.ID, notice)
}

var patternCharacter = regexp.MustCompile(`[\\*?[ ]`)

// configureGit follows the repository's configuration. It has git pass over the empty folders, which it could not remove,
// and the hidden files, which it could not read.
func (c *cell) configureGit() error {
	if c.gitDir == nil || c.life.Err() != nil || !c.gitDir.needsConfig() {
		return nil
	}
	layout := c.layout
	if c.spec.Mounts != nil {
		var err error
		if layout, err = c.repo.Layout(c.life); err != nil {
			return err
		}
	}
	var ignored []string
	for _, path := range slices.Concat(slices.Collect(maps.Keys(c.guard.standIns)), c.sealed) {
		if name, isInside := strings.CutPrefix(path, c.top+"/"); isInside {
			ignored = append(ignored, "/"+patternCharacter.ReplaceAllString(name, `\$0`))
		}
	}
	return c.gitDir.configure(layout.Settings, c.userHome, ignored)
}

// close is called once no process of the sandbox is left.
func (c *cell) close() {
	c.end()
	if c.lookout != nil {
		c.lookout.stop()
	}
	for _, file := range c.held {
		file.Close()
	}
	c.network.wait()
	if c.guard != nil {
		c.awaitSurvey()
		c.settle()
		c.disarm()
		c.guard.release()
		c.dropRecord()
	}
	if c.gitDir != nil {
		c.gitDir.close()
	}
	if c.home != "" {
		// The copies hold no secret, and a purge removes any that stay.
		_ = os.RemoveAll(c.coversFolder())
	}
	if c.staging != nil {
		c.confine.stagings.release(c.staging)
	}
	if strings.HasPrefix(c.key, passing) {
		// The next start removes what is left.
		_ = c.confine.Forget(c.key)
	}
}
