package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

func (t *tx) indexInteraction(key int64, r Record, skew time.Duration) error {
	i := r.Event.Payload.Interaction
	by := cmp.Or(i.Resolution, &sessions.Resolution{}).By
	err := t.exec(`INSERT INTO interactions VALUES (?1, ?2, ?3, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
		ON CONFLICT (session, id) DO UPDATE SET pos = ?3, open = ?4, status = ?7, by_kind = ?8, by_name = ?9`,
		key, i.ID, r.Pos, i.Status == sessions.Pending, i.CreatedAt.Add(skew).UnixMicro(), string(i.Kind), string(i.Status), string(by.Kind), by.Name)
	if r.Event.Type == sessions.InteractionRequested && i.AskedBy != nil {
		by = *i.AskedBy
	}
	for _, rule := range by.RuleIDs {
		if err == nil && !i.Imported {
			err = t.exec(`INSERT INTO rule_uses VALUES (?1, ?2, 1, ?3) ON CONFLICT (session, rule) DO UPDATE SET count = rule_uses.count + 1, last = ?3`, key, rule, r.Event.Time.Add(skew).Unix())
		}
	}
	return err
}

// Use is how often a rule has decided.
type Use struct {
	Count int
	Last  time.Time
}

// Uses returns that of each rule that has been used, by its id.
func (s *Store) Uses(ctx context.Context) (map[string]Use, error) {
	uses := map[string]Use{}
	_, err := list(ctx, s.db, func(rows *sql.Rows) (rule string, err error) {
		var count, last int64
		err = rows.Scan(&rule, &count, &last)
		uses[rule] = Use{int(count), time.Unix(last, 0).UTC()}
		return rule, err
	}, `SELECT rule, sum(count), max(last) FROM rule_uses GROUP BY rule`)
	return uses, err
}

// AuditFilter picks requests. An empty field matches all.
type AuditFilter struct {
	MachineID, SessionID string
	Kind                 sessions.InteractionKind
	Status               sessions.InteractionStatus
	// Decider is a kind of decider, or the name of one.
	Decider string
	Since   time.Time
}

// AuditRecord is one request, and where it was made.
type AuditRecord struct {
	// Its `resolution` says who or what decided, on which device and when.
	Interaction sessions.Interaction `json:"interaction"`
	SessionName string               `json:"sessionName"`
	Machine     string               `json:"machine"`
	MachineID   string               `json:"machineId"`
	Agent       string               `json:"agent"`
	Workspace   string               `json:"workspace"`
	// For a session in a worktree, the folder that its workspace stands for.
	Origin string `json:"origin,omitempty"`
	// From the request to its end. 0 while it is pending.
	WaitedMs int64 `json:"waitedMs"`
}

// Audit returns a page of requests, newest first, and the cursor of the next page, or "" at the end.
func (s *Store) Audit(ctx context.Context, f AuditFilter, cursor string, limit int) (_ []AuditRecord, next string, _ error) {
	where, args, err := s.scope(ctx, `true`, f.SessionID)
	if err != nil {
		return nil, "", err
	}
	and := func(wanted bool, condition string, values ...any) {
		if wanted {
			where, args = where+` AND `+condition, append(args, values...)
		}
	}
	var created, pos int64
	if _, err := fmt.Sscanf(cmp.Or(cursor, "0/0"), "%d/%d", &created, &pos); err != nil {
		return nil, "", fault.Invalid.Errorf("the cursor is not one that audit/list gave")
	}
	and(cursor != "", `(t.created, t.first_pos) < (?, ?)`, created, pos)
	and(f.MachineID != "", `s.machine_id = ?`, f.MachineID)
	and(f.Kind != "", `t.kind = ?`, string(f.Kind))
	and(f.Status != "", `t.status = ?`, string(f.Status))
	// Rules that decide together have their names joined.
	and(f.Decider != "", `(t.by_kind = ? OR instr('; ' || t.by_name || '; ', ?) > 0)`, strings.ToLower(f.Decider), "; "+f.Decider+"; ")
	and(!f.Since.IsZero(), `t.created >= ?`, f.Since.UnixMicro())
	p := page{limit: limit}
	records, err := list(ctx, s.db, func(rows *sql.Rows) (r AuditRecord, _ error) {
		var (
			data, headData sql.RawBytes
			e              sessions.Event
			head           sessions.Head
		)
		if err := cmp.Or(rows.Scan(&data, &headData, &r.Machine, &created, &pos), json.Unmarshal(data, &e), json.Unmarshal(headData, &head), p.add(len(data))); err != nil {
			return r, err
		}
		next = fmt.Sprintf("%d/%d", created, pos)
		r.Interaction, r.SessionName, r.MachineID, r.Agent, r.Workspace = *e.Payload.Interaction, head.Session.Name, head.Session.MachineID, head.Session.Agent, head.Session.Workspace
		if worktree := head.Session.Worktree; worktree != nil {
			r.Origin = worktree.Origin
		}
		if resolution := r.Interaction.Resolution; resolution != nil {
			r.WaitedMs = resolution.At.Sub(r.Interaction.CreatedAt).Milliseconds()
		}
		return r, nil
	}, `SELECT e.data, s.head, coalesce(m.name, ''), t.created, t.first_pos FROM interactions t CROSS JOIN sessions s ON s.key = t.session
		CROSS JOIN events e ON e.pos = t.pos LEFT JOIN machines m ON m.id = s.machine_id
		WHERE `+where+` ORDER BY t.created DESC, t.first_pos DESC LIMIT ?`, append(args, limit+1)...)
	if !p.more {
		next = ""
	}
	return records, next, err
}
