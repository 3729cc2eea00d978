package prompts

import (
	"context"

	"switchboard/backend/agent"
	"switchboard/backend/skills"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// DraftSkill has a session's agent write a skill from its active branch.
func (s *Steps) DraftSkill(ctx context.Context, _ sessions.Actor, p protocol.DraftSkillParams) (protocol.DraftResult, error) {
	a, err := s.store.Archive(ctx, p.SessionID)
	if err != nil {
		return protocol.DraftResult{}, err
	}
	branch := sessions.Path(a.Entries, a.Session.LeafID)
	text, err := s.aside.Condense(ctx, a, branch, s.aside.CallersConsent(p.SessionID, p.AllowLarge))
	if err != nil {
		return protocol.DraftResult{}, err
	}
	if text == "" {
		return protocol.DraftResult{}, fault.Invalid.Errorf("this session has no conversation to draw a skill from")
	}
	name, content, err := skills.Draft(ctx, agent.EscapeMentions(text), s.asking(a.Session))
	return protocol.DraftResult{Name: name, Content: content}, err
}

// asking returns the way to put side questions to a session's agent.
func (s *Steps) asking(session sessions.Session) func(context.Context, string) (string, error) {
	return func(ctx context.Context, question string) (string, error) {
		return s.aside.Answer(ctx, session, question)
	}
}
