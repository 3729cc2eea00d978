package builtin

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"switchboard/backend/agent"
	"switchboard/backend/builtin/model"
	"switchboard/backend/builtin/tools"
	"switchboard/backend/skills"
	"switchboard/backend/workspace"
	"switchboard/sessions"
)

// conversation is used by one goroutine at a time, as agent.Conversation promises.
type conversation struct {
	*Agent
	config  Config
	host    agent.Host
	journal agent.Journal
	// session is as it was at the start. Only what never changes is read from it.
	session sessions.Session
	skills  func() []skills.Skill
	box     *tools.Box
	set     toolset
	// justConnected is set until the first turn, for which the servers have had their try.
	justConnected bool
	// file is nil without a context file.
	file *contextFile

	settings agent.Settings
	model    model.Model
	usage    sessions.Usage
	turn     turnState
	// measured is the last size of the context that the provider reported.
	measured measurement
	// warning is the last one about the model that the operator was given.
	warning string
}

// Start needs nothing to resume from but the log.
func (a *Agent) Start(ctx context.Context, options agent.Options, host agent.Host) (agent.Conversation, error) {
	c := &conversation{Agent: a, config: *a.current.Load(), skills: options.Skills, host: host, journal: options.Journal, usage: options.Usage}
	if options.Probe {
		return c, nil
	}
	if options.Aside {
		return aside{c}, nil
	}
	var err error
	if c.session, err = c.journal.Session(ctx); err != nil {
		return nil, err
	}
	c.box = &tools.Box{Workspace: options.Workspace, Home: filepath.Dir(a.contextDir), Env: a.Environment(), Ledger: options.Ledger, Blob: c.journal.Blob, Todos: host.Todos}
	c.box.Hidden = options.Hidden
	if home, ok := workspace.RealPath(options.Workspace, c.box.Home); ok {
		c.box.Attached = workspace.Attached(home, c.session.ID)
	}
	if c.session.Worktree != nil {
		c.box.Worktree = c.session.Worktree.Path
	}
	for _, dir := range c.config.ExtraDirs {
		// A folder that is not there has nothing to offer.
		if real, err := workspace.Resolve(dir); err == nil {
			c.box.ExtraDirs = append(c.box.ExtraDirs, real)
		}
	}
	if c.config.ContextFile {
		c.file = a.contextFile(c.session.ID)
		c.box.ContextFile = c.file.path
	}
	c.set = a.newToolset(c.box)
	if options.Equipment != nil {
		c.set.given = tools.Given(options.Equipment)
		c.box.ExtraDirs = append(c.box.ExtraDirs, c.session.Member.Inputs, c.session.Member.Outputs)
	}
	c.report(c.set.refreshAll(ctx))
	c.justConnected = true
	return c, nil
}

func (c *conversation) report(problems []string) {
	for _, problem := range problems {
		c.host.Notice(problem)
	}
}

// refreshTools gives each turn the servers' present tools, and another try to a server that is away.
func (c *conversation) refreshTools(ctx context.Context) {
	if !c.justConnected {
		c.report(c.set.refreshAll(ctx))
	}
	c.justConnected = false
}

func (c *conversation) Configure(ctx context.Context, settings agent.Settings) error {
	chosen, err := c.Models.Resolve(ctx, settings.Model)
	state := sessions.AgentState{
		Effort: settings.Effort, Efforts: model.Efforts(), Capabilities: new(capabilities()),
		Commands: []sessions.SlashCommand{{Name: "compact", Description: "Summarise the earlier conversation to make room", Hint: "what to keep"}},
	}
	for _, info := range c.Models.Known() {
		state.Models = append(state.Models, sessions.Choice{ID: info.ID, Name: info.ID})
	}
	if err == nil {
		// Each model counts tokens in its own way.
		if state.Model = chosen.Info().ID; c.model != nil && c.model.Info().ID != state.Model {
			c.measured = measurement{}
		}
		c.model, c.settings = chosen, settings
	}
	if c.skills != nil {
		c.box.Skills = c.skills()
	}
	c.host.State(state)
	return cmp.Or(err, agent.CheckChoice("effort", settings.Effort, state.Efforts))
}

// loadModel finds the window that the model has for this turn, and tells the operator once what is wrong with it.
func (c *conversation) loadModel(ctx context.Context) {
	if loader, ok := c.model.(model.Loader); ok {
		c.model = loader.Load(ctx)
	}
	warning := c.model.Info().Warning
	if warning != "" && warning != c.warning {
		c.host.Notice(warning)
	}
	c.warning = warning
}

// offered returns the tools that the session and the turn leave the model.
func (c *conversation) offered() []tools.Tool {
	return slices.DeleteFunc(c.set.all(), func(t tools.Tool) bool {
		lacks := func(list []string) bool { return list != nil && !slices.Contains(list, t.Name) }
		return lacks(c.session.Tools) || lacks(c.settings.AllowedTools) || slices.Contains(c.settings.DisabledTools, t.Name) ||
			t.Name == tools.SkillTool && len(c.box.Skills) == 0
	})
}

// planning asks the log, because the operator can change the mode during a turn.
func (c *conversation) planning(ctx context.Context) (bool, error) {
	now, err := c.journal.Session(ctx)
	return now.Mode == sessions.ModePlan || c.settings.PlanOnly, err
}

// aside is a conversation of one question.
type aside struct{ *conversation }

func (a aside) Run(ctx context.Context, prompt agent.Prompt, _ <-chan *agent.Steer) error {
	a.loadModel(ctx)
	reply := &collector{}
	response, err := a.model.Stream(ctx, model.Request{
		System: "You answer one question, and have no tools.", Messages: []model.Message{{Role: model.User, Text: prompt.Text}}, MaxTokens: a.budget().reserve,
	}, reply)
	if err == nil && response.CutShort {
		err = errors.New("the model did not finish its answer")
	}
	a.host.Text(sessions.AssistantEntry, "", reply.text.String())
	return err
}

// Ended is never closed, since there is no process to die.
func (*conversation) Ended() <-chan struct{} { return nil }

func (c *conversation) Close() error {
	c.set.close()
	return nil
}
