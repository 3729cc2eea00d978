// Package export writes one branch of a session for people to read: as Markdown, or as one HTML
// page. Nothing in an archive is trusted, since it may have been imported.
package export

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"switchboard/sessions"
)

// section is one entry.
type section struct {
	Kind                  sessions.EntryKind
	Heading, Label, Aside string
	Failed                bool
	Parts                 []part
}

// part is one block of a section.
type part struct {
	Form form
	Text string
	// Source is an image's data URI.
	Source string
}

type form string

const (
	// prose is Markdown, plain is text as typed, and a note is one line.
	prose   form = "prose"
	plain   form = "plain"
	note    form = "note"
	command form = "command"
	input   form = "input"
	diff    form = "diff"
	output  form = "output"
	image   form = "image"
)

// proseLimit is the most bytes that are parsed as Markdown, which can take quadratic time.
const proseLimit = 32 << 10

// heading returns a session's title, and the facts below that.
func heading(s sessions.Session) (title, facts string) {
	all := []string{line(s.Agent + " on " + s.Machine), line(s.Workspace), when(s.CreatedAt)}
	if s.Model != "" {
		all = slices.Insert(all, 1, line(s.Model))
	}
	return line(cmp.Or(s.Name, "Session")), strings.Join(all, " · ")
}

// eachSection holds one entry and its blobs at a time.
func eachSection(a sessions.Source, write func(section) error) error {
	for entry, err := range a.EachEntry {
		blobs := map[string][]byte{}
		// A file is only named.
		shown := entry
		shown.Attachments = slices.DeleteFunc(slices.Clone(entry.Attachments), sessions.Attachment.IsFile)
		for _, id := range (sessions.Payload{Entry: &shown}).Blobs() {
			if err == nil {
				blobs[id], err = readBlob(a, id)
			}
		}
		if err == nil {
			err = write(describe(entry, blobs))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readBlob(a sessions.Source, id string) ([]byte, error) {
	blob, err := a.Blob(id)
	if err != nil {
		return nil, err
	}
	defer func() { _ = blob.Close() }()
	return io.ReadAll(blob)
}

// imageTypes can be the source of an img element, in which an SVG image runs no script and loads nothing.
var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp", sessions.SVGType}

func describe(e sessions.Entry, blobs map[string][]byte) section {
	s := section{Kind: e.Kind, Label: line(e.Label), Failed: e.Error}
	body := prose
	switch e.Kind {
	case sessions.UserEntry:
		s.Heading, s.Aside, body = "Operator", when(e.CreatedAt), plain
		if e.Automatic {
			s.Heading = "Switchboard"
		}
	case sessions.AssistantEntry:
		s.Heading = "Agent"
	case sessions.ReasoningEntry:
		s.Heading = "Reasoning"
	case sessions.CompactionEntry:
		s.Heading = "Summary of the conversation so far"
	case sessions.BranchSummaryEntry:
		s.Heading = "Summary of a branch that was left"
	case sessions.ToolEntry:
		s.addTool(e, blobs)
		s.addAttachments(e, blobs)
		return s
	default:
		s.Heading, body = "Notice", plain
	}
	s.add(body, e.Text)
	s.addAttachments(e, blobs)
	return s
}

func (s *section) addAttachments(e sessions.Entry, blobs map[string][]byte) {
	for _, attached := range e.Attachments {
		name := line(cmp.Or(attached.Name, "image"))
		if attached.IsFile() {
			s.add(note, fmt.Sprintf("Attached file: %s (%d bytes)", name, attached.Bytes))
		} else if data := blobs[attached.BlobID]; len(data) > 0 && slices.Contains(imageTypes, attached.MimeType) {
			s.Parts = append(s.Parts, part{image, name, "data:" + attached.MimeType + ";base64," + base64.StdEncoding.EncodeToString(data)})
		} else {
			s.add(note, "Left out: "+name)
		}
	}
}

func (s *section) addTool(e sessions.Entry, blobs map[string][]byte) {
	t := e.Tool
	whole := func(field, start string) string { return cmp.Or(string(blobs[t.Truncated[field]]), start) }
	s.Heading, s.Failed = line(cmp.Or(t.Title, t.Name, "Tool")), t.Status == sessions.ToolFailed
	if t.Status != sessions.ToolCompleted {
		s.Aside = line(string(t.Status))
	}
	if t.Command != "" {
		s.Heading = line(cmp.Or(t.Name, "Command"))
	} else if arguments := whole("input", string(t.Input)); t.Diff+e.Text == "" && arguments != "{}" && arguments != "null" {
		s.add(input, arguments)
	}
	s.add(command, whole("command", t.Command))
	s.add(prose, whole("plan", e.Text))
	s.add(diff, whole("diff", t.Diff))
	if d := e.Decision; d != nil {
		s.add(note, verdict(*d))
		said := []string{d.Resolution.Feedback}
		for _, q := range d.Questions {
			said = append(said, q.Text+" → "+cmp.Or(strings.Join(d.Resolution.Answers[q.ID], ", "), "no answer"))
		}
		s.add(plain, strings.TrimSpace(strings.Join(said, "\n")))
	}
	s.add(output, whole("output", t.Output))
}

func (s *section) add(f form, text string) {
	if text = clean(text); strings.TrimSpace(text) == "" {
		return
	}
	if f == prose && len(text) > proseLimit {
		f = plain
	}
	s.Parts = append(s.Parts, part{Form: f, Text: strings.TrimRight(text, "\n")})
}

func verdict(d sessions.Decision) string {
	status, by := string(d.Status), d.Resolution.By
	if d.Kind == sessions.QuestionKind && d.Status == sessions.Approved {
		status = "answered"
	}
	switch by.Kind {
	case sessions.ByPerson:
		return line(status + " by " + by.Name)
	case sessions.BySystem:
		return line(status + " (" + by.Name + ")")
	}
	return line(fmt.Sprintf("%s by %s %s", status, by.Kind, by.Name))
}

func when(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// unseen matches line ends with a carriage return, a terminal's colours, other controls, and what reorders text.
var unseen = regexp.MustCompile(`\r\n?|\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

func clean(text string) string {
	return unseen.ReplaceAllStringFunc(strings.ToValidUTF8(text, "\uFFFD"), func(match string) string {
		switch runes := []rune(match); {
		case runes[0] == '\r':
			return "\n"
		case len(runes) == 1:
			return fmt.Sprintf(`\u%04x`, runes[0])
		}
		return ""
	})
}

func line(text string) string { return strings.Join(strings.Fields(clean(text)), " ") }
