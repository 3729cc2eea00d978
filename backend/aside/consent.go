package aside

import (
	"context"
	"fmt"

	"switchboard/backend/agent"
	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

// largeSummary is the number of requests from which a summary is put to the operator before it runs.
const largeSummary = 5

// Effort is what a summary of several requests will take.
type Effort struct{ requests, bytes int }

// Consent is called before such a summary runs, and keeps it from running by returning an error.
type Consent func(Effort) error

func effortOf(pieces []string) Effort {
	effort := Effort{requests: len(pieces)}
	for _, piece := range pieces {
		effort.bytes += len(piece)
	}
	return effort
}

func (e Effort) isLarge() bool { return e.requests >= largeSummary }

func (e Effort) describe() string {
	const bytesPerToken = 4
	return fmt.Sprintf("That takes %d requests to the model, with about %d thousand tokens in all, "+
		"and counts towards this session's cost.", e.requests, max(1, e.bytes/bytesPerToken/1000))
}

func (e Effort) announcement() string {
	return "The conversation is long, so it is being summarised first. " + e.describe() + " What is done is kept if you stop it."
}

// CallersConsent is for a method that needs a summary. It refuses a large one that the caller has not allowed,
// and announces any other in the session's transcript.
func (a *Asker) CallersConsent(sessionID string, allowLarge bool) Consent {
	return func(effort Effort) error {
		if effort.isLarge() && !allowLarge {
			return fault.NeedsConsent.Errorf("the conversation is long, and has to be summarised first. %s", effort.describe())
		}
		return a.sessions.Change(sessionID, func(s *live.Session) error {
			s.Add(sessions.Notice(effort.announcement()))
			return nil
		})
	}
}

// ConsentInTurn is for a turn that needs a summary. It puts a large one to a person, whatever the session's mode.
func ConsentInTurn(ctx context.Context, host agent.Host) Consent {
	return func(effort Effort) error {
		if effort.isLarge() {
			if err := askForApproval(ctx, host, effort); err != nil {
				return err
			}
		}
		host.Notice(effort.announcement())
		return nil
	}
}

func askForApproval(ctx context.Context, host agent.Host, effort Effort) error {
	const title = "Summarise this long conversation, so that the agent can go on from it?"
	// A text can always be encoded.
	input, _ := jsonrpc.Marshal(map[string]string{"details": effort.describe()})
	tool := sessions.Tool{Name: "summary", Kind: sessions.ToolOther, Title: title, Status: sessions.ToolPending, Input: input}
	select {
	case answer := <-host.Ask(ctx, agent.Request{Kind: sessions.ApprovalKind, Title: title, Tool: &tool, Operators: true}):
		if answer.Status != sessions.Approved {
			return fmt.Errorf("the summary was %s. Send the prompt again to be asked again, "+
				"or send /clear to go on without the conversation", answer.Status)
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
