package sessions

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"switchboard/internal/fault"
)

// Budget limits what a session may spend. A part that is left out is the machine's default, and zero is no limit.
type Budget struct {
	// In the currency that the agent reports, which is US dollars for every preset.
	Cost *float64 `json:"cost,omitempty" yaml:"cost"`
	// Input and output together.
	Tokens *int64 `json:"tokens,omitempty" yaml:"tokens"`
	// How long its agent may work, such as "2h". Waiting for a person or for a free place does not count.
	Time string `json:"time,omitempty" yaml:"time"`
}

// Measure is one part of a budget.
type Measure string

// The parts of a budget.
const (
	CostMeasure   Measure = "cost"
	TokensMeasure Measure = "tokens"
	TimeMeasure   Measure = "time"
)

// Measures lists the parts of a budget.
func Measures() []Measure { return []Measure{CostMeasure, TokensMeasure, TimeMeasure} }

// largestAmount keeps every sum of amounts exact enough, and a time within what a time.Duration holds.
const largestAmount = 1e9

func (m Measure) largest() float64 {
	if m == TokensMeasure {
		return largestAmount * 1e3
	}
	return largestAmount
}

// Amounts is what has been spent, or else limits, of which zero is none.
type Amounts struct {
	Cost    float64 `json:"cost,omitempty"`
	Tokens  int64   `json:"tokens,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
}

// Of returns one of them.
func (a Amounts) Of(m Measure) float64 {
	switch m {
	case CostMeasure:
		return a.Cost
	case TokensMeasure:
		return float64(a.Tokens)
	}
	return a.Seconds
}

// With returns them with one replaced.
func (a Amounts) With(m Measure, amount float64) Amounts {
	switch m {
	case CostMeasure:
		a.Cost = amount
	case TokensMeasure:
		a.Tokens = int64(amount)
	default:
		a.Seconds = amount
	}
	return a
}

// Plus adds up two.
func (a Amounts) Plus(b Amounts) Amounts {
	return Amounts{Cost: a.Cost + b.Cost, Tokens: a.Tokens + b.Tokens, Seconds: a.Seconds + b.Seconds}
}

// Bounded returns them with none below zero or past what a budget can be.
func (a Amounts) Bounded() Amounts {
	for _, m := range Measures() {
		a = a.With(m, min(max(a.Of(m), 0), m.largest()))
	}
	return a
}

// Tighter returns the lower of each of two limits.
func (a Amounts) Tighter(b Amounts) Amounts {
	for _, m := range Measures() {
		if limit := b.Of(m); limit > 0 && (a.Of(m) == 0 || limit < a.Of(m)) {
			a = a.With(m, limit)
		}
	}
	return a
}

// Budget returns limits as a budget, which leaves out those that are none.
func (a Amounts) Budget() (b Budget) {
	for _, m := range Measures() {
		if a.Of(m) > 0 {
			b = b.With(m, a.Of(m))
		}
	}
	return b
}

// SpentBy returns what counts against a session's budget, apart from the time since that was last noted.
func SpentBy(s Session, u Usage) Amounts {
	own := Amounts{Cost: u.Cost - u.ImportedCost, Tokens: u.InputTokens + u.OutputTokens + u.UnreportedTokens}
	return own.Plus(s.Counted)
}

// Check refuses a part that is no amount, and names it.
func (b Budget) Check() (Measure, error) {
	if _, err := ParseTimeout(b.Time); err != nil {
		return TimeMeasure, err
	}
	limits := b.Limits()
	for _, m := range Measures() {
		if amount := limits.Of(m); math.IsNaN(amount) || amount < 0 || amount > m.largest() {
			return m, fault.Invalid.Errorf("a budget's %s is from 0, for no limit, up to %s", m, m.Format(m.largest()))
		}
	}
	return "", nil
}

// Limits returns the amounts of a budget that has been checked.
func (b Budget) Limits() Amounts {
	length, _ := ParseTimeout(b.Time)
	return Amounts{Cost: *cmp.Or(b.Cost, new(0.0)), Tokens: *cmp.Or(b.Tokens, new(int64(0))), Seconds: length.Seconds()}
}

// Or fills in the parts that it leaves out.
func (b Budget) Or(other Budget) Budget {
	return Budget{Cost: cmp.Or(b.Cost, other.Cost), Tokens: cmp.Or(b.Tokens, other.Tokens), Time: cmp.Or(b.Time, other.Time)}
}

// With returns the budget with one part set.
func (b Budget) With(m Measure, amount float64) Budget {
	switch m {
	case CostMeasure:
		b.Cost = &amount
	case TokensMeasure:
		b.Tokens = new(int64(amount))
	default:
		b.Time = shortDuration(time.Duration(amount * float64(time.Second)))
	}
	return b
}

// shortDuration leaves out the minutes and seconds that are zero.
func shortDuration(length time.Duration) string {
	text := length.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// Format writes an amount for a person, in a form that Parse reads.
func (m Measure) Format(amount float64) string {
	switch m {
	case CostMeasure:
		if amount > 0 && amount < 0.01 {
			return "$" + strconv.FormatFloat(amount, 'f', 4, 64)
		}
		return "$" + humanize.FormatFloat("#,###.##", amount)
	case TokensMeasure:
		return humanize.Comma(int64(amount)) + " tokens"
	}
	return shortDuration(time.Duration(math.Round(amount)) * time.Second)
}

// Parse reads an amount as a person types it: $7.50, 200k, 1,500,000 tokens or 1h30m.
func (m Measure) Parse(typed string) (float64, error) {
	text := strings.ToLower(strings.ReplaceAll(typed, " ", ""))
	if m == TimeMeasure {
		length, err := ParseTimeout(cmp.Or(text, "?"))
		return min(length.Seconds(), m.largest()), err
	}
	factor, example := 1.0, "7.50"
	if m == TokensMeasure {
		example = "200k or 1500000"
		text = strings.TrimSuffix(text, "tokens")
		for suffix, times := range map[string]float64{"k": 1e3, "m": 1e6} {
			if rest, found := strings.CutSuffix(text, suffix); found && factor == 1 {
				text, factor = rest, times
			}
		}
	}
	text = strings.TrimPrefix(text, "$")
	amount, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
	amount *= factor
	if err != nil || !plainNumber.MatchString(text) || amount > m.largest() || m == TokensMeasure && amount > 0 && amount < 1 {
		return 0, fault.Invalid.Errorf("%.40q is not an amount for a budget's %s: write one such as %s", typed, m, example)
	}
	return amount, nil
}

// plainNumber takes a comma only between thousands, since 7,50 may mean 7.50.
var plainNumber = regexp.MustCompile(`^(\d*|\d{1,3}(,\d{3})+)(\.\d+)?$`)
