package attachments

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"switchboard/sessions"
)

const (
	// Together these keep a name within what every file system takes.
	stemBytes      = 120
	extensionBytes = 20
	// hashDigits is how much of a blob's id keeps two files of one name apart.
	hashDigits = 16
)

var (
	unplain = regexp.MustCompile(`[^\pL\pM\pN._+-]+`)
	// device matches what Windows takes for one, in any folder.
	device = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\pN|lpt\pN)(\.|$)`)
)

// plainName returns a name that is one step of a path on any system, one word to a shell, and no instruction to a model.
func plainName(name string) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = unplain.ReplaceAllString(name, "_")
	extension := path.Ext(name)
	if len(extension) > extensionBytes {
		extension = ""
	}
	name = sessions.Cut(strings.TrimSuffix(name, extension), stemBytes) + extension
	name = strings.TrimRight(name, ".")
	if name == "" {
		return "file"
	}
	if device.MatchString(name) {
		return "_" + name
	}
	return name
}

// nameOf returns a file's place in its session's folder. Its blob's id must be valid.
func nameOf(file sessions.Attachment) string {
	return filepath.Join(file.BlobID[:hashDigits], plainName(file.Name))
}

func (s *Store) pathOf(sessionID string, file sessions.Attachment) string {
	return filepath.Join(s.folderOf(sessionID), nameOf(file))
}
