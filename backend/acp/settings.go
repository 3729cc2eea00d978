package acp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// selector is one of an agent's settings, in whichever form it offers that.
type selector struct {
	// method sets it, given the value under key. For a config option, configID is given too.
	method, key, configID string
	// usual is the value to go back to when none is asked for.
	usual, current string
	choices        []sessions.Choice
	// descriptions holds what the agent says of each choice.
	descriptions map[string]string
	// chosen is set while the value is one that was asked for.
	chosen bool
}

func (s *selector) offers(value string) bool {
	return slices.ContainsFunc(s.choices, func(c sessions.Choice) bool { return c.ID == value })
}

// isPlanMode also knows the id in the form of a URL, which ends in the mode's name.
func isPlanMode(id string) bool { return id == "plan" || strings.HasSuffix(id, "#plan") }

// planMode returns the id of a selector's plan mode, or "".
func (s *selector) planMode() string {
	for _, choice := range s.choices {
		if isPlanMode(choice.ID) {
			return choice.ID
		}
	}
	return ""
}

// settings are the selectors that Switchboard uses. One that the agent lacks has no choices.
type settings struct {
	mode, collaboration, model, effort selector
	// asks is set if the usual mode is one that is known to ask.
	asks bool
}

func newSettings(o opened, cautious string) (s settings) {
	if o.Modes != nil {
		s.mode = selector{method: sdk.AgentMethodSessionSetMode, key: "modeId", current: string(o.Modes.CurrentModeId)}
		for _, mode := range o.Modes.AvailableModes {
			s.mode.choices = append(s.mode.choices, sessions.Choice{ID: string(mode.Id), Name: mode.Name})
		}
	}
	if o.Models != nil {
		s.model = selector{method: "session/set_model", key: "modelId", current: o.Models.CurrentModelID}
		for _, model := range o.Models.AvailableModels {
			s.model.choices = append(s.model.choices, sessions.Choice{ID: model.ModelID, Name: model.Name})
		}
	}
	s.read(o.ConfigOptions)
	s.collaboration.usual, s.mode.usual, s.model.usual = "default", s.mode.current, s.model.current
	// The names under which agents offer a mode that asks before it acts.
	asking := []string{cautious, "read-only", "default", "manual", "approve", "ask", "build"}
	if i := slices.IndexFunc(asking, s.mode.offers); i >= 0 {
		s.mode.usual, s.asks = asking[i], true
	} else if cautious != "" && len(s.mode.choices) > 0 {
		// Setting it will fail, which is better than running in a mode that may never ask.
		s.mode.usual, s.asks = cautious, true
	}
	return s
}

// read takes in the whole list of an agent's config options.
func (s *settings) read(options []sdk.SessionConfigOption) {
	if options == nil {
		return
	}
	// Not every model has efforts.
	s.effort.choices, s.effort.current = nil, ""
	for _, option := range options {
		o := option.Select
		if o == nil {
			continue
		}
		category := string(o.Id)
		if o.Category != nil {
			category = string(*o.Category)
		}
		selectors := map[string]*selector{
			"mode": &s.mode, "collaboration_mode": &s.collaboration, "model": &s.model, "thought_level": &s.effort,
		}
		target := selectors[category]
		if target == nil {
			continue
		}
		target.current, target.usual = string(o.CurrentValue), cmp.Or(target.usual, string(o.CurrentValue))
		if target.method != sdk.AgentMethodSessionSetMode {
			target.method, target.key, target.configID = sdk.AgentMethodSessionSetConfigOption, "value", string(o.Id)
			target.choices, target.descriptions = choicesOf(o.Options)
		}
	}
}

func choicesOf(options sdk.SessionConfigSelectOptions) (choices []sessions.Choice, descriptions map[string]string) {
	var flat []sdk.SessionConfigSelectOption
	if options.Ungrouped != nil {
		flat = *options.Ungrouped
	} else if options.Grouped != nil {
		for _, group := range *options.Grouped {
			flat = append(flat, group.Options...)
		}
	}
	descriptions = map[string]string{}
	for _, option := range flat {
		if option.Description != nil {
			descriptions[string(option.Value)] = *option.Description
		}
		choices = append(choices, sessions.Choice{ID: string(option.Value), Name: option.Name})
	}
	return choices, descriptions
}

// planner returns the selector that holds the agent's plan mode, or nil.
func (s *settings) planner() *selector {
	for _, candidate := range []*selector{&s.collaboration, &s.mode} {
		if candidate.planMode() != "" {
			return candidate
		}
	}
	return nil
}

// loose reports whether the agent has left its cautious mode for one that may not ask.
func (s *settings) loose() bool { return s.mode.current != s.mode.usual && !isPlanMode(s.mode.current) }

func (c *conversation) Configure(ctx context.Context, want agent.Settings) error {
	err := c.choose(ctx, &c.settings.model, "model", want.Model)
	if err == nil {
		err = c.choose(ctx, &c.settings.effort, "effort", want.Effort)
	}
	// The mode comes last, since a change of model can change it.
	if err == nil {
		err = c.setPlanning(ctx, want.Plan, false)
	}
	return c.explain(err)
}

// choose sets a model or an effort. With none asked for, it leaves alone what the agent's own commands chose.
func (c *conversation) choose(ctx context.Context, s *selector, what, value string) error {
	c.mu.Lock()
	was := *s
	s.chosen = value != ""
	c.mu.Unlock()
	switch {
	case value == "" && was.chosen && was.offers(was.usual):
		value = was.usual
	case value != "" && what == "model" && was.method == "":
		return fault.Unsupported.Errorf("%s offers no choice of model: go back to its default", c.program.Title)
	case value == "", value == was.current, len(was.choices) == 0:
		return nil
	}
	err := c.set(ctx, s, value, false)
	if err != nil && c.peer.Context().Err() == nil {
		// An agent may take a name that it does not list, so the list only explains a refusal.
		err = cmp.Or(agent.CheckChoice(what, value, was.choices), err)
	}
	return err
}

// setPlanning puts the agent in its plan mode or its cautious one. With force, it does not take the agent's word for where it is.
func (c *conversation) setPlanning(ctx context.Context, plan, force bool) error {
	c.mu.Lock()
	s := &c.settings
	planner := s.planner()
	values := map[*selector]string{&s.mode: s.mode.usual, &s.collaboration: s.collaboration.usual}
	if plan && planner != nil {
		values[planner] = planner.planMode()
	}
	c.mu.Unlock()
	if plan && planner == nil {
		return fault.Unsupported.Errorf("%s has no plan mode: choose another mode", c.program.Title)
	}
	if err := c.set(ctx, &s.mode, values[&s.mode], force); err != nil {
		return err
	}
	return c.set(ctx, &s.collaboration, values[&s.collaboration], false)
}

func (c *conversation) set(ctx context.Context, s *selector, value string, force bool) error {
	c.mu.Lock()
	was, params := *s, object{"sessionId": c.id, s.key: value}
	c.mu.Unlock()
	if len(was.choices) == 0 || was.current == value && !force {
		return nil
	}
	if was.configID != "" {
		params["configId"] = was.configID
	}
	return request(ctx, c, was.method, params, func(o opened) {
		s.current = value
		c.settings.read(o.ConfigOptions)
		c.publish()
	})
}

// restrain puts an agent that may have left its cautious mode back in it, and ends one that refuses.
func (c *conversation) restrain(ctx context.Context) {
	if err := c.setPlanning(ctx, false, true); err != nil && ctx.Err() == nil {
		c.host.Notice(c.program.Title + " was stopped, because it would not go back to asking before it acts: " + fault.Text(err))
		c.peer.Close()
	}
}
