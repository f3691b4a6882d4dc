package upstream

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"

	"github.com/go-json-experiment/json"
	"golang.org/x/sys/unix"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/proc"
)

// A server is enclosed by a copy of this program, which finds its order in a variable, sets the level up,
// sends the sockets that it opened over descriptor 3, and then becomes the server.
const (
	orderVariable = "MCPROVE_ENCLOSE"
	self          = "/proc/self/exe"
	parent        = 3
)

type order struct {
	// Level is Namespace, Fence or bridge.
	Level string
	Dir   string
	// Ports are those to listen on in a namespace, or to leave open in a fence.
	Ports  []int
	Bridge bool
}

// The first byte of a message to the parent says what it is.
const (
	sentFailure, sentErrno                             = 'E', 'X'
	sentListener, sentResolver, sentWatcher, sentOther = 'L', 'D', 'R', 'B'
	sentKept                                           = 'K'
)

// This runs before main, so that it works in a test binary too, on the one thread that exec keeps.
func init() {
	text := os.Getenv(orderVariable)
	if text == "" {
		return
	}
	runtime.LockOSThread()
	unix.CloseOnExec(parent)
	var o order
	err := errors.Join(os.Unsetenv(orderVariable), json.Unmarshal([]byte(text), &o))
	if setUp := map[string]func(order) error{Namespace: enterNamespace, Fence: enterFence, bridge: serveBridge}[o.Level]; err == nil && setUp != nil {
		err = setUp(o)
	}
	if err != nil {
		_, _ = unix.Write(parent, fmt.Appendf(nil, "%c%v", sentFailure, err))
	} else if errno, ok := errors.AsType[syscall.Errno](syscall.Exec(os.Args[1], os.Args[2:], os.Environ())); ok {
		_, _ = unix.Write(parent, fmt.Appendf(nil, "%c%d", sentErrno, errno))
	}
	os.Exit(127)
}

// send hands a socket to the parent.
func send(kind byte, socket int, err error) error {
	if err != nil {
		return err
	}
	return errors.Join(unix.Sendmsg(parent, []byte{kind}, unix.UnixRights(socket), nil, 0), unix.Close(socket))
}

// receive returns the next message, which is empty at the end, and its socket if it has one.
func receive(channel *os.File) (message []byte, socket *os.File) {
	data, control := make([]byte, 1024), make([]byte, unix.CmsgSpace(4))
	size, controlSize, _, _, err := unix.Recvmsg(int(channel.Fd()), data, control, unix.MSG_CMSG_CLOEXEC)
	if errors.Is(err, unix.EINTR) {
		return receive(channel)
	}
	if parts, _ := unix.ParseSocketControlMessage(control[:max(0, controlSize)]); len(parts) == 1 {
		if descriptors, _ := unix.ParseUnixRights(&parts[0]); len(descriptors) == 1 {
			socket = os.NewFile(uintptr(descriptors[0]), "socket")
		}
	}
	return data[:max(0, size)], socket
}

func socketPair() (ours, theirs *os.File, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(pair[0]), "channel"), os.NewFile(uintptr(pair[1]), "channel"), nil
}

// enclose starts a command under an order, and gives each socket that comes to a function.
func enclose(c proc.Command, o order, start func(proc.Command) (*proc.Process, error), take func(kind byte, socket *os.File)) (*proc.Process, error) {
	found := exec.Command(c.Name)
	if _, err := os.Stat(c.Dir); found.Err != nil || c.Dir != "" && err != nil {
		return nil, cmp.Or(found.Err, err)
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer ours.Close()
	c.Name, c.Args, c.Files = self, append([]string{found.Path, c.Name}, c.Args...), []*os.File{theirs}
	c.Env = append(c.Env, orderVariable+"="+string(document.Encode(o)))
	process, err := start(c)
	_ = theirs.Close()
	if err != nil {
		return nil, unavailable{document.Reason(err)}
	}
	for message, socket := receive(ours); len(message) > 0; message, socket = receive(ours) {
		switch errno, _ := strconv.Atoi(string(message[1:])); {
		case message[0] == sentFailure:
			err = unavailable{errors.New(string(message[1:]))}
		case message[0] == sentErrno:
			err = &fs.PathError{Op: "exec", Path: found.Path, Err: syscall.Errno(errno)}
		case socket != nil:
			take(message[0], socket)
		}
	}
	if err != nil {
		process.Terminate()
		_ = process.Stdout.Close()
		return nil, err
	}
	return process, nil
}

func portIn(destination string) int {
	_, text, _ := net.SplitHostPort(destination)
	port, _ := strconv.Atoi(text)
	return port
}
