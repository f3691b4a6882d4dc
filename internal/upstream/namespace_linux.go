package upstream

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/sys/unix"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/proc"
	"github.com/mcprove/mcprove/internal/wire"
)

func (t *Tape) startInNamespace(c proc.Command, start func(proc.Command) (*proc.Process, error)) (*proc.Process, error) {
	services, _ := os.ReadFile("/etc/nsswitch.conf")
	services = append(regexp.MustCompile(`(?m)^hosts:.*$`).ReplaceAll(services, nil), "\nhosts: files dns\n"...)
	if err := t.front.write(map[string][]byte{"resolv.conf": []byte("nameserver 127.0.0.1\n"), "nsswitch.conf": services}); err != nil {
		return nil, err
	}
	c.Attributes = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET | unix.CLONE_NEWNS}
	if a, user, group := c.Attributes, os.Geteuid(), os.Getegid(); user != 0 {
		a.Cloneflags |= unix.CLONE_NEWUSER
		a.UidMappings, a.GidMappings = []syscall.SysProcIDMap{{ContainerID: user, HostID: user, Size: 1}}, []syscall.SysProcIDMap{{ContainerID: group, HostID: group, Size: 1}}
		a.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN, unix.CAP_NET_BIND_SERVICE, unix.CAP_NET_RAW}
	}
	names := new(resolver)
	return enclose(c, order{Level: Namespace, Dir: t.front.dir, Ports: t.loopbackPorts(), Bridge: t.Served != ""}, start, func(kind byte, socket *os.File) {
		t.hold(socket)
		switch kind {
		case sentListener:
			if listener, err := net.FileListener(socket); err == nil {
				t.acceptAll(listener, names.destination)
			}
		case sentResolver:
			if c, err := net.FilePacketConn(socket); err == nil {
				t.hold(c)
				go names.serve(c)
			}
		case sentWatcher:
			t.front.watchers = append(t.front.watchers, func() { t.reportResets(socket) })
		case sentOther:
			t.front.inside = bridged(socket)
		}
	})
}

var listening = regexp.MustCompile(`(?m)^ *\d+: \w+:(\w{4}) \w+:\w+ 0A `)

// loopbackPorts returns the ports where this machine has, or had, something for the server to call.
func (t *Tape) loopbackPorts() (ports []int) {
	for _, destination := range t.Passthrough {
		ports = append(ports, portIn(destination))
	}
	t.mu.Lock()
	for _, e := range t.entries {
		if address, err := url.Parse(e.request.url); err == nil {
			ports = append(ports, portIn(":"+wire.Port(address)))
		}
	}
	t.mu.Unlock()
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		if t.Record {
			text, _ := os.ReadFile(table)
			for _, match := range listening.FindAllSubmatch(text, -1) {
				port, _ := strconv.ParseUint(string(match[1]), 16, 16)
				ports = append(ports, int(port))
			}
		}
	}
	slices.Sort(ports)
	return slices.DeleteFunc(slices.Compact(ports), func(port int) bool { return port == portIn(t.Served) })
}

// reportResets names the loopback ports where the server has found nothing.
func (t *Tape) reportResets(socket *os.File) {
	raw, err := socket.SyscallConn()
	for packet, size := make([]byte, 64), 0; err == nil; {
		if raw.Control(func(descriptor uintptr) { size, _, err = unix.Recvfrom(int(descriptor), packet, unix.MSG_DONTWAIT) }) != nil || err != nil || size < 24 {
			return
		}
		from := netip.AddrPortFrom(netip.AddrFrom4([4]byte(packet[12:16])), binary.BigEndian.Uint16(packet[20:]))
		t.mu.Lock()
		expected := int(from.Port()) == portIn(t.Served) || !t.Record && slices.Contains(t.refused, from.String())
		if t.Record && !expected {
			t.refused = append(t.refused, from.String())
		}
		t.mu.Unlock()
		if t.Record && !expected {
			t.report(t.blocked(from.String(), "nothing listened on that port of 127.0.0.1 when the server started").Level(finding.Warn))
		} else if !expected {
			t.report(t.blocked(from.String(), "the recording has nothing for that port"))
		}
	}
}

// bridged returns a function that connects from inside a namespace, with a socket that its bridge makes.
func bridged(channel *os.File) func(string) (net.Conn, error) {
	var mu sync.Mutex
	connect := func(family byte, to unix.Sockaddr) (net.Conn, error) {
		mu.Lock()
		defer mu.Unlock()
		if _, err := channel.Write([]byte{family}); err != nil {
			return nil, err
		}
		_, socket := receive(channel)
		if socket == nil {
			return nil, net.ErrClosed
		}
		defer socket.Close()
		if err := unix.Connect(int(socket.Fd()), to); err != nil {
			return nil, err
		}
		return net.FileConn(socket)
	}
	return func(address string) (net.Conn, error) {
		c, err := connect(unix.AF_INET, &unix.SockaddrInet4{Port: portIn(address), Addr: loopback})
		if errors.Is(err, unix.ECONNREFUSED) {
			return connect(unix.AF_INET6, &unix.SockaddrInet6{Port: portIn(address), Addr: netip.IPv6Loopback().As16()})
		}
		return c, err
	}
}

// resolver gives each name an address of its own. They look like public ones, since a careful server refuses others.
type resolver struct {
	addresses, names sync.Map
}

func (r *resolver) serve(c net.PacketConn) {
	next := netip.MustParseAddr("11.128.0.1")
	for data := make([]byte, 1500); ; {
		size, from, err := c.ReadFrom(data)
		var m dnsmessage.Message
		if err != nil {
			return
		} else if m.Unpack(data[:size]) != nil || len(m.Questions) != 1 {
			continue
		}
		m.Response, m.RecursionAvailable, m.Additionals = true, true, nil
		if q := m.Questions[0]; q.Type == dnsmessage.TypeA {
			name := strings.ToLower(strings.TrimSuffix(q.Name.String(), "."))
			address, known := r.addresses.LoadOrStore(name, next)
			r.names.Store(address, name)
			if !known {
				next = next.Next()
			}
			m.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: address.(netip.Addr).As4()}}}
		}
		if answer, err := m.Pack(); err == nil {
			_, _ = c.WriteTo(answer, from)
		}
	}
}

// destination returns where a connection was going before it was redirected.
func (r *resolver) destination(c net.Conn) string {
	to := c.LocalAddr().(*net.TCPAddr).AddrPort()
	if raw, err := c.(*net.TCPConn).SyscallConn(); err == nil {
		_ = raw.Control(func(socket uintptr) {
			// This getter happens to have room for a sockaddr_in.
			if original, err := unix.GetsockoptIPv6Mreq(int(socket), unix.SOL_IP, unix.SO_ORIGINAL_DST); err == nil {
				to = netip.AddrPortFrom(netip.AddrFrom4([4]byte(original.Multiaddr[4:8])), binary.BigEndian.Uint16(original.Multiaddr[2:]))
			}
		})
	}
	if name, ok := r.names.Load(to.Addr()); ok {
		return net.JoinHostPort(name.(string), strconv.Itoa(int(to.Port())))
	}
	return to.String()
}
