package upstream

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/wire"
)

// abort breaks the connection of the request that is being served.
func abort() { panic(http.ErrAbortHandler) }

// address returns the URL that a request is for.
func address(r *http.Request) string {
	c, _ := r.Context().Value(streamKey{}).(*stream)
	if r.URL.IsAbs() || c == nil {
		r.URL.User = nil
		return r.URL.String()
	}
	scheme, usual := "http", "80"
	if c.secure {
		scheme, usual = "https", "443"
	}
	host := cmp.Or(r.Host, c.destination)
	if _, _, err := net.SplitHostPort(host); err != nil && !strings.HasSuffix(c.destination, ":"+usual) {
		host += c.destination[strings.LastIndexByte(c.destination, ':'):]
	}
	return scheme + "://" + strings.TrimSuffix(host, ":"+usual) + r.URL.RequestURI()
}

// exchange serves one of the server's requests.
func (t *Tape) exchange(w http.ResponseWriter, r *http.Request) {
	e := &entry{suite: t.rules.Suite, conceal: t.rules.Conceal, request: request{method: r.Method, url: address(r)}}
	if strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		c, _ := r.Context().Value(streamKey{}).(*stream)
		t.report(t.blocked(cmp.Or(c, &stream{destination: r.Host}).destination, "a WebSocket cannot be recorded"))
		abort()
	}
	body, err := inflate(r.Body, nil)
	if err != nil && !errors.Is(err, errTooLarge) {
		abort() // the client left
	} else if err == nil {
		e.request.message, err = decoded(r.Header, body)
	}
	if err != nil {
		t.unstorable(e, err)
	}
	e.request.learn(t.Redactor, e.request.url)
	t.state.Lock()
	e.caseID = t.caseID
	fault := t.fault
	t.total++
	t.state.Unlock()
	switch {
	case t.Record:
		t.record(w, r, e, body)
	case fault == Stall || fault == Reset:
		t.play(w, r, e, &entry{open: fault == Stall})
	case fault != 0:
		header := http.Header{"Content-Type": {"application/json"}}
		t.play(w, r, e, &entry{status: int(fault), response: message{header, []byte(`{"error":"` + http.StatusText(int(fault)) + `"}`)}})
	default:
		t.play(w, r, e, t.lookUp(e))
	}
}

func (t *Tape) unstorable(e *entry, err error) {
	t.report(finding.New("RECORDING_FAILED", "a body of %s %s cannot be recorded: %v", e.request.method, maskURL(t.Redactor, e.request.url), err).
		Try("let that host through with --passthrough HOST:PORT"))
	abort()
}

func (t *Tape) note(e *entry, status int) {
	const most = 50
	call := report.APICall{Method: e.request.method, URL: finding.Clip(maskURL(t.Redactor, e.request.url), 300), Status: status}
	t.state.Lock()
	defer t.state.Unlock()
	if len(t.calls) < most {
		t.calls = append(t.calls, call)
	}
}

// lookUp returns the entry that answers a request. For a miss that is a broken connection.
func (t *Tape) lookUp(asked *entry) *entry {
	key := asked.request.masked(t.Redactor, t.rules.Conceal).key(t.rules)
	t.state.Lock()
	if t.index == nil {
		t.index = newIndex(t.entries, t.rules, t.Redactor)
	}
	var found *entry
	if g := t.index.find(key); g != nil {
		if found = t.index.take(g, asked.owner(), "\x00"+asked.caseID, asked.suite+"\x00"); found == nil && t.Reusable {
			found = g.all[len(g.all)-1]
		}
	}
	t.state.Unlock()
	if found == nil {
		t.report(t.index.miss(key))
	}
	return cmp.Or(found, &entry{})
}

func (t *Tape) play(w http.ResponseWriter, r *http.Request, asked, e *entry) {
	t.note(asked, e.status)
	if e.status != 0 {
		m, _ := decoded(e.response.header, nil)
		maps.Copy(w.Header(), m.header)
		body := e.response.body
		w.Header().Del("Content-Encoding")
		if m.header.Get("Content-Encoding") == "gzip" && acceptsGzip(r) && len(body) > 0 && !e.open {
			body = gzipped(body)
			w.Header().Set("Content-Encoding", "gzip")
		}
		w.Header()["Content-Type"] = m.header["Content-Type"] // none is made up
		w.WriteHeader(e.status)
		_, _ = w.Write(body)
		if !e.open && e.failure == "" {
			return
		}
		_ = http.NewResponseController(w).Flush()
	}
	if e.open {
		<-r.Context().Done()
	}
	abort()
}

func acceptsGzip(r *http.Request) bool {
	return strings.Contains(r.Header.Get("Accept-Encoding"), "gzip")
}

// record makes the request, and passes the response on as it comes.
func (t *Tape) record(w http.ResponseWriter, r *http.Request, e *entry, body []byte) {
	t.mu.Lock()
	if !t.Discard {
		t.entries = append(t.entries, e)
	}
	t.mu.Unlock()
	response, err := t.forward(r, e.request.url, body)
	if err != nil {
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
			t.report(finding.New("UPSTREAM_UNTRUSTED", "the certificate of %s is not trusted: %v", r.Host, err).Try("name its authority's certificate in SSL_CERT_FILE"))
		}
		t.note(e, 0)
		e.end(r.Context(), err)
		abort()
	}
	defer response.Body.Close()
	t.note(e, response.StatusCode)
	maps.Copy(w.Header(), response.Header)
	w.Header()["Content-Type"] = response.Header["Content-Type"]
	w.WriteHeader(response.StatusCode)
	var kept bytes.Buffer
	control := http.NewResponseController(w)
	chunk := make([]byte, 32<<10)
	for _ = control.Flush(); err == nil && kept.Len() <= wire.DefaultMaxMessage; {
		var size int
		size, err = response.Body.Read(chunk)
		kept.Write(chunk[:size])
		_, _ = w.Write(chunk[:size])
		if err == nil { // the last of it goes out once its secrets are known
			_ = control.Flush()
		}
	}
	var problem error
	e.response, problem = decoded(response.Header, kept.Bytes())
	if err == nil {
		e.response.body, problem = nil, errTooLarge
	}
	e.status = response.StatusCode
	e.response.learn(t.Redactor, response.Header.Get("Location"))
	if problem != nil && (err == nil || errors.Is(err, io.EOF)) {
		e.failure = problem.Error()
		t.unstorable(e, problem)
	} else if !errors.Is(err, io.EOF) {
		e.end(r.Context(), err)
		abort()
	}
}

// end notes why an exchange did not finish, without the addresses and ports that differ each time.
func (e *entry) end(ctx context.Context, err error) {
	if e.open = ctx.Err() != nil; !e.open {
		parts := strings.Split(err.Error(), ": ")
		e.failure = parts[len(parts)-1]
	}
}

func (t *Tape) forward(r *http.Request, address string, body []byte) (*http.Response, error) {
	out, err := http.NewRequestWithContext(r.Context(), r.Method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	out.Header = http.Header{"User-Agent": nil}
	for name, values := range r.Header {
		if !slices.Contains(fleeting, name) && name != "Accept-Encoding" && name != "Upgrade" && name != "Http2-Settings" {
			out.Header[name] = values
		}
	}
	if acceptsGzip(r) { // no encoding is offered that we could not search for secrets
		out.Header.Set("Accept-Encoding", "gzip")
	}
	return t.transport.RoundTrip(out)
}
