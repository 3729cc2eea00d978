// Command bench measures Switchboard, beside Centrifuge and NATS JetStream where they do the same work.
// All its traffic stays on loopback. docs/performance.md has the method.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
)

// figure is one line of the report.
type figure struct {
	Work string `json:"work"`
	Unit string `json:"unit"`
	// Values holds one for each system or size, in the order of Names.
	Names  []string  `json:"names"`
	Values []float64 `json:"values"`
	Target string    `json:"target,omitempty"`
	Met    *bool     `json:"met,omitempty"`
}

func single(work, unit string, value float64) figure {
	return figure{Work: work, Unit: unit, Names: []string{""}, Values: []float64{value}}
}

func (f *figure) add(name string, value float64) {
	f.Names = append(f.Names, name)
	f.Values = append(f.Values, value)
}

func (f figure) against(target string, met bool) figure {
	f.Target, f.Met = target, &met
	return f
}

type bench struct {
	runs int
	// program and agent are the paths of the headless program and of the scripted agent.
	program, agent string
	soakTime       time.Duration
	oursOnly       bool
}

func main() {
	var b bench
	asJSON := flag.Bool("json", false, "print JSON")
	parts := flag.String("parts", "lanes,terminal,preview,bulk,deliveries,events,delay,path,team,growth,memory,snapshots,asks,sandbox", "what to measure; there are also tenfold and soak")
	profile := flag.String("profile", "", "write a CPU profile to this file, and leave the peers out")
	flag.IntVar(&b.runs, "runs", 5, "how many runs each median is of")
	flag.StringVar(&b.program, "program", "../build/bin/switchboard-headless", "the headless program")
	flag.StringVar(&b.agent, "agent", "../build/bin/scripted-agent", "the scripted agent")
	flag.DurationVar(&b.soakTime, "soak", 20*time.Minute, "how long the soak lasts")
	flag.Parse()
	check(onDisk(os.TempDir()))
	if b.oursOnly = *profile != ""; b.oursOnly {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	all := map[string]func() []figure{
		"deliveries": b.deliveries, "events": b.events, "delay": b.delay, "path": b.path, "team": b.team,
		"growth": b.growth, "memory": b.memory, "snapshots": b.snapshots, "asks": b.asks, "sandbox": b.sandbox, "soak": b.soak,
		"lanes": b.lanes, "terminal": b.terminal, "preview": b.preview, "bulk": b.bulk, "tenfold": b.tenfold,
	}
	var figures []figure
	for part := range strings.SplitSeq(*parts, ",") {
		if all[part] == nil {
			log.Panicf("there is no part %q", part)
		}
		log.Println("measuring", part)
		figures = append(figures, all[part]()...)
	}
	if *asJSON {
		check(json.NewEncoder(os.Stdout).Encode(map[string]any{"cores": runtime.NumCPU(), "runs": b.runs, "figures": figures}))
		return
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, f := range figures {
		var values []string
		for i, value := range f.Values {
			values = append(values, strings.TrimSpace(fmt.Sprintf("%s %.4g", f.Names[i], value)))
		}
		if f.Met != nil {
			f.Target += map[bool]string{true: ": met", false: ": MISSED"}[*f.Met]
		}
		_, _ = fmt.Fprintf(table, "%s (%s)\t%s\t%s\n", f.Work, f.Unit, strings.Join(values, ", "), f.Target)
	}
	check(table.Flush())
}

// onDisk refuses a folder that is kept in memory, as /tmp is on many systems.
func onDisk(dir string) error {
	const tmpfs = 0x01021994
	var system syscall.Statfs_t
	if err := syscall.Statfs(dir, &system); err != nil || system.Type != tmpfs {
		return err
	}
	return fmt.Errorf("%s is in memory, where a sync costs nothing: set TMPDIR to a folder on a disk", dir)
}

// check ends the benchmark by a panic, so that the processes which it started are ended too.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1))]
}

// interleaved measures each of some things in turn, again and again, and returns their medians.
func interleaved[T any](runs int, things []T, measure func(T) float64) []float64 {
	samples, medians := make([][]float64, len(things)), make([]float64, len(things))
	for range runs {
		for i, thing := range things {
			runtime.GC()
			samples[i] = append(samples[i], measure(thing))
			medians[i] = quantile(samples[i], 0.5)
		}
	}
	return medians
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func timed(work func()) float64 {
	began := time.Now()
	work()
	return milliseconds(time.Since(began))
}
