package pulls

import (
	"context"
	"slices"
	"time"

	"switchboard/backend/github"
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
	result := protocol.HandResult{TurnID: turnID}
	// A Stop that follows must not wait for GitHub.
	line.Leave(ctx)
	s, ids, err := p.toHand(ctx, actor, params)
	if err != nil || len(ids) == 0 {
		return result, err
	}
	pull, err := p.shown(ctx, s.PullRequest)
	if err != nil {
		return result, err
	}
	logs := p.logsOf(ctx, s.PullRequest, pull, ids)

	// Another device may have been quicker.
	p.inbox.Lock()
	defer p.inbox.Unlock()
	params.IDs = ids
	s, ids, err = p.toHand(ctx, actor, params)
	if err != nil || len(ids) == 0 {
		return result, err
	}
	prompt, err := handPrompt(pull, ids, logs)
	if err != nil {
		return result, err
	}
	ctx = context.WithoutCancel(ctx)
	if err := p.options.Turns.Tell(ctx, s.ID, turnID, prompt); err != nil {
		return result, err
	}
	return result, p.settle(ctx, s.PullRequest, ids)
}

// toHand returns the ids that are to be sent. With no error there are none only if the call is a repeat.
func (p *Pulls) toHand(
	ctx context.Context, actor sessions.Actor, params protocol.HandParams,
) (sessions.Session, []string, error) {
	s, err := p.withPull(ctx, actor, params.SessionID)
	if err != nil {
		return s, nil, err
	}
	if _, err := p.options.Store.Turn(ctx, s.ID, params.TurnID); fault.KindOf(err) != fault.NotFound {
		return s, nil, err
	}
	if params.Again && len(params.IDs) > 0 {
		return s, params.IDs, nil
	}
	ids := waiting(s, params.IDs)
	if len(ids) == 0 {
		return s, nil, errNothingWaits
	}
	return s, ids, nil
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
