package confine

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
)

// conversationLimit is the size of the largest file of a conversation that is copied. A larger one is retold.
const conversationLimit = 256 << 20

// store is a folder that has an agent's conversations.
type store struct {
	files fs.FS
	// isOneSessions is set if all that it has belongs to one session.
	isOneSessions bool
	open          func(name string, flags int, mode fs.FileMode) (*os.File, error)
}

// conversationID matches one that a sandbox cannot guess.
var conversationID = regexp.MustCompile(`^[\da-f-]{36}$`)

// anyConversation is a glob for such ids. The folders beside them, such as an agent's memory, hold later things.
const anyConversation = "????????-????-????-????-????????????"

// Bring implements agent.Sandbox. Nothing is ever brought out, since an agent obeys some of what its conversations hold.
func (c *cell) Bring(ref, lastReply string) bool {
	outside := store{files: os.DirFS(c.needs.State), open: func(name string, flags int, mode fs.FileMode) (*os.File, error) {
		return os.OpenFile(filepath.Join(c.needs.State, name), flags, mode)
	}}
	if len(c.filesOf(outside.files, ref)) > 0 {
		return c.copyConversation(outside, ref, lastReply)
	}
	isHere := len(c.filesOf(os.DirFS(c.transcripts()), ref)) > 0
	holder := c.holderOf(ref)
	// A copy that is here may end before the reply.
	if isHere && (lastReply == "" || holder == c.transcripts()) {
		return false
	}
	root, err := os.OpenRoot(holder)
	if err != nil {
		return false
	}
	defer root.Close()
	return c.copyConversation(store{files: root.FS(), isOneSessions: true, open: root.OpenFile}, ref, lastReply)
}

// holderOf returns the folder of the session that has most of a conversation, or "". A fork may have an earlier copy.
func (c *cell) holderOf(ref string) (holder string) {
	// Usually there is no such folder.
	entries, _ := os.ReadDir(transcriptFolders(c.home))
	var most int64
	for _, entry := range entries {
		folder := filepath.Join(transcriptFolders(c.home), entry.Name())
		var size int64
		for _, name := range c.filesOf(os.DirFS(folder), ref) {
			if info, err := os.Lstat(filepath.Join(folder, name)); err == nil {
				size += info.Size()
			}
		}
		if size > most {
			holder, most = folder, size
		}
	}
	return holder
}

func (c *cell) filesOf(folder fs.FS, ref string) []string {
	if c.needs.Conversation == "" || !conversationID.MatchString(ref) {
		return nil
	}
	return c.glob(folder, ref)
}

func (c *cell) glob(folder fs.FS, ref string) []string {
	// The glob is well formed.
	found, _ := doublestar.Glob(folder, fmt.Sprintf(c.needs.Conversation, ref), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	return found
}

func (c *cell) copyConversation(from store, ref, lastReply string) bool {
	cut := func(text []byte) []byte { return untilTurnOf(text, lastReply, c.needs.TurnEnd) }
	var seen []string
	for next := ref; next != "" && !slices.Contains(seen, next); {
		seen = append(seen, next)
		text, err := c.copyPart(from, next, cut, lastReply == "")
		if err != nil {
			c.confine.options.Log.Warn("a conversation was not copied into the sandbox", "session", c.session.ID, "error", err)
			return false
		}
		next, cut = c.beginningOf(text)
	}
	return true
}

// copyPart copies a conversation's main file as far as cut leaves it, and returns that. Of its other files, such as long
// outputs, it copies all or those that this text names.
func (c *cell) copyPart(from store, ref string, cut func([]byte) []byte, all bool) ([]byte, error) {
	files := c.filesOf(from.files, ref)
	main := slices.IndexFunc(files, func(name string) bool { return strings.HasSuffix(name, ref+".jsonl") })
	if main < 0 {
		return nil, fs.ErrNotExist
	}
	text, err := from.read(files[main])
	if err != nil {
		return nil, err
	}
	text = cut(text)
	if len(text) == 0 {
		return nil, fmt.Errorf("%s lacks the turn", files[main])
	}
	others := files
	// A fork's text still names the outputs of the conversation that it came from.
	if from.isOneSessions && !all {
		others = c.glob(from.files, anyConversation)
	}
	for _, name := range others {
		isNamed := path.Ext(name) != ".jsonl" && bytes.Contains(text, []byte(path.Base(name)))
		if name == files[main] || !all && !isNamed {
			continue
		}
		content, err := from.read(name)
		if err != nil {
			return nil, err
		}
		if err := c.keepCopy(name, content); err != nil {
			return nil, err
		}
	}
	return text, c.keepCopy(files[main], text)
}

// untilTurnOf returns a conversation's lines up to the end of a reply's turn, or none if it has no such reply.
// What was said later may be the very thing that a fork is to leave behind.
func untilTurnOf(text []byte, reply string, turnEnd *regexp.Regexp) []byte {
	if reply == "" {
		return text
	}
	named := regexp.MustCompile(`"(id|uuid)":"` + regexp.QuoteMeta(reply) + `"`)
	var read, kept int
	var awaitsEnd bool
	for line := range bytes.Lines(text) {
		read += len(line)
		isReply := bytes.Contains(line, []byte(reply)) && named.Match(line)
		if turnEnd == nil && isReply {
			kept = read
		}
		awaitsEnd = awaitsEnd || isReply
		if turnEnd != nil && awaitsEnd && turnEnd.Match(line) {
			return text[:read]
		}
	}
	return text[:kept]
}

// beginningOf returns the id of the conversation that has the beginning of another's text, or "", and what cuts it to that.
func (c *cell) beginningOf(text []byte) (ref string, cut func([]byte) []byte) {
	if c.needs.Continues == nil {
		return "", nil
	}
	firstLine, _, _ := bytes.Cut(text, []byte("\n"))
	found := c.needs.Continues.FindSubmatch(firstLine)
	if found == nil {
		return "", nil
	}
	return string(found[1]), func(earlier []byte) []byte {
		length, unknown := strconv.Atoi(string(found[2]))
		if unknown != nil {
			return earlier
		}
		return earlier[:min(length, len(earlier))]
	}
}

func (s store) read(name string) ([]byte, error) {
	// A pipe must not hold the daemon up.
	file, err := s.open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > conversationLimit {
		return nil, fmt.Errorf("%s is no ordinary file of at most %d MiB", name, conversationLimit>>20)
	}
	return io.ReadAll(io.LimitReader(file, conversationLimit))
}

// keepCopy leaves a longer copy alone, since another branch of the session may begin with that.
func (c *cell) keepCopy(name string, content []byte) error {
	root, err := os.OpenRoot(c.transcripts())
	if err != nil {
		return err
	}
	defer root.Close()
	if present := versionOf(root, name); present != nil && present.Size() > int64(len(content)) {
		return nil
	}
	return errors.Join(root.MkdirAll(path.Dir(name), 0o700), replace(root, name, string(content)))
}
