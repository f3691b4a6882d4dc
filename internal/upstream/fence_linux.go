package upstream

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/mcprove/mcprove/internal/proc"
)

func (t *Tape) startInFence(c proc.Command, start func(proc.Command) (*proc.Process, error)) (*proc.Process, error) {
	ports := []int{t.front.proxy, t.front.direct}
	for _, destination := range t.Passthrough {
		// The fence knows ports only, and opening these two would open the whole web.
		if port := portIn(destination); port != 80 && port != 443 {
			ports = append(ports, port)
		}
	}
	return enclose(c, order{Level: Fence, Ports: ports}, start, nil)
}

// enterFence lets this thread and its children connect only to the given TCP ports, and open no other kind of IP socket.
func enterFence(o order) error {
	const landlockRuleNetPort = 2
	handled := unix.LandlockRulesetAttr{Handled_access_net: unix.LANDLOCK_ACCESS_NET_CONNECT_TCP}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	for i := 0; errno == 0 && i < len(o.Ports); i++ {
		rule := [2]uint64{unix.LANDLOCK_ACCESS_NET_CONNECT_TCP, uint64(o.Ports[i])}
		_, _, errno = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, landlockRuleNetPort, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	} else if errno == 0 {
		_, _, errno = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
	}
	if errno != 0 {
		return fmt.Errorf("it needs Landlock's network rules, from Linux 6.7: %w", errno)
	}
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	jump := func(value uint32, equal, other uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: equal, Jf: other}
	}
	const call, family, kind, protocol = 0, 16, 24, 32 // offsets in seccomp_data, on a little-endian machine
	filter := []unix.SockFilter{
		load(call), jump(unix.SYS_SOCKET, 0, 10),
		load(family), jump(unix.AF_INET, 1, 0), jump(unix.AF_INET6, 0, 7),
		load(kind), {Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: 0xf}, jump(unix.SOCK_STREAM, 0, 3),
		load(protocol), jump(0, 2, 0), jump(unix.IPPROTO_TCP, 1, 0),
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPROTONOSUPPORT)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno = unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errors.New("it needs seccomp: " + errno.Error())
	}
	return nil
}
