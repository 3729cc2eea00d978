package daemon

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"

	"switchboard/app/homedir"
	"switchboard/backend/agents"
	"switchboard/backend/confine"
	"switchboard/internal/durable"
	"switchboard/internal/proc"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// ignoreState keeps the databases and keys out of a repository that holds the home, as one of dotfiles does.
// Otherwise a snapshot would show them to viewers, a commit would take them, and a rewind would replace them.
func ignoreState(home homedir.Home) error {
	path := home.Path(".gitignore")
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return durable.WriteFile(path, []byte("/*\n!/config.yaml\n!/worktree.yaml\n!/skills\n!/prompts\n!/plugins\n"))
}

// localAgents is for a command that only looks, and so leaves nothing to close.
func localAgents(home homedir.Home, config Config) *agents.Registry {
	return agents.New(string(home), config.agents(), proc.NoLedger{}, slog.Default())
}

// ListAgents describes a home's agents, as this process's environment finds them.
func ListAgents(home homedir.Home, config Config) []protocol.AgentInfo {
	return localAgents(home, config).List()
}

// LoginCommand returns an outside agent's own login, to be run on a terminal.
func LoginCommand(home homedir.Home, config Config, name string) (*exec.Cmd, error) {
	return localAgents(home, config).LoginCommand(name)
}

// TeamDatabase names the database of the team hub that runs on a home, or would start on it. It is "" for any other daemon.
func TeamDatabase(home homedir.Home) string {
	if address, _ := home.Address(); address.PID != 0 {
		return address.Database
	}
	config, _ := LoadConfig(home)
	if postgres, err := store.NewPostgres(config.StoreURL()); err == nil {
		return postgres.String()
	}
	return ""
}

func publish(home homedir.Home, address homedir.Address) error {
	data, _ := json.Marshal(address)
	return durable.WriteFile(home.AddressFile(), data)
}

// LogInToSandbox gives an agent's sandboxes a login of their own. run is to run the vendor's program on a terminal.
func LogInToSandbox(home homedir.Home, config Config, name string, run func(*exec.Cmd) error) error {
	// The program runs outside, so it must not read the folder that sandboxes write.
	fresh, err := os.MkdirTemp("", "switchboard-login-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(fresh)
	login, file, err := localAgents(home, config).LoginIn(name, fresh)
	if err != nil {
		return err
	}
	if err := run(login); err != nil {
		return err
	}
	return confine.KeepLogin(string(home), name, file)
}
