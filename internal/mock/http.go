package mock

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/wire"
)

// web serves a mock over HTTP.
type web struct {
	*Server
	guard    sync.Mutex
	sessions map[string]*webSession
	// order holds the ids oldest first, since clients often leave without ending their session.
	order []string
}

const maxSessions = 10000

type webSession struct {
	*session
	// outbox holds what waits for the session's GET stream. What does not fit is dropped.
	outbox chan []byte
}

// Handler serves Streamable HTTP at /mcp and HTTP+SSE at /sse.
func (s *Server) Handler() http.Handler {
	h := &web{Server: s, sessions: map[string]*webSession{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /mcp", h.post)
	mux.HandleFunc("GET /mcp", h.get)
	mux.HandleFunc("DELETE /mcp", h.delete)
	mux.HandleFunc("GET /sse", h.openSSE)
	mux.HandleFunc("POST /sse/{session}", h.postSSE)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if h.admit(w, r) {
			mux.ServeHTTP(w, r)
		}
	})
}

// admit keeps out web pages of other origins, and clients without the token if one is required.
func (h *web) admit(w http.ResponseWriter, r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	origin, err := url.Parse(r.Header.Get("Origin"))
	if err != nil || r.Header.Get("Origin") != "" && !wire.IsLoopback(origin.Hostname()) || local != nil && local.IP.IsLoopback() && !wire.IsLoopback(host) && net.ParseIP(host) == nil {
		http.Error(w, "Forbidden: only pages and names of this machine are served", http.StatusForbidden)
		return false
	}
	if origin.Host != "" {
		w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
		w.Header().Set("Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate")
		if r.Method == http.MethodOptions {
			w.Header().Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
			w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
			w.WriteHeader(http.StatusNoContent)
			return false
		}
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if want := h.current().BearerToken; want != "" && (!strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(want)) != 1) {
		w.Header().Set("WWW-Authenticate", `Bearer realm="mock", error="invalid_token"`)
		http.Error(w, "Unauthorized", http.StatusUnauthorized)
		return false
	}
	return true
}

func (h *web) newWebSession() *webSession {
	c := &webSession{outbox: make(chan []byte, 256)}
	c.session = h.newSession(func(message []byte) {
		select {
		case c.outbox <- message:
		default:
		}
	})
	return c
}

func (h *web) register(c *webSession) (id string) {
	h.guard.Lock()
	defer h.guard.Unlock()
	id = rand.Text()
	if h.sessions[id], h.order = c, append(h.order, id); len(h.order) > maxSessions {
		if oldest := h.sessions[h.order[0]]; oldest != nil {
			oldest.close()
		}
		delete(h.sessions, h.order[0])
		h.order = h.order[1:]
	}
	return id
}

// find returns a session, or answers that there is none.
func (h *web) find(w http.ResponseWriter, id string) *webSession {
	h.guard.Lock()
	c := h.sessions[id]
	h.guard.Unlock()
	if id == "" {
		writeJSON(w, malformed(nil, wire.InvalidRequest, "Invalid request: send initialize first, then its Mcp-Session-Id with each request").ending)
	} else if c == nil || c.open.Err() != nil {
		http.Error(w, "No such session", http.StatusNotFound)
		return nil
	}
	return c
}

func writeJSON(w http.ResponseWriter, end ending) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(max(end.status, http.StatusOK))
	_, _ = w.Write(end.reply)
}

func readMessage(w http.ResponseWriter, r *http.Request) (document.Node, bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, wire.DefaultMaxMessage))
	if err != nil {
		writeJSON(w, ending{reply: tooLarge.reply, status: http.StatusRequestEntityTooLarge})
		return document.Node{}, false
	}
	whole, refusal := parse(body)
	if refusal != nil {
		writeJSON(w, refusal.ending)
	}
	return whole, refusal == nil
}

// stream is a response that becomes an event stream when the first event is sent.
type stream struct {
	mu            sync.Mutex
	w             http.ResponseWriter
	started, over bool
}

func (s *stream) send(name string, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.over {
		return
	} else if !s.started {
		s.started = true
		s.w.Header().Set("Content-Type", "text/event-stream")
		s.w.Header().Set("Cache-Control", "no-cache")
	}
	if data != nil {
		fmt.Fprintf(s.w, "event: %s\ndata: %s\n\n", name, strings.NewReplacer("\n", "\ndata: ", "\r", "").Replace(string(data)))
	}
	_ = http.NewResponseController(s.w).Flush() // a client that has left ends the request
}

func (s *stream) message(data []byte) { s.send("message", data) }

// finish stops further events, and reports whether there were any.
func (s *stream) finish() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.over = true
	return s.started
}

func (h *web) post(w http.ResponseWriter, r *http.Request) {
	whole, ok := readMessage(w, r)
	if !ok {
		return
	}
	m, id, version := wire.Split(whole), r.Header.Get("Mcp-Session-Id"), wire.Revision(r.Header.Get("MCP-Protocol-Version"))
	var c *webSession
	switch modern := h.current().speaks(wire.R5) && (m.Params.At("_meta", wire.MetaVersion).Exists() || id == "" && version == wire.R5); {
	case modern:
		if refusal := h.checkHeaders(r.Header, m); refusal != nil {
			writeJSON(w, refusal.ending)
			return
		}
		c = h.newWebSession()
		defer c.close()
	case m.Method.Is("initialize"):
		c = h.newWebSession()
		w.Header().Set("Mcp-Session-Id", h.register(c))
	case version != "" && (version.Modern() || !h.current().speaks(version)):
		writeJSON(w, malformed(m.ID.Raw(), wire.InvalidRequest, "Invalid request: MCP-Protocol-Version is not one that this session can have").ending)
		return
	default:
		if c = h.find(w, id); c == nil {
			return
		}
	}
	events := &stream{w: w}
	end := c.receive(whole, channel{events.message, true}).finish(r.Context())
	h.exits(end)
	if end.withheld {
		select {
		case <-r.Context().Done():
		case <-c.open.Done():
		}
	}
	switch streaming := events.finish(); {
	case streaming && end.reply != nil:
		(&stream{w: w, started: true}).message(end.reply)
	case streaming && end.status != 0:
		(&stream{w: w, started: true}).message(end.asError(m.ID.Raw()))
	case streaming:
	case end.reply != nil:
		writeJSON(w, end)
	case end.status != 0:
		http.Error(w, end.text, end.status)
	case m.Method.Exists() && m.ID.Exists(): // cancelled
		(&stream{w: w}).message(nil)
	default:
		w.WriteHeader(http.StatusAccepted)
	}
}

// asError stands for a status fault when it is too late for a status.
func (e ending) asError(id []byte) []byte {
	return wire.Failure(id, wire.InternalError, fmt.Sprintf("HTTP %d: %s", e.status, e.text), nil)
}

// exits drops the connection if the reply asks the mock to exit.
func (h *web) exits(end ending) {
	if end.exit != nil {
		if h.options.OnExit != nil {
			h.options.OnExit(*end.exit)
		}
		panic(http.ErrAbortHandler)
	}
}

// checkHeaders holds a modern request's headers against its body.
func (h *web) checkHeaders(header http.Header, m wire.Message) *work {
	version := m.Params.At("_meta", wire.MetaVersion)
	if !m.ID.Exists() {
		return nil
	} else if version.Kind() != document.String {
		return new(missingMeta(m.ID.Raw()))
	}
	var annotated []wire.HeaderParam
	if tool := h.current().tools[m.Params.Get("name").Text()]; tool != nil && m.Method.Is("tools/call") {
		annotated, _ = wire.HeaderParams(tool.Definition.Get("inputSchema"))
	}
	want := wire.MirroredHeaders(m.Method.Text(), m.Params, annotated)
	if !version.Is(string(wire.R5)) { // another version may have other headers
		clear(want)
	}
	want["MCP-Protocol-Version"] = version.Text()
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if got, ok := wire.DecodeHeader(header.Get(name)); !ok || got != want[name] || header.Values(name) == nil {
			return new(malformed(m.ID.Raw(), wire.HeaderMismatch, "Header mismatch: "+name+" is missing or differs from the body"))
		}
	}
	return nil
}

func (h *web) sessionOnly(w http.ResponseWriter, r *http.Request) *webSession {
	if r.Header.Get("Mcp-Session-Id") == "" {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "Only POST is allowed without a session", http.StatusMethodNotAllowed)
		return nil
	}
	return h.find(w, r.Header.Get("Mcp-Session-Id"))
}

func (h *web) delete(w http.ResponseWriter, r *http.Request) {
	if c := h.sessionOnly(w, r); c != nil {
		c.close()
	}
}

func (h *web) get(w http.ResponseWriter, r *http.Request) {
	if c := h.sessionOnly(w, r); c != nil {
		events := &stream{w: w}
		events.message(nil)
		c.relay(r, events)
	}
}

// relay sends what the session has for its client, until either ends.
func (c *webSession) relay(r *http.Request, events *stream) {
	for {
		select {
		case message := <-c.outbox:
			events.message(message)
		case <-c.open.Done():
			return
		case <-r.Context().Done():
			return
		}
	}
}

func (h *web) openSSE(w http.ResponseWriter, r *http.Request) {
	c, events := h.newWebSession(), &stream{w: w}
	defer c.close()
	events.send("endpoint", []byte("/sse/"+h.register(c)))
	c.relay(r, events)
}

func (h *web) postSSE(w http.ResponseWriter, r *http.Request) {
	c := h.find(w, r.PathValue("session"))
	if c == nil {
		return
	}
	whole, ok := readMessage(w, r)
	if !ok {
		return
	}
	// A reply must not be dropped as a notification may be, so this waits for room.
	send := func(message []byte) {
		select {
		case c.outbox <- message:
		case <-c.open.Done():
		}
	}
	deliver := func(end ending) {
		if end.exit != nil {
			c.close()
			if h.options.OnExit != nil {
				h.options.OnExit(*end.exit)
			}
		} else if end.reply != nil {
			send(end.reply)
		}
	}
	switch work := c.receive(whole, channel{send, true}); {
	case work.wait != nil:
		go func() {
			end := work.wait(c.open)
			if end.reply == nil && end.status != 0 {
				end.reply = end.asError(whole.Get("id").Raw())
			}
			deliver(end)
		}()
	case work.reply == nil && work.status != 0:
		http.Error(w, work.text, work.status)
		return
	default:
		deliver(work.ending)
	}
	w.WriteHeader(http.StatusAccepted)
}
