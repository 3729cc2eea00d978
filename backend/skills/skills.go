package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

const (
	skillFile = "SKILL.md"
	// descriptionLength is the format's limit.
	descriptionLength = 1024
	// catalogBytes is where a catalog goes on with names alone.
	catalogBytes = 32 << 10
	// listedFiles is how many of a skill's other files its instructions name.
	listedFiles = 50
)

// Skill is a skill that has been read.
type Skill struct {
	protocol.Skill
	folder place
	body   string
}

func (s Skill) identity() (name, file string) { return s.Name, s.File }

// Skills returns the skills for a workspace, sorted by name. Its own are left out unless it is trusted.
func (l Library) Skills(workspace string, trusted bool) ([]Skill, []protocol.FileProblem) {
	return collect(l.skillFolders(workspace, trusted), isSkill, loadSkill)
}

func (l Library) skillFolders(workspace string, trusted bool) []place {
	return folders(workspace, trusted, []string{".switchboard/skills", ".agents/skills"},
		place{base: l.Home, path: "skills"}, place{base: l.UserHome, path: ".agents/skills"})
}

func isSkill(entry fs.DirEntry) bool {
	return !strings.HasPrefix(entry.Name(), ".") && (entry.IsDir() || entry.Type() == fs.ModeSymlink)
}

// loadSkill is as lenient as the format advises: the name inside is not compared, and a long description is cut.
func loadSkill(folder place) (Skill, error) {
	s := Skill{folder: folder}
	s.Name, s.File, s.InWorkspace = strings.ToLower(path.Base(folder.path)), folder.String(), folder.workspace
	entries, err := in(folder, list)
	if err != nil {
		return s, err
	}
	name, found := spelling(entries, skillFile)
	if !found {
		return s, errors.New("it has no " + skillFile + ": add one, or remove the folder")
	}
	s.File = folder.join(name).String()
	text, err := s.read(name)
	if err != nil {
		return s, err
	}
	d, err := parseSkill(text)
	s.Description, s.body = shorten(d.Description, descriptionLength), d.body
	return s, err
}

func parseSkill(text string) (document, error) {
	d, err := parse(text, false)
	if err == nil && d.Description == "" {
		err = errNoDescription
	}
	return d, err
}

var errNoDescription = errors.New("it has no description: begin it with front matter, between lines of ---, that gives name and description")

func (s Skill) read(name string) (string, error) {
	root, err := s.folder.open()
	if err != nil {
		return "", err
	}
	defer root.Close()
	return readText(root.FS(), name)
}

// Read returns one of a skill's text files, by its path in the skill's folder. With no path it returns
// the instructions, with the folder's path and the names of its other files.
func Read(s Skill, file string) (string, error) {
	if file == "" {
		return instructions(s), nil
	}
	// A model that was told the folder's path is apt to use it.
	name := strings.TrimPrefix(file, s.folder.String()+string(filepath.Separator))
	if !filepath.IsLocal(name) {
		return "", fault.Forbidden.Errorf("%.200q is outside the skill %s: give a path inside its folder", file, s.Name)
	}
	text, err := s.read(path.Clean(filepath.ToSlash(name)))
	if errors.Is(err, fs.ErrNotExist) {
		return "", fault.NotFound.Errorf("the skill %s has no file %.200q: its instructions list those it has", s.Name, file)
	}
	if err != nil {
		return "", fault.Invalid.Errorf("%.200q of the skill %s: %s", file, s.Name, explain(err))
	}
	return text, nil
}

func instructions(s Skill) string {
	text := fmt.Sprintf("<skill name=%q>\n%s\n\nThe skill's relative paths start at %s\n", s.Name, s.body, s.folder)
	if files := s.otherFiles(); files != nil {
		text += "Its other files: " + strings.Join(files, ", ") + "\n"
	}
	return text + "</skill>"
}

func (s Skill) otherFiles() (files []string) {
	root, err := s.folder.open()
	if err != nil {
		return nil
	}
	defer root.Close()
	visited := 0
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch visited++; {
		case len(files) == listedFiles || visited > folderLimit:
			files = append(files, "…")
			return fs.SkipAll
		case err != nil || name == "." || strings.EqualFold(name, skillFile):
		case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules":
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			files = append(files, name)
		}
		return nil
	})
	return files
}

// Activate returns the prompt that "/skill:NAME args" stands for.
func Activate(s Skill, args string) string {
	return strings.TrimSpace("Follow this skill.\n\n" + instructions(s) + "\n\n" + strings.TrimSpace(args))
}

// Catalog tells the built-in agent which skills read_skill can load. It is empty if there are none.
func Catalog(skills []Skill) string {
	if len(skills) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("Skills are instructions for particular tasks. When a task fits one of these, load it with read_skill before you start.")
	for _, s := range skills {
		text.WriteString("\n- " + s.Name)
		if text.Len() < catalogBytes {
			text.WriteString(": " + s.Description)
		}
	}
	return text.String()
}
