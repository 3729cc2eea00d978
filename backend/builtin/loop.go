package builtin

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"switchboard/backend/agent"
	"switchboard/backend/builtin/history"
	"switchboard/backend/builtin/model"
	"switchboard/backend/images"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// turnState is what the agent remembers for the length of a turn.
type turnState struct {
	// failures counts how often each call has failed since an edit or a command that is not among done succeeded.
	failures                map[string]int
	done                    map[string]bool
	spoke, compactionFailed bool
}

// Run is the agent's loop. The prompt is in the log already, as each steer is once it has been taken.
func (c *conversation) Run(ctx context.Context, prompt agent.Prompt, steers <-chan *agent.Steer) error {
	c.loadModel(ctx)
	if agent.IsCompact(prompt.Text) {
		return c.compactByHand(ctx, strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(prompt.Text), agent.CompactCommand)))
	}
	c.turn = turnState{failures: map[string]int{}, done: map[string]bool{}}
	c.refreshTools(ctx)
	for {
		c.report(c.set.refreshStale(ctx))
		response, used, err := c.respond(ctx)
		if err == nil {
			err = c.runCalls(ctx, response.Calls, used)
		}
		if err != nil {
			return err
		}
		switch {
		case len(response.Calls) > 0:
		case response.CutShort:
			c.host.Notice("The model reached its limit for one reply. Tell it to continue.")
		case !c.turn.spoke:
			c.host.Notice("The model ended the turn without a reply.")
		}
		if steered := takeSteers(steers); !steered && len(response.Calls) == 0 {
			return nil
		}
	}
}

func takeSteers(steers <-chan *agent.Steer) (taken bool) {
	for {
		select {
		case steer := <-steers:
			if steer.Claim() {
				// Loading it puts its files in place. One that cannot be loaded stays queued, and fails as a turn of its own.
				_, err := steer.Prompt()
				steer.Done(err == nil)
				taken = taken || err == nil
			}
		default:
			return taken
		}
	}
}

// respond gets the model's next reply, making room for it if need be. It returns the context that it sent too.
func (c *conversation) respond(ctx context.Context) (response model.Response, current history.Context, err error) {
	if current, err = c.sync(ctx); err != nil {
		return response, current, err
	}
	request, err := c.request(ctx)
	if err != nil {
		return response, current, err
	}
	auto := c.config.AutoCompact == nil || *c.config.AutoCompact
	if auto && !c.turn.compactionFailed && c.size(request, current) > c.budget().threshold {
		// If this fails the request may still fit, and otherwise says so.
		if compacted, err := c.compact(ctx, request, current, "threshold", ""); err == nil {
			current = compacted
		} else if !errors.Is(err, errNothingToCompact) && ctx.Err() == nil {
			c.turn.compactionFailed = true
			c.host.Notice("The context could not be compacted, and is unchanged: " + fault.Text(err))
		}
	}
	response, err = c.send(ctx, request, current)
	if auto && errors.Is(err, model.ErrOverflow) {
		if compacted, failure := c.compact(ctx, request, current, "overflow", ""); failure == nil {
			current = compacted
			response, err = c.send(ctx, request, current)
		}
	}
	return response, current, err
}

// request returns all of the next request but its messages.
func (c *conversation) request(ctx context.Context) (model.Request, error) {
	planning, err := c.planning(ctx)
	request := model.Request{System: c.systemPrompt(planning), Effort: c.settings.Effort, CacheKey: c.session.ID}
	for _, tool := range c.offered() {
		request.Tools = append(request.Tools, tool.Tool)
	}
	return request, err
}

func (c *conversation) send(ctx context.Context, request model.Request, current history.Context) (model.Response, error) {
	if err := c.file.export(current); err != nil {
		return model.Response{}, err
	}
	for _, m := range current.Messages {
		m.Images = append([]model.Image(nil), m.Images...)
		for i, image := range m.Images {
			data, err := c.journal.Blob(image.BlobID)
			if err != nil {
				return model.Response{}, err
			}
			m.Images[i].Data, m.Images[i].MimeType = data, images.MimeType(data)
		}
		// Or the model would take its own note for an instruction of the operator's.
		if m.Role == model.User && m.Author == history.ByModel {
			m.Text = "<your-own-note-not-the-operators-words>\n" + m.Text + "\n</your-own-note-not-the-operators-words>"
		}
		request.Messages = append(request.Messages, m.Message)
	}
	size, budget := c.size(request, current), c.budget()
	request.MaxTokens = max(budget.window-size, budget.reserve/2)
	response, err := c.model.Stream(ctx, request, &sink{c, rand.Text()})
	if err == nil {
		if response.InputTokens > 0 {
			size = response.InputTokens
			c.measured = measurement{size, len(current.Messages), current.SnapshotID}
		}
		c.usage.ContextUsed, c.usage.ContextSize = size+response.OutputTokens, c.model.Info().ContextWindow
	}
	c.count(response)
	return response, err
}

func (c *conversation) count(response model.Response) {
	c.usage.InputTokens += response.InputTokens
	c.usage.OutputTokens += response.OutputTokens
	if c.usage.Cost += response.Cost; c.usage.Cost > 0 {
		c.usage.Currency = "USD"
	}
	c.host.Usage(c.usage)
}

// sink records one reply as it streams. A write that fails ends the session's agent, and so the stream.
type sink struct {
	*conversation
	messageID string
}

func (s *sink) Text(delta string) {
	s.turn.spoke = s.turn.spoke || strings.TrimSpace(delta) != ""
	s.host.Text(sessions.AssistantEntry, s.messageID, delta)
}

func (s *sink) Reasoning(delta string) { s.host.Text(sessions.ReasoningEntry, s.messageID, delta) }

func (s *sink) Reasoned(block json.RawMessage) { _ = s.journal.Reasoned(block) }

func (s *sink) Retrying(attempt int, wait time.Duration, reason string) {
	// An aside has no log.
	if s.conversation == nil {
		return
	}
	_ = s.journal.Emit(sessions.ModelRetrying, sessions.Payload{Retry: &sessions.Retry{Attempt: attempt, WaitMs: wait.Milliseconds(), Reason: sessions.Cut(reason, 2000)}})
}
