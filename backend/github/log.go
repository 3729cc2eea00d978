package github

import (
	"context"
	"regexp"
	"strings"

	"switchboard/internal/fault"
	"switchboard/internal/proc"
	"switchboard/sessions/protocol"
)

const (
	logLimit = 32 << 10
	// rawLogLimit leaves room for what each line loses.
	rawLogLimit = 8 * logLimit
	// escapesFlag is what later versions of gh ask for before they print a log that has colours.
	escapesFlag = "--allow-escape-sequences"
)

var (
	jobPath = regexp.MustCompile(`^/actions/runs/\d+/job/(\d+)(?:\?.*)?$`)
	// linePrefix is the job and the step that gh puts before a line, and the time that GitHub does.
	linePrefix = regexp.MustCompile(`(?m)^(?:[^\t\n]*\t[^\t\n]*\t)?\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z ?`)
	// gh spells an escape as ^[ in some versions.
	colour = regexp.MustCompile(`(?:\x1b|\^\[)\[[0-9;?]*[A-Za-z]`)
)

// jobOf returns the id of the job of GitHub Actions that a check is. Whoever posts a check chooses its link,
// so one into another repository does not count.
func jobOf(pull Link, check protocol.PullCheck) string {
	path, within := strings.CutPrefix(check.Link, "https://"+pull.Host+"/"+pull.Path())
	parts := jobPath.FindStringSubmatch(path)
	if !within || parts == nil {
		return ""
	}
	return parts[1]
}

// Log returns the end of a failed check's log: that of its failed steps if gh can tell them, or else of the whole job.
func (c Client) Log(ctx context.Context, pull Link, check protocol.PullCheck) (protocol.CheckLog, error) {
	if !check.HasLog {
		return protocol.CheckLog{}, fault.Unsupported.Errorf("only a failed job of GitHub Actions has a log that gh can read")
	}
	job := jobOf(pull, check)
	log, err := c.readLog(ctx, "run", "view", "--job", job, "--log-failed", "--repo", pull.Host+"/"+pull.Path())
	if err == nil && log.Text != "" {
		return log, nil
	}
	// The first way gives nothing until every job of the run has ended.
	whole := []string{"api", "repos/" + pull.Path() + "/actions/jobs/" + job + "/logs", "--hostname", pull.Host}
	log, err = c.readLog(ctx, whole...)
	if err != nil && strings.Contains(err.Error(), escapesFlag) {
		return c.readLog(ctx, append(whole, escapesFlag)...)
	}
	return log, err
}

func (c Client) readLog(ctx context.Context, args ...string) (protocol.CheckLog, error) {
	out := proc.Tail{Limit: 2 * rawLogLimit}
	if err := c.run(ctx, &out, args...); err != nil {
		return protocol.CheckLog{}, err
	}
	return tidy(out.String()), nil
}

func tidy(raw string) protocol.CheckLog {
	text := strings.ReplaceAll(End(raw, rawLogLimit), "\r\n", "\n")
	text = linePrefix.ReplaceAllString(text, "")
	text = strings.TrimSpace(colour.ReplaceAllString(text, ""))
	return protocol.CheckLog{Text: End(text, logLimit), Cut: len(raw) > rawLogLimit || len(text) > logLimit}
}
