//go:build unix

package proc

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Jobs lists the commands of the programs that Start was given and of people's shells, oldest first.
// shells has the tag of each shell that is running, by its pid. Those are no jobs themselves.
func Jobs(shells map[int]string) ([]Job, error) {
	var jobs []Job
	for source, members := range bySource(shells) {
		if p, isStarted := started.Load(source); isStarted {
			jobs = append(jobs, p.(*Process).jobsAmong(members)...)
			continue
		}
		members = slices.DeleteFunc(members, func(r running) bool { return shells[r.pid] != "" })
		for _, top := range topsOf(members) {
			job := newJob(source, top, treeOf(top, members), nil)
			job.IsTagged = true
			jobs = append(jobs, job)
		}
	}
	// One that has no command line is ending.
	jobs = slices.DeleteFunc(jobs, func(j Job) bool { return j.Command == "" })
	slices.SortFunc(jobs, func(a, b Job) int {
		// Start times of the same tick differ by when they were read.
		if apart := a.StartedAt.Sub(b.StartedAt); apart.Abs() > time.Second {
			return cmp.Compare(apart, 0)
		}
		return a.PID - b.PID
	})
	return jobs, nil
}

// bySource sorts the system's processes by the marker or the tag that they come from, and leaves out those with neither.
func bySource(shells map[int]string) map[string][]running {
	rows := map[int]running{}
	for _, r := range table() {
		rows[r.pid] = r
	}
	delete(rows, os.Getpid())
	groups := startedGroups()
	sources := map[int]string{}
	var sourceOf func(pid int) string
	sourceOf = func(pid int) string {
		r, exists := rows[pid]
		if source, known := sources[pid]; known || !exists {
			return source
		}
		// A group's leader would otherwise ask itself.
		sources[pid] = ""
		// A process can change its environment, but not its parent.
		sources[pid] = cmp.Or(shells[pid], sourceOf(r.parent))
		if sources[pid] == "" {
			sources[pid] = cmp.Or(sourceIn(environment(pid)), groups[r.group], sourceOf(r.group))
		}
		return sources[pid]
	}
	all := map[string][]running{}
	for pid, r := range rows {
		if source := sourceOf(pid); source != "" {
			all[source] = append(all[source], r)
		}
	}
	return all
}

// startedGroups returns the marker of each program that has not been stopped, by the id of its process group.
func startedGroups() map[int]string {
	markers := map[int]string{}
	for _, value := range started.Range {
		if p := value.(*Process); p.group.exists() {
			markers[p.group.id] = p.id.Marker
		}
	}
	return markers
}

func sourceIn(environment []byte) string {
	marker := valueIn(environment, MarkerVariable)
	if _, isStarted := started.Load(marker); isStarted {
		return marker
	}
	// This program may have been started from such a shell itself.
	if tag := valueIn(environment, TagVariable); tag != os.Getenv(TagVariable) {
		return tag
	}
	return ""
}

func valueIn(environment []byte, name string) string {
	for variable := range bytes.SplitSeq(environment, []byte{0}) {
		if value, found := bytes.CutPrefix(variable, []byte(name+"=")); found {
			return string(value)
		}
	}
	return ""
}

func (p *Process) jobsAmong(members []running) (jobs []Job) {
	helping := p.helping.Load()
	if helping == nil {
		first := slices.IndexFunc(members, func(r running) bool { return r.pid == p.id.PID })
		if first < 0 {
			return nil
		}
		job := newJob(p.id.Marker, members[first], members, nil)
		job.IsWhole = true
		return []Job{job}
	}
	if helping.Since.IsZero() {
		return nil
	}
	members = p.id.laterAmong(members, helping.Since)
	for _, top := range topsOf(members) {
		job := newJob(p.id.Marker, top, treeOf(top, members), helping.Wrappers)
		if !slices.ContainsFunc(helping.Helpers, func(helper string) bool { return strings.Contains(job.Command, helper) }) {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

func newJob(source string, top running, members []running, wrappers []string) Job {
	slices.SortFunc(members, func(a, b running) int { return a.pid - b.pid })
	job := Job{Identity: Identity{Marker: source, PID: top.pid, Started: top.started}, StartedAt: top.startTime}
	job.Command = strings.Join(commandsIn(top, members, slices.Concat(usualWrappers, wrappers)), "; ")
	for _, r := range members {
		job.pids = append(job.pids, r.pid)
	}
	return job
}

// treeOf returns a process and its descendants, each after its parent.
func treeOf(top running, all []running) []running {
	tree := []running{top}
	for _, child := range all {
		if child.parent == top.pid {
			tree = append(tree, treeOf(child, all)...)
		}
	}
	return tree
}

// Stop asks a job to end, and gives it grace to do so. Then it kills what is left of it.
func (j Job) Stop(grace time.Duration) {
	left := slices.DeleteFunc(table(), func(r running) bool { return !slices.Contains(j.pids, r.pid) })
	terminate(left)
	for killAt := time.Now().Add(grace); len(left) > 0 && time.Since(killAt) < time.Second; {
		time.Sleep(20 * time.Millisecond)
		left = withDescendants(left)
		if time.Now().Before(killAt) {
			continue
		}
		for _, r := range left {
			_ = syscall.Kill(r.pid, syscall.SIGKILL)
		}
	}
}

// withDescendants returns those of some processes that are still running, and what they have started since.
func withDescendants(earlier []running) (now []running) {
	all := table()
	for _, r := range all {
		if slices.ContainsFunc(earlier, func(was running) bool { return was.pid == r.pid && was.started == r.started }) {
			now = append(now, r)
		}
	}
	var trees []running
	for _, top := range topsOf(now) {
		trees = append(trees, treeOf(top, all)...)
	}
	return trees
}

// Listeners returns those of the program and of all that it has started.
func (p *Process) Listeners() []Listener {
	var all Job
	for _, r := range p.group.members(p.id) {
		all.pids = append(all.pids, r.pid)
	}
	return all.Usage().Listeners
}
