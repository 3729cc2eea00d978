package proc

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Detach makes cmd outlive this process and its console.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// group is a job object. The system kills its members when it is closed, by a crash too.
type group struct {
	job    windows.Handle
	closed *sync.Once
}

func startGroup(cmd *exec.Cmd) (group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return group{}, err
	}
	g := group{job, new(sync.Once)}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		Detach(cmd)
		err = cmd.Start()
	}
	if err == nil {
		var assigned error
		err = cmd.Process.WithHandle(func(h uintptr) { assigned = windows.AssignProcessToJobObject(job, windows.Handle(h)) })
		if err = errors.Join(err, assigned); err != nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	}
	if err != nil {
		g.kill(Identity{})
	}
	return g, err
}

// noteExit has nothing to note, since a job is held by its handle.
func (group) noteExit() {}

// terminate has no signal to send. A program learns that it should end from its closed input.
func (group) terminate(Identity) {}

func (g group) lives(Identity) bool { return len(g.pids()) > 0 }

func (g group) kill(Identity) { g.closed.Do(func() { _ = windows.CloseHandle(g.job) }) }

// startedSince has only the programs' names.
func (g group) startedSince(id Identity, t time.Time, _ []string) []string {
	var names []string
	for _, pid := range g.pids() {
		if int(pid) != id.PID && startTime(int(pid)).After(t) {
			names = append(names, programOf(int(pid)))
		}
	}
	return names
}

// killStartedSince knows no parents, so it also ends what an earlier command has started since t.
func (g group) killStartedSince(id Identity, _, t time.Time) {
	for _, pid := range g.pids() {
		if int(pid) == id.PID || !startTime(int(pid)).After(t) {
			continue
		}
		// One that cannot be opened has ended.
		if process, err := windows.OpenProcess(windows.PROCESS_TERMINATE, false, uint32(pid)); err == nil {
			_ = windows.TerminateProcess(process, 1)
			_ = windows.CloseHandle(process)
		}
	}
}

func programOf(pid int) string {
	unknown := "process " + strconv.Itoa(pid)
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return unknown
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var path [windows.MAX_LONG_PATH]uint16
	size := uint32(len(path))
	if windows.QueryFullProcessImageName(process, 0, &path[0], &size) != nil {
		return unknown
	}
	return filepath.Base(windows.UTF16ToString(path[:size]))
}

func (g group) pids() []uintptr {
	// JOBOBJECT_BASIC_PROCESS_ID_LIST.
	var list struct {
		assigned, listed uint32
		pids             [1024]uintptr
	}
	// With more members than fit, it fails but lists those that do.
	_ = windows.QueryInformationJobObject(g.job, windows.JobObjectBasicProcessIdList, uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil)
	return list.pids[:list.listed]
}

// Kill has nothing to end: the job of a crashed daemon was closed with it.
func Kill(Identity) {}

func startOf(pid int) string { return startTime(pid).UTC().Format(time.RFC3339Nano) }

func startTime(pid int) time.Time {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return time.Time{}
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var created, exited, kernel, user windows.Filetime
	if windows.GetProcessTimes(process, &created, &exited, &kernel, &user) != nil {
		return time.Time{}
	}
	return time.Unix(0, created.Nanoseconds())
}
