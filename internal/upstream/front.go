package upstream

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/proc"
)

// front is what stands between a tape and the server's processes.
type front struct {
	sync.Mutex
	level     string
	authority *authority
	// dir holds the files that the processes read: certificates and shims.
	dir     string
	streams chan net.Conn
	// proxy and direct are the ports of the levels below the namespace.
	proxy, direct int
	// inside, if set, connects from within the last namespace, and watchers report what was refused in each.
	inside   func(address string) (net.Conn, error)
	watchers []func()
}

func (f *front) settle() {
	f.Lock()
	watchers := f.watchers
	f.Unlock()
	for _, watch := range watchers {
		watch()
	}
}

func (f *front) close() {
	f.Lock()
	defer f.Unlock()
	if f.dir != "" {
		_ = os.RemoveAll(f.dir)
	}
}

// unavailable says that a level of isolation cannot be set up here.
type unavailable struct{ error }

// Start starts a command behind the best level of isolation that works.
func (t *Tape) Start(c proc.Command, start func(proc.Command) (*proc.Process, error)) (*proc.Process, error) {
	if slices.Contains([]string{"docker", "podman", "ssh"}, program(c)) {
		return nil, finding.New("SESSION_UNSUPPORTED", "a server that %s starts runs outside our reach, so its calls cannot be captured", program(c)).
			Try("start the server directly, or run mcprove where it runs")
	}
	t.front.Lock()
	defer t.front.Unlock()
	if err := t.prepare(); err != nil {
		return nil, err
	}
	t.mu.Lock()
	levels := t.levels
	t.mu.Unlock()
	var reasons []string
	for i, level := range levels {
		if level == Proxy && !t.Record && !t.AllowUnsealed {
			return nil, finding.New("SESSION_UNSEALED", "with the proxy alone, a client that ignores it would reach the network during the replay").
				Quote(reasons...).Try("accept that with --allow-unsealed, or replay on Linux")
		}
		process, err := t.startAt(level, c, start)
		if _, next := errors.AsType[unavailable](err); !next {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.front.level, t.levels = level, levels[i:]
			return process, err
		}
		reasons = append(reasons, level+": "+err.Error())
	}
	return nil, finding.New("SESSION_UNSUPPORTED", "that isolation cannot be set up here").Quote(reasons...).Try("drop --isolation, to get the best level that works")
}

func program(c proc.Command) string {
	return strings.TrimSuffix(filepath.Base(c.Name), filepath.Ext(c.Name))
}

// LauncherAdvice says what to do if a command is a package launcher that did not start, or returns "".
func LauncherAdvice(command string) string {
	if !slices.Contains(strings.Fields("npx npm pnpm bunx yarn uvx uv pipx go"), program(proc.Command{Name: command})) {
		return ""
	}
	return "a launcher is kept offline in a session: run it once without one, so that it has the package, or install the server and start it directly"
}

func (t *Tape) startAt(level string, c proc.Command, start func(proc.Command) (*proc.Process, error)) (*proc.Process, error) {
	if c.Env == nil {
		c.Env = os.Environ()
	}
	c.Env = slices.DeleteFunc(slices.Clone(c.Env), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToLower(entry), "=")
		return slices.Contains([]string{"http_proxy", "https_proxy", "all_proxy", "no_proxy"}, name)
	})
	trusted := filepath.Join(t.front.dir, "trusted.pem")
	for _, name := range strings.Fields("SSL_CERT_FILE NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE DENO_CERT AWS_CA_BUNDLE") {
		c.Env = append(c.Env, name+"="+trusted)
	}
	c.Env = append(c.Env, "npm_config_offline=true", "npm_config_update_notifier=false", "UV_OFFLINE=1", "GOPROXY=off")
	extend(&c, "JAVA_TOOL_OPTIONS", " ", `"-Djavax.net.ssl.trustStore=`+filepath.Join(t.front.dir, "trusted.jks")+`"`)
	if level == Namespace {
		return t.startInNamespace(c, start)
	} else if err := t.useProxy(&c); err != nil {
		return nil, err
	} else if level == Fence {
		return t.startInFence(c, start)
	}
	return start(c)
}

// extend puts a value before the one that a variable has.
func extend(c *proc.Command, name, separator, value string) {
	old := ""
	for _, entry := range c.Env {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			old = rest
		}
	}
	c.Env = append(c.Env, name+"="+strings.TrimSuffix(value+separator+old, separator))
}

// prepare makes what every level needs, once.
func (t *Tape) prepare() (err error) {
	f := &t.front
	if f.dir != "" {
		return nil
	} else if f.authority, err = newAuthority(); err != nil {
		return err
	} else if f.dir, err = os.MkdirTemp("", "mcprove-session-"); err != nil {
		return err
	}
	trusted := f.authority.pem()
	if t.Passthrough != nil { // what is let through has a certificate of its own
		for _, bundle := range []string{cmp.Or(os.Getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt"), "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem", os.Getenv("NODE_EXTRA_CA_CERTS")} {
			more, _ := os.ReadFile(bundle)
			trusted = append(append(trusted, '\n'), more...)
		}
	}
	f.streams = make(chan net.Conn)
	t.serve(queue{t.ctx, f.streams}, t.exchange)
	return f.write(map[string][]byte{"trusted.pem": trusted, "trusted.jks": f.authority.javaStore()})
}

func (f *front) write(files map[string][]byte) (err error) {
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(f.dir, name), content, 0o600))
	}
	return err
}

// Dial connects to the server's own port, wherever it runs, and to anything else as usual.
func (t *Tape) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	t.front.Lock()
	inside := t.front.inside
	t.front.Unlock()
	if inside != nil && address == t.Served {
		return inside(address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}
