package lifecycle

import (
	"cmp"
	"context"
	"strings"
	"time"

	"switchboard/backend/agent"
	"switchboard/backend/agents"
	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Update renames, pins or archives a session, or changes its settings. The mode governs requests from now on,
// and the agent learns of a change once it is between turns. A team run's members are archived and come back with it.
func (l *Lifecycle) Update(ctx context.Context, _ sessions.Actor, p protocol.UpdateParams) (protocol.SessionResult, error) {
	mode, err := l.modeAskedFor(ctx, p)
	if err != nil {
		return protocol.SessionResult{}, err
	}
	var archivedAt time.Time
	result, err := l.change(p.SessionID, func(s *live.Session) error {
		next, err := l.updated(s.State(), p, mode)
		if err != nil {
			return err
		}
		s.Update(func(session *sessions.Session) { *session = next })
		archivedAt = cmp.Or(next.ArchivedAt, sessions.Now())
		if p.Archived != nil {
			setArchived(s, *p.Archived, archivedAt)
		}
		return nil
	})
	if err != nil || p.Archived == nil {
		return result, err
	}
	return result, l.changeMembers(ctx, p.SessionID, func(s *live.Session) error {
		member := s.State().Session
		goes := *p.Archived && !isAtWork(member)
		comesBack := !*p.Archived && member.ArchivedAt.Equal(archivedAt)
		if goes || comesBack {
			setArchived(s, *p.Archived, archivedAt)
		}
		return nil
	})
}

func isAtWork(session sessions.Session) bool {
	return session.Status == sessions.Working || session.Status == sessions.Waiting
}

func setArchived(s *live.Session, archived bool, at time.Time) {
	if archived {
		s.Close()
	}
	s.Update(func(session *sessions.Session) {
		if archived {
			session.ArchivedAt = cmp.Or(session.ArchivedAt, at)
		} else if !session.ArchivedAt.IsZero() && session.TrashedAt.IsZero() {
			session.Prompted("")
		}
	})
}

// modeAskedFor returns the mode that the params name, if any. It may start the agent, to learn whether that can plan.
func (l *Lifecycle) modeAskedFor(ctx context.Context, p protocol.UpdateParams) (sessions.Mode, error) {
	if p.Mode == nil {
		return "", nil
	}
	mode, err := sessions.ParseMode(*p.Mode)
	if err != nil || mode != sessions.ModePlan {
		return mode, err
	}
	head, err := l.Store.Head(ctx, p.SessionID)
	if err != nil {
		return mode, err
	}
	return mode, l.Agents.CheckPlanMode(ctx, head.Session)
}

func (l *Lifecycle) updated(state sessions.State, p protocol.UpdateParams, mode sessions.Mode) (sessions.Session, error) {
	next := state.Session
	if err := l.Approvals.CheckMode(next, mode); err != nil {
		return next, err
	}
	next.Mode = cmp.Or(mode, next.Mode)
	if p.HasDraft != nil {
		next.HasDraft = *p.HasDraft
	}
	if p.Pinned != nil {
		next.Pinned = *p.Pinned
	}
	if p.Archived != nil && *p.Archived && isAtWork(next) {
		return next, fault.Busy.Errorf("a session cannot be archived while it works or waits: stop it first")
	}
	if p.Name != nil {
		next.NamedFrom = ""
		next.Name = strings.TrimSpace(*p.Name)
		if next.Name == "" {
			return next, fault.Invalid.Errorf("a name cannot be empty")
		}
	}
	if p.Model != nil {
		model, err := l.modelMeant(state, *p.Model)
		if err != nil {
			return next, err
		}
		next.Model = model
	}
	if p.ReasoningEffort != nil {
		next.ReasoningEffort = *p.ReasoningEffort
	}
	// Each model has efforts of its own, and only those of the present one are known.
	if p.ReasoningEffort != nil && next.Model == state.Session.Model {
		if err := agent.CheckChoice("effort", next.ReasoningEffort, state.Agent.Efforts); err != nil {
			return next, err
		}
	}
	return next, sessions.CheckNames(next.Name, next.Model, next.ReasoningEffort)
}

// modelMeant returns the model that a person's choice stands for. An empty choice is the agent's default.
func (l *Lifecycle) modelMeant(state sessions.State, choice string) (string, error) {
	user, usesProviders := agents.As[agent.ProviderUser](l.Agents, state.Session.Agent)
	if !usesProviders {
		return choice, agent.CheckChoice("model", choice, state.Agent.Models)
	}
	// A provider serves more models than it lists, and may have been added since the agent started.
	model := cmp.Or(choice, user.DefaultModel())
	if model == "" {
		return "", fault.Invalid.Errorf("this machine has no default model: name one as provider/model")
	}
	return model, nil
}
