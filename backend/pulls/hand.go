package pulls

import (
	"context"
	"slices"
	"time"

	"switchboard/backend/github"
	"switchboard/backend/handover"
	"switchboard/internal/fault"
	"switchboard/internal/line"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// logsTime bounds the reading of all the logs for one prompt.
const logsTime = 2 * time.Minute

var errNothingWaits = fault.NotFound.Errorf("none of that waits in the inbox: it was handed over or dismissed, or is out of date")

// Hand sends failed checks and comments to the session's agent, as a prompt that queues like any other.
func (p *Pulls) Hand(ctx context.Context, actor sessions.Actor, params protocol.HandParams) (protocol.HandResult, error) {
	turnID, err := sessions.ChosenID("turnId", params.TurnID)
	if err != nil {
		return protocol.HandResult{}, err
	}
	if len(params.IDs) > newsLimit {
		return protocol.HandResult{}, fault.TooLarge.Errorf("one prompt takes at most %d checks and comments", newsLimit)
	}
	params.TurnID = turnID
	// A Stop that follows must not wait for GitHub.
	line.Leave(ctx)
	h, err := p.toHand(ctx, actor, params)
	if err != nil || len(h.ids) == 0 {
		return h.result(turnID), err
	}
	pull, err := p.shown(ctx, h.session.PullRequest)
	if err != nil {
		return protocol.HandResult{}, err
	}
	logs := p.logsOf(ctx, h.session.PullRequest, pull, h.ids)

	// Another device may have been quicker.
	p.inbox.Lock()
	defer p.inbox.Unlock()
	params.IDs = h.ids
	h, err = p.toHand(ctx, actor, params)
	if err != nil || len(h.ids) == 0 {
		return h.result(turnID), err
	}
	prompt, err := handPrompt(pull, h.ids, logs)
	if err != nil {
		return protocol.HandResult{}, err
	}
	ctx = context.WithoutCancel(ctx)
	if err := p.options.Turns.Tell(ctx, h.recipient.ID, turnID, prompt); err != nil {
		return protocol.HandResult{}, err
	}
	return h.result(turnID), p.settle(ctx, h.session.PullRequest, h.ids)
}

// handing is news of a session's pull request, and the session whose agent is to get it.
type handing struct {
	session, recipient sessions.Session
	ids                []string
}

func (h handing) result(turnID string) protocol.HandResult {
	return protocol.HandResult{TurnID: turnID, MemberID: handover.MemberID(h.session, h.recipient)}
}

// toHand returns what is to be sent. With no error it has no ids only if the call is a repeat.
func (p *Pulls) toHand(ctx context.Context, actor sessions.Actor, params protocol.HandParams) (h handing, err error) {
	h.session, err = p.withPull(ctx, actor, params.SessionID)
	if err != nil {
		return h, err
	}
	h.recipient, err = p.options.Recipients.OfTurn(ctx, h.session, params.TurnID)
	if err != nil {
		return h, err
	}
	if _, err := p.options.Store.Turn(ctx, h.recipient.ID, params.TurnID); fault.KindOf(err) != fault.NotFound {
		return h, err
	}
	if params.Again && len(params.IDs) > 0 {
		h.ids = params.IDs
		return h, nil
	}
	h.ids = waiting(h.session, params.IDs)
	if len(h.ids) == 0 {
		return h, errNothingWaits
	}
	return h, nil
}

// fetchedLog is a check's log, or why there is none.
type fetchedLog struct {
	protocol.CheckLog
	err error
}

// logsOf reads the logs of those ids that are failed checks. One that cannot be read does not hold the prompt back.
func (p *Pulls) logsOf(ctx context.Context, link string, pull github.Pull, ids []string) map[string]fetchedLog {
	ctx, cancel := context.WithTimeout(ctx, logsTime)
	defer cancel()
	logs := map[string]fetchedLog{}
	for _, check := range pull.Checks {
		if slices.Contains(ids, check.ID) {
			log, err := p.log(ctx, link, pull, check)
			logs[check.ID] = fetchedLog{log, err}
		}
	}
	return logs
}
