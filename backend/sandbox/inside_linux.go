package sandbox

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// The commands that Switchboard's program has only inside a sandbox.
const (
	enterCommand = "sandbox-enter"
	probeCommand = "sandbox-probe"
)

// Whichever program links this package takes those commands before it does anything else, which keeps a start quick.
func init() {
	if len(os.Args) < 2 {
		return
	}
	if self, _ := os.Executable(); self != program {
		return
	}
	var err error
	switch args := os.Args[2:]; os.Args[1] {
	case enterCommand:
		err = enter(args)
	case probeCommand:
		err = probe(args)
	case OutsideCommand:
		os.Exit(runOutside(args))
	default:
		err = errors.New("in the sandbox, the only command is `switchboard outside COMMAND`")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "switchboard:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// enter listens on the sandbox's loopback, hands the listeners out, and becomes the program.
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
	unix.CloseOnExec(socket)
	err = unix.Exec(args[2], args[3:], os.Environ())
	return fmt.Errorf("%s cannot be run in the sandbox (%w): add what it needs to sandbox.readable in config.yaml", args[2], err)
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

// runOutside has the gate run a command, prints what that said, and returns its exit status.
func runOutside(args []string) int {
	// The proxy's variables must not apply to the proxy's own address.
	client := http.Client{Transport: &http.Transport{}}
	address := fmt.Sprintf("http://127.0.0.1:%d%s", GatePort, outsidePath)
	answer, err := client.Post(address, "text/plain", strings.NewReader(OutsideLine(args)))
	if err != nil {
		fmt.Fprintln(os.Stderr, "Switchboard cannot be reached. If you have a sandbox of your own, ask to run this outside that one:", err)
		return 1
	}
	defer answer.Body.Close()
	_, unread := io.Copy(os.Stdout, answer.Body)
	status, err := strconv.Atoi(answer.Header.Get(statusHeader))
	if unread != nil || err != nil {
		return 1
	}
	return status
}
