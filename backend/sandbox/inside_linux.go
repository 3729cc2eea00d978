package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const enterCommand = "sandbox-enter"

// Program returns the path that Switchboard's program has inside.
func Program() string { return program }

// gateAddress is "" unless this process is Switchboard's program inside a sandbox.
func gateAddress() string {
	if self, _ := os.Executable(); self != program {
		return ""
	}
	return GateAddress
}

func ownCommand(name string, args []string) error {
	if name != enterCommand {
		return errNoCommand
	}
	return enter(args)
}

// enter listens on the sandbox's loopback, hands the listeners and the sources of sockets out, and becomes the program.
// Its arguments are the number of the socket, the ports, the program's path and all its words.
func enter(args []string) error {
	if len(args) < 4 {
		return errors.New("this command is not for use by hand")
	}
	socket, err := strconv.Atoi(args[0])
	if err != nil {
		return err
	}
	for port := range strings.FieldsFuncSeq(args[1], func(c rune) bool { return c == ',' }) {
		if err := handOut(socket, port); err != nil {
			return err
		}
	}
	if err := handOutSources(socket); err != nil {
		return err
	}
	unix.CloseOnExec(socket)
	err = unix.Exec(args[2], args[3:], os.Environ())
	return fmt.Errorf("%s cannot be run in the sandbox (%w): add what it needs under Sandbox in Settings, or to sandbox.readable in config.yaml", args[2], err)
}

func handOut(socket int, port string) error {
	listener, err := net.Listen("tcp4", "127.0.0.1:"+port)
	if err != nil {
		return err
	}
	defer listener.Close()
	raw, err := listener.(*net.TCPListener).SyscallConn()
	if err != nil {
		return err
	}
	var unsent error
	err = raw.Control(func(number uintptr) { unsent = unix.Sendmsg(socket, []byte{0}, unix.UnixRights(int(number)), nil, 0) })
	return errors.Join(err, unsent)
}
