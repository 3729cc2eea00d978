package api

import (
	"context"

	"switchboard/backend/skills"
	"switchboard/backend/workspace"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// trustOf says whether a session's own skills are used. In a worktree, that goes by the trust in its origin.
func (m Machine) trustOf(s sessions.Session) protocol.Trust {
	needsTrust := !m.Prompts.Trusted(s.Origin()) && s.Workspace != "" && m.Prompts.Library.Offers(s.Workspace)
	trust := protocol.Trust{Trusted: m.Prompts.Trusts(s), NeedsTrust: needsTrust}
	if s.Worktree != nil {
		trust.Origin = s.Origin()
	}
	return trust
}

// sessionIn returns what a session in a folder would know of that, which may lie in a worktree.
func (m Machine) sessionIn(actor sessions.Actor, path string) (sessions.Session, error) {
	dir, worktree, err := m.Checkouts.Locate(actor, path)
	return sessions.Session{Workspace: dir, Worktree: worktree}, err
}

func (m Machine) listSkills(
	_ context.Context, actor sessions.Actor, p protocol.ListSkillsParams,
) (result protocol.SkillsResult, err error) {
	var there sessions.Session
	if p.Workspace != "" {
		there, err = m.sessionIn(actor, p.Workspace)
		if err != nil {
			return result, err
		}
	}
	result.Trust = m.trustOf(there)
	found, problems := m.Prompts.Library.Skills(there.Workspace, result.Trusted)
	templates, more := m.Prompts.Library.Templates(there.Workspace, result.Trusted)
	result.Problems = append(append([]protocol.FileProblem{}, problems...), more...)
	result.Skills, result.Templates = []protocol.Skill{}, []protocol.Template{}
	for _, skill := range found {
		result.Skills = append(result.Skills, skill.Skill)
	}
	for _, template := range templates {
		result.Templates = append(result.Templates, template.Template)
	}
	return result, nil
}

func (m Machine) saveSkill(_ context.Context, actor sessions.Actor, p protocol.SaveSkillParams) (protocol.SkillResult, error) {
	dir, err := skillFolder(actor, p.Workspace)
	if err != nil {
		return protocol.SkillResult{}, err
	}
	saved, err := m.Prompts.Library.Save("", p.Content, dir, p.Overwrite)
	return protocol.SkillResult{Skill: saved.Skill}, err
}

func (m Machine) saveTemplate(_ context.Context, actor sessions.Actor, p protocol.SaveTemplateParams) (protocol.TemplateResult, error) {
	dir, err := skillFolder(actor, p.Workspace)
	if err != nil {
		return protocol.TemplateResult{}, err
	}
	saved, err := m.Prompts.Library.SaveTemplate(p.Name, p.Content, dir, p.Overwrite)
	return protocol.TemplateResult{Template: saved.Template}, err
}

func (m Machine) readLibraryFile(_ context.Context, actor sessions.Actor, p protocol.LibraryFileParams) (protocol.FileText, error) {
	source, err := m.libraryFile(actor, p)
	if err != nil {
		return protocol.FileText{}, err
	}
	return source.Read()
}

func (m Machine) editLibraryFile(_ context.Context, actor sessions.Actor, p protocol.EditLibraryParams) (protocol.FileText, error) {
	source, err := m.libraryFile(actor, p.LibraryFileParams)
	if err != nil {
		return protocol.FileText{}, err
	}
	return source.Edit(p.FileText)
}

func (m Machine) deleteLibraryFile(_ context.Context, actor sessions.Actor, p protocol.LibraryFileParams) (protocol.None, error) {
	source, err := m.libraryFile(actor, p)
	if err != nil {
		return protocol.None{}, err
	}
	return protocol.None{}, source.Delete()
}

func (m Machine) libraryFile(actor sessions.Actor, p protocol.LibraryFileParams) (skills.Source, error) {
	dir, err := skillFolder(actor, p.Workspace)
	if err != nil {
		return skills.Source{}, err
	}
	source, err := m.Prompts.Library.Find(dir, p.File)
	if err != nil || source.InWorkspace() {
		return source, err
	}
	return source, actor.CheckWholeMachine()
}

// skillFolder returns the workspace to save a skill in, or "" for the home folder, whose skills every session has.
func skillFolder(actor sessions.Actor, path string) (string, error) {
	if path == "" {
		return "", actor.CheckWholeMachine()
	}
	return workspace.ResolveFor(actor, path)
}

func (m Machine) trust(_ context.Context, actor sessions.Actor, p protocol.TrustParams) (protocol.Trust, error) {
	there, err := m.sessionIn(actor, p.Workspace)
	if err != nil {
		return protocol.Trust{}, err
	}
	if err := m.Prompts.Trust(there.Origin(), p.Trusted == nil || *p.Trusted); err != nil {
		return protocol.Trust{}, err
	}
	return m.trustOf(there), nil
}
