package memory

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"switchboard/sessions/protocol"
)

const (
	// These bound the memories that a turn is given.
	coreCount      = 100
	coreCharacters = 12_000
	softCount      = 6
	// Of a long prompt only the two ends are searched, where a request stands around what was pasted.
	promptBytes = 16 << 10
	promptWords = 128
)

// Recollection is the memories that one turn is given.
type Recollection struct {
	// Core ones first, then soft ones from the most relevant.
	Memories []Recalled `json:"memories"`
	// How many core memories were in scope but did not fit.
	CoreLeftOut int `json:"coreLeftOut"`
}

// Recalled is a memory that was chosen for a turn.
type Recalled struct {
	Memory protocol.Memory `json:"memory"`
	// Why, as a sentence. It quotes only the prompt.
	Reason string `json:"reason"`
}

// Recall chooses the memories for a prompt, and marks them used. It chooses none while memory is off.
func (s *Store) Recall(ctx context.Context, workspace, prompt string) (Recollection, error) {
	r := Recollection{Memories: []Recalled{}}
	err := s.transact(ctx, nil, func(t *transaction) error {
		if !t.Enabled {
			return nil
		}
		// A workspace may have the same text as a global memory, and it is given once.
		given := map[string]bool{}
		first := func(m protocol.Memory) bool {
			k := key(m.Text)
			seen := given[k]
			given[k] = true
			return !seen
		}
		core, err := t.find(ctx, `layer = 'core' AND `+inScope+` ORDER BY length(workspace) DESC, updated DESC, n DESC`,
			sql.Named("workspace", workspace))
		if err != nil {
			return err
		}
		room := coreCharacters
		for _, m := range core {
			if !first(m) {
				continue
			}
			room -= utf8.RuneCountInString(m.Text)
			switch {
			case room < 0 || len(r.Memories) == coreCount:
				r.CoreLeftOut++
			case m.Workspace == "":
				r.Memories = append(r.Memories, Recalled{m, "A core memory for every workspace."})
			default:
				r.Memories = append(r.Memories, Recalled{m, "A core memory for this workspace."})
			}
		}
		matches, err := t.rank(ctx, workspace, prompt)
		if err != nil {
			return err
		}
		for full := len(r.Memories) + softCount; len(matches) > 0 && len(r.Memories) < full; matches = matches[1:] {
			m, err := t.get(ctx, matches[0].id)
			if err != nil {
				return err
			}
			if first(m) {
				r.Memories = append(r.Memories, Recalled{m, matches[0].reason()})
			}
		}
		return t.markUsed(ctx, r.Memories)
	})
	if err != nil {
		return Recollection{Memories: []Recalled{}}, fmt.Errorf("recalling memories: %w", err)
	}
	return r, nil
}

func (t *transaction) markUsed(ctx context.Context, recalled []Recalled) error {
	for i := range recalled {
		m := &recalled[i].Memory
		_, err := t.ExecContext(ctx, `UPDATE memories SET used = ?, uses = uses + 1 WHERE id = ?`, t.now.UnixMilli(), m.ID)
		if err != nil {
			return err
		}
		if *m, err = t.get(ctx, m.ID); err != nil {
			return err
		}
	}
	return nil
}

// A match is a soft memory and the words of a prompt that it has.
type match struct {
	id                string
	score, confidence float64
	words             []string
}

func (m match) reason() string {
	return "A soft memory that matches the prompt's “" + strings.Join(m.words[:min(len(m.words), 5)], "”, “") + "”."
}

// rank returns the active soft memories in scope that match a prompt, the best first.
func (t *transaction) rank(ctx context.Context, workspace, prompt string) ([]match, error) {
	words := keywords(ends(prompt, promptBytes))
	if len(words) > promptWords {
		words = slices.Delete(words, promptWords/2, len(words)-promptWords/2)
	}
	// BM25 is a sum over words, so asking for each alone gives the same rank, and tells which matched.
	matches := map[string]match{}
	for _, word := range words {
		if err := t.score(ctx, workspace, word, matches); err != nil {
			return nil, err
		}
	}
	return slices.SortedFunc(maps.Values(matches), func(a, b match) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.confidence, a.confidence), cmp.Compare(b.id, a.id))
	}), nil
}

func (t *transaction) score(ctx context.Context, workspace, word string, matches map[string]match) error {
	// A keyword has only letters, digits and spaces, so the quotes make it a phrase and never an operator.
	rows, err := t.QueryContext(ctx, `SELECT id, confidence, -bm25(search) FROM search CROSS JOIN memories ON n = search.rowid
		WHERE search MATCH :phrase AND layer = 'soft' AND workspace IN ('', :workspace) AND `+active,
		sql.Named("phrase", `"`+word+`"`), sql.Named("workspace", workspace), t.horizon())
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var m match
		if err := rows.Scan(&m.id, &m.confidence, &m.score); err != nil {
			return err
		}
		m.score, m.words = m.score+matches[m.id].score, matches[m.id].words
		m.words = append(m.words, strings.ReplaceAll(word, " ", ""))
		matches[m.id] = m
	}
	return rows.Err()
}

// ends leaves out the middle of a text that is longer than limit bytes.
func ends(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit/2]+"\n…\n"+text[len(text)-limit/2:], "")
}

// Render writes memories as an agent is given them, and nothing if there are none.
func Render(memories []Recalled) string {
	if len(memories) == 0 {
		return ""
	}
	// No text can close the block, or pass for a heading in it.
	item := strings.NewReplacer("\n", "\n  ", "</memory", "&lt;/memory")
	var core, soft string
	for _, r := range memories {
		if text := item.Replace(r.Memory.Text); r.Memory.Layer == protocol.CoreMemory {
			core += "- " + text + "\n"
		} else {
			soft += fmt.Sprintf("- %s (confidence %.2g)\n", text, r.Memory.Confidence)
		}
	}
	if core != "" {
		core = "Standing instructions from the operator:\n" + core
	}
	if soft != "" {
		soft = "Hints from earlier work. They may be out of date, and the prompt overrides them:\n" + soft
	}
	return "<memory>\n" + core + soft + "</memory>"
}
