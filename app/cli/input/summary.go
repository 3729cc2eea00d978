package input

import (
	"context"

	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/internal/fault"
)

// LargeSummaryFlag allows a large summary beforehand.
const LargeSummaryFlag = "allow-large"

// LargeSummaryUsage describes that flag.
const LargeSummaryUsage = "if a long conversation has to be summarised first, do that without asking"

// WithLargeSummary makes a call. If that needs a large summary, it says what that takes, asks, sets allowed and calls again.
func WithLargeSummary[R any](ctx context.Context, allowed *bool, call func() (R, error)) (R, error) {
	result, err := call()
	if fault.KindOf(err) != fault.NeedsConsent {
		return result, err
	}
	output.Remark("switchboard: %s", terminal.Text(err.Error()))
	consent := Consent{Question: "Summarise it?", Otherwise: "nothing was done", Flag: "--" + LargeSummaryFlag}
	if err := consent.Get(ctx, false); err != nil {
		return result, err
	}
	*allowed = true
	return call()
}
