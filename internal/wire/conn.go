package wire

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

// transport carries messages to a server. What comes back, it hands to its Conn.
type transport interface {
	// send returns once the message is on its way. It reports a failure of a request through out.call.
	send(ctx context.Context, out outgoing) error
	close()
}

type outgoing struct {
	data   []byte
	method string
	batch  bool
	// call is nil for notifications and replies.
	call *Pending
	// header holds the headers that the modern era derives from the message.
	header http.Header
}

// Event is one message or stray line that crossed the wire.
type Event struct {
	Sent bool
	Data []byte
}

// Progress is what a server last said about a request in flight.
type Progress struct {
	Done, Total float64
	Message     string
}

// Conn is a JSON-RPC connection. It matches replies to requests and keeps a list of faults.
type Conn struct {
	transport transport
	options   *Options

	mu       sync.Mutex
	revision Revision
	lastID   int
	pending  map[string]*Pending
	// abandoned holds the ids whose one late reply is no fault.
	abandoned map[string]bool
	// justNotified is set from the sending of a notification until the next proper reply.
	justNotified bool
	// notified counts the notifications sent, and echoed those that were answered.
	notified, echoed int
	serverIDs        map[string]bool
	faults           []*finding.Finding
	faultIndex       map[string]*finding.Finding
	lost             error
	// onRequest answers a request from the server, and onNotification hears its notifications.
	onRequest      func(Message) []byte
	onNotification func(Message)
	answering      chan struct{}
}

func newConn(options *Options) *Conn {
	return &Conn{
		options: options, pending: map[string]*Pending{}, abandoned: map[string]bool{}, serverIDs: map[string]bool{},
		faultIndex: map[string]*finding.Finding{}, answering: make(chan struct{}, 256),
	}
}

// Pending is a request that has been sent.
type Pending struct {
	ID     []byte
	method string
	conn   *Conn
	done   chan struct{}
	reply  Reply
	err    error
	// hangUp closes the HTTP stream that the reply is to come on.
	hangUp     func()
	progress   *Progress
	onProgress func(Progress)
}

// Reply is the answer to a request: a result or an error.
type Reply struct {
	Message
	// Status is the HTTP status that it came with, or 0.
	Status int
	// Tasked is set if the result was taken out of a modern task.
	Tasked bool
}

// start sends a request. Its id is the next number unless one is given, and encode makes its params for that id.
func (c *Conn) start(ctx context.Context, id []byte, out outgoing, onProgress func(Progress), encode func(id []byte) []byte) *Pending {
	c.mu.Lock()
	if id == nil {
		c.lastID++
		id = strconv.AppendInt(nil, int64(c.lastID), 10)
	}
	p := &Pending{ID: id, method: out.method, conn: c, done: make(chan struct{}), onProgress: onProgress}
	c.pending[string(id)] = p
	err := c.lost
	c.mu.Unlock()
	if err == nil {
		out.data, out.call = Request(id, out.method, encode(id)), p
		if out.batch {
			out.data = slices.Concat([]byte("["), out.data, []byte("]"))
		}
		err = c.send(ctx, out)
	}
	if err != nil {
		p.fail(err)
	}
	return p
}

func (c *Conn) send(ctx context.Context, out outgoing) error {
	if c.options.Observe != nil {
		c.options.Observe(Event{true, out.data})
	}
	return c.transport.send(ctx, out)
}

func (c *Conn) notify(ctx context.Context, method string, params []byte, header http.Header) error {
	c.mu.Lock()
	c.justNotified = true
	c.notified++
	c.mu.Unlock()
	return c.send(ctx, outgoing{data: Request(nil, method, params), method: method, header: header})
}

// SendRaw sends any bytes as a message, to see what the server makes of them.
func (c *Conn) SendRaw(ctx context.Context, data []byte) error {
	return c.send(ctx, outgoing{data: data})
}

// fail ends the request, unless it has ended already.
func (p *Pending) fail(err error) {
	p.conn.mu.Lock()
	defer p.conn.mu.Unlock()
	p.settleLocked(Reply{}, err)
}

func (p *Pending) settleLocked(reply Reply, err error) {
	if p.conn.pending[string(p.ID)] != p {
		return
	}
	delete(p.conn.pending, string(p.ID))
	if err != nil {
		p.conn.abandoned[string(p.ID)] = true
	}
	p.reply, p.err = reply, err
	close(p.done)
}

func (p *Pending) settled() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Wait returns the reply. If ctx ends first, the request is given up and ctx's cause returned.
func (p *Pending) Wait(ctx context.Context) (Reply, error) {
	select {
	case <-p.done:
	case <-ctx.Done():
		p.fail(context.Cause(ctx))
	}
	return p.reply, p.err
}

// Within reports whether the request ends within the given time. It goes on either way.
func (p *Pending) Within(ctx context.Context, limit time.Duration) bool {
	select {
	case <-p.done:
	case <-ctx.Done():
	case <-time.After(limit):
	}
	return p.settled()
}

// lose ends the connection and every request on it. The first reason stands.
func (c *Conn) lose(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lost == nil {
		c.lost = err
	}
	c.failAllLocked(c.lost)
}

func (c *Conn) failAllLocked(err error) {
	for _, p := range c.pending {
		p.settleLocked(Reply{}, err)
	}
}

// Lost returns why the connection is over, or nil.
func (c *Conn) Lost() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lost
}

// Revision returns the revision in use.
func (c *Conn) Revision() Revision {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.revision
}

func (c *Conn) setRevision(revision Revision) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.revision = revision
}

// Faults returns what has been wrong on the wire since it was last asked, each cause once, with a count.
func (c *Conn) Faults() []*finding.Finding {
	c.mu.Lock()
	defer c.mu.Unlock()
	faults := c.faults
	c.faults = nil
	if faults != nil {
		clear(c.faultIndex)
	}
	return faults
}

func (c *Conn) fault(f *finding.Finding, evidence []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faultLocked(f, evidence)
}

// faultLocked records a fault. Those with the same code and remedy have one cause, and share a finding.
func (c *Conn) faultLocked(f *finding.Finding, evidence []byte) {
	const quoted, quotedBytes = 5, 64 << 10
	key := f.Code + f.Hint
	if first := c.faultIndex[key]; first != nil {
		f = first
		f.Count = max(f.Count, 1) + 1
	} else {
		c.faults, c.faultIndex[key] = append(c.faults, f), f
	}
	if evidence != nil && len(f.Notes) < quoted {
		f.Quote(string(evidence[:min(len(evidence), quotedBytes)]))
	}
}

func idKey(id document.Node) string {
	if n, whole := id.Int(); whole {
		return strconv.FormatInt(n, 10)
	} else if id.Kind() == document.String {
		return string(document.Quote(id.Text()))
	}
	return string(id.Raw())
}
