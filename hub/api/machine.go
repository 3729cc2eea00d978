package api

import (
	"context"

	"switchboard/backend"
	"switchboard/backend/schedules"
	"switchboard/backend/settings"
	"switchboard/backend/webhook"
	"switchboard/hub"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Machine is what a hub that runs agents has. None is nil.
type Machine struct {
	Local
	*backend.Backend
	Webhook   *webhook.Sender
	Settings  *settings.File
	Schedules *schedules.Schedules
}

// Handlers returns those of every router, and those that need agents.
func (m Machine) Handlers() []hub.Handler {
	handlers := m.Local.Handlers()
	for _, handler := range m.ownHandlers() {
		if handler.Profile == protocol.DrivesSession {
			handler = handler.Guarded(m.mayDrive)
		}
		handlers = append(handlers, handler)
	}
	return handlers
}

func (m Machine) mayDrive(ctx context.Context, actor sessions.Actor, target protocol.Target) error {
	return m.Approvals.MayDrive(ctx, actor, target.SessionID)
}

func (m Machine) ownHandlers() []hub.Handler {
	return []hub.Handler{
		hub.Handle(protocol.SessionCreate, m.Lifecycle.Create),
		hub.Handle(protocol.SessionUpdate, m.Lifecycle.Update),
		hub.Handle(protocol.SessionWake, m.Lifecycle.Wake),
		hub.Handle(protocol.SessionClose, m.Lifecycle.Close),
		hub.Handle(protocol.SessionDelete, m.Lifecycle.Delete),
		hub.Handle(protocol.SessionRestore, m.Lifecycle.Restore),
		hub.Handle(protocol.SessionPurge, m.Lifecycle.Purge),

		hub.Handle(protocol.TurnStart, m.Turns.Start),
		hub.Handle(protocol.AttachmentSend, m.Attachments.Send),
		hub.Handle(protocol.TurnCancel, m.Turns.Cancel),
		hub.Handle(protocol.TurnPause, m.Turns.Pause),
		hub.Handle(protocol.TurnEdit, m.Turns.Edit),
		hub.Handle(protocol.TurnRelease, m.Turns.Release),
		hub.Handle(protocol.TurnContinue, m.Turns.Continue),
		hub.Handle(protocol.AgentResume, m.Turns.Resume),
		hub.Handle(protocol.ShellRun, m.Shell.Run),

		hub.Handle(protocol.BudgetGet, m.Budgets.Get),
		hub.Handle(protocol.BudgetSet, m.Budgets.Set),
		hub.Handle(protocol.BudgetToday, m.Budgets.Today),
		hub.Handle(protocol.ScheduleAdd, m.Schedules.Add),
		hub.Handle(protocol.ScheduleList, m.Schedules.List),
		hub.Handle(protocol.ScheduleUpdate, m.Schedules.Update),
		hub.Handle(protocol.ScheduleRunNow, m.Schedules.RunNow),
		hub.Handle(protocol.ScheduleRemove, m.Schedules.Remove),

		hub.Handle(protocol.TerminalList, m.Terminals.List),
		hub.Handle(protocol.TerminalOpen, m.Terminals.Open),
		hub.Handle(protocol.TerminalAttach, offering(m.Hub, m.Terminals.Attach)),
		hub.Handle(protocol.TerminalResize, m.Terminals.Resize),
		hub.Handle(protocol.TerminalClose, m.Terminals.Close),

		hub.Handle(protocol.ProcessList, m.Processes.List),
		hub.Handle(protocol.ProcessListAll, m.Processes.ListAll),
		hub.Handle(protocol.ProcessLog, m.Processes.Log),
		hub.Handle(protocol.ProcessStop, m.Processes.Stop),
		hub.Handle(protocol.PortConnect, offering(m.Hub, m.Processes.Connect)),
		hub.Handle(protocol.ScriptList, m.Scripts.List),
		hub.Handle(protocol.ScriptStart, m.Scripts.Start),
		hub.Handle(protocol.ScriptStop, m.Scripts.Stop),
		hub.Handle(protocol.WorktreeGetConfig, m.Scripts.Config),
		hub.Handle(protocol.WorktreeInit, m.Scripts.Init),

		hub.Handle(protocol.InteractionResolve, m.Approvals.Resolve),
		hub.Handle(protocol.InteractionResolveAll, m.Approvals.ResolveAll),
		hub.Handle(protocol.RuleProject, m.projectRules),
		hub.Handle(protocol.RuleSuggest, m.Approvals.Suggest),
		hub.Handle(protocol.AuditReport, m.Approvals.RecordAttempt),

		hub.Handle(protocol.SessionAsk, m.Aside.Ask),
		hub.Handle(protocol.SessionNavigate, m.History.Navigate),
		hub.Handle(protocol.SessionLabel, m.History.Label),
		hub.Handle(protocol.SessionImport, m.History.Import),
		hub.Handle(protocol.SessionCompact, m.History.Compact),
		hub.Handle(protocol.ContextGet, m.History.Context),
		hub.Handle(protocol.ContextEdit, m.History.EditContext),
		hub.Handle(protocol.AgentSessions, m.History.Kept),
		hub.Handle(protocol.AgentImport, m.History.Adopt),

		hub.Handle(protocol.WorkspaceBrowse, browse),
		hub.Handle(protocol.GetWorkspaceState, m.workspaceState),
		hub.Handle(protocol.WorkspaceFiles, m.findFiles),
		hub.Handle(protocol.WorkspaceTrust, m.trust),
		hub.Handle(protocol.WorktreeList, m.listWorktrees),
		hub.Handle(protocol.WorktreeRemove, m.Checkouts.RemoveWorktree),
		hub.Handle(protocol.ChangesList, m.Checkouts.Changes),
		hub.Handle(protocol.ChangesDiff, m.Checkouts.Diff),
		hub.Handle(protocol.ChangesFile, m.Checkouts.File),
		hub.Handle(protocol.ChangesDiscard, m.Checkouts.Discard),
		hub.Handle(protocol.ChangesUndoDiscard, m.Checkouts.UndoDiscard),
		hub.Handle(protocol.WorkspaceRead, m.Checkouts.Read),
		hub.Handle(protocol.ChangesComment, m.Checkouts.Comment),
		hub.Handle(protocol.RewindPreview, m.Checkouts.PreviewRewind),
		hub.Handle(protocol.RewindUndo, m.Checkouts.UndoRewind),
		hub.Handle(protocol.GitStatus, m.Checkouts.Status),
		hub.Handle(protocol.GitDraft, m.Checkouts.DraftCommit),
		hub.Handle(protocol.GitCommit, m.Checkouts.Commit),
		hub.Handle(protocol.GitPush, m.Checkouts.Push),
		hub.Handle(protocol.GitPullRequest, m.Checkouts.OpenPullRequest),
		hub.Handle(protocol.GitMerge, m.Checkouts.Merge),

		hub.Handle(protocol.PullGet, m.Pulls.Get),
		hub.Handle(protocol.PullRefresh, m.Pulls.Refresh),
		hub.Handle(protocol.PullLog, m.Pulls.Log),
		hub.Handle(protocol.PullHand, m.Pulls.Hand),
		hub.Handle(protocol.PullDismiss, m.Pulls.Dismiss),
		hub.Handle(protocol.PullWatch, m.Pulls.Watch),
		hub.Handle(protocol.SessionCreateFrom, m.Pulls.Create),

		hub.Handle(protocol.TeamList, m.Teams.List),
		hub.Handle(protocol.TeamInit, m.Teams.Init),
		hub.Handle(protocol.TeamStart, m.Teams.Begin),
		hub.Handle(protocol.TeamGet, m.Teams.Get),
		hub.Handle(protocol.TeamApply, m.Teams.Apply),
		hub.Handle(protocol.MemberCall, m.memberCall),

		hub.Handle(protocol.AgentList, m.listAgents),
		hub.Handle(protocol.AgentCheck, m.checkAgent),
		hub.Handle(protocol.AgentInstall, m.installAgent),
		hub.Handle(protocol.AgentLogin, offering(m.Hub, m.Terminals.Login)),
		hub.Handle(protocol.AgentAddAccount, m.addAccount),
		hub.Handle(protocol.SessionSwitchAccount, m.History.SwitchAccount),
		hub.Handle(protocol.ToolList, m.listTools),
		hub.Handle(protocol.ProviderList, m.listProviders),
		hub.Handle(protocol.ProviderSave, m.saveProvider),
		hub.Handle(protocol.ProviderRemove, m.removeProvider),
		hub.Handle(protocol.ModelList, m.listModels),
		hub.Handle(protocol.ModelRefresh, m.refreshModels),
		hub.Handle(protocol.ModelSetDefault, m.setDefaultModel),
		hub.Handle(protocol.ModelSetWindow, m.setModelWindow),

		hub.Handle(protocol.GetMemoryStatus, m.memoryStatus),
		hub.Handle(protocol.MemoryConfigure, m.configureMemory),
		hub.Handle(protocol.MemoryAdd, m.addMemory),
		hub.Handle(protocol.MemoryList, m.listMemories),
		hub.Handle(protocol.MemoryGet, m.getMemory),
		hub.Handle(protocol.MemoryForget, m.forgetMemory),
		hub.Handle(protocol.MemoryPromote, m.promoteMemory),
		hub.Handle(protocol.MemoryRelax, m.relaxMemory),
		hub.Handle(protocol.MemorySummarize, m.summarize),

		hub.Handle(protocol.SkillList, m.listSkills),
		hub.Handle(protocol.SkillDraft, m.Prompts.DraftSkill),
		hub.Handle(protocol.LibraryRead, m.readLibraryFile),
		hub.Handle(protocol.LibraryEdit, m.editLibraryFile),
		hub.Handle(protocol.LibraryDelete, m.deleteLibraryFile),
		hub.Handle(protocol.TemplateSave, m.saveTemplate),
		hub.Handle(protocol.SkillSave, m.saveSkill),
		hub.Handle(protocol.CommandList, m.listCommands),
		hub.Handle(protocol.CommandRun, m.runCommand),
		hub.Handle(protocol.PluginList, m.listPlugins),
		hub.Handle(protocol.PluginReload, m.reloadPlugins),
		hub.Handle(protocol.PluginFooter, m.footer),

		hub.Handle(protocol.ProfileList, m.listProfiles),
		hub.Handle(protocol.SandboxStatus, m.Confine.Status),
		hub.Handle(protocol.AccessGet, m.getAccess),
		hub.Handle(protocol.ConfigGet, m.Settings.Get),
		hub.Handle(protocol.ConfigSet, m.setConfig),
		hub.Handle(protocol.ConfigRead, m.Settings.Read),
		hub.Handle(protocol.ConfigWrite, m.Settings.Write),
		hub.Handle(protocol.ConfigReload, m.reload),
		hub.Handle(protocol.ConfigSetDefaultMode, m.setDefaultMode),
		hub.Handle(protocol.WebhookGet, m.getWebhook),
		hub.Handle(protocol.WebhookConfigure, m.configureWebhook),
		hub.Handle(protocol.WebhookTest, m.testWebhook),
	}
}
