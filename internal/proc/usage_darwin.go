package proc

import (
	"net/netip"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// Usage looks at a job's processes as they are now.
func (j Job) Usage() (usage Usage) {
	// Both programs fail if they find nothing, or not all of the processes.
	sizes, _ := exec.Command("/bin/ps", "-o", "rss=", "-p", j.pidList()).Output()
	for size := range strings.FieldsSeq(string(sizes)) {
		kibibytes, _ := strconv.ParseInt(size, 10, 64)
		usage.Memory += kibibytes << 10
	}
	for _, socket := range j.openFiles("-iTCP", "-sTCP:LISTEN") {
		anywhere := map[string]string{"IPv4": "0.0.0.0", "IPv6": "[::]"}[socket.kind]
		if address, err := netip.ParseAddrPort(strings.Replace(socket.name, "*", anywhere, 1)); err == nil {
			usage.Listeners = append(usage.Listeners, Listener{Address: address})
		}
	}
	return usage
}

// Output is not known. Only a path could be had, behind which an agent may have put another file since.
func (Job) Output() (*os.File, error) { return nil, os.ErrNotExist }

func (j Job) pidList() string {
	var pids []string
	for _, pid := range j.pids {
		pids = append(pids, strconv.Itoa(pid))
	}
	return strings.Join(pids, ",")
}

type openFile struct{ kind, name string }

// openFiles reads lsof's output for programs, in which each line begins with the letter of its field.
func (j Job) openFiles(selection ...string) (files []openFile) {
	fields, _ := exec.Command("/usr/sbin/lsof", append([]string{"-nP", "-Ftn", "-a", "-p", j.pidList()}, selection...)...).Output()
	kind := ""
	for line := range strings.SplitSeq(string(fields), "\n") {
		if value, isKind := strings.CutPrefix(line, "t"); isKind {
			kind = value
		}
		if name, isName := strings.CutPrefix(line, "n"); isName {
			files = append(files, openFile{kind, name})
		}
	}
	return files
}
