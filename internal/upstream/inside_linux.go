package upstream

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/google/nftables/expr"
	"github.com/mdlayher/netlink"
	"golang.org/x/sys/unix"

	"github.com/google/nftables"
)

const bridge = "bridge"

var loopback = [4]byte{127, 0, 0, 1}

// enterNamespace runs inside the new namespaces. It makes every IPv4 address local, and sends all TCP and DNS to the parent.
func enterNamespace(o order) error {
	if err := routeAll(); err != nil {
		return fmt.Errorf("its network cannot be set up: %w", err)
	} else if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return fmt.Errorf("its files cannot be set up: %w", err)
	}
	for _, name := range []string{"resolv.conf", "nsswitch.conf"} {
		if err := unix.Mount(filepath.Join(o.Dir, name), "/etc/"+name, "", unix.MS_BIND, ""); err != nil && !errors.Is(err, unix.ENOENT) {
			return fmt.Errorf("its %s cannot be set up: %w", name, err)
		}
	}
	for _, port := range o.Ports {
		socket, _, err := bound(unix.SOCK_STREAM, port)
		_ = send(sentListener, socket, err) // a port may be named twice
	}
	socket, port, err := bound(unix.SOCK_STREAM, 0)
	if err = errors.Join(send(sentListener, socket, err), redirect(port)); err != nil {
		return fmt.Errorf("it needs nftables NAT: %w", err)
	}
	socket, _, err = bound(unix.SOCK_DGRAM, 53)
	if err = send(sentResolver, socket, err); err != nil {
		return err
	}
	socket, err = watchResets()
	if err = errors.Join(send(sentWatcher, socket, err), unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)); err != nil || !o.Bridge {
		return err
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return err
	}
	maker := exec.Command(self)
	maker.Env, maker.ExtraFiles = []string{orderVariable + `={"Level":"` + bridge + `"}`}, []*os.File{ours}
	return send(sentOther, int(theirs.Fd()), maker.Start())
}

// serveBridge stays in the namespace, and makes a socket there each time that the parent asks.
func serveBridge(order) error {
	for family := []byte{0}; ; {
		if size, err := unix.Read(parent, family); errors.Is(err, unix.EINTR) {
			continue
		} else if size <= 0 {
			os.Exit(0)
		}
		socket, err := unix.Socket(int(family[0]), unix.SOCK_STREAM, 0)
		if send(sentOther, socket, err) != nil {
			_, _ = unix.Write(parent, []byte{sentFailure})
		}
	}
}

func bound(kind, port int) (socket, chosen int, err error) {
	if socket, err = unix.Socket(unix.AF_INET, kind|unix.SOCK_CLOEXEC, 0); err == nil {
		err = unix.Bind(socket, &unix.SockaddrInet4{Port: port, Addr: loopback})
	}
	if err == nil && kind == unix.SOCK_STREAM {
		err = unix.Listen(socket, unix.SOMAXCONN)
	}
	if name, _ := unix.Getsockname(socket); err == nil {
		chosen = name.(*unix.SockaddrInet4).Port
	}
	return socket, chosen, err
}

func routeAll() error {
	c, err := netlink.Dial(unix.NETLINK_ROUTE, nil)
	if err != nil {
		return err
	}
	defer c.Close()
	const device = 1 // loopback
	word := func(n uint32) []byte { return binary.NativeEndian.AppendUint32(nil, n) }
	ask := func(kind netlink.HeaderType, flags netlink.HeaderFlags, head []byte, attributes ...netlink.Attribute) {
		tail, _ := netlink.MarshalAttributes(attributes)
		if err == nil {
			_, err = c.Execute(netlink.Message{Header: netlink.Header{Type: kind, Flags: netlink.Request | netlink.Acknowledge | flags}, Data: append(head, tail...)})
		}
	}
	ask(unix.RTM_NEWLINK, 0, slices.Concat(word(0), word(device), word(unix.IFF_UP), word(unix.IFF_UP)))
	// With no address but loopback's, some resolvers look nothing up.
	ask(unix.RTM_NEWADDR, netlink.Create, append([]byte{unix.AF_INET, 32, 0, 0}, word(device)...), netlink.Attribute{Type: unix.IFA_LOCAL, Data: []byte{192, 0, 2, 254}})
	ask(unix.RTM_NEWROUTE, netlink.Create, []byte{unix.AF_INET, 0, 0, 0, unix.RT_TABLE_LOCAL, unix.RTPROT_BOOT, unix.RT_SCOPE_HOST, unix.RTN_LOCAL, 0, 0, 0, 0},
		netlink.Attribute{Type: unix.RTA_OIF, Data: word(device)})
	return err
}

// redirect sends all TCP that is not for 127.0.0.0/8 to a port.
func redirect(port int) error {
	// Closing this socket waits for the kernel's clean-up, so the parent gets to do that.
	c, err := nftables.New(nftables.AsLasting(), nftables.WithSockOptions(func(c *netlink.Conn) error {
		raw, err := c.SyscallConn()
		if err == nil {
			err = raw.Control(func(socket uintptr) { _ = unix.Sendmsg(parent, []byte{sentKept}, unix.UnixRights(int(socket)), nil, 0) })
		}
		return err
	}))
	if err != nil {
		return err
	}
	table := c.AddTable(&nftables.Table{Family: nftables.TableFamilyIPv4, Name: "mcprove"})
	chain := c.AddChain(&nftables.Chain{Name: "out", Table: table, Type: nftables.ChainTypeNAT, Hooknum: nftables.ChainHookOutput, Priority: nftables.ChainPriorityNATDest})
	c.AddRule(&nftables.Rule{Table: table, Chain: chain, Exprs: []expr.Any{
		&expr.Meta{Key: expr.MetaKeyL4PROTO, Register: 1}, &expr.Cmp{Op: expr.CmpOpEq, Register: 1, Data: []byte{unix.IPPROTO_TCP}},
		&expr.Payload{DestRegister: 1, Base: expr.PayloadBaseNetworkHeader, Offset: 16, Len: 1}, &expr.Cmp{Op: expr.CmpOpNeq, Register: 1, Data: []byte{127}},
		&expr.Immediate{Register: 1, Data: binary.BigEndian.AppendUint16(nil, uint16(port))}, &expr.Redir{RegisterProtoMin: 1},
	}})
	return c.Flush()
}

// watchResets returns a socket that gets the packets which refuse a connection: a reset with the sequence number 0.
func watchResets() (int, error) {
	const header, resetAndAck = 20, 0x14
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.IPPROTO_TCP)
	if err != nil {
		return 0, err
	}
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: header + 13}, {Code: unix.BPF_JMP | unix.BPF_JEQ, K: resetAndAck, Jf: 3},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: header + 4}, {Code: unix.BPF_JMP | unix.BPF_JEQ, Jf: 1},
		{Code: unix.BPF_RET, K: 64}, {Code: unix.BPF_RET},
	}
	return socket, unix.SetsockoptSockFprog(socket, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]})
}
