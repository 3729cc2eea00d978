package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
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
	}, `SELECT rule, sum(count), max(last) FROM rule_uses t WHERE `+listed+` GROUP BY rule`)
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

// auditRow is a record with its place in the audit's order.
type auditRow struct {
	protocol.AuditRecord
	created, pos int64
}

// newerFirst is the audit's order.
func newerFirst(a, b auditRow) int {
	return cmp.Or(cmp.Compare(b.created, a.created), cmp.Compare(b.pos, a.pos))
}

// conditions returns the filter for the two tables that the audit draws on. Whatever a session's log tells is a row of
// interactions, of any kind. A purge is in no log.
func (s *Store) conditions(ctx context.Context, f AuditFilter) (requests, purges condition, _ error) {
	if f.SessionID != "" {
		_, purged, err := s.LastRemoval(ctx, f.SessionID)
		if err == nil && !purged {
			_, err = s.Head(ctx, f.SessionID)
		}
		if err != nil {
			return requests, purges, err
		}
		requests.and(inSession, f.SessionID)
		purges.and(`t.session_id = ?`, f.SessionID)
	}
	if f.MachineID != "" {
		requests.and(`(SELECT machine_id FROM sessions WHERE key = t.session) = ?`, f.MachineID)
		purges.and(`t.machine_id = ?`, f.MachineID)
	}
	if f.Kind != "" {
		requests.and(`t.kind = ?`, string(f.Kind))
	}
	if f.Status != "" {
		requests.and(`t.status = ?`, string(f.Status))
	}
	if f.Kind != "" && f.Kind != sessions.PurgeKind || f.Status != "" && f.Status != sessions.Approved {
		purges.and(`false`)
	}
	for _, c := range []*condition{&requests, &purges} {
		if f.Decider != "" {
			// Rules that decide together have their names joined.
			c.and(`(t.by_kind = ? OR instr('; ' || t.by_name || '; ', ?) > 0)`, strings.ToLower(f.Decider), "; "+f.Decider+"; ")
		}
		if !f.Since.IsZero() {
			c.and(`t.created >= ?`, f.Since.UnixMicro())
		}
	}
	return requests, purges, nil
}

// CountAudit returns how many requests and purges match.
func (s *Store) CountAudit(ctx context.Context, f AuditFilter) (int, error) {
	requests, purges, err := s.conditions(ctx, f)
	if err != nil {
		return 0, err
	}
	requests.and(listed)
	asked, err := count(ctx, s.db, `interactions t`, requests)
	if err != nil {
		return 0, err
	}
	purged, err := count(ctx, s.db, `purges t`, purges)
	return asked + purged, err
}

// deciderLimit bounds the names that Deciders reads.
const deciderLimit = 500

// Deciders returns the names of the devices, rules and modes that have decided a request or a purge, sorted.
func (s *Store) Deciders(ctx context.Context) ([]string, error) {
	joined, err := list(ctx, s.db, func(rows *sql.Rows) (name string, err error) {
		err = rows.Scan(&name)
		return name, err
	}, `SELECT by_name FROM (
			SELECT by_kind, by_name, created FROM interactions t WHERE `+listed+`
			UNION ALL SELECT by_kind, by_name, created FROM purges
		) decided WHERE by_kind != 'system' AND by_name != '' GROUP BY by_name ORDER BY max(created) DESC LIMIT ?`, deciderLimit)
	var names []string
	for _, together := range joined {
		// Rules that decide together have their names joined.
		names = append(names, strings.Split(together, "; ")...)
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// Audit returns a page of requests and purges, newest first, and the cursor of the next page, or "" at the end.
func (s *Store) Audit(ctx context.Context, f AuditFilter, cursor string, limit int) (_ []protocol.AuditRecord, next string, _ error) {
	requests, purges, err := s.conditions(ctx, f)
	if err != nil {
		return nil, "", err
	}
	if cursor != "" {
		created, pos, err := parseCursor(cursor)
		if err != nil {
			return nil, "", err
		}
		requests.and(`(t.created, t.first_pos) < (?, ?)`, created, pos)
		purges.and(`(t.created, t.pos) < (?, ?)`, created, pos)
	}
	p := page{limit: limit}
	asked, err := s.readRequests(ctx, requests, &p)
	if err != nil {
		return nil, "", err
	}
	purged, err := list(ctx, s.db, scanPurge, selectPurges+purges.text()+` ORDER BY t.created DESC, t.pos DESC LIMIT ?`,
		append(purges.args, limit+1)...)
	if err != nil {
		return nil, "", err
	}
	if p.more {
		// Requests that did not fit may come before these.
		purged = slices.DeleteFunc(purged, func(row auditRow) bool { return newerFirst(row, asked[len(asked)-1]) > 0 })
	}
	rows := slices.Concat(asked, purged)
	slices.SortFunc(rows, newerFirst)
	records := make([]protocol.AuditRecord, min(len(rows), limit))
	for i := range records {
		records[i] = rows[i].AuditRecord
	}
	if p.more || len(rows) > limit {
		last := rows[len(records)-1]
		next = formatCursor(last.created, last.pos)
	}
	return records, next, nil
}

func (s *Store) readRequests(ctx context.Context, where condition, p *page) ([]auditRow, error) {
	return list(ctx, s.db, func(rows *sql.Rows) (r auditRow, _ error) {
		var (
			data, headData sql.RawBytes
			e              sessions.Event
			head           sessions.Head
		)
		if err := rows.Scan(&data, &headData, &r.Machine, &r.created, &r.pos); err != nil {
			return r, err
		}
		if err := cmp.Or(json.Unmarshal(data, &e), json.Unmarshal(headData, &head), p.add(len(data))); err != nil {
			return r, err
		}
		session := head.Session
		r.Interaction = *e.Payload.Interaction
		r.SessionName, r.MachineID, r.Agent, r.Workspace = session.Name, session.MachineID, session.Agent, session.Workspace
		if session.Worktree != nil {
			r.Origin = session.Worktree.Origin
		}
		if resolution := r.Interaction.Resolution; resolution != nil {
			r.WaitedMs = resolution.At.Sub(r.Interaction.CreatedAt).Milliseconds()
		}
		return r, nil
	}, `SELECT e.data, s.head, coalesce(m.name, ''), t.created, t.first_pos FROM interactions t CROSS JOIN sessions s ON s.key = t.session
		CROSS JOIN events e ON e.pos = t.pos LEFT JOIN machines m ON m.id = s.machine_id
		WHERE `+where.text()+` ORDER BY t.created DESC, t.first_pos DESC LIMIT ?`, append(where.args, p.limit+1)...)
}
