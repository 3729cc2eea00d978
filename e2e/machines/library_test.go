package machines

import (
	"os"
	"path/filepath"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

func TestTemplatesAndSkillsAreMadeAndEditedThroughAHub(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	list := func() protocol.SkillsResult {
		return harness.Get[protocol.SkillsResult](h.Operator, "skill/list", params{"machine": "box"})
	}
	read := func(file string) protocol.FileText {
		return harness.Get[protocol.FileText](h.Operator, "library/read", params{"machine": "box", "file": file})
	}
	edit := func(file, content, version string) error {
		return h.Try("library/edit", params{"machine": "box", "file": file, "content": content, "version": version}, nil)
	}

	template := params{"machine": "box", "name": "Greet", "content": "say Hello $ARGUMENTS"}
	file := harness.Get[protocol.TemplateResult](h.Operator, "template/save", template).Template.File
	refused(t, h.Try("template/save", template, nil), fault.AlreadyExists)
	refused(t, h.Try("template/save", params{"machine": "box", "name": "../up", "content": "x"}, nil), fault.Invalid)
	first := read(file)
	refused(t, edit(file, "---\ndescription: Only this\n---\n", first.Version), fault.Invalid, "empty")
	must(t, edit(file, "say Goodbye $ARGUMENTS\n", first.Version))
	refused(t, edit(file, "say Too late\n", first.Version), fault.Changed)
	contains(t, h.createOn(box).Run("/greet Ana"), "Goodbye Ana")

	// A broken skill from Windows, which is kept among the user's own files.
	kept := filepath.Join(box.UserHome, "dotfiles", "notes", "skill.md")
	box.Put("dotfiles/notes/skill.md", "\uFEFFWrite notes.\r\n")
	must(t, os.MkdirAll(box.Home.Path("skills"), 0o700))
	must(t, os.Symlink(filepath.Dir(kept), filepath.Join(box.Home.Path("skills"), "notes")))
	broken := list().Problems[0].File
	equal(t, "its text", read(broken).Content, "Write notes.\n")
	must(t, edit(broken, "---\ndescription: Notes\n---\nWrite notes.\n", read(broken).Version))
	equal(t, "its file", fileText(t, kept), "\uFEFF---\r\ndescription: Notes\r\n---\r\nWrite notes.\r\n")
	equal(t, "its description", list().Skills[0].Description, "Notes")

	for _, other := range []string{box.Home.Path("token"), box.Home.Path("prompts") + "/../notes.md", box.Home.Path("skills") + "/../SKILL.md"} {
		refused(t, h.Try("library/read", params{"machine": "box", "file": other}, nil), fault.NotFound, "not the file of a skill")
	}
}

func TestDeletingTakesASkillsFolderButNothingBehindALink(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	const skill = "---\ndescription: Notes\n---\nWrite notes.\n"
	own := harness.Get[protocol.SkillResult](h.Operator, "skill/save",
		params{"machine": "box", "content": "---\nname: own\ndescription: Notes\n---\nWrite notes.\n"}).Skill.File
	must(t, os.WriteFile(filepath.Join(filepath.Dir(own), "script.sh"), nil, 0o600))
	folder := box.Home.Path("skills")
	box.Put("dotfiles/notes/SKILL.md", skill)
	must(t, os.Symlink(filepath.Join(box.UserHome, "dotfiles", "notes"), filepath.Join(folder, "linked")))
	must(t, os.Mkdir(filepath.Join(folder, ".git"), 0o700))
	remove := func(file string) error { return h.Try("library/delete", params{"machine": "box", "file": file}, nil) }

	must(t, remove(own))
	must(t, remove(filepath.Join(folder, "linked", "SKILL.md")))
	for _, other := range []string{own, filepath.Join(folder, ".git", "SKILL.md"), box.Home.Path("token")} {
		refused(t, remove(other), fault.NotFound)
	}
	left, err := filepath.Glob(filepath.Join(folder, "*"))
	must(t, err)
	equal(t, "what is left", left, []string{filepath.Join(folder, ".git")})
	equal(t, "the file behind the link", fileText(t, filepath.Join(box.UserHome, "dotfiles", "notes", "SKILL.md")), skill)
}

func TestAHubThatSeesOneFolderEditsOnlyThatFoldersLibrary(t *testing.T) {
	h := startHub(t, false)
	box := start(t, "box", false)
	h.join(box, params{"allowDirs": []string{box.Machine.Workspace}})
	template := params{"machine": "box", "name": "greet", "content": "Hello"}
	ofMachine := harness.Get[protocol.TemplateResult](box.Operator, "template/save", template).Template.File
	refused(t, h.Try("template/save", template, nil), fault.Forbidden)
	template["workspace"] = box.Machine.Workspace
	own := harness.Get[protocol.TemplateResult](h.Operator, "template/save", template).Template.File

	read := func(file string) error {
		return h.Try("library/read", params{"machine": "box", "workspace": box.Machine.Workspace, "file": file}, nil)
	}
	must(t, read(own))
	refused(t, read(ofMachine), fault.Forbidden)
	deletion := params{"machine": "box", "workspace": box.Machine.Workspace, "file": ofMachine}
	refused(t, h.Try("library/delete", deletion, nil), fault.Forbidden)
	link := filepath.Join(filepath.Dir(own), "link.md")
	must(t, os.Symlink(ofMachine, link))
	refused(t, read(link), fault.Invalid, "leads outside")
}
