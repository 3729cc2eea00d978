package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

// The protocol's errors for an agent that is not logged in, and for one that has used up its quota.
const (
	codeAuthRequired  = -32000
	codeQuotaExceeded = -32003
)

// These are for the agents that pass on a provider's words with no code. They are tried only on an agent's own error.
var (
	saysLoggedOut = regexp.MustCompile(`(?i)(token|api.key|login) (has |is )?(expired|invalid|not valid|been revoked)|` +
		`(invalid|incorrect) (x-)?api.key|token refresh failed`)
	saysKey     = regexp.MustCompile(`(?i)api.key`)
	saysLimited = regexp.MustCompile(`(?i)usage limit|hit your .{0,20}limit|quota (exceeded|exhausted)|exceeded your .{0,20}quota|` +
		`exhausted your|insufficient_quota|credit balance|Add credit|\brate[ _]limit|too many requests`)
)

// explain turns an agent's error into one that says what to do.
func (c *conversation) explain(err error) error {
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fault.Internal.Errorf("%s did not answer in time. Check that its command speaks ACP.%s", c.program.Title, quoted(c.stderr))
	case !ok:
		return err
	}
	said := refusal.Message
	var data struct{ Details, Message string }
	if json.Unmarshal(refusal.Data, &data) == nil && data.Details+data.Message != "" {
		said += ": " + cmp.Or(data.Details, data.Message)
	}
	hold := holdIn(refusal.Data)
	switch refusal.Code {
	case codeAuthRequired:
		hold = sessions.LoggedOut
	case codeQuotaExceeded, http.StatusTooManyRequests:
		hold = sessions.UsageLimit
	}
	return c.failure(said, hold)
}

// failure returns the error for what an agent has said of a failure, and for the reason that it gave, if any.
func (c *conversation) failure(said string, hold sessions.HoldReason) error {
	title := c.program.Title
	switch {
	case hold == sessions.UsageLimit, hold == "" && saysLimited.MatchString(said):
		return fmt.Errorf("%s %w: %.2000s", title, agent.ErrLimited, said)
	case hold == sessions.LoggedOut, saysLoggedOut.MatchString(said):
		c.loginRefused.Store(true)
		c.noteLogin(false)
		advice := c.loginAdvice()
		if saysKey.MatchString(said) {
			advice = "correct the key that it is given, or " + advice
		}
		return fault.Unauthorized.Errorf("%s is not logged in: %s. It said: %.2000s", title, advice, said)
	}
	return fault.Internal.Errorf("%s reported an error: %.2000s%s", title, said, quoted(c.stderr))
}

// keepAsError takes text that is an error, or may be one, and not the model's words. The caller holds mu, as for the next two.
func (c *conversation) keepAsError(messageID, text string) bool {
	a := &c.activity
	lead := c.program.ErrorLead
	switch {
	case !a.inTurn || messageID != "":
		return false
	case a.failing:
		a.errorText = sessions.Cut(a.errorText+text, sessions.PreviewLimit)
		if a.own != nil {
			c.failOwnTurn()
		}
		return true
	case lead != "" && strings.HasPrefix(text, lead):
		a.doubtful = text
		return true
	}
	return false
}

// releaseDoubtful passes on text that looked like an error, now that the agent has gone on after it.
func (c *conversation) releaseDoubtful() {
	if text := c.activity.doubtful; text != "" {
		c.activity.doubtful = ""
		c.host.Text(sessions.AssistantEntry, strconv.Itoa(c.prompts), text)
	}
}

// releaseIfReply passes on text that looked like an error, if the agent's own file shows that the model wrote it.
func (c *conversation) releaseIfReply() {
	if strings.HasSuffix(strings.TrimSpace(c.ownLog.reply), strings.TrimSpace(c.activity.doubtful)) {
		c.releaseDoubtful()
	}
	c.ownLog.reply = ""
}

// toldFailure returns the failure of a prompt that the agent has answered as if all were well, if it has told of one.
func (c *conversation) toldFailure() error {
	a := &c.activity
	doubtful := a.doubtful
	a.doubtful = ""
	switch {
	case a.failing:
		return c.failure(cmp.Or(strings.TrimSpace(a.errorText), "it gave no reason"), "")
	case doubtful != "":
		return c.failure(strings.TrimPrefix(doubtful, c.program.ErrorLead), "")
	}
	return nil
}
