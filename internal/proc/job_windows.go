package proc

import (
	"os"
	"time"

	"switchboard/internal/fault"
)

var errNoJobs = fault.Unsupported.Errorf("on Windows, a session's processes and ports are not known")

// Jobs is not available.
func Jobs(map[int]string) ([]Job, error) { return nil, errNoJobs }

// Usage has no job to be called with.
func (Job) Usage() Usage { return Usage{} }

// Output has no job to be called with.
func (Job) Output() (*os.File, error) { return nil, errNoJobs }

// Stop has no job to be called with.
func (Job) Stop(time.Duration) {}

// Listeners finds none.
func (*Process) Listeners() []Listener { return nil }
