package policy

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"switchboard/backend/agents/presets"
	"switchboard/backend/workspace"
	"switchboard/sessions"
)

// The policy holds for every agent alike, so it goes by what all the presets say, whichever agent makes a request.

// ofPresets gathers a list from every preset.
func ofPresets(list func(presets.Footprint) []string) []string {
	var all []string
	for _, preset := range presets.All() {
		all = append(all, list(preset.Footprint)...)
	}
	slices.Sort(all)
	return slices.Clip(slices.Compact(all))
}

var (
	agentPrograms = ofPresets(func(f presets.Footprint) []string { return []string{f.Program} })
	// agentConfigs are the names under which a workspace can give an agent permissions, hooks, skills or servers to run.
	agentConfigs = withShared(".agents", func(f presets.Footprint) []string { return f.Settings })

	commandTools = withShared("bash shell", func(f presets.Footprint) []string { return f.CommandTools })
	fetchTools   = ofPresets(func(f presets.Footprint) []string { return f.FetchTools })
	fileTools    = withShared("write grep glob", func(f presets.Footprint) []string { return f.FileTools })
	otherTools   = withShared("other", func(f presets.Footprint) []string { return f.OtherTools })

	// agentWorktree matches the way into a worktree that an agent makes for itself, inside the checkout that it works in.
	agentWorktree = worktreePattern()
)

// AgentSettings returns the names under which a workspace can give an agent something to run.
// Copilot CLI has its own in a folder that it shares with GitHub, and some agents take variables from .env.
func AgentSettings() []string {
	return append(agentConfigs, ".env",
		".github/hooks", ".github/copilot", ".github/agents", ".github/extensions", ".github/mcp.json", ".github/lsp.json")
}

// withShared adds the names that belong to no one vendor.
func withShared(names string, list func(presets.Footprint) []string) []string {
	return slices.Clip(append(ofPresets(list), strings.Fields(names)...))
}

func worktreePattern() *regexp.Regexp {
	const separator = `[/\\]`
	var folders []string
	for _, preset := range presets.All() {
		if folder := preset.Footprint.Worktrees; folder != "" {
			folders = append(folders, strings.ReplaceAll(regexp.QuoteMeta(folder), "/", separator))
		}
	}
	return regexp.MustCompile(`(?i)` + separator + `(?:` + strings.Join(folders, "|") + `)` + separator + `[^/\\.][^/\\]*`)
}

// IsAgentConfig reports whether a path within a workspace belongs to an agent's configuration.
func IsAgentConfig(path string) bool { return hasPart(filepath.FromSlash(path), agentConfigs...) }

// isPlanFile knows the folders in which agents keep their plans.
func (p Policy) isPlanFile(dir, path string) bool {
	folder := filepath.Dir(path)
	if filepath.Ext(path) != ".md" || filepath.Base(folder) != "plans" {
		return false
	}
	for _, preset := range presets.All() {
		if plans := preset.Footprint.PlansInWorkspace; plans != "" && folder == filepath.Join(dir, plans) {
			return true
		}
	}
	return slices.ContainsFunc(p.AgentHomes, func(home string) bool { return holdsPlans(dir, home, folder) })
}

// holdsPlans reports whether a folder named "plans" is one that belongs in an agent's home.
func holdsPlans(dir, home, folder string) bool {
	resolved, ok := workspace.RealPath(dir, home)
	if !ok {
		return false
	}
	for _, preset := range presets.All() {
		below := preset.Footprint.PlansBelowHome
		isItsHome := slices.Contains(preset.Homes, filepath.Base(home))
		if below != "" && isItsHome && within(filepath.Join(resolved, below), folder) {
			return true
		}
	}
	return folder == filepath.Join(resolved, "plans")
}

// nameOf returns a tool's name, also where its agent gives it only a kind.
func nameOf(tool sessions.Tool) string {
	if tool.Command != "" || tool.Name != string(tool.Kind) {
		return tool.Name
	}
	var input map[string]any
	// Input that is no object names nothing.
	_ = json.Unmarshal(tool.Input, &input)
	var name string
	for _, preset := range presets.All() {
		if read := preset.Dialect.NamelessTool; read != nil {
			name = cmp.Or(name, read(tool, input))
		}
	}
	return cmp.Or(name, tool.Name)
}

// foldersIn returns the folder that a command runs in, each time that its request names one.
func foldersIn(tool sessions.Tool, input map[string]any) []string {
	folders := []string{tool.Cwd}
	for _, key := range []string{"cwd", "workdir", "directory", "dir_path"} {
		folder, _ := input[key].(string)
		folders = append(folders, folder)
	}
	for _, preset := range presets.All() {
		if read := preset.Dialect.CommandFolder; read != nil {
			folders = append(folders, read(input))
		}
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return folder == "" })
}

func mayBeQuoted(input map[string]any) bool {
	return slices.ContainsFunc(presets.All(), func(preset presets.Preset) bool {
		return preset.Dialect.MayQuoteCommand != nil && preset.Dialect.MayQuoteCommand(input)
	})
}
