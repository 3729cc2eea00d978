package confine

import (
	"errors"
	"os"
	"slices"
	"strings"

	"switchboard/backend/sandbox"
)

const (
	// plainVariables are those of the daemon's that hold no secret, and that programs need.
	plainVariables = "PATH PWD HOME USER LOGNAME SHELL TERM COLORTERM LANG LANGUAGE LC_ALL LC_CTYPE TZ NO_COLOR NO_BROWSER CI GOFLAGS GOTOOLCHAIN " +
		"GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL npm_config_offline " + pathVariables
	// pathVariables each name a file or a folder, which can then be read.
	pathVariables = "GOROOT JAVA_HOME RUSTUP_HOME NVM_DIR PYENV_ROOT VIRTUAL_ENV SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE"
)

// environment takes out of a program's all that it would only inherit from the daemon, but for what is known to be
// needed, and adds the way to the proxy.
func (c *cell) environment(given []string) []string {
	kept := slices.Concat(strings.Fields(plainVariables), c.needs.Variables, c.settings.Env)
	path := os.Getenv("PATH")
	env := slices.DeleteFunc(given, func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		if name == "PATH" {
			path = value
		}
		inherited, isSet := os.LookupEnv(name)
		return isSet && value == inherited && !slices.Contains(kept, name)
	})
	proxy := "http://" + sandbox.GateAddress
	for name, value := range map[string]string{"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": "localhost,127.0.0.1,::1"} {
		env = append(env, name+"="+value, strings.ToLower(name)+"="+value)
	}
	env = append(env, c.needs.Env...)
	path = sandbox.BinFolder + ":" + path
	// A git that only looks would otherwise write the index, which then has to be copied out.
	env = append(env, "GIT_OPTIONAL_LOCKS=0")
	return append(env, "PATH="+path, "SWITCHBOARD_PATH="+path, "TMPDIR=/tmp", "NODE_USE_ENV_PROXY=1", sandbox.Variable+"=1")
}

// keepPath gives a private home the start-up files with which a login shell has the PATH that the system's profile takes away.
func keepPath(home string) error {
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range []string{".profile", ".zprofile"} {
		if _, missing := root.Lstat(name); missing != nil {
			err = errors.Join(err, root.WriteFile(name, []byte(`export PATH="${SWITCHBOARD_PATH:-$PATH}"`+"\n"), 0o600))
		}
	}
	return err
}
