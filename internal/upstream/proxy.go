package upstream

import (
	_ "embed"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/mcprove/mcprove/internal/proc"
	"github.com/mcprove/mcprove/internal/wire"
)

var (
	//go:embed shims/preload.cjs
	nodeShim []byte
	//go:embed shims/sitecustomize.py
	pythonShim []byte
)

func portOf(address net.Addr) int { return address.(*net.TCPAddr).Port }

// useProxy points a command at the proxy, and at the shims for the clients that ignore one.
func (t *Tape) useProxy(c *proc.Command) error {
	f := &t.front
	if f.proxy == 0 {
		if err := t.listen(); err != nil {
			return err
		}
	}
	address := fmt.Sprint("http://127.0.0.1:", f.proxy)
	c.Env = append(c.Env, "HTTP_PROXY="+address, "HTTPS_PROXY="+address, "http_proxy="+address, "https_proxy="+address, "NO_PROXY=", "no_proxy=",
		fmt.Sprintf("MCPROVE_PORTS=%d,%d", f.proxy, f.direct))
	extend(c, "NODE_OPTIONS", " ", "--require "+strconv.Quote(filepath.Join(f.dir, "preload.cjs")))
	extend(c, "PYTHONPATH", string(os.PathListSeparator), f.dir)
	extend(c, "JAVA_TOOL_OPTIONS", " ", fmt.Sprintf("-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=%d -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=%[1]d -Dhttp.nonProxyHosts=", f.proxy))
	return nil
}

// listen opens the proxy's port, and the one that shims connect to. A shim says where such a connection was meant to go
// in a CONNECT to the proxy, with its Source-Port.
func (t *Tape) listen() error {
	proxy, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	var announced sync.Map
	mailbox := func(port string) chan string {
		box, _ := announced.LoadOrStore(port, make(chan string, 1))
		return box.(chan string)
	}
	t.serve(proxy, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			t.proxied(w, r)
			return
		}
		c, buffered, err := http.NewResponseController(w).Hijack()
		if source := r.Header.Get("Source-Port"); err == nil && source == "" {
			_, _ = io.WriteString(c, "HTTP/1.1 200 OK\r\n\r\n")
			go t.admit(&stream{Conn: c, reader: buffered.Reader, destination: r.RequestURI})
		} else if err == nil {
			select {
			case mailbox(source) <- r.RequestURI:
			default:
			}
			_ = c.Close()
		}
	})
	direct, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	t.acceptAll(direct, func(c net.Conn) string {
		source := strconv.Itoa(portOf(c.RemoteAddr()))
		defer announced.Delete(source)
		select {
		case destination := <-mailbox(source):
			return destination
		case <-time.After(10 * time.Second):
		case <-t.ctx.Done():
		}
		return "unknown:0"
	})
	t.front.proxy, t.front.direct = portOf(proxy.Addr()), portOf(direct.Addr())
	return t.front.write(map[string][]byte{"preload.cjs": nodeShim, "sitecustomize.py": pythonShim})
}

// proxied serves a plain request to the proxy.
func (t *Tape) proxied(w http.ResponseWriter, r *http.Request) {
	if t.through[net.JoinHostPort(r.URL.Hostname(), wire.Port(r.URL))] == "" {
		t.exchange(w, r)
		return
	}
	(&httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, ErrorLog: log.New(io.Discard, "", 0)}).ServeHTTP(w, r)
}
