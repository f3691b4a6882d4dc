package mock

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/wire"
)

// session is one client's connection. A modern request over HTTP has one to itself.
type session struct {
	server *Server
	// push sends a message that belongs to no request.
	push func([]byte)
	// open ends when the client can send nothing more.
	open  context.Context
	close context.CancelFunc

	mu           sync.Mutex
	revision     wire.Revision
	capabilities document.Node
	logLevel     string
	subscribed   map[string]bool
	listening    bool
	// asked holds our requests to the client, and working its requests that can still be cancelled, by id.
	lastID  int
	asked   map[string]chan wire.Message
	working map[string]context.CancelFunc
}

func (s *Server) newSession(push func([]byte)) *session {
	c := &session{
		server: s, push: push, revision: wire.R4, logLevel: logLevels[0],
		subscribed: map[string]bool{}, asked: map[string]chan wire.Message{}, working: map[string]context.CancelFunc{},
	}
	c.open, c.close = context.WithCancel(context.Background())
	return c
}

// ending is how the handling of a message ends. The zero value sends nothing.
type ending struct {
	reply []byte
	// status is the HTTP status for a modern request, or with no reply a fault, whose body is then text.
	status int
	text   string
	// withheld is set if a request is to go unanswered, and exit if the mock is to end.
	withheld bool
	exit     *int
}

// work is a message's handling: it has ended already, or wait has to be called, which may block.
type work struct {
	ending
	wait func(context.Context) ending
}

func (w work) finish(ctx context.Context) ending {
	if w.wait != nil {
		return w.wait(ctx)
	}
	return w.ending
}

func malformed(id []byte, code int, text string) work {
	if id == nil {
		id = []byte("null")
	}
	return work{ending: ending{reply: wire.Failure(id, code, text, nil), status: 400}}
}

// channel is the way back to the client for what comes before a request's reply.
type channel struct {
	emit func([]byte)
	// overHTTP is set if a fault can be an HTTP status.
	overHTTP bool
}

// parse reads a message, or returns the error that it deserves.
func parse(data []byte) (document.Node, *work) {
	whole, err := document.Parse(data)
	switch {
	case errors.Is(err, document.ErrTooDeep):
		return whole, new(malformed(nil, wire.InvalidRequest, "Invalid request: "+err.Error()))
	case err != nil:
		return whole, new(malformed(nil, wire.ParseError, "Parse error: "+err.Error()))
	case !utf8.Valid(data):
		return whole, new(malformed(nil, wire.ParseError, "Parse error: the message is not UTF-8"))
	}
	return whole, nil
}

// receive handles a message or a batch.
func (c *session) receive(whole document.Node, back channel) work {
	if whole.Kind() != document.Array {
		return c.receiveOne(wire.Split(whole), back)
	}
	c.mu.Lock()
	batches := c.revision < wire.R3
	c.mu.Unlock()
	if !batches || whole.Len() == 0 {
		return malformed(nil, wire.InvalidRequest, "Invalid request: batches exist only before revision "+string(wire.R3)+", and are never empty")
	}
	var parts []work
	for _, item := range whole.Items() {
		parts = append(parts, c.receiveOne(wire.Split(item), channel{emit: back.emit}))
	}
	gather := func(ctx context.Context) (all ending) {
		var replies []jsontext.Value
		for _, part := range parts {
			if end := part.finish(ctx); end.exit != nil {
				return end
			} else if end.reply != nil {
				replies = append(replies, end.reply)
			}
		}
		if replies != nil {
			all.reply = document.Join(replies)
		}
		return all
	}
	if slices.ContainsFunc(parts, func(part work) bool { return part.wait != nil }) {
		return work{wait: gather}
	}
	return work{ending: gather(c.open)}
}

func (c *session) receiveOne(m wire.Message, back channel) work {
	var id []byte
	if kind := m.ID.Kind(); kind == document.String || kind == document.Number {
		id = m.ID.Raw()
	}
	switch {
	case !m.Method.Exists() && (m.Result.Exists() || m.Error.Exists()):
		select {
		case c.mailbox(id) <- m:
		default: // a second answer
		}
		return work{}
	case !m.Version.Is("2.0") || m.Method.Kind() != document.String:
		return malformed(id, wire.InvalidRequest, `Invalid request: a message is an object with "jsonrpc": "2.0" and a method`)
	case m.ID.Exists() && id == nil:
		return malformed(nil, wire.InvalidRequest, "Invalid request: an id is a string or an integer")
	case id == nil:
		c.notified(m)
		return work{}
	}
	x := &exchange{session: c, channel: back, definition: c.server.current(), id: id, method: m.Method.Text(), params: m.Params}
	w := x.handle()
	if wait := w.wait; wait != nil {
		cancelled, cancel := context.WithCancel(context.Background())
		c.mu.Lock()
		c.working[string(id)] = cancel
		c.mu.Unlock()
		w.wait = func(ctx context.Context) ending {
			defer context.AfterFunc(ctx, cancel)()
			end := wait(cancelled)
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.working, string(id))
			if cancelled.Err() != nil {
				end = ending{}
			}
			cancel()
			return end
		}
	}
	return w
}

func (c *session) notified(m wire.Message) {
	c.mu.Lock()
	cancel := c.working[string(m.Params.Get("requestId").Raw())]
	c.mu.Unlock()
	if m.Method.Is("notifications/cancelled") && cancel != nil {
		cancel()
	}
}

// follow has the session hear of changes until it closes.
func (c *session) follow() {
	c.mu.Lock()
	already := c.listening
	c.listening = true
	c.mu.Unlock()
	if !already {
		context.AfterFunc(c.open, c.server.listen(&listener{send: c.push, uris: func() []string {
			c.mu.Lock()
			defer c.mu.Unlock()
			return slices.Sorted(maps.Keys(c.subscribed))
		}}))
	}
}

// request sends a legacy client a request, and returns what waits for its answer.
func (c *session) request(emit func([]byte), method string, params []byte) <-chan wire.Message {
	c.mu.Lock()
	c.lastID++
	id := document.Quote("mock-" + strconv.Itoa(c.lastID))
	c.mu.Unlock()
	answer := c.mailbox(id)
	emit(wire.Request(id, method, params))
	return answer
}

// mailbox returns the place for the answer to one of our requests. A piped client's may be read before the request goes out.
func (c *session) mailbox(id []byte) chan wire.Message {
	const kept = 1000
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.asked[string(id)] == nil {
		if len(c.asked) > kept {
			maps.DeleteFunc(c.asked, func(_ string, box chan wire.Message) bool { return len(box) > 0 })
		}
		c.asked[string(id)] = make(chan wire.Message, 1)
	}
	return c.asked[string(id)]
}

func (c *session) forget(id []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.asked, string(id))
}
