package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A socket stays in the network in which it was made, and nothing outside a sandbox may enter that network to make one.
// But a listener makes one for each connection, and connect(2) can dissolve a connection and leave its sockets free for
// others. So two sockets from inside are a source of any number, with no process of ours in there.
type source struct {
	mu               sync.Mutex
	listener, caller *os.File
}

var loopbacks = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}

// patience bounds a connect or an accept, which on loopback only a full backlog holds up.
var patience = unix.Timeval{Sec: 5}

// handOutSources is called inside. Each source goes with the name of the network.
func handOutSources(to int) error {
	network, err := os.Readlink("/proc/self/ns/net")
	if err != nil {
		return err
	}
	for _, loopback := range loopbacks {
		listener, caller, err := newSource(loopback)
		// The system may have no IPv6.
		if err != nil {
			continue
		}
		if err := unix.Sendmsg(to, []byte(network), unix.UnixRights(listener, caller), nil, 0); err != nil {
			return err
		}
	}
	return nil
}

// newSource leaves its sockets to be closed as this process becomes the program.
func newSource(loopback netip.Addr) (listener, caller int, _ error) {
	family := unix.AF_INET6
	if loopback.Is4() {
		family = unix.AF_INET
	}
	listener, first := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	caller, second := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	return listener, caller, errors.Join(first, second,
		unix.Bind(listener, socketAddress(netip.AddrPortFrom(loopback, 0))),
		unix.Listen(listener, unix.SOMAXCONN),
		unix.SetsockoptTimeval(listener, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &patience),
		unix.SetsockoptTimeval(listener, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &patience),
		unix.SetsockoptTimeval(caller, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &patience),
	)
}

func socketAddress(to netip.AddrPort) unix.Sockaddr {
	if to.Addr().Is4() {
		return &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())}
	}
	return &unix.SockaddrInet6{Addr: to.Addr().As16(), Port: int(to.Port())}
}

// offerSources lets Reach use those that come from a sandbox, until ctx ends.
func offerSources(ctx context.Context, from *net.UnixConn) {
	var network string
	var sources []*source
	for range loopbacks {
		name, files, err := receiveFiles(from, 2)
		if err != nil {
			break
		}
		network = name
		sources = append(sources, &source{listener: files[0], caller: files[1]})
	}
	if sources == nil {
		return
	}
	dialers.Store(network, func(to netip.AddrPort) (net.Conn, error) {
		if to.Addr().Is4() {
			return sources[0].dial(to)
		}
		return sources[len(sources)-1].dial(to)
	})
	<-ctx.Done()
	// The sockets keep the network alive, so its name is not another's before they are closed.
	dialers.Delete(network)
	for _, s := range sources {
		s.close()
	}
}

func (s *source) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listener.Close()
	s.caller.Close()
}

func (s *source) dial(to netip.AddrPort) (net.Conn, error) {
	socket, err := s.take()
	if err != nil {
		return nil, fmt.Errorf("making a socket in the sandbox: %w", err)
	}
	file := os.NewFile(uintptr(socket), "sandbox")
	defer file.Close()
	if err := errors.Join(dissolve(socket), connect(socket, socketAddress(to))); err != nil {
		return nil, fmt.Errorf("connecting to %s in the sandbox: %w", to, err)
	}
	return net.FileConn(file)
}

// take returns a new socket, which still has to be dissolved.
func (s *source) take() (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	listener, caller := int(s.listener.Fd()), int(s.caller.Fd())
	address, err := unix.Getsockname(listener)
	if err != nil {
		return 0, err
	}
	if err := errors.Join(dissolve(caller), connect(caller, address)); err != nil {
		return 0, err
	}
	for {
		socket, _, err := unix.Accept4(listener, unix.SOCK_CLOEXEC)
		if !errors.Is(err, unix.EINTR) {
			return socket, err
		}
	}
}

// connect goes on after a signal, which ends any call on a socket that has a timeout.
func connect(socket int, to unix.Sockaddr) error {
	for {
		if err := unix.Connect(socket, to); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func dissolve(socket int) error {
	nowhere := unix.RawSockaddr{Family: unix.AF_UNSPEC}
	_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(&nowhere)), unsafe.Sizeof(nowhere))
	if errno != 0 {
		return errno
	}
	// Reading the error that the reset has left clears it.
	_, err := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_ERROR)
	return err
}
