package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/backend/agent"
	"switchboard/backend/agents/presets"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

// lenientCall takes a call of a shape that is not the protocol's as one that has only an input, so that it still gets a card.
type lenientCall struct{ sdk.ToolCallUpdate }

func (l *lenientCall) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &l.ToolCallUpdate) != nil {
		input := json.RawMessage(slices.Clone(data))
		l.ToolCallUpdate = sdk.ToolCallUpdate{ToolCallId: sdk.ToolCallId(rand.Text()), RawInput: sdk.PatchSet(input)}
	}
	return nil
}

// permission puts a request for permission to the host, as an approval, a plan or questions. The caller holds mu.
func (c *conversation) permission(r *jsonrpc.Request) error {
	var params struct {
		ToolCall lenientCall
		Options  []struct{ OptionID, Kind string }
	}
	if err := json.Unmarshal(r.Params, &params); err != nil {
		return err
	}
	id := string(params.ToolCall.ToolCallId)
	params.ToolCall.Status = sdk.PatchSet(sdk.ToolCallStatusPending)
	t := c.merge(params.ToolCall.ToolCallUpdate)
	t.compareWithDisk(c.options)
	c.host.Tool(id, t.Tool)

	request := t.request(id, c.options)
	if request.Kind == sessions.ApprovalKind && isGiven(c.options.Equipment, params.ToolCall.ToolCallUpdate) {
		request.Granted = &sessions.Decider{Kind: sessions.BySystem, Name: "one of a team member's own tools"}
	}
	if questions := questionsIn(valueOf(params.ToolCall.Meta)); len(questions) > 0 {
		request = agent.Request{Kind: sessions.QuestionKind, CallID: id, Title: questions[0].Text, Questions: questions}
	}
	c.ask(r, request, func(ctx context.Context, answer agent.Answer) {
		if request.Kind == sessions.PlanKind && answer.Status == sessions.Approved && answer.Feedback != "" && c.program.MissesPlanNotes {
			// So its prompt is ended here, and the approval comes with the notes as the next one.
			c.addFeedback("The plan is approved, with the notes above. Carry it out now.")
			c.leavesPlan.Store(true)
			c.completePlan(id, t)
			// If this cannot be sent, the prompt fails too.
			_ = c.peer.Notify(ctx, sdk.AgentMethodSessionCancel, object{"sessionId": c.id})
			r.Reply(object{"outcome": object{"outcome": "cancelled"}}, nil)
			return
		}
		// The options that last write a grant into the agent, where no policy would see it again.
		kind := map[sessions.InteractionStatus]string{
			sessions.Approved: "allow_once", sessions.Rejected: "reject_once", sessions.Expired: "reject_once",
		}[answer.Status]
		outcome := object{"outcome": "cancelled"}
		i := slices.IndexFunc(params.Options, func(o struct{ OptionID, Kind string }) bool { return o.Kind == kind && kind != "" })
		if i >= 0 {
			outcome = object{"outcome": "selected", "optionId": params.Options[i].OptionID}
		}
		approved := answer.Status == sessions.Approved
		if approved && i < 0 {
			c.host.Notice(c.program.Title + " offered no way to allow this only once, so it was not allowed.")
		} else if approved {
			c.running(id, t)
		}
		result := object{"outcome": outcome}
		if approved && request.Kind == sessions.QuestionKind {
			answers := object{}
			for id, words := range answer.Answers {
				answers[id] = strings.Join(words, ", ")
			}
			result["answers"] = answers
		}
		r.Reply(result, nil)
		if request.Kind == sessions.PlanKind && approved {
			c.restrain(ctx)
		}
		// Notes on an approved plan must not wait until it has been carried out.
		carriesOutPlan := request.Kind == sessions.PlanKind && approved
		goesOnRejected := request.Kind == sessions.ApprovalKind && !approved && c.program.GoesOnWhenRejected
		if answer.Feedback != "" && (carriesOutPlan || goesOnRejected) {
			select {
			case c.nudge <- struct{}{}:
			default:
			}
		}
	})
	return nil
}

func (t *call) request(id string, options agent.Options) agent.Request {
	tool := t.Tool
	if tool.Input == nil && t.described != "" {
		tool.Input, _ = jsonrpc.Marshal(object{"description": t.described})
	}
	request := agent.Request{Kind: sessions.ApprovalKind, CallID: id, Title: cmp.Or(t.Title, t.Name), Tool: &tool}
	if path := planFileOf(t.Tool); path != "" {
		plan, _ := readText(options, path)
		request.Kind = sessions.PlanKind
		request.Title = "Approve Plan"
		request.Plan = *cmp.Or(plan, &t.Title)
	}
	// Asking to begin planning is a switch of mode too, but not a plan.
	beginsPlanning := anyDialect(func(d presets.Dialect) bool { return d.BeginsPlanning != "" && d.BeginsPlanning == t.Name })
	if t.Kind == sessions.ToolSwitchMode && !beginsPlanning {
		var input struct{ Plan string }
		_ = json.Unmarshal(t.Input, &input)
		request.Kind = sessions.PlanKind
		request.Plan = cmp.Or(input.Plan, t.described, t.Output, request.Title)
	}
	return request
}

// running shows an approved call as running, which not every agent reports.
func (c *conversation) running(id string, t *call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.calls[id] == t && t.Status == sessions.ToolPending {
		t.Status = sessions.ToolRunning
		c.host.Tool(id, t.Tool)
	}
}

// completePlan ends the call of an approved plan, which the agent would report as rejected once its prompt is ended.
func (c *conversation) completePlan(id string, t *call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.calls[id] == t && !t.Finished() {
		t.Status = sessions.ToolCompleted
		c.report(id, t)
	}
}

// ask puts a request to the host, and later calls reply with the answer. The caller holds mu.
func (c *conversation) ask(r *jsonrpc.Request, request agent.Request, reply func(context.Context, agent.Answer)) {
	wanted, withdraw := context.WithCancel(c.peer.Context())
	c.requests[string(r.ID)] = withdraw
	answers := c.askOnce(wanted, request)
	own := c.activity.own
	c.inBackground(r, func(ctx context.Context) {
		defer withdraw()
		select {
		case answer := <-answers:
			c.mu.Lock()
			delete(c.requests, string(r.ID))
			if c.hasScreen && request.CallID != "" && request.Tool != nil && answer.Status == sessions.Approved {
				c.approved[request.CallID] = approval{tool: *request.Tool, by: answer.By}
			}
			c.mu.Unlock()
			// The protocol has no field for feedback. It has to be in line before the reply can end the prompt.
			c.addFeedback(answer.Feedback)
			c.noteRefusal(request, answer)
			awaitPrepared(ctx, own)
			reply(ctx, answer)
		case <-ctx.Done():
		}
	})
}

// inBackground lets go of mu while it waits for room, since the work that makes room needs it.
func (c *conversation) inBackground(r *jsonrpc.Request, work func(context.Context)) {
	c.mu.Unlock()
	defer c.mu.Lock()
	r.Go(work)
}
