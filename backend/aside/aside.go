// Package aside is the one way to ask a session's agent something outside its conversation.
package aside

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"switchboard/backend/agent"
	"switchboard/backend/agents"
	"switchboard/backend/handover"
	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

const (
	// atOnce bounds the side questions that are being answered, since each may take a process.
	atOnce      = 3
	answerTime  = 5 * time.Minute
	answerLimit = 256 << 10
)

// FolderPrefix begins the name of the temporary folder in which a side question is answered.
const FolderPrefix = "switchboard-aside-"

// Sessions is what side questions need of the machine's sessions.
type Sessions interface {
	Occupy(ctx context.Context, work func(context.Context) error) error
	Change(id string, change func(*live.Session) error) error
}

// Sandboxes puts an agent in one if its session's is.
type Sandboxes interface {
	ForAside(sessions.Session, agent.Agent) agent.Agent
}

// Budgets refuses a side question for a session that may spend no more.
type Budgets interface {
	CheckAside(ctx context.Context, sessionID string) error
}

// Asker is safe for concurrent use.
type Asker struct {
	sessions   Sessions
	agents     agents.Finder
	sandboxes  Sandboxes
	budgets    Budgets
	recipients handover.Recipients
	store      *store.Store
	log        *slog.Logger
	// slots holds a token for each side question that is being answered.
	slots chan struct{}
	// reading holds a token while a session is read for a question.
	reading chan struct{}
	kept    keptSummaries
}

// New returns an asker, which keeps summaries in a folder.
func New(
	machine Sessions, registry agents.Finder, sandboxes Sandboxes, budgets Budgets, recipients handover.Recipients,
	logs *store.Store, folder string, log *slog.Logger,
) *Asker {
	return &Asker{
		sessions: machine, agents: registry, sandboxes: sandboxes, budgets: budgets, recipients: recipients, store: logs, log: log,
		slots: make(chan struct{}, atOnce), reading: make(chan struct{}, 1), kept: keptSummaries(folder),
	}
}

// Answer asks a session's agent one question, with no tools, in an empty folder and apart from its
// conversation. The agent knows only what the question says, and the log learns only what it has cost.
func (a *Asker) Answer(ctx context.Context, s sessions.Session, question string) (string, error) {
	s, err := a.answerer(ctx, s)
	if err != nil {
		return "", err
	}
	var answer string
	err = a.sessions.Occupy(ctx, func(ctx context.Context) (err error) {
		select {
		case a.slots <- struct{}{}:
			defer func() { <-a.slots }()
		case <-ctx.Done():
			return ctx.Err()
		}
		answer, err = a.answer(ctx, s, question)
		return err
	})
	return answer, err
}

// answerer returns the session whose agent answers for s, if both may still spend.
func (a *Asker) answerer(ctx context.Context, s sessions.Session) (sessions.Session, error) {
	if err := a.budgets.CheckAside(ctx, s.ID); err != nil {
		return s, err
	}
	recipient, err := a.recipients.Of(ctx, s)
	if err != nil || recipient.ID == s.ID {
		return s, err
	}
	return recipient, a.budgets.CheckAside(ctx, recipient.ID)
}

func (a *Asker) answer(ctx context.Context, s sessions.Session, question string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	chosen, err := a.agents.Agent(s.Agent)
	if err != nil {
		return "", err
	}
	model, err := a.store.ModelOf(ctx, s)
	if err != nil {
		return "", err
	}
	heard := &listener{}
	err = a.converse(ctx, a.sandboxes.ForAside(s, chosen), model, question, heard)
	a.count(ctx, s.ID, heard.usage)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return "", fmt.Errorf("asking %s: %w", chosen.Info().Title, err)
	}
	answer := strings.TrimSpace(heard.answer.String())
	if answer == "" {
		return "", fmt.Errorf("%s gave no answer: try again", chosen.Info().Title)
	}
	return sessions.Cut(answer, answerLimit), nil
}

// count adds what a side question has used to its session's usage.
func (a *Asker) count(ctx context.Context, sessionID string, used sessions.Usage) {
	spent := sessions.Spending{InputTokens: used.InputTokens, OutputTokens: used.OutputTokens, Cost: used.Cost}
	if spent == (sessions.Spending{}) {
		return
	}
	counted := make(chan struct{})
	// The caller may be the session's agent, whose end the session waits for.
	go fault.Guard(a.log, func() {
		defer close(counted)
		// A session that is gone has no usage.
		_ = a.sessions.Change(sessionID, func(s *live.Session) error {
			usage := s.State().Usage.WithSide(spent)
			usage.Currency = cmp.Or(usage.Currency, used.Currency)
			usage.Notional = usage.Notional || used.Notional
			s.Emit(sessions.UsageUpdated, sessions.Payload{Usage: &usage})
			return nil
		})
	})()
	select {
	case <-counted:
	case <-ctx.Done():
	}
}

func (a *Asker) converse(ctx context.Context, chosen agent.Agent, model, question string, host agent.Host) (err error) {
	dir, err := os.MkdirTemp("", FolderPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	options := agent.Options{Workspace: dir, Aside: true, Shows: agent.ShowsNothing, Ledger: a.store, Log: a.log}
	conversation, err := chosen.Start(ctx, options, host)
	if err != nil {
		return err
	}
	defer func() {
		// How the agent ended says more than the call that failed for it.
		ended := conversation.Close()
		if err != nil {
			err = cmp.Or(ended, err)
		}
	}()
	if err := conversation.Configure(ctx, agent.Settings{Model: model}); err != nil {
		return err
	}
	return conversation.Run(ctx, agent.Prompt{Text: question}, nil)
}

// listener keeps an agent's reply.
type listener struct {
	agent.NoSession
	mu     sync.Mutex
	answer strings.Builder
	usage  sessions.Usage
}

func (l *listener) Usage(usage sessions.Usage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.usage = usage
}

func (l *listener) Text(kind sessions.EntryKind, _, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if kind == sessions.AssistantEntry && l.answer.Len() < answerLimit {
		l.answer.WriteString(text)
	}
}
