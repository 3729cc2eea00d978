package offers

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// mostScripts is how many scripts or targets of one file are looked at.
const mostScripts = 200

func namesOf(scripts map[string]string) []string {
	names := slices.Sorted(maps.Keys(scripts))
	return names[:min(len(names), mostScripts)]
}

func (p *project) readNode(folder string) {
	file := path.Join(folder, "package.json")
	text, ok := p.read(file)
	if !ok {
		return
	}
	var manifest struct {
		PackageManager                         string
		Scripts, Dependencies, DevDependencies map[string]string
	}
	if json.Unmarshal([]byte(text), &manifest) != nil {
		p.skip("%s: it is not a valid package.json", file)
		return
	}
	manager := p.packageManager(folder, manifest.PackageManager)
	for _, name := range namesOf(manifest.Scripts) {
		commands := []string{manager + " run " + name}
		if manager == "pnpm" || manager == "yarn" || name == "test" {
			commands = append(commands, manager+" "+name)
		}
		if strings.HasPrefix(name, "test") {
			commands = prefixed("CI=* ", commands...)
		}
		p.offerScript(file, name, reach(manifest.Scripts, name, "pre"+name, "post"+name), commands...)
	}
	// Only a tool that the project depends on, since npx would fetch any other.
	for _, tool := range [][2]string{
		{"typescript", "tsc"}, {"eslint", "eslint"}, {"prettier", "prettier"}, {"@biomejs/biome", "biome"}, {"jest", "jest"},
		{"vitest", "vitest"}, {"mocha", "mocha"}, {"@playwright/test", "playwright test"}, {"vite", "vite build"},
	} {
		if manifest.Dependencies[tool[0]] == "" && manifest.DevDependencies[tool[0]] == "" {
			continue
		}
		p.offer(file, "npx "+tool[1])
		if manager == "pnpm" {
			p.offer(file, "pnpm exec "+tool[1])
		}
		if manager == "pnpm" || manager == "yarn" {
			p.offer(file, manager+" "+tool[1])
		}
	}
	if manager == "npm" {
		p.offer(file, "npm ls")
	}
	if p.hasNear(folder, "package-lock.json") {
		p.offer("package-lock.json", "npm ci")
	}
}

func (p *project) packageManager(folder, declared string) string {
	for _, known := range [][2]string{{"pnpm", "pnpm-lock.yaml"}, {"yarn", "yarn.lock"}, {"bun", "bun.lock"}} {
		if strings.HasPrefix(declared, known[0]+"@") || p.hasNear(folder, known[1]) {
			return known[0]
		}
	}
	return "npm"
}

func prefixed(prefix string, commands ...string) (all []string) {
	for _, command := range commands {
		all = append(all, prefix+command)
	}
	return all
}

var targetLine = regexp.MustCompile(`^(\w[\w .-]*?) *:([^=].*|)$`)

// readTargets reads a Makefile and a justfile, which are enough alike.
func (p *project) readTargets(folder string) {
	for _, kind := range [][2]string{{"Makefile", "make"}, {"justfile", "just"}} {
		file := path.Join(folder, kind[0])
		text, _ := p.read(file)
		targets := targetsOf(text)
		for _, name := range namesOf(targets) {
			p.offerScript(file, name, reach(targets, name), kind[1]+" "+name)
		}
	}
}

// targetsOf returns each target's prerequisites and recipe, without comments.
func targetsOf(text string) map[string]string {
	lines := map[string][]string{}
	var current []string
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(strings.TrimRight(line, "\r\n"), "#")
		if found := targetLine.FindStringSubmatch(line); found != nil {
			current = strings.Fields(found[1])
			current = current[:min(len(current), 10)]
			line = found[2]
		}
		for _, name := range current {
			lines[name] = append(lines[name], line)
		}
	}
	targets := map[string]string{}
	for name, body := range lines {
		targets[name] = strings.Join(body, "\n")
	}
	return targets
}

func (p *project) readGo(folder string) {
	file := path.Join(folder, "go.mod")
	if !p.has(file) {
		return
	}
	p.offer(file, "CGO_ENABLED=* GOARCH=* GOOS=* go build", "CGO_ENABLED=* go test", "go vet", "go fmt", "gofmt",
		"go list", "go doc", "go version", "go generate", "go mod download", "go mod tidy", "go mod verify", "go mod why")
	for _, name := range []string{".golangci.yml", ".golangci.yaml", ".golangci.toml"} {
		if p.hasNear(folder, name) {
			p.offer(name, "golangci-lint run")
		}
	}
}

func (p *project) readRust(folder string) {
	file := path.Join(folder, "Cargo.toml")
	if p.has(file) {
		p.offer(file, "cargo build", "cargo check", "RUST_BACKTRACE=* RUST_LOG=* cargo test", "cargo clippy", "cargo fmt",
			"cargo doc", "cargo bench", "cargo tree", "cargo metadata", "cargo fetch", "cargo --version", "rustc --version")
	}
}

func (p *project) readPython(folder string) {
	tools := []string{"pytest", "ruff check", "ruff format", "mypy", "pyright", "black", "isort", "flake8", "pylint"}
	for _, name := range []string{"pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"} {
		file := path.Join(folder, name)
		text, ok := p.read(file)
		if !ok {
			continue
		}
		p.offer(file, "python --version", "python3 --version", "pip list", "pip show")
		if p.hasNear(folder, "uv.lock") {
			p.offer("uv.lock", "uv sync")
		}
		words := strings.FieldsFunc(text, func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') })
		for _, tool := range tools {
			if slices.Contains(words, strings.Fields(tool)[0]) {
				p.offerPythonTool(folder, file, tool)
			}
		}
	}
}

// offerPythonTool offers a tool in each of the ways in which the project may start it.
func (p *project) offerPythonTool(folder, file, tool string) {
	p.offer(file, tool, "python -m "+tool, "python3 -m "+tool)
	for _, way := range [][2]string{
		{"uv.lock", "uv run "}, {"poetry.lock", "poetry run "}, {".venv", ".venv/bin/"}, {".venv", ".venv/bin/python -m "},
	} {
		if p.hasNear(folder, way[0]) {
			p.offer(file, way[1]+tool)
		}
	}
}
