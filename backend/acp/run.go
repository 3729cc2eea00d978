package acp

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
)

// Run sends the prompt, and then as further prompts whatever feedback the agent could not be given sooner.
func (c *conversation) Run(ctx context.Context, prompt agent.Prompt, steers <-chan *agent.Steer) (failure error) {
	c.mu.Lock()
	can := c.capabilities
	c.mu.Unlock()
	prompt, err := c.fit(prompt)
	if err != nil {
		return err
	}
	if err := c.checkCommand(prompt.Text); err != nil {
		return err
	}
	earlier, err := c.catchUp(ctx)
	if err != nil {
		return err
	}
	c.mu.Lock()
	c.beginTurn()
	c.mu.Unlock()
	defer func() { c.endTurn(ctx, earlier != nil, failure) }()
	defer c.followSpending()()
	if !can.Steer {
		defer agent.RefuseSteers(steers)()
		steers = nil
	}
	return c.promptAll(ctx, c.together(earlier, prompt), steers)
}

// fit gives a prompt's images as files if the agent takes none.
func (c *conversation) fit(prompt agent.Prompt) (agent.Prompt, error) {
	c.mu.Lock()
	takesImages := c.capabilities.Images
	c.mu.Unlock()
	if takesImages || len(prompt.Images) == 0 {
		return prompt, nil
	}
	if prompt.PlaceImages == nil {
		return prompt, fault.Unsupported.Errorf("%s does not take images: send the prompt without them", c.program.Title)
	}
	text, err := prompt.PlaceImages()
	return agent.Prompt{Context: prompt.Context, Text: text}, err
}

// beginTurn is called with mu held.
func (c *conversation) beginTurn() {
	c.activity.inTurn = true
	c.activity.failing = false
	c.promptAt = time.Now()
	c.lastReply = ""
	c.guess = guess{}
}

// endTurn drops what belonged to a turn. told is set if that began with the conversation so far.
func (c *conversation) endTurn(ctx context.Context, told bool, failure error) {
	completed := failure == nil && ctx.Err() == nil
	c.conclude(told, completed)
	c.mu.Lock()
	defer c.mu.Unlock()
	// After a failure, nothing would show that the subagent is still at work.
	if c.awaitsSubagent() {
		c.peer.Close()
	}
	c.background.idleSince = time.Now()
	if c.peer.Context().Err() == nil {
		if ctx.Err() != nil {
			c.killOpenCommands()
		}
		c.reportBackground()
		if ctx.Err() == nil {
			c.leaveOpenCommands()
		}
	}
	clear(c.calls)
	clear(c.subagents)
	c.leavesPlan.Store(false)
	// After a turn that did not complete, the session sends its notes with the next prompt.
	if c.feedback != nil && completed {
		c.host.Notice("The turn ended before your note reached " + c.program.Title + ": send it as a prompt.")
	}
	c.feedback = nil
	c.refusals = refusals{}
	clear(c.approved)
	c.activity.inTurn = false
	c.activity.isCanceled = false
	c.activity.cause = ""
	c.activity.untold = nil
}

func (c *conversation) promptAll(ctx context.Context, waiting [][]sdk.ContentBlock, steers <-chan *agent.Steer) error {
	for ; len(waiting) > 0 && ctx.Err() == nil; waiting = waiting[1:] {
		if err := c.prompt(ctx, waiting[0], steers); err != nil {
			return c.explain(err)
		}
		if c.leavesPlan.Swap(false) {
			c.restrain(ctx)
		}
		text, err := c.nextPrompt()
		if err != nil {
			return err
		}
		if text != "" {
			waiting = append(waiting, blocksOf(agent.Prompt{Text: text}))
		}
	}
	return nil
}

// prompt sends one prompt, and follows the agent's work until that has ended.
func (c *conversation) prompt(ctx context.Context, blocks []sdk.ContentBlock, steers <-chan *agent.Steer) error {
	var rest *ownTurn
	answered := make(chan error, 1)
	params := object{"sessionId": c.id, "prompt": blocks}
	c.peer.Start(c.peer.Context(), sdk.AgentMethodSessionPrompt, params, func(data json.RawMessage, err error) {
		var response sdk.PromptResponse
		if err == nil && json.Unmarshal(data, &response) == nil {
			err = c.finished(response)
		}
		if err == nil {
			c.locked(func() { rest = c.goesStraightOn(response.StopReason == sdk.StopReasonCancelled) })
		}
		answered <- err
	})
	if err := c.follow(ctx, answered, steers); err != nil || rest == nil {
		return err
	}
	err := c.await(ctx, rest, steers)
	if errors.Is(err, errEnded) {
		// The prompt has its answer.
		return nil
	}
	return err
}

// follow passes on steers, notes and the end of ctx until the agent's work has ended, and every steer has its answer.
func (c *conversation) follow(ctx context.Context, ended <-chan error, steers <-chan *agent.Steer) (err error) {
	steered := make(chan struct{}, 1)
	steering := false
	stop := ctx.Done()
	for ended != nil || steering {
		offers, nudge := steers, c.nudge
		if steering || steers == nil || ended == nil || ctx.Err() != nil {
			offers, nudge = nil, nil
		}
		select {
		case err = <-ended:
			ended = nil
		case <-stop:
			stop = nil
			c.cancelAll()
		case <-steered:
			steering = false
		case offer := <-offers:
			steering = offer.Claim()
			if steering {
				c.steer(offer, steered)
			}
		case <-nudge:
			if text := c.takeFeedback(); text != "" {
				steering = true
				c.steer(c.feedbackSteer(text), steered)
			}
		}
	}
	return err
}

// cancelAll asks the agent and its subagents to stop. A subagent or a command that cannot be asked ends only with the agent.
func (c *conversation) cancelAll() {
	ids := []string{c.id}
	c.mu.Lock()
	ids = append(ids, c.runningChildren()...)
	c.activity.isCanceled = true
	mustEnd := c.awaitsSubagent() || c.awaitsCommand()
	c.giveUpTelling()
	c.mu.Unlock()
	if mustEnd {
		c.peer.Close()
		return
	}
	for _, id := range ids {
		// If this cannot be sent, the work fails too.
		_ = c.peer.Notify(c.peer.Context(), sdk.AgentMethodSessionCancel, object{"sessionId": id})
	}
}

func blocksOf(prompt agent.Prompt) (blocks []sdk.ContentBlock) {
	for _, text := range []string{prompt.Context, prompt.Text} {
		if text != "" {
			blocks = append(blocks, sdk.TextBlock(text))
		}
	}
	for _, image := range prompt.Images {
		if image.Caption != "" {
			blocks = append(blocks, sdk.TextBlock(image.Caption))
		}
		blocks = append(blocks, sdk.ImageBlock(base64.StdEncoding.EncodeToString(image.Data), image.MimeType))
	}
	return blocks
}

// steer offers a prompt to the running turn, and signals done once the steer knows the outcome.
func (c *conversation) steer(offer *agent.Steer, done chan<- struct{}) {
	settle := func(data json.RawMessage, err error) {
		var result struct{ Outcome string }
		offer.Done(err == nil && json.Unmarshal(data, &result) == nil && (result.Outcome == "injected" || result.Outcome == "startedNewTurn"))
		done <- struct{}{}
	}
	prompt, err := offer.Prompt()
	if err == nil {
		prompt, err = c.fit(prompt)
	}
	// One that is refused stays queued, and fails as a turn of its own.
	if err := cmp.Or(err, c.checkCommand(prompt.Text)); err != nil {
		settle(nil, err)
		return
	}
	params := object{"sessionId": c.id, "prompt": blocksOf(prompt)}
	// Without this, an agent whose turn has just ended would start one that nobody tracks.
	params["_meta"] = object{"steering": object{"idleBehavior": "promptRequired"}}
	c.peer.Start(c.peer.Context(), "_session/steering", params, settle)
}

func (c *conversation) feedbackSteer(text string) *agent.Steer {
	return &agent.Steer{
		Prompt: func() (agent.Prompt, error) { return agent.Prompt{Text: text}, nil },
		Done: func(taken bool) {
			if !taken {
				c.addFeedback(text)
			}
		},
	}
}

func (c *conversation) addFeedback(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if text != "" {
		c.feedback = append(c.feedback, text)
	}
}

func (c *conversation) takeFeedback() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	text := strings.Join(c.feedback, "\n\n")
	c.feedback = nil
	// A note that begins with a path is not one of the agent's commands.
	if strings.HasPrefix(text, "/") {
		text = "A note: " + text
	}
	return text
}

// finished records what the answer to a prompt tells. "cancelled" tells nothing: agents say it after a rejection too.
func (c *conversation) finished(response sdk.PromptResponse) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.countOwnLog()
	c.releaseIfReply()
	c.prompts++
	if used := response.Usage; used != nil && !c.isMetered {
		c.countAnswer(used.InputTokens, used.OutputTokens)
	}
	if err := c.toldFailure(); err != nil {
		return err
	}
	switch response.StopReason {
	case sdk.StopReasonMaxTokens, sdk.StopReasonMaxTurnRequests:
		c.host.Notice(c.program.Title + " reached its limit for one turn. Tell it to continue.")
	case sdk.StopReasonRefusal:
		return fault.Forbidden.Errorf("the model of %s refused to go on. "+
			"Go back and reword the prompt, or choose another model.", c.program.Title)
	}
	return nil
}
