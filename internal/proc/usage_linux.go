package proc

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Usage looks at a job's processes as they are now.
func (j Job) Usage() (usage Usage) {
	ownNetwork, _ := os.Readlink("/proc/self/ns/net")
	// listening has, for each network, its listeners by the names that their descriptors link to.
	listening := map[string]map[string]netip.AddrPort{}
	for _, pid := range j.pids {
		folder := "/proc/" + strconv.Itoa(pid)
		usage.Memory += residentBytes(folder)
		network, err := os.Readlink(folder + "/ns/net")
		if err != nil {
			continue
		}
		if listening[network] == nil {
			listening[network] = map[string]netip.AddrPort{}
			readListeners(folder+"/net/tcp", listening[network])
			readListeners(folder+"/net/tcp6", listening[network])
		}
		descriptors, _ := filepath.Glob(folder + "/fd/*")
		for _, path := range descriptors {
			socket, _ := os.Readlink(path)
			address, listens := listening[network][socket]
			if !listens {
				continue
			}
			listener := Listener{Address: address}
			if network != ownNetwork {
				listener.Network = network
			}
			usage.Listeners = append(usage.Listeners, listener)
		}
	}
	return usage
}

func residentBytes(folder string) int64 {
	sizes, _ := os.ReadFile(folder + "/statm")
	var all, resident int64
	_, _ = fmt.Sscan(string(sizes), &all, &resident)
	return resident * int64(os.Getpagesize())
}

// readListeners reads a table in the form of the kernel's proc_net_tcp, which has the listeners first.
func readListeners(path string, into map[string]netip.AddrPort) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	// The first line has the headings.
	lines.Scan()
	for lines.Scan() {
		const address, state, inode, listening = 1, 3, 9, "0A"
		fields := strings.Fields(lines.Text())
		if len(fields) <= inode || fields[state] != listening {
			return
		}
		into["socket:["+fields[inode]+"]"] = parseAddress(fields[address])
	}
}

// parseAddress reads hexadecimal digits, in which each four bytes of the host are printed as one of the machine's words.
func parseAddress(text string) netip.AddrPort {
	host, portDigits, _ := strings.Cut(text, ":")
	var raw []byte
	for ; len(host) >= 8; host = host[8:] {
		word, _ := strconv.ParseUint(host[:8], 16, 32)
		raw = binary.NativeEndian.AppendUint32(raw, uint32(word))
	}
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portDigits, 16, 16)
	return netip.AddrPortFrom(address, uint16(port))
}

// Output opens the file to which a job writes its standard output. It fails if that goes elsewhere, such as to a pipe.
func (j Job) Output() (*os.File, error) {
	for _, pid := range j.pids {
		path := "/proc/" + strconv.Itoa(pid) + "/fd/1"
		// The link has the permissions with which the file was opened.
		link, err := os.Lstat(path)
		if err != nil || link.Mode()&0o200 == 0 || !isRegular(os.Stat(path)) {
			continue
		}
		file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
		if err == nil && isRegular(file.Stat()) {
			return file, nil
		}
		file.Close()
	}
	return nil, os.ErrNotExist
}

func isRegular(info os.FileInfo, err error) bool { return err == nil && info.Mode().IsRegular() }
