package acp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/internal/proc"
)

// A disarmer changes an agent's command so that its model is offered no tools, for a side question.
// The command's folder is a temporary one. Gemini CLI and Qwen Code keep one tool that touches nothing,
// since they would send an empty list of tools, which some providers refuse.
type disarmer func(ctx context.Context, p *program, cmd *exec.Cmd, ledger proc.Ledger) error

func disarmOpencode(_ context.Context, _ *program, cmd *exec.Cmd, _ proc.Ledger) error {
	cmd.Env = append(cmd.Env, `OPENCODE_PERMISSION={"*":"deny"}`)
	return nil
}

// disarmGemini gives the policy twice, since an administrator's own policies replace the first.
func disarmGemini(_ context.Context, _ *program, cmd *exec.Cmd, _ proc.Ledger) error {
	path := filepath.Join(cmd.Dir, "no-tools.toml")
	cmd.Args = append(cmd.Args, "--admin-policy", path, "--policy", path, "--allowed-mcp-server-names", "none", "--extensions", "none")
	return os.WriteFile(path, []byte(`rule = [
  {toolName = "update_topic", decision = "allow", priority = 999},
  {toolName = "*", decision = "deny", priority = 998},
]`), 0o600)
}

// disarmQwen names the tools that are outside its list of core tools, for which it has no wildcard.
func disarmQwen(_ context.Context, _ *program, cmd *exec.Cmd, _ proc.Ledger) error {
	const others = "agent,skill,exec,enter_plan_mode,exit_plan_mode,ask_user_question,tool_call,tool_search,update_goal,propose_goal," +
		"list_agents,send_message,create_sub_session,task_stop,task_create,task_update,task_list,team_create,team_delete,team_plan_approval," +
		"request_shutdown,enter_worktree,exit_worktree,workflow,artifact,record_artifact,record_source,report_findings,display_image,image_gen,read_mcp_resource"
	cmd.Args = append(cmd.Args, "--core-tools", "none", "--exclude-tools", others, "--allowed-mcp-server-names", "none", "--extensions", "none", "--chat-recording=false")
	return nil
}

// codexOverrides returns what the user lays over its configuration.
func codexOverrides(cmd *exec.Cmd) object {
	config := object{}
	for _, variable := range cmd.Env {
		if value, ok := strings.CutPrefix(variable, "CODEX_CONFIG="); ok {
			config = object{}
			// The agent itself reports one that is not JSON, in any session.
			_ = json.Unmarshal([]byte(value), &config)
		}
	}
	return config
}

// disarmCodex adds to the user's own overrides. An MCP server can be turned off only by its name.
func disarmCodex(ctx context.Context, p *program, cmd *exec.Cmd, ledger proc.Ledger) error {
	config := codexOverrides(cmd)
	off := func(path ...string) {
		table := config
		for _, key := range path[:len(path)-1] {
			if _, ok := table[key].(object); !ok {
				table[key] = object{}
			}
			table = table[key].(object)
		}
		table[path[len(path)-1]] = false
	}
	var servers []struct{ Name string }
	err := askCodex(ctx, p, cmd.Dir, ledger, &servers, "mcp", "list", "--json")
	if err != nil {
		return err
	}
	own, _ := config["mcp_servers"].(object)
	for name := range own {
		off("mcp_servers", name, "enabled")
	}
	for _, server := range servers {
		off("mcp_servers", server.Name, "enabled")
	}
	for feature := range strings.FieldsSeq("shell_tool view_image multi_agent multi_agent_v2 goals apps plugins image_generation sleep_tool tool_suggest browser_use computer_use code_mode hooks memories") {
		off("features", feature)
	}
	off("agents", "enabled")
	off("tools", "update_plan", "enabled")
	off("tools", "experimental_request_user_input", "enabled")
	config["web_search"] = "disabled"
	if config["model_catalog_json"], err = bareCatalog(ctx, p, cmd.Dir, ledger); err != nil {
		return err
	}
	data, err := json.Marshal(config)
	// A tool that a later version adds has nowhere to run, and no second request guesses the next prompt.
	cmd.Env = append(cmd.Env, "CODEX_CONFIG="+string(data), "CODEX_EXEC_SERVER_URL=none", "CODEX_ACP_PROMPT_SUGGESTIONS=false")
	return err
}

// bareCatalog writes Codex's list of models without the tools that come with each, such as apply_patch.
func bareCatalog(ctx context.Context, p *program, dir string, ledger proc.Ledger) (path string, _ error) {
	var catalog struct {
		Models []object `json:"models"`
	}
	if err := askCodex(ctx, p, dir, ledger, &catalog, "debug", "models"); err != nil {
		return "", err
	}
	for _, model := range catalog.Models {
		maps.Copy(model, object{
			"apply_patch_tool_type": nil, "tool_mode": nil, "multi_agent_version": nil, "experimental_supported_tools": []string{}, "supports_search_tool": false,
		})
	}
	data, err := json.Marshal(catalog)
	path = filepath.Join(dir, "models.json")
	return path, cmp.Or(err, os.WriteFile(path, data, 0o600))
}

// askCodex runs a command of the Codex behind the adapter, and decodes what it prints.
func askCodex(ctx context.Context, p *program, dir string, ledger proc.Ledger, result any, words ...string) error {
	cmd, err := p.agentCommand()
	if err != nil {
		return err
	}
	var (
		out    bytes.Buffer
		stderr = newTail()
	)
	cmd.Args = slices.Concat(cmd.Args, []string{"cli", "-c", "features.plugins=false"}, words)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, stderr
	process, err := proc.Start(cmd, ledger)
	if err != nil {
		return err
	}
	select {
	case <-process.Exited():
	case <-ctx.Done():
	}
	process.Stop(0)
	if err = cmp.Or(ctx.Err(), process.Wait(), json.Unmarshal(out.Bytes(), result)); err != nil {
		return fmt.Errorf("its tools could not be turned off, because `codex %s` failed (%w): try the version that `switchboard agents install codex` gives.%s",
			strings.Join(words, " "), err, quoted(stderr))
	}
	return nil
}
