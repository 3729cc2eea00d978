package history

import (
	"encoding/json"
	"regexp"
	"strings"

	builtin "switchboard/backend/builtin/history"
	"switchboard/sessions"
)

// relocation gives the paths in a copied conversation those of the folder that it goes on in. An agent that was told
// the old ones would write into the old checkout.
type relocation struct {
	from, to string
	// inJSON matches the old folder in JSON, and the character after it.
	inJSON *regexp.Regexp
}

// relocationOf returns nil if the session stays in its folder, is a team's member, or is neither a fork nor has to do
// with a worktree.
func relocationOf(was, here sessions.Session) *relocation {
	isCopy := was.ParentID != "" || was.Worktree != nil || here.Worktree != nil
	if !isCopy || was.Member != nil || was.Workspace == here.Workspace || len(was.Workspace) < len("/a") {
		return nil
	}
	r := &relocation{from: was.Workspace, to: here.Workspace}
	// Within one repository, the rest of the checkout moves too.
	for _, s := range []sessions.Session{was, here} {
		if s.Worktree == nil || was.Origin() != here.Origin() {
			continue
		}
		subfolder := strings.TrimPrefix(s.Workspace, s.Worktree.Path)
		r.from = strings.TrimSuffix(was.Workspace, subfolder)
		r.to = strings.TrimSuffix(here.Workspace, subfolder)
	}
	r.inJSON = regexp.MustCompile(`(^|[^\w./-]|\\[nt]|://)` + regexp.QuoteMeta(quoted(r.from)) + `(\.?[^\w.-])`)
	return r
}

// quoted returns a text as it stands between the quotes of JSON.
func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded[1 : len(encoded)-1])
}

// apply returns an entry with the new paths, and whether it had any old one. A model's reasoning may be signed, and stays.
func (r *relocation) apply(entry sessions.Entry) (sessions.Entry, bool) {
	if r == nil || entry.Kind == sessions.ReasoningEntry {
		return entry, false
	}
	encoded, _ := json.Marshal(entry)
	if !r.inJSON.Match(encoded) {
		return entry, false
	}
	replacement := "${1}" + strings.ReplaceAll(quoted(r.to), "$", "$$") + "${2}"
	var moved sessions.Entry
	if json.Unmarshal(r.inJSON.ReplaceAll(encoded, []byte(replacement)), &moved) != nil {
		return entry, false
	}
	return moved, true
}

// notice is for the operator, and for a model whose summaries still have the old paths.
func (r *relocation) notice() sessions.Entry {
	notice := sessions.Notice("This conversation began in " + r.from + " and goes on in " + r.to + ". Its paths were changed to match.")
	notice.Opaque = json.RawMessage(builtin.ForModel)
	return notice
}
