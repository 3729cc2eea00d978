// Package metrics writes Prometheus's text format, whose own library would make the program megabytes larger.
package metrics

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ContentType is that of a page.
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

// Page is the answer to one scrape. Its zero value is empty.
type Page struct{ families []*Family }

// Family is the samples that share a name.
type Family struct {
	name, kind, help string
	samples          []string
}

func (p *Page) family(name, kind, help string) *Family {
	f := &Family{name: "switchboard_" + name, kind: kind, help: help}
	p.families = append(p.families, f)
	return f
}

// Gauge begins a family of values that go up and down.
func (p *Page) Gauge(name, help string) *Family { return p.family(name, "gauge", help) }

// Counter begins a family of values that only rise while the daemon runs.
func (p *Page) Counter(name, help string) *Family { return p.family(name, "counter", help) }

// Add adds a sample, with the name and value of its label if it has one.
func (f *Family) Add(value float64, label ...string) { f.add("", value, label...) }

// AddBool adds a sample that is 1 or 0.
func (f *Family) AddBool(value bool, label ...string) {
	f.Add(map[bool]float64{true: 1}[value], label...)
}

func (f *Family) add(suffix string, value float64, label ...string) {
	if label != nil {
		suffix += fmt.Sprintf(`{%s="%s"}`, label[0], strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(label[1]))
	}
	f.samples = append(f.samples, f.name+suffix+" "+strconv.FormatFloat(value, 'f', -1, 64)+"\n")
}

func bounds() [12]float64 {
	return [...]float64{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 5}
}

// Histogram counts lengths of time. Its zero value is empty.
type Histogram struct {
	counts [13]int
	sum    time.Duration
}

// Observe counts one.
func (h *Histogram) Observe(d time.Duration) {
	upper := bounds()
	i, _ := slices.BinarySearch(upper[:], d.Seconds())
	h.counts[i]++
	h.sum += d
}

// Histogram adds one, in seconds.
func (p *Page) Histogram(name, help string, h Histogram) {
	f, upper, total := p.family(name, "histogram", help), bounds(), 0
	for i, count := range h.counts {
		bound := "+Inf"
		if i < len(upper) {
			bound = fmt.Sprint(upper[i])
		}
		total += count
		f.add("_bucket", float64(total), "le", bound)
	}
	f.add("_sum", h.sum.Seconds())
	f.add("_count", float64(total))
}

func (p *Page) String() string {
	var text strings.Builder
	for _, f := range p.families {
		fmt.Fprintf(&text, "# HELP %s %s\n# TYPE %[1]s %[3]s\n%s", f.name, f.help, f.kind, strings.Join(f.samples, ""))
	}
	return text.String()
}
