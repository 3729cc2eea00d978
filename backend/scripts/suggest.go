package scripts

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"switchboard/backend/git"
)

// installers are tried in order. Of those for Node, which have a runner, only the first that is found counts.
var installers = []struct{ lockfile, install, runner string }{
	{"pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm"},
	{"bun.lock", "bun install --frozen-lockfile", "bun"},
	{"bun.lockb", "bun install --frozen-lockfile", "bun"},
	{"yarn.lock", "yarn install", "yarn"},
	{"package-lock.json", "npm ci", "npm"},
	{"uv.lock", "uv sync", ""},
	{"poetry.lock", "poetry install", ""},
	{"Gemfile.lock", "bundle install", ""},
	{"composer.lock", "composer install", ""},
}

// ignoresPort matches a script that ends with a server which takes its port only as an option.
var ignoresPort = regexp.MustCompile(`(^|&& *)(vite|astro|ng serve|webpack serve)( [^&|;]*)?$`)

const packageLimit = 1 << 20

// suggest returns the text of a worktree.yaml for a folder, or "" if it finds nothing to put there.
func suggest(ctx context.Context, repo git.Repo, folder string) string {
	var found struct {
		Copy  []string          `yaml:"copy,omitempty"`
		Setup string            `yaml:"setup,omitempty"`
		Run   map[string]string `yaml:"run,omitempty"`
	}
	settings, _ := fs.Glob(os.DirFS(folder), ".env*")
	for _, name := range settings {
		fromTop := path.Join(filepath.ToSlash(repo.Subfolder), name)
		// A folder of that name is a Python environment.
		if isFile(folder, name) && repo.Ignores(ctx, fromTop) {
			found.Copy = append(found.Copy, fromTop)
		}
	}
	var installs []string
	runner := ""
	for _, installer := range installers {
		if isFile(folder, installer.lockfile) && (installer.runner == "" || runner == "") {
			installs = append(installs, installer.install)
			runner = cmp.Or(runner, installer.runner)
		}
	}
	found.Setup = strings.Join(installs, " && ")
	if script := devScript(folder); script != "" {
		found.Run = map[string]string{"dev": devCommand(cmp.Or(runner, "npm"), script)}
	}
	if found.Copy == nil && found.Setup == "" && found.Run == nil {
		return ""
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	// Texts can always be encoded.
	_ = encoder.Encode(found)
	return text.String()
}

func isFile(folder, name string) bool {
	info, err := os.Lstat(filepath.Join(folder, name))
	return err == nil && info.Mode().IsRegular()
}

func devScript(folder string) string {
	path := filepath.Join(folder, "package.json")
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > packageLimit {
		return ""
	}
	var manifest struct{ Scripts struct{ Dev string } }
	// One that cannot be read has nothing to suggest.
	data, _ := os.ReadFile(path)
	_ = json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &manifest)
	return manifest.Scripts.Dev
}

func devCommand(runner, script string) string {
	switch {
	case !ignoresPort.MatchString(script):
		return runner + " run dev"
	case runner == "npm":
		return "npm run dev -- --port $PORT"
	}
	return runner + " run dev --port $PORT"
}
