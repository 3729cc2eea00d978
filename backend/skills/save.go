package skills

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"switchboard/internal/fault"
)

// ErrExists is Save's refusal to replace a skill unasked.
var ErrExists = fault.AlreadyExists.Errorf("a skill of that name is there already: choose another name, or say to overwrite it")

var strictName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// validate holds a SKILL.md to the letter of the format, so that other programs load it too.
// It returns its name, and its text as it is saved.
func validate(content string) (name, text string, err error) {
	if text, err = decode(content); err != nil {
		return "", "", err
	}
	d, err := parse(text, true)
	switch {
	case err != nil:
	case d.Description == "":
		err = errNoDescription
	case utf8.RuneCountInString(d.Description) > descriptionLength:
		err = fmt.Errorf("its description has more than %d characters: shorten it", descriptionLength)
	case len(d.Name) > 64 || !strictName.MatchString(d.Name):
		err = fmt.Errorf("its name is %.80q: use at most 64 lower-case letters, digits and single hyphens, as in release-notes", d.Name)
	case d.body == "":
		err = errors.New("it has no instructions: write them after the front matter")
	}
	return d.Name, strings.TrimSpace(text) + "\n", err
}

// Save writes a SKILL.md to a workspace's .switchboard/skills, or to the home's skills if workspace is empty.
// A name, if given, must be the one in content. Overwriting keeps the skill's other files.
func (l Library) Save(name, content, workspace string, overwrite bool) (Skill, error) {
	own, text, err := validate(content)
	switch {
	case errors.Is(err, errTooLarge):
		return Skill{}, fault.TooLarge.Errorf("the skill cannot be saved: %v", err)
	case err != nil:
		return Skill{}, fault.Invalid.Errorf("the skill cannot be saved: %v", err)
	case name != "" && !strings.EqualFold(name, own):
		return Skill{}, fault.Invalid.Errorf("the skill is to be saved as %.80q, but its front matter names it %q: make the two the same", name, own)
	}
	folder := place{base: l.Home, path: "skills"}
	if workspace != "" {
		folder = place{workspace, ".switchboard/skills", true}
	}
	entries, _ := in(folder, list)
	name, _ = spelling(entries, own)
	folder = folder.join(name)
	if _, err := folder.write(skillFile, text, overwrite); errors.Is(err, ErrExists) {
		return Skill{}, err
	} else if err != nil {
		return Skill{}, fault.Invalid.Errorf("the skill cannot be saved in %s: %s", folder, explain(err))
	}
	return loadSkill(folder)
}

func (p place) create() error {
	if !p.workspace {
		return os.MkdirAll(p.String(), 0o700)
	}
	root, err := os.OpenRoot(p.base)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.MkdirAll(p.path, 0o755)
}

// write puts a text in the folder's file of a name, in whatever letter case that has.
func (p place) write(name, text string, overwrite bool) (file place, _ error) {
	if err := p.create(); err != nil {
		return file, err
	}
	root, err := p.open()
	if err != nil {
		return file, err
	}
	defer root.Close()
	entries, err := list(root.FS(), ".")
	if err != nil {
		return file, err
	}
	name, _ = spelling(entries, name)
	return p.join(name), writeWhole(root, name, []byte(text), overwrite)
}

// writeWhole writes all of a file, or changes nothing. One that is replaced keeps its permissions.
func writeWhole(root *os.Root, name string, data []byte, overwrite bool) error {
	mode := fs.FileMode(0o644)
	if info, err := root.Stat(name); err == nil {
		mode = info.Mode().Perm()
	}
	partial := ".partial-" + rand.Text()
	file, err := root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(partial) }()
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if !overwrite {
		// Of two who save at once, only one can claim the name.
		claim, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			return ErrExists
		} else if err != nil {
			return err
		}
		claim.Close()
	}
	return root.Rename(partial, name)
}
