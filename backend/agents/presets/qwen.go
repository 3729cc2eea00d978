package presets

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/sessions"
)

func qwen() Preset {
	return Preset{
		Name: "qwen", Title: "Qwen Code",
		Package: "@qwen-code/qwen-code", Version: "0.24.4",
		Command: []string{"qwen", "--acp"}, Called: []string{"qwen-code"},
		Homes: []string{".qwen"}, HomeVariables: []string{"QWEN_HOME"}, AccountVariable: "QWEN_HOME", Login: []string{"qwen"},
		// It tells neither when a timer is pending nor when the work for one begins and ends.
		Env:       map[string]string{"QWEN_CODE_DISABLE_CRON": "1"},
		ErrorLead: "[notification error] ",
		Replaced: map[string]string{
			"model": useModel, "effort": useEffort, "approval-mode": useMode, "auth": useLogin, "directory": useSession,
			"config": useOwn, "update": useOwn,
		},
		CautiousMode: "default", RemoveTools: removeQwenTools, MissesPlanNotes: true,
		AnswersBeforeSubagents: true, GuardSubagents: guardQwenSubagents,
		Screen: &Screen{Install: screenQwen, Patience: qwenScreenTime, ReadsAnywhere: screenedCommands},
		Sandbox: Sandbox{
			State: ".qwen", Login: "oauth_creds.json", Settings: "settings.json trustedFolders.json QWEN.md commands agents skills",
			Transcripts: "projects tmp plans todos file-history debug",
			Variables:   "QWEN_ OPENAI_ DASHSCOPE_", Hosts: "chat.qwen.ai portal.qwen.ai dashscope.aliyuncs.com dashscope-intl.aliyuncs.com",
			Quiet: "*.rum.aliyuncs.com",
		},
		Footprint: Footprint{
			Program: "qwen", Settings: []string{".qwen"},
			CommandTools: []string{"run_shell_command"}, FetchTools: []string{"web_fetch"},
			FileTools: []string{"read_file", "write_file"}, OtherTools: []string{"agent", "skill", "list_directory", "grep_search"},
		},
		Dialect: Dialect{
			ToolName: qwenToolName, FirstName: qwenToolName, Questions: qwenQuestions, Signal: qwenSignal,
			Text: qwenText, Call: qwenCall, Subagent: qwenSubagent, Refusals: qwenRefusals,
			BeginsPlanning: "enter_plan_mode",
		},
	}
}

// qwenSignal reads the bounds of the turns that it takes for a goal, or when a background command has ended.
func qwenSignal(method string, params json.RawMessage) Signal {
	if method != "_qwencode/end_turn" {
		return Signal{Working: method == "_qwencode/start_turn"}
	}
	var end struct{ Source, Reason string }
	// This is all that it says when its model fails.
	if json.Unmarshal(params, &end) == nil && end.Source == "goal" && end.Reason == "cancelled" {
		return Signal{Idle: true, Result: &Result{Error: "its work on the goal was cut short, and it gave no reason"}}
	}
	return Signal{Idle: true}
}

func qwenToolName(u sdk.ToolCallUpdate) string {
	var name string
	_ = valueOf(u.Meta).Get("toolName", &name)
	return name
}

// qwenText reads what comes with a piece of text. It counts its tokens there, and not in its answer to the prompt.
func qwenText(text string, meta sdk.Meta) TextNews {
	var news TextNews
	var used struct{ InputTokens, OutputTokens int64 }
	if meta.Get("usage", &used) == nil {
		news.InputTokens = used.InputTokens
		news.OutputTokens = used.OutputTokens
	}
	_ = meta.Get("parentToolCallId", &news.Parent)

	var source string
	var task struct{ Kind, Status, ToolUseID, TaskID string }
	_ = meta.Get("source", &source)
	_ = meta.Get("backgroundTask", &task)
	// It says this as a subagent in the background ends, and again as it tells its model.
	if task.Kind == "agent" && (source == "background_task_completed" || source == "background_notification") {
		statuses := map[string]sessions.ToolStatus{"completed": sessions.ToolCompleted, "failed": sessions.ToolFailed}
		ended := cmp.Or(statuses[task.Status], sessions.ToolStopped)
		end := &SubagentNews{CallID: task.ToolUseID, Alias: task.TaskID, Ended: ended, Report: text}
		end.Untold = source == "background_task_completed"
		news.Signal = &Signal{Cause: text, Subagent: end}
	}
	return news
}

func qwenCall(meta sdk.Meta, _ json.RawMessage) CallNews {
	var news CallNews
	_ = meta.Get("parentToolCallId", &news.Parent)
	return news
}

var (
	qwenLaunched = regexp.MustCompile(`(?s)^Background agent launched[^\n]*\ntask_id: (\S+).*\noutput_file: ([^\n]+\.jsonl) `)
	qwenRevived  = regexp.MustCompile(`^(?:Resumed|Continued|Revived) (.+)`)
)

// qwenSubagent waits until the call has been allowed. That of a subagent in the background is complete at once,
// and so is a message that gives a finished one more work.
func qwenSubagent(u sdk.ToolCallUpdate, call sessions.Tool) SubagentNews {
	var input struct {
		Description string
		TaskID      string `json:"task_id"`
	}
	isAbout := call.Name == "agent" || call.Name == "send_message"
	if !isAbout || call.Status == sessions.ToolPending || json.Unmarshal(call.Input, &input) != nil {
		return SubagentNews{}
	}
	if call.Name == "agent" {
		var display struct{ Status string }
		// Most updates have no such output.
		_ = json.Unmarshal(valueOf(u.RawOutput), &display)
		news := SubagentNews{Task: input.Description, Detached: display.Status == "background"}
		if found := qwenLaunched.FindStringSubmatch(call.Output); found != nil && news.Detached {
			news.Alias = found[1]
			news.Log = found[2]
		}
		return news
	}
	found := qwenRevived.FindStringSubmatch(call.Output)
	if found == nil || input.TaskID == "" {
		return SubagentNews{}
	}
	return SubagentNews{Task: found[1], Alias: input.TaskID, Detached: true}
}

// qwenRefusals gives each refused call as its command, or else as its tool with any file that it names.
func qwenRefusals(log []byte) []string {
	type part struct {
		FunctionCall struct {
			ID, Name string
			Args     struct {
				Command  string
				FilePath string `json:"file_path"`
			}
		}
		FunctionResponse struct {
			ID, Name string
			Response struct{ Error string }
		}
	}
	var refused []string
	calls := map[string]string{}
	for line := range bytes.Lines(log) {
		var record struct{ Message struct{ Parts []part } }
		// A field of another type is left empty, and the rest is still read.
		_ = json.Unmarshal(line, &record)
		for _, p := range record.Message.Parts {
			call, result := p.FunctionCall, p.FunctionResponse
			calls[call.ID] = cmp.Or(call.Args.Command, strings.TrimSpace(call.Name+" "+call.Args.FilePath))
			cannotAsk := strings.HasSuffix(result.Response.Error, "background agents cannot prompt for confirmation. The tool call was denied.")
			if cannotAsk || strings.HasSuffix(result.Response.Error, qwenMustAsk) {
				refused = append(refused, cmp.Or(calls[result.ID], result.Name))
			}
		}
	}
	return refused
}

// qwenQuestions names each question by its place, as Qwen Code does in the answers.
func qwenQuestions(meta sdk.Meta) []sessions.Question {
	var asked []struct {
		Question    string
		Options     []sessions.Option
		MultiSelect bool
	}
	if meta.Get("qwenQuestions", &asked) != nil {
		return nil
	}
	var questions []sessions.Question
	for i, q := range asked {
		questions = append(questions, sessions.Question{
			ID: strconv.Itoa(i), Text: q.Question, Options: append([]sessions.Option{}, q.Options...),
			Multiple: q.MultiSelect, FreeText: true,
		})
	}
	return questions
}

// These are outside its list of core tools, and it has no wildcard for them. One that touches nothing is left,
// since it would send an empty list of tools, which some providers refuse.
const qwenOtherTools = "agent,skill,exec,enter_plan_mode,exit_plan_mode,ask_user_question,tool_call,tool_search," +
	"update_goal,propose_goal,list_agents,send_message,create_sub_session,task_stop,task_create,task_update,task_list," +
	"team_create,team_delete,team_plan_approval,request_shutdown,enter_worktree,exit_worktree,workflow,artifact," +
	"record_artifact,record_source,report_findings,display_image,image_gen,read_mcp_resource"

func removeQwenTools(_ context.Context, cmd *exec.Cmd, _ Query) error {
	cmd.Args = append(cmd.Args, "--core-tools", "none", "--exclude-tools", qwenOtherTools,
		"--allowed-mcp-server-names", "none", "--extensions", "none", "--chat-recording=false")
	return nil
}
