package wire

import (
	"bytes"
	"context"
	"errors"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

// origin says where a message came from: the HTTP response to a request, or, when zero, a shared stream.
type origin struct {
	call   *Pending
	status int
}

// receive takes one line, body or event. It reports whether that was JSON-RPC; the transport deals with what is not.
func (c *Conn) receive(data []byte, from origin) bool {
	if c.options.Observe != nil {
		c.options.Observe(Event{false, data})
	}
	return c.dispatch(data, from)
}

func (c *Conn) dispatch(data []byte, from origin) bool {
	whole, err := document.Parse(data)
	if errors.Is(err, document.ErrTooDeep) {
		c.refuse(tooDeep(), from)
		return true
	}
	messages := whole.List()
	if len(messages) == 0 {
		return false
	}
	first := Split(messages[0])
	if !first.plausible() {
		return false
	}
	if !utf8.Valid(data) {
		c.fault(Violation(finding.Fail, "every message is UTF-8", "a message holds other bytes"), data)
	}
	if whole.Kind() == document.Array && c.Revision() >= R3 {
		c.fault(Violation(finding.Fail, "messages are not batched", "the server sent a batch"), data)
	}
	c.handle(first, from)
	for _, message := range messages[1:] {
		c.handle(Split(message), from)
	}
	return true
}

// refuse ends whichever requests an unreadable message may have been the reply to.
func (c *Conn) refuse(f *finding.Finding, from origin) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case from.call != nil:
		from.call.settleLocked(Reply{}, f)
	case len(c.pending) == 0:
		c.faultLocked(f, nil)
	}
	for _, p := range c.pending {
		if from.call == nil {
			p.settleLocked(Reply{}, new(*f))
		}
	}
}

func (c *Conn) handle(m Message, from origin) {
	if !m.Version.Is("2.0") {
		c.fault(Violation(finding.Fail, `every message has "jsonrpc": "2.0"`, "a message lacks it"), m.Whole.Raw())
	}
	switch {
	case !m.Method.Exists():
		c.handleReply(m, from)
	case m.ID.Exists() && m.ID.Kind() != document.Null && !bytes.HasPrefix(m.Method.Raw(), []byte(`"notifications/`)):
		c.handleRequest(m)
	default:
		if m.ID.Exists() {
			c.fault(Violation(finding.Fail, "a notification has no id, and a request has one that is not null", "%s has the id %s", m.Method, m.ID), m.Whole.Raw())
		}
		c.handleNotification(m)
	}
}

func (c *Conn) handleReply(m Message, from origin) {
	c.mu.Lock()
	defer c.mu.Unlock()
	raw := m.Whole.Raw()
	_, whole := m.Error.Get("code").Int()
	switch {
	case m.Result.Exists() == m.Error.Exists():
		c.faultLocked(Violation(finding.Fail, "a reply holds either result or error", "a reply holds both, or neither"), raw)
		if m.Error.Kind() == document.Null {
			m.Error = document.Node{}
		}
	case m.Result.Exists() && from.status >= 300:
		c.faultLocked(Violation(finding.Fail, "a result comes with a successful HTTP status", "a result came with HTTP %d", from.status), raw)
	case m.Error.Exists() && (!whole || m.Error.Get("message").Kind() != document.String):
		c.faultLocked(Violation(finding.Fail, "an error has an integer code and a string message", "an error is malformed"), raw)
	}
	p := c.pending[string(m.ID.Raw())]
	if p == nil {
		p = c.misaddressed(m, from)
	}
	if p != nil {
		c.justNotified = false
		p.settleLocked(Reply{Message: m, Status: from.status}, nil)
	}
}

// misaddressed finds the request, if any, that a reply with an unexpected id is meant for.
func (c *Conn) misaddressed(m Message, from origin) *Pending {
	wrong := func(format string, args ...any) {
		c.faultLocked(finding.New("REPLY_ID_WRONG", format, args...).
			Try("answer each request once, with its id unchanged in type and value, on error paths too"), m.Whole.Raw())
	}
	id := idKey(m.ID)
	retyped := m.ID.Text()
	if m.ID.Kind() == document.Number {
		retyped = `"` + id + `"`
	}
	number, _ := strconv.Atoi(id)
	nameless := !m.ID.Exists() || m.ID.Kind() == document.Null
	switch {
	case c.pending[id] != nil:
		return c.pending[id]
	case c.abandoned[id]:
		delete(c.abandoned, id)
	case from.call != nil && from.status >= 400:
		return from.call // the transport refused the request before reading its id
	case c.pending[retyped] != nil:
		wrong("the request with id %s was answered with id %s", retyped, id)
		return c.pending[retyped]
	case number >= 1 && number <= c.lastID:
		wrong("the request with id %s was answered twice", id)
	case nameless && from.call == nil && (c.justNotified || len(c.pending) == 0 || c.echoed > 0 && c.echoed < c.notified):
		c.faultLocked(finding.New("ANSWERS_NOTIFICATION", "the server sent a reply that nobody asked for").
			Because("it answers notifications, which are messages with no id").
			Try("send nothing back for a message that has no id"), m.Whole.Raw())
		c.justNotified = false
		c.echoed++
	default:
		if nameless {
			wrong("a reply has no id")
		} else {
			wrong("a reply has the id %s, which no request had", id)
		}
		for _, p := range c.pending {
			if p == from.call || from.call == nil && len(c.pending) == 1 && nameless {
				return p
			}
		}
	}
	return nil
}

func (c *Conn) handleRequest(m Message) {
	const remembered = 10000
	c.mu.Lock()
	if c.revision.Modern() {
		c.faultLocked(Violation(finding.Fail, "a modern server sends no requests", "it sent %s", m.Method), m.Whole.Raw())
	} else if id := idKey(m.ID); c.serverIDs[id] {
		c.faultLocked(Violation(finding.Warn, "the server does not reuse its request ids", "it used %s twice", id), m.Whole.Raw())
	} else if len(c.serverIDs) < remembered {
		c.serverIDs[id] = true
	}
	c.mu.Unlock()
	// The answer goes out from a goroutine of its own, so that reading never waits for writing.
	select {
	case c.answering <- struct{}{}:
		answer := c.onRequest(m)
		go func() {
			defer func() { <-c.answering }()
			ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
			defer cancel()
			_ = c.send(ctx, outgoing{data: answer}) // the request that waits for it reports the failure
		}()
	default:
		c.fault(Violation(finding.Fail, "the server reads the answers to its requests", "%d answers are waiting to be read", cap(c.answering)), m.Whole.Raw())
	}
}

func (c *Conn) handleNotification(m Message) {
	if m.Method.Is("notifications/progress") {
		c.handleProgress(m)
	}
	c.onNotification(m)
}

// handleProgress relies on each request's progress token being its id.
func (c *Conn) handleProgress(m Message) {
	const rule = "progress names a request in flight and rises each time"
	progress := Progress{Message: m.Params.Get("message").Text()}
	progress.Done, _ = m.Params.Get("progress").Float()
	progress.Total, _ = m.Params.Get("total").Float()
	token := idKey(m.Params.Get("progressToken"))
	number, _ := strconv.Atoi(token)
	c.mu.Lock()
	p := c.pending[token]
	switch {
	case p == nil && (number < 1 || number > c.lastID): // a late one may be a race, or belong to a task
		c.faultLocked(Violation(finding.Warn, rule, "no request had the token %s", token), m.Whole.Raw())
	case p != nil && p.progress != nil && progress.Done <= p.progress.Done:
		c.faultLocked(Violation(finding.Warn, rule, "progress went from %v to %v", p.progress.Done, progress.Done), m.Whole.Raw())
	}
	if p != nil {
		p.progress = &progress
	}
	c.mu.Unlock()
	if p != nil && p.onProgress != nil {
		p.onProgress(progress)
	}
}
