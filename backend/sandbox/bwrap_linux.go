package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"switchboard/internal/fault"
)

const program = BinFolder + "/switchboard"

// launch is a command line of bubblewrap that is being put together.
type launch struct {
	args  []string
	files []*os.File
	// last has what follows all the mounts.
	last []string
}

func (l *launch) add(args ...string) { l.args = append(l.args, args...) }

// pass hands a file on, and returns the number that it has there.
func (l *launch) pass(file *os.File) string {
	l.files = append(l.files, file)
	return strconv.Itoa(2 + len(l.files))
}

// Enclose is a proc.Enclosure. The command's folder has to be in the sandbox.
func (s Spec) Enclose(cmd *exec.Cmd) (release func(), _ error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, fault.Unsupported.Errorf("bubblewrap is not installed: install it, as with `apt install bubblewrap`")
	}
	l := &launch{files: cmd.ExtraFiles}
	var ours *net.UnixConn
	err = l.describe(s)
	if err == nil {
		ours, err = l.enter(s, cmd)
	}
	if err != nil {
		for _, file := range l.files[len(cmd.ExtraFiles):] {
			file.Close()
		}
		return nil, err
	}
	cmd.Path = bwrap
	cmd.Args = append([]string{bwrap}, l.args...)
	cmd.ExtraFiles = l.files
	return s.serve(ours), nil
}

func (l *launch) describe(s Spec) error {
	l.add("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
	if s.NotAsRoot && os.Getuid() == 0 {
		l.add("--unshare-user", "--uid", "1000", "--gid", "1000")
	}
	for _, folder := range systemFolders {
		l.add("--ro-bind-try", folder, folder)
	}
	l.add("--dev", "/dev", "--proc", "/proc", "--ro-bind", "/proc/sys", "/proc/sys", "--tmpfs", "/tmp", "--tmpfs", "/var/tmp")
	// After an upgrade in place, this is the new program. Its way in stays the same.
	self, err := os.Executable()
	if err != nil {
		return err
	}
	l.add("--ro-bind", self, program)
	mounts := slices.Clone(s.Mounts)
	for _, secret := range systemSecrets {
		mounts = append(mounts, Mount{Target: secret, Access: Hidden})
	}
	for _, m := range inOrder(mounts) {
		if err := l.mount(m); err != nil {
			return fmt.Errorf("%s cannot be put in the sandbox: %w", m.Target, err)
		}
	}
	// A write to a folder that only leads to a mount would seem to work, and be lost.
	l.add("--remount-ro", "/")
	l.add(l.last...)
	return nil
}

func (l *launch) mount(m Mount) error {
	switch m.Access {
	case Hidden:
		return l.hide(m.Target, "0111")
	case Sealed:
		return l.hide(m.Target, "0000")
	}
	// A sandbox that is running could swap a source for a link, so bubblewrap gets the file that was checked.
	source, err := os.OpenFile(m.Source, unix.O_PATH, 0)
	if err != nil {
		return err
	}
	number := l.pass(source)
	opened, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(int(source.Fd())))
	if err != nil || opened != m.Source {
		return errors.Join(err, errors.New("it has become a link"))
	}
	option := "--ro-bind-fd"
	if m.Access == Writable {
		option = "--bind-fd"
	}
	l.add(option, number, m.Target)
	return nil
}

func (l *launch) hide(path, folderMode string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist), errors.Is(err, os.ErrPermission):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		l.add("--perms", folderMode, "--tmpfs", path)
		l.last = append(l.last, "--remount-ro", path)
		return nil
	}
	empty, err := os.Open(os.DevNull)
	if err == nil {
		l.add("--perms", "0000", "--ro-bind-data", l.pass(empty), path)
	}
	return err
}

// enter ends the command line with the program, and returns the socket over which the listeners will come.
func (l *launch) enter(s Spec, cmd *exec.Cmd) (*net.UnixConn, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	var ports []string
	for _, port := range s.Ports {
		ports = append(ports, strconv.Itoa(port))
	}
	theirs := l.pass(os.NewFile(uintptr(pair[1]), "sandbox"))
	l.add("--chdir", cmd.Dir, "--", program, enterCommand, theirs, strings.Join(ports, ","), cmd.Path)
	l.add(cmd.Args...)
	file := os.NewFile(uintptr(pair[0]), "sandbox")
	defer file.Close()
	ours, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return ours.(*net.UnixConn), nil
}

// serve takes the listeners that are made inside, and has them served until release is called.
func (s Spec) serve(from *net.UnixConn) (release func()) {
	ctx, cancel := context.WithCancel(context.Background())
	context.AfterFunc(ctx, func() { from.Close() })
	var serving sync.WaitGroup
	serving.Go(func() {
		for _, port := range s.Ports {
			listener, err := receiveListener(from)
			// The sandbox has not come about, and its program says why.
			if err != nil {
				return
			}
			context.AfterFunc(ctx, func() { listener.Close() })
			serving.Go(func() { s.Serve(ctx, port, listener) })
		}
		offerSources(ctx, from)
	})
	return func() {
		cancel()
		serving.Wait()
	}
}

func receiveListener(from *net.UnixConn) (net.Listener, error) {
	_, files, err := receiveFiles(from, 1)
	if err != nil {
		return nil, err
	}
	defer files[0].Close()
	return net.FileListener(files[0])
}

// receiveFiles reads one message, which has a short text and a number of files.
func receiveFiles(from *net.UnixConn, count int) (string, []*os.File, error) {
	text, control := make([]byte, 64), make([]byte, unix.CmsgSpace(4*count))
	length, size, _, _, err := from.ReadMsgUnix(text, control)
	if err != nil {
		return "", nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) != 1 {
		return "", nil, errors.New("no socket came")
	}
	numbers, err := unix.ParseUnixRights(&messages[0])
	if err != nil || len(numbers) != count {
		return "", nil, errors.New("the wrong number of sockets came")
	}
	var files []*os.File
	for _, number := range numbers {
		files = append(files, os.NewFile(uintptr(number), "sandbox"))
	}
	return string(text[:length]), files, nil
}
