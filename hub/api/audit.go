package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

func (s Services) listAudit(ctx context.Context, _ sessions.Actor, p protocol.AuditParams) (result protocol.AuditResult, _ error) {
	limit, err := pageSize(p.Limit, 100, 1000)
	if err != nil {
		return result, err
	}
	filter, err := s.auditFilter(ctx, p.AuditFilterParams)
	if err != nil {
		return result, err
	}
	result.Records, result.NextCursor, err = s.Hub.Store.Audit(ctx, filter, p.Cursor, limit)
	if err != nil {
		return result, err
	}
	if p.Cursor == "" {
		result.Deciders, err = s.Hub.Store.Deciders(ctx)
		if err != nil {
			return result, err
		}
	}
	result.Total, err = s.Hub.Store.CountAudit(ctx, filter)
	return result, err
}

func (s Services) auditFilter(ctx context.Context, p protocol.AuditFilterParams) (store.AuditFilter, error) {
	filter := store.AuditFilter{SessionID: p.SessionID, Status: p.Outcome, Decider: p.Decider, Since: p.Since}
	outcomes := []sessions.InteractionStatus{
		"", sessions.Pending, sessions.Approved, sessions.Rejected, sessions.Expired, sessions.Withdrawn,
	}
	if !slices.Contains(outcomes, p.Outcome) {
		return filter, fault.Invalid.Errorf("there is no outcome %.40q: use approved, rejected, expired, withdrawn or pending", p.Outcome)
	}
	machine, err := s.Hub.Machine(ctx, p.Machine)
	if p.Machine != "" {
		filter.MachineID = machine.ID
	}
	return filter, err
}

// eachRequest calls visit, newest first, until it returns false.
func (s Services) eachRequest(ctx context.Context, filter store.AuditFilter, visit func(protocol.AuditRecord) bool) error {
	for cursor := ""; ; {
		page, next, err := s.Hub.Store.Audit(ctx, filter, cursor, 1000)
		cursor = next
		if err != nil || slices.ContainsFunc(page, func(r protocol.AuditRecord) bool { return !visit(r) }) || next == "" {
			return err
		}
	}
}

func (s Services) exportAudit(ctx context.Context, _ sessions.Actor, p protocol.AuditExportParams) (result protocol.ExportResult, _ error) {
	filter, err := s.auditFilter(ctx, p.AuditFilterParams)
	if p.Format != "json" && p.Format != "csv" {
		err = fault.Invalid.Errorf("there is no format %.40q: use json or csv", p.Format)
	}
	if err != nil {
		return result, err
	}
	var file bytes.Buffer
	sheet, separator := csv.NewWriter(&file), "\n"
	// Writing to memory cannot fail.
	if p.Format == "csv" {
		_ = sheet.Write(strings.Fields("requestedAt machine session sessionId agent workspace kind tool request input outcome " +
			"deciderKind decider deviceId decidedAt waitedMs feedback answers imported mode"))
	} else {
		file.WriteString("[")
	}
	err = s.eachRequest(ctx, filter, func(r protocol.AuditRecord) bool {
		if tool := r.Interaction.Tool; tool != nil {
			*tool = s.uncut(*tool)
		}
		if p.Format == "csv" {
			_ = sheet.Write(rowOf(r))
		} else {
			line, _ := jsonrpc.Marshal(r)
			file.WriteString(separator + string(line))
			separator = ",\n"
		}
		return file.Len() <= heldLimit
	})
	sheet.Flush()
	if p.Format == "json" {
		file.WriteString("\n]\n")
	}
	if file.Len() > heldLimit {
		err = fault.TooLarge.Errorf("the audit is past the limit of 256 MiB for one file: choose a shorter time, or fewer sessions")
	}
	if err == nil {
		result.BlobID, err = s.Hub.Blobs.PutBrief(store.EverySession, func(w io.Writer) error {
			_, err := file.WriteTo(w)
			return err
		})
	}
	return result, err
}

// A spreadsheet runs a cell that begins like a formula, also after blanks, unless an apostrophe comes first. One that
// is set to another separator, as in much of Europe, also begins a cell after a semicolon, a tab or a line's end.
var formula = regexp.MustCompile(`(^|[;\t\r\n])((?:[\pZ"]|[^\pL\pM\pN\pP\pS\t\r\n])*[-=+@＝＋－＠])`)

func rowOf(r protocol.AuditRecord) []string {
	i := r.Interaction
	tool, end := cmp.Or(i.Tool, &sessions.Tool{}), cmp.Or(i.Resolution, &sessions.Resolution{})
	input, answers, decidedAt := string(tool.Input), []byte{}, ""
	if i.Questions != nil {
		questions, _ := json.Marshal(i.Questions)
		answers, _ = json.Marshal(end.Answers)
		input = string(questions)
	}
	if i.Resolution != nil {
		decidedAt = end.At.Format(time.RFC3339)
	}
	row := []string{
		i.CreatedAt.Format(time.RFC3339), r.Machine, r.SessionName, i.SessionID, r.Agent, r.Workspace, string(i.Kind), tool.Name,
		cmp.Or(tool.Command, i.Plan, i.Title), input, string(i.Status), string(end.By.Kind), end.By.Name, end.By.DeviceID, decidedAt,
		strconv.FormatInt(r.WaitedMs, 10), end.Feedback, string(answers), strconv.FormatBool(i.Imported), string(end.Mode),
	}
	for n, cell := range row {
		row[n] = formula.ReplaceAllString(cell, "$1'$2")
	}
	return row
}
