package sessions

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"switchboard/internal/fault"
	"switchboard/internal/invisible"
)

const (
	ruleWords = 32
	ruleBytes = 1024
	// ruleWildcards bounds the time that matching a glob can take.
	ruleWildcards = 8
)

// Rule decides approvals without a person. It has a command or a path, either of which a tool may narrow, a tool alone, or a host.
type Rule struct {
	ID     string     `json:"id"`
	Action RuleAction `json:"action"`
	// A command's leading words, as ["go", "test"]. In an allow rule, NAME=value words before them name
	// the variables that the command may be given; NAME=* permits any value.
	Command []string `json:"command,omitempty"`
	// A glob, in which ** crosses folders. A relative one is within the session's workspace; ~ is the user's home.
	Path string `json:"path,omitempty"`
	// A kind of tool (read, search, edit, delete, move, execute, fetch), or a tool's name, which may be a glob. Case is ignored.
	Tool string `json:"tool,omitempty"`
	// A host that a sandbox may reach, as example.com, *.example.com or 10.0.0.7:5432. Its tool is always `network`.
	Host  string    `json:"host,omitempty"`
	Scope RuleScope `json:"scope"`
	// Absent: it never expires.
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	CreatedAt time.Time `json:"createdAt,omitzero"`
	// The name of whoever saved it.
	CreatedBy string `json:"createdBy,omitempty"`
}

// RuleAction is what a rule does with a request. Deny beats ask, and ask beats allow.
type RuleAction string

// The actions of a rule.
const (
	RuleAllow RuleAction = "allow"
	RuleAsk   RuleAction = "ask"
	RuleDeny  RuleAction = "deny"
)

// RuleScope limits a rule to the sessions that fit all its fields. With none, the rule holds everywhere.
type RuleScope struct {
	// A machine's name. It is only a label when the machine's id is given.
	Machine   string `json:"machine,omitempty"`
	MachineID string `json:"machineId,omitempty"`
	// An absolute folder with no symlinks in it: the sessions that work in it or below it.
	Workspace string `json:"workspace,omitempty"`
	SessionID string `json:"sessionId,omitempty"`
}

// Coverage says how far rules go towards deciding a command line.
type Coverage struct {
	// The line's commands, in order.
	Parts []CoveredPart `json:"parts,omitempty"`
	// Why no rule allows the line whatever its parts' rules say, such as "it redirects to a file".
	Obstacle string `json:"obstacle,omitempty"`
}

// CoveredPart is one command of a line.
type CoveredPart struct {
	// As it was written, up to 1 KiB.
	Text string `json:"text"`
	// Absent if no rule covers it.
	Action RuleAction `json:"action,omitempty"`
	// Absent too for a cd within the workspace and for a filter after a pipe, which need no rule.
	RuleID string `json:"ruleId,omitempty"`
}

var (
	assignment  = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	bareWord    = regexp.MustCompile(`^[\w@%+=:,./*-]+$`)
	backslashed = regexp.MustCompile(`\\[\w.]|^[A-Za-z]:\\`)
	// A rule may be for a machine with another system than this one's.
	absolute = regexp.MustCompile(`^(/|\\\\|[A-Za-z]:[/\\])`)
)

// Words splits the rule's command into the variables that it permits and the words that it matches.
func (r Rule) Words() (variables, words []string) {
	n := 0
	for n < len(r.Command) && assignment.MatchString(r.Command[n]) {
		n++
	}
	return r.Command[:n], r.Command[n:]
}

// Check refuses a rule that is malformed, or could not mean what it seems to.
func (r Rule) Check() error {
	variables, words := r.Words()
	texts := append([]string{strings.Join(r.Command, " ")}, r.Path, r.Tool, r.Scope.Machine, r.Scope.MachineID, r.Scope.Workspace, r.Scope.SessionID)
	unfit := func(c rune) bool { return unicode.In(c, unicode.Cc, unicode.Bidi_Control) || c == utf8.RuneError }
	badGlob := func(glob string) bool {
		return !doublestar.ValidatePattern(glob) || strings.Count(strings.ReplaceAll(glob, "**", "*"), "*")+strings.Count(glob, "{") > ruleWildcards
	}
	refuse := fault.Invalid.Errorf
	switch {
	case r.Action != RuleAllow && r.Action != RuleAsk && r.Action != RuleDeny:
		return refuse("there is no action %q: use allow, ask or deny", Cut(string(r.Action), 40))
	case len(r.Command) > ruleWords || slices.ContainsFunc(texts, func(text string) bool { return len(text) > ruleBytes }):
		return refuse("the rule is too long: keep its command to %d words, and each field to %d bytes", ruleWords, ruleBytes)
	case strings.ContainsFunc(strings.Join(texts, ""), unfit):
		return refuse("the rule holds a control character: remove it")
	case r.Host != "":
		return r.checkHost()
	case len(r.Command) == 0 && r.Path == "" && r.Tool == "":
		return refuse("the rule matches nothing: give it a command, a path, a tool or a host")
	case len(r.Command) > 0 && r.Path != "":
		return refuse("a rule has a command or a path: make two rules")
	case len(r.Command) > 0 && (len(words) == 0 || slices.Contains(words, "")):
		return refuse("the command needs a program, and no empty word")
	case len(words) > 0 && strings.Contains(words[0], " ") && !absolute.MatchString(words[0]):
		return refuse("%q is taken as one word: give each word of the command by itself", words[0])
	case slices.ContainsFunc(words, func(word string) bool { return slices.Contains([]string{"*", "&&", "||", "|", ";", ">"}, word) }):
		return refuse("a rule matches the leading words of one command, whatever follows them: leave out * and operators")
	case len(variables) > 0 && r.Action != RuleAllow:
		return refuse("only an allow rule names variables: leave them out, and the rule holds with or without them")
	case badGlob(r.Path) || badGlob(r.Tool):
		return refuse("the glob is malformed, or has over %d wildcards: write one such as src/**/*.go", ruleWildcards)
	case slices.Contains(strings.Split(r.Path, "/"), "..") || strings.HasPrefix(r.Path, "~") && !strings.HasPrefix(r.Path+"/", "~/"):
		return refuse("the path cannot hold .. or another user's ~: give it from the workspace, from ~/ or from the root")
	case backslashed.MatchString(r.Path):
		return refuse("write the path with forward slashes")
	case strings.TrimSpace(r.Path) != r.Path || strings.TrimSpace(r.Tool) != r.Tool:
		return refuse("the path or tool begins or ends with a space: remove it")
	case r.Scope.Workspace != "" && !absolute.MatchString(r.Scope.Workspace):
		return refuse(folderNotFound, r.Scope.Workspace)
	}
	return nil
}

// folderNotFound refuses a scope's folder that is still relative, or starts with ~, after its machine was asked for it.
const folderNotFound = "the folder %.200q was not found on its machine: check the name, or write its whole path"

// CheckNew is Check for a rule that is to be saved. It also refuses one that would not match what it seems to
// because of an invisible character, which a stored rule may have.
func (r Rule) CheckNew() error {
	text, found := r.invisibleText()
	if !found {
		return r.Check()
	}
	return fault.Invalid.Errorf("the rule has an invisible character, so it would not match what it seems to: "+
		"type %s again without it", invisible.Show(Cut(text, 200)))
}

func (r Rule) invisibleText() (text string, found bool) {
	for _, text := range append([]string{r.Path, r.Tool}, r.Command...) {
		if invisible.In(text) {
			return text, true
		}
	}
	return "", false
}

// AsItReads returns the rule that a person sees in one with invisible characters, if there is such a rule.
func (r Rule) AsItReads() (_ Rule, ok bool) {
	if _, found := r.invisibleText(); !found {
		return r, false
	}
	var words []string
	for _, word := range r.Command {
		if invisible.In(word) {
			words = append(words, strings.Fields(invisible.Remove(word))...)
		} else {
			words = append(words, word)
		}
	}
	r.Command = words
	r.Path = strings.TrimSpace(invisible.Remove(r.Path))
	r.Tool = strings.TrimSpace(invisible.Remove(r.Tool))
	return r, r.Check() == nil
}

// Applies reports whether the rule is in force for a session. One in a worktree is allowed what its origin is,
// and is restricted by the rules of both places.
func (r Rule) Applies(s Session, now time.Time) bool {
	folder := func(path string) string { return strings.TrimSuffix(filepath.ToSlash(path), "/") + "/" }
	machine := r.Scope.Machine == "" || strings.EqualFold(r.Scope.Machine, s.Machine)
	if r.Scope.MachineID != "" {
		machine = r.Scope.MachineID == s.MachineID
	}
	covers := func(dir string) bool { return strings.HasPrefix(folder(dir), folder(r.Scope.Workspace)) }
	return machine && (r.ExpiresAt.IsZero() || now.Before(r.ExpiresAt)) &&
		(r.Scope.SessionID == "" || r.Scope.SessionID == s.ID) &&
		(r.Scope.Workspace == "" || covers(s.Origin()) || r.Action != RuleAllow && covers(s.Workspace))
}

// String says what the rule does, as "allow go test", "deny path .env" or "allow path src/** (tool edit)".
func (r Rule) String() string {
	if r.Host != "" {
		return string(r.Action) + " host " + r.Host
	}
	parts := []string{string(r.Action)}
	for _, word := range r.Command {
		if !bareWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		parts = append(parts, word)
	}
	if r.Path != "" {
		parts = append(parts, "path", r.Path)
	}
	if r.Tool != "" && len(parts) > 1 {
		parts = append(parts, "(tool "+r.Tool+")")
	} else if r.Tool != "" {
		parts = append(parts, "tool", r.Tool)
	}
	return strings.Join(parts, " ")
}
