package presets

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/sessions"
)

const claudeName, claudeHomeVariable = "claude", "CLAUDE_CONFIG_DIR"

func claude() Preset {
	return Preset{
		Name: claudeName, Title: "Claude Code",
		Package: "@agentclientprotocol/claude-agent-acp", Version: "0.117.1",
		Command: []string{"claude-agent-acp"}, Called: []string{"claude-agent-acp", "claude-code-acp"},
		Homes: []string{".claude", ".claude.json"}, HomeVariables: []string{claudeHomeVariable},
		AccountVariable: claudeHomeVariable,
		Login:           []string{"claude-agent-acp", "--cli", "auth", "login"}, OnlyKey: "ANTHROPIC_API_KEY",
		CautiousMode: "default",
		Meta: Object{"claudeCode": Object{
			// Otherwise a classifier of its own decides on commands while it plans.
			"options":            Object{"settings": Object{"useAutoModeDuringPlan": false}},
			"emitRawSDKMessages": claudeSignals(),
		}},
		Rules:     RuleTranslator{Entries: claudeEntries, Meta: claudeAsking},
		AsideMeta: claudeOptions(Object{"tools": []string{}, "strictMcpConfig": true, "persistSession": false}),
		Steers:    true, ForksSince: "0.101.0", GoesOnWhenRejected: true, MissesPlanNotes: true,
		ShowsServers: true,
		Sandbox: Sandbox{
			State: ".claude", Login: ".credentials.json", Conversation: "projects/*/%s{.jsonl,/**}", Meta: claudeServers,
			Transcripts: "projects plans file-history todos tasks debug",
			Settings:    "settings.json CLAUDE.md rules skills commands agents hooks output-styles plugins",
			Variables:   "ANTHROPIC_ CLAUDE_ DISABLE_ MAX_ MCP_ BASH_",
			Hosts:       "api.anthropic.com platform.claude.com console.anthropic.com", Quiet: "statsig.anthropic.com *.sentry.io *.datadoghq.com",
		},
		Footprint: Footprint{
			Program: "claude", Settings: []string{".claude", ".claude.json", ".mcp.json"}, Worktrees: ".claude/worktrees",
			CommandTools: []string{"powershell"}, FetchTools: []string{"webfetch"}, FileTools: []string{"multiedit", "notebookedit"},
			OtherTools: []string{"todowrite", "task", "agent", "skill", "websearch"},
		},
		Helpers: []string{" auth status --json"},
		Replaced: map[string]string{
			"model": useModel, "effort": useEffort, "rename": useName, "resume": useHistory, "remote-control": useOwn,
		},
		GivesTitles: true, GivesCost: true,
		Dialect: Dialect{
			ToolName: claudeToolName, Hold: claudeHold, Signal: claudeSignal, Call: claudeCall, ListedRate: claudeRate,
			BeginsPlanning: "EnterPlanMode", OwnWordsSuffix: "_custom",
		},
	}
}

// ClaudeSettings returns the path of Claude Code's settings.json, given a way to get the env of an agent in config.yaml.
func ClaudeSettings(envOf func(agent string) map[string]string) string {
	home := cmp.Or(envOf(claudeName)[claudeHomeVariable], os.Getenv(claudeHomeVariable), "~/.claude")
	return filepath.Join(home, "settings.json")
}

// claudeServers passes on the user's MCP servers. Their file also holds state that it rewrites, so a sandbox has its own.
func claudeServers(meta Object, env map[string]string, origin string) Object {
	type settings struct {
		MCPServers         Object
		DisabledMCPServers []string
	}
	var file struct {
		settings
		Projects map[string]settings
	}
	// Without a home or a sound file, it has none outside either.
	home, _ := os.UserHomeDir()
	data, _ := os.ReadFile(filepath.Join(cmp.Or(env[claudeHomeVariable], os.Getenv(claudeHomeVariable), home), ".claude.json"))
	_ = json.Unmarshal(data, &file)
	servers := Object{}
	maps.Copy(servers, file.MCPServers)
	maps.Copy(servers, file.Projects[origin].MCPServers)
	for _, name := range file.Projects[origin].DisabledMCPServers {
		delete(servers, name)
	}
	return withValue(meta, servers, "claudeCode", "options", "mcpServers")
}

func claudeOptions(options Object) Object { return Object{"claudeCode": Object{"options": options}} }

func claudeAsking(meta Object, entries []string) Object {
	return withValue(meta, entries, "claudeCode", "options", "settings", "permissions", "ask")
}

func claudeToolName(u sdk.ToolCallUpdate) string {
	var own struct{ ToolName string }
	_ = valueOf(u.Meta).Get("claudeCode", &own)
	return own.ToolName
}

func claudeHold(data json.RawMessage) sessions.HoldReason {
	var own struct{ ErrorKind string }
	_ = json.Unmarshal(data, &own)
	switch own.ErrorKind {
	case "rate_limit", "billing_error":
		return sessions.UsageLimit
	case "authentication_failed":
		return sessions.LoggedOut
	}
	return ""
}

var (
	literal = regexp.MustCompile(`^\w[\w.-]*$`)
	// choice is a part of a glob that has no one spelling.
	choice  = regexp.MustCompile(`\{.*\}|\[.*\]`)
	spelled = regexp.MustCompile(`[\w.-]+`)
)

// claudeEntries writes entries of permissions.ask, which beat both its list of harmless commands and the user's allow-list.
func claudeEntries(rule sessions.Rule, inside []string) []string {
	switch {
	case len(rule.Command) > 0:
		return claudeCommandEntries(rule.Command)
	case rule.Path != "":
		// It searches and lists with commands, so any command that has the path's plainest part has to ask.
		// A command in the workspace need not spell the way there, which in a worktree is another way too.
		entries := []string{"Read", "Edit"}
		for _, glob := range append(inside, rule.Path) {
			entries = append(entries, "Bash(*"+plainestPart(glob)+"*)")
		}
		return entries
	}
	byKind := map[string][]string{
		"execute": {"Bash"}, "bash": {"Bash"}, "read": {"Read", "Grep", "Glob"}, "search": {"Grep", "Glob"},
		"fetch": {"WebFetch", "WebSearch"}, "edit": {"Edit"}, "delete": {}, "move": {},
	}
	entries, isKind := byKind[strings.ToLower(rule.Tool)]
	if isKind || strings.ContainsAny(rule.Tool, "{[(?") {
		return entries
	}
	return []string{rule.Tool}
}

func claudeCommandEntries(command []string) []string {
	words := slices.Clone(command)
	words[0] = path.Base(words[0])
	if end := slices.IndexFunc(words, func(word string) bool { return !literal.MatchString(word) }); end >= 0 {
		words = words[:end]
	}
	if len(words) == 0 {
		return []string{"Bash"}
	}
	entries := []string{"Bash(" + strings.Join(words, " ") + " *)"}
	if len(words) > 1 {
		// This is for options between the words, as in git -C x log.
		entries = append(entries, "Bash("+strings.Join(words, " * ")+"*)")
	}
	return entries
}

// plainestPart returns the longest text that every path which matches a glob has in it.
func plainestPart(glob string) string {
	parts := spelled.FindAllString(choice.ReplaceAllString(glob, "*"), -1)
	return slices.MaxFunc(append(parts, ""), func(a, b string) int { return cmp.Compare(len(a), len(b)) })
}

// claudeSignals lists the messages of Claude Code's own that the adapter is asked to pass on.
func claudeSignals() []Object {
	filters := []Object{{"type": "result"}, {"type": "assistant"}}
	for _, subtype := range []string{"session_state_changed", "task_started", "task_progress", "task_notification"} {
		filters = append(filters, Object{"type": "system", "subtype": subtype})
	}
	return filters
}

// claudeMessage is any of those.
type claudeMessage struct {
	Type, Subtype, State                 string
	Status, Summary, Description, Result string
	Errors                               []string
	IsError                              bool   `json:"is_error"`
	TerminalReason                       string `json:"terminal_reason"`
	APIErrorStatus                       int    `json:"api_error_status"`
	CallID                               string `json:"tool_use_id"`
	TaskType                             string `json:"task_type"`
	Backgrounded                         bool   `json:"is_backgrounded"`
	Parent                               string `json:"parent_tool_use_id"`
	Usage                                claudeUsage
	ModelUsage                           map[string]struct {
		InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int64
		CostUSD                                                                   float64
	}
	Message struct {
		ID, Model string
		Content   json.RawMessage
		Usage     claudeUsage
	}
}

type claudeUsage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	Total      int64 `json:"total_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

// claudeWeight goes by the usual proportions of Anthropic's prices.
func claudeWeight(u claudeUsage) float64 {
	return float64(u.Input) + 5*float64(u.Output) + 0.1*float64(u.CacheRead) + 1.25*float64(u.CacheWrite)
}

// claudeRequest guesses the output from its length, since its tokens have not been counted when it is reported.
func claudeRequest(m claudeMessage) *Request {
	const bytesPerToken = 4
	input := m.Message.Usage
	input.Output = 0
	output := claudeUsage{Output: int64(len(m.Message.Content) / bytesPerToken)}
	return &Request{
		ID: m.Message.ID, Model: m.Message.Model, Parent: m.Parent, Input: claudeWeight(input), Output: claudeWeight(output),
		InputTokens: input.Input, OutputTokens: output.Output,
	}
}

// listedPrice matches the prices in a model's description, as in "$4/$20 per Mtok".
var listedPrice = regexp.MustCompile(`\$([\d.]+)/\$[\d.]+ per Mtok`)

// usualPrice stands in where none is listed, as on a subscription, so that a budget holds in the first turn too.
const usualPrice = 3

func claudeRate(model string, descriptions map[string]string) float64 {
	for _, family := range slices.Sorted(maps.Keys(descriptions)) {
		found := listedPrice.FindStringSubmatch(descriptions[family])
		if found != nil && strings.Contains(model, family) {
			// A price that is no number counts as unknown.
			price, _ := strconv.ParseFloat(found[1], 64)
			return price / 1e6
		}
	}
	return usualPrice / 1e6
}

func claudeSignal(method string, params json.RawMessage) Signal {
	var own struct{ Message claudeMessage }
	if method != "_claude/sdkMessage" || json.Unmarshal(params, &own) != nil {
		return Signal{}
	}
	m := own.Message
	switch {
	case m.Type == "result":
		return Signal{Result: claudeResult(m)}
	case m.Type == "assistant":
		return Signal{Request: claudeRequest(m)}
	case m.Subtype == "session_state_changed":
		return Signal{Working: m.State == "running", Idle: m.State == "idle"}
	case m.Subtype == "task_started" && m.TaskType == "local_agent":
		return Signal{Subagent: &SubagentNews{CallID: m.CallID, Task: m.Description, Detached: m.Backgrounded}}
	case m.Subtype == "task_progress":
		return Signal{Subagent: &SubagentNews{CallID: m.CallID, Tokens: m.Usage.Total}}
	case m.Subtype == "task_notification":
		statuses := map[string]sessions.ToolStatus{"completed": sessions.ToolCompleted, "failed": sessions.ToolFailed}
		ended := cmp.Or(statuses[m.Status], sessions.ToolStopped)
		news := &SubagentNews{CallID: m.CallID, Tokens: m.Usage.Total, Ended: ended, Report: m.Summary}
		return Signal{Cause: m.Summary, Subagent: news}
	}
	return Signal{}
}

func claudeResult(m claudeMessage) *Result {
	result := &Result{InputTokens: m.Usage.Input, OutputTokens: m.Usage.Output, Rates: map[string]float64{}}
	for model, used := range m.ModelUsage {
		weight := claudeWeight(claudeUsage{
			Input: used.InputTokens, Output: used.OutputTokens,
			CacheRead: used.CacheReadInputTokens, CacheWrite: used.CacheCreationInputTokens,
		})
		// A request names its model without a suffix such as [1m].
		name, _, _ := strings.Cut(model, "[")
		if weight > 0 {
			result.Rates[name] = used.CostUSD / weight
		}
	}
	// It also flags work that was interrupted, or in which a call was refused.
	if !m.IsError || m.TerminalReason == "completed" || strings.HasPrefix(m.TerminalReason, "aborted") {
		return result
	}
	result.Error = cmp.Or(m.Result, strings.Join(m.Errors, " "), m.Subtype)
	switch m.APIErrorStatus {
	case http.StatusTooManyRequests:
		result.Hold = sessions.UsageLimit
	case http.StatusUnauthorized:
		result.Hold = sessions.LoggedOut
	}
	return result
}

func claudeCall(meta sdk.Meta, input json.RawMessage) CallNews {
	var own struct {
		ToolName, ParentToolUseID string
		ToolResponse              json.RawMessage
	}
	_ = meta.Get("claudeCode", &own)
	news := CallNews{Parent: own.ParentToolUseID}
	if !slices.Contains([]string{"CronCreate", "CronDelete", "ScheduleWakeup"}, own.ToolName) {
		return news
	}
	var response struct {
		ID, HumanSchedule                  string
		Recurring                          bool
		NextFireAt, ScheduledFor, MaxAgeMs int64
	}
	var asked struct {
		Prompt, Reason string
		Stop           bool
	}
	if json.Unmarshal(own.ToolResponse, &response) != nil || json.Unmarshal(input, &asked) != nil {
		return news
	}
	// It has one wake-up at a time, which has no id.
	timer := &Timer{ID: cmp.Or(response.ID, "wakeup")}
	timer.Kind = sessions.BackgroundTimer
	timer.Title = cmp.Or(asked.Reason, asked.Prompt)
	due := cmp.Or(response.ScheduledFor, response.NextFireAt)
	switch {
	case own.ToolName == "CronDelete" || asked.Stop || due == 0 && !response.Recurring:
		news.ClearTimer = timer.ID
		return news
	case !response.Recurring:
		timer.Due = time.UnixMilli(due).UTC()
	case response.MaxAgeMs > 0:
		timer.Expires = time.Now().Add(time.Duration(response.MaxAgeMs) * time.Millisecond)
	}
	if response.Recurring {
		timer.Schedule = response.HumanSchedule
	}
	news.SetTimer = timer
	return news
}
