package upstream

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"regexp"
	"time"

	"github.com/mcprove/mcprove/internal/finding"
)

// stream is a connection from the server, with the HOST:PORT that it was meant for.
type stream struct {
	net.Conn
	reader      *bufio.Reader
	destination string
	secure      bool
}

type streamKey struct{}

func (s *stream) Read(data []byte) (int, error) { return s.reader.Read(data) }

// queue is a listener whose connections we hand to it.
type queue struct {
	ctx     context.Context
	streams chan net.Conn
}

func (q queue) Close() error   { return nil }
func (q queue) Addr() net.Addr { return &net.TCPAddr{} }

func (q queue) Accept() (net.Conn, error) {
	select {
	case c := <-q.streams:
		return c, nil
	case <-q.ctx.Done():
		return nil, net.ErrClosed
	}
}

// serve runs a handler on a listener until the tape is closed.
func (t *Tape) serve(listener net.Listener, handler http.HandlerFunc) {
	server := &http.Server{
		ErrorLog: log.New(io.Discard, "", 0), BaseContext: func(net.Listener) context.Context { return t.ctx }, Protocols: new(http.Protocols),
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			s, _ := c.(*stream)
			return context.WithValue(ctx, streamKey{}, s)
		},
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if t.enter() {
				defer t.working.Done()
				handler(w, r)
			}
		}),
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true) // TLS has been taken off by then
	t.hold(server)
	go server.Serve(listener) //nolint:errcheck // it ends when the tape is closed
}

// enter counts a piece of work that Close waits for, unless it is too late for that.
func (t *Tape) enter() bool {
	t.front.Lock()
	defer t.front.Unlock()
	if t.ctx.Err() == nil {
		t.working.Add(1)
		return true
	}
	return false
}

// acceptAll takes the connections of a listener, and asks where each was meant to go.
func (t *Tape) acceptAll(listener net.Listener, destination func(net.Conn) string) {
	t.hold(listener)
	go func() {
		for c, err := listener.Accept(); err == nil; c, err = listener.Accept() {
			go func() { t.admit(&stream{Conn: c, reader: bufio.NewReader(c), destination: destination(c)}) }()
		}
	}()
}

var requestLine = regexp.MustCompile(`^[A-Z-]{3,12} (/|\*|https?:)`)

// admit lets a connection through, hands it to the HTTP server, or refuses it.
func (t *Tape) admit(s *stream) {
	release := t.hold(s.Conn)
	defer release()
	if through := t.through[s.destination]; through != "" {
		t.relay(s, through)
		return
	}
	why := ""
	switch head, err := s.peek(); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		why = "it waits for the other side to speak first, so it is not HTTP"
	case err != nil:
	case head[0] == 0x16 && !s.secure:
		if inner := t.decrypt(s); inner != nil {
			t.admit(inner)
			return
		}
	case !requestLine.Match(head):
		why = "it is not HTTP"
	default:
		select {
		case t.front.streams <- s:
			return
		case <-t.ctx.Done():
		}
	}
	if why != "" {
		t.report(t.blocked(s.destination, why))
	}
	_ = s.Close()
}

// peek returns the first bytes. A client may open TLS ahead of need, but a silent plain connection waits for a greeting.
func (s *stream) peek() ([]byte, error) {
	if !s.secure {
		_ = s.SetReadDeadline(time.Now().Add(3 * time.Second))
		defer s.SetReadDeadline(time.Time{}) //nolint:errcheck // a closed connection fails at its next read
	}
	if _, err := s.reader.Peek(1); err != nil {
		return nil, err
	}
	return s.reader.Peek(s.reader.Buffered())
}

func (t *Tape) decrypt(s *stream) *stream {
	host, _, _ := net.SplitHostPort(s.destination)
	c := tls.Server(s, &tls.Config{NextProtos: []string{"http/1.1", "h2"}, GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		return t.front.authority.certificate(cmp.Or(hello.ServerName, host))
	}})
	if err := c.HandshakeContext(t.ctx); err != nil {
		if t.ctx.Err() == nil {
			f := t.blocked(s.destination, "the TLS handshake with the recorder failed ("+err.Error()+"), as it does when a client has trust roots of its own")
			t.report(f.Try("have the client trust SSL_CERT_FILE; or, %s", f.Hint))
		}
		return nil
	}
	return &stream{c, bufio.NewReader(c), s.destination, true}
}

func (t *Tape) relay(s *stream, destination string) {
	defer s.Close()
	out, err := new(net.Dialer).DialContext(t.ctx, "tcp", destination)
	if err != nil {
		t.report(finding.New("PASSTHROUGH_FAILED", "%s is let through, but cannot be reached: %v", destination, err).Level(finding.Warn).Try("check that it runs"))
		return
	}
	defer out.Close()
	defer t.hold(out)()
	go func() {
		_, _ = io.Copy(out, s.reader)
		_ = out.(*net.TCPConn).CloseWrite()
	}()
	_, _ = io.Copy(s.Conn, out)
}
