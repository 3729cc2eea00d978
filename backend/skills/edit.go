package skills

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"switchboard/internal/fault"
	"switchboard/internal/names"
	"switchboard/internal/textfile"
	"switchboard/sessions/protocol"
)

// Source is the file of a skill or a template, whether or not that loads.
type Source struct {
	folder  place
	name    string
	check   func(text string) (document, error)
	isSkill bool
}

// InWorkspace reports whether it is a workspace's own. Any other reaches every session of the machine.
func (s Source) InWorkspace() bool { return s.folder.workspace }

// Find returns the skill or template that a listing gave as file. It knows no other path.
func (l Library) Find(workspace, file string) (Source, error) {
	dir, name := filepath.Split(filepath.Clean(file))
	dir = filepath.Clean(dir)
	for _, folder := range l.templateFolders(workspace, true) {
		if dir == folder.String() && strings.EqualFold(path.Ext(name), ".md") {
			return Source{folder: folder, name: name, check: parseTemplate}, nil
		}
	}
	for _, folder := range l.skillFolders(workspace, true) {
		if filepath.Dir(dir) == folder.String() && strings.EqualFold(name, skillFile) {
			return Source{folder: folder.join(filepath.Base(dir)), name: name, check: parseSkill, isSkill: true}, nil
		}
	}
	return Source{}, fault.NotFound.Errorf("%.200q is not the file of a skill or a template: give one that is listed", file)
}

// open returns its folder, and its name there. A link among the user's own files is followed, and stays a link.
func (s Source) open() (*os.Root, string, error) {
	if s.folder.workspace {
		root, err := s.folder.open()
		return root, s.name, err
	}
	real, err := filepath.EvalSymlinks(s.folder.join(s.name).String())
	if err != nil {
		return nil, "", err
	}
	root, err := os.OpenRoot(filepath.Dir(real))
	return root, filepath.Base(real), err
}

func (s Source) refuse(err error) error {
	kind := fault.Invalid
	switch {
	case errors.Is(err, fs.ErrNotExist):
		kind = fault.NotFound
	case errors.Is(err, errTooLarge):
		kind = fault.TooLarge
	}
	return kind.Errorf("%s: %s", s.folder.join(s.name), explain(err))
}

// Read returns its text.
func (s Source) Read() (none protocol.FileText, _ error) {
	root, name, err := s.open()
	if err != nil {
		return none, s.refuse(err)
	}
	defer root.Close()
	data, err := readBytes(root.FS(), name)
	if err != nil {
		return none, s.refuse(err)
	}
	text, err := decode(string(data))
	if err != nil {
		return none, s.refuse(err)
	}
	return protocol.FileText{Content: text, Version: textfile.Version(data)}, nil
}

// Edit replaces its text with one that loads, unless the file has changed since it was read.
func (s Source) Edit(edit protocol.FileText) (none protocol.FileText, _ error) {
	text, err := checked(edit.Content, s.check)
	if err != nil {
		return none, err
	}
	root, name, err := s.open()
	if err != nil {
		return none, s.refuse(err)
	}
	defer root.Close()
	before, err := readBytes(root.FS(), name)
	if err != nil {
		return none, s.refuse(err)
	}
	if textfile.Version(before) != edit.Version {
		return none, fault.Changed.Errorf("%s was changed meanwhile, so nothing was saved: look at what it says now", s.folder.join(s.name))
	}
	after := textfile.Like(before, text)
	if err := writeWhole(root, name, after, true); err != nil {
		return none, s.refuse(err)
	}
	return protocol.FileText{Content: text, Version: textfile.Version(after)}, nil
}

// Delete erases a template, or a skill's whole folder. If that is a link, what it leads to stays.
func (s Source) Delete() error {
	// A folder without the file is no skill.
	if _, err := in(s.folder.join(s.name), fs.Lstat); err != nil {
		return s.refuse(err)
	}
	parent, name, remove := s.folder, s.name, (*os.Root).Remove
	if s.isSkill {
		parent.path, name, remove = path.Dir(s.folder.path), path.Base(s.folder.path), (*os.Root).RemoveAll
	}
	root, err := parent.open()
	if err != nil {
		return s.refuse(err)
	}
	defer root.Close()
	if err := remove(root, name); err != nil {
		return s.refuse(err)
	}
	return nil
}

// checked returns a text as it is saved, if it would load.
func checked(content string, check func(string) (document, error)) (string, error) {
	text, err := decode(content)
	if errors.Is(err, errTooLarge) {
		return "", fault.TooLarge.Errorf("it cannot be saved: %v", err)
	}
	if err == nil {
		_, err = check(text)
	}
	if err != nil {
		return "", fault.Invalid.Errorf("it cannot be saved: %v", err)
	}
	return text, nil
}

// SaveTemplate writes a template to a workspace's .switchboard/prompts, or to the home's prompts if workspace is empty.
func (l Library) SaveTemplate(name, content, workspace string, overwrite bool) (Template, error) {
	if !names.Valid(name) || strings.HasPrefix(name, ".") {
		return Template{}, fault.Invalid.Errorf("%.80q cannot be typed as a command: use at most 64 letters, digits, dots, hyphens and underscores", name)
	}
	text, err := checked(content, parseTemplate)
	if err != nil {
		return Template{}, err
	}
	folder := place{base: l.Home, path: "prompts"}
	if workspace != "" {
		folder = place{workspace, ".switchboard/prompts", true}
	}
	file, err := folder.write(strings.ToLower(name)+".md", strings.TrimSpace(text)+"\n", overwrite)
	if errors.Is(err, ErrExists) {
		return Template{}, fault.AlreadyExists.Errorf("a template of that name is there already: choose another name, or edit that one")
	}
	if err != nil {
		return Template{}, fault.Invalid.Errorf("the template cannot be saved in %s: %s", folder, explain(err))
	}
	return loadTemplate(file)
}
