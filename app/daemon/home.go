package daemon

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"switchboard/backend/acp"
	"switchboard/backend/workspace"
	"switchboard/internal/durable"
	"switchboard/sessions/store"
)

// ErrNotRunning means that no daemon is ready on a home.
var ErrNotRunning = errors.New("the daemon is not running")

// Home is the folder that holds all of a daemon's state.
type Home string

// Address is the content of hub.json: how to reach a daemon from its own machine.
type Address struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	PID   int    `json:"pid"`
	// Waiting, if set, says why a team hub does not answer, and has no URL.
	Waiting string `json:"waiting,omitempty"`
	// Database is set by a team hub.
	Database string `json:"database,omitempty"`
}

// ErrWaiting means that a home's daemon is a team hub that is not active.
var ErrWaiting = errors.New("this hub is waiting")

// FindHome returns $SWITCHBOARD_HOME, or else ~/.switchboard. It need not exist.
func FindHome() (Home, error) {
	dir := os.Getenv("SWITCHBOARD_HOME")
	if dir == "" {
		dir = "~/.switchboard"
	}
	dir, err := workspace.ExpandHome(dir)
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return "", fmt.Errorf("finding the home folder (set SWITCHBOARD_HOME): %w", err)
	}
	return Home(dir), nil
}

func (h Home) path(name string) string { return filepath.Join(string(h), name) }

// ignoreState keeps the databases and keys out of a repository that holds the home, as one of dotfiles does.
// Otherwise a snapshot would show them to viewers, a commit would take them, and a rewind would replace them.
func (h Home) ignoreState() error {
	if _, err := os.Lstat(h.path(".gitignore")); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return durable.WriteFile(h.path(".gitignore"), []byte("/*\n!/config.yaml\n!/worktree.yaml\n!/skills\n!/prompts\n!/plugins\n"))
}

// LogFile is where a daemon that was started in the background writes its log.
func (h Home) LogFile() string { return h.path("daemon.log") }

// AddressFile is written anew by each daemon, once it is ready.
func (h Home) AddressFile() string { return h.path("hub.json") }

// ConfigFile is the path of config.yaml.
func (h Home) ConfigFile() string { return h.path("config.yaml") }

// Agents returns the outside agents of this home.
func (h Home) Agents(config Config) *acp.Catalog {
	return acp.NewCatalog(h.path("agents"), config.Agents)
}

// Running reports whether a daemon holds this home's lock.
func (h Home) Running() bool {
	lock := flock.New(h.path("daemon.lock"), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close()
	return err == nil && !free
}

// Address returns how to reach the daemon. A file that a crashed one left does not count, since
// whatever listens on its port now must not be given the token.
func (h Home) Address() (address Address, _ error) {
	if !h.Running() {
		return address, ErrNotRunning
	}
	data, err := os.ReadFile(h.path("hub.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return address, ErrNotRunning
	}
	if err == nil {
		err = json.Unmarshal(data, &address)
	}
	if address.Waiting != "" {
		err = fmt.Errorf("%w: %s", ErrWaiting, address.Waiting)
	}
	return address, err
}

// TeamDatabase names the database of the team hub that runs on this home, or would start on it. It is "" for any other daemon.
func (h Home) TeamDatabase() string {
	if address, _ := h.Address(); address.PID != 0 {
		return address.Database
	}
	config, _ := LoadConfig(h)
	if postgres, err := store.NewPostgres(config.StoreURL()); err == nil {
		return postgres.String()
	}
	return ""
}

func (h Home) publish(address Address) error {
	data, _ := json.Marshal(address)
	return durable.WriteFile(h.path("hub.json"), data)
}
