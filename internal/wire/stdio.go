package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/proc"
)

// stdio carries one message a line, to a child process or to a server inside this program.
type stdio struct {
	conn    *Conn
	process *proc.Process // nil for a server inside this program
	in      io.WriteCloser
	out     io.ReadCloser
	writing sync.Mutex
	// read is closed when the output has been read to its end.
	read chan struct{}
}

func attachStdio(conn *Conn, process *proc.Process, in io.WriteCloser, out io.ReadCloser) {
	t := &stdio{conn: conn, process: process, in: in, out: out, read: make(chan struct{})}
	conn.transport = t
	go t.readLoop()
	if process != nil {
		go func() {
			<-process.Exited()
			t.drain() // a child of the server may keep the pipe open
			conn.lose(&LostError{Exit: process.Exit()})
		}()
	}
}

func (t *stdio) drain() {
	select {
	case <-t.read:
	case <-time.After(250 * time.Millisecond):
	}
}

func (t *stdio) readLoop() {
	reader := bufio.NewReaderSize(t.out, 64<<10)
	for {
		line, err := ReadLine(reader, t.conn.options.MaxMessage)
		if errors.Is(err, ErrTooLarge) {
			t.conn.refuse(tooLarge(t.conn.options.MaxMessage), origin{})
			SkipLine(reader)
			continue
		} else if err != nil {
			break
		}
		if len(bytes.TrimSpace(line)) > 0 && !t.conn.receive(line, origin{}) {
			t.noise(line)
		}
	}
	close(t.read)
	t.conn.lose(t.gone("the server closed its output"))
}

// noise reports a line that is no message. Text printed with no newline sticks to the front of the next
// message, which is then still delivered.
func (t *stdio) noise(line []byte) {
	f := finding.New("STDOUT_NOISE", "the server wrote to stdout what is not a JSON-RPC message").
		Try("log to stderr: stdout is for messages alone, one a line, and hosts drop the connection over anything else")
	if trimmed := bytes.TrimSpace(line); string(trimmed) == "{" {
		f.Because("it looks like indented JSON, but a message must be on one line")
	} else if bytes.HasPrefix(trimmed, []byte("Content-Length:")) {
		f.Because("it frames messages as the Language Server Protocol does, but MCP has one message a line")
	}
	start := -1
	for _, opening := range []string{`{"jsonrpc"`, `{"result"`, `{"id"`, `{"method"`} {
		if at := bytes.Index(line, []byte(opening)); at > 0 && (start < 0 || at < start) {
			start = at
		}
	}
	t.conn.fault(f, line)
	if start > 0 && line[0] != '{' && bytes.Contains(line, []byte(`"jsonrpc"`)) && !isEcho(line[:start]) {
		t.conn.dispatch(line[start:], origin{})
	}
}

// isEcho reports whether text is a label such as "received: ", in front of a logged copy of a message.
func isEcho(text []byte) bool { return bytes.HasSuffix(bytes.TrimSpace(text), []byte(":")) }

// gone describes a broken pipe by the exit that most often lies behind it.
func (t *stdio) gone(reason string) error {
	if t.process != nil && t.process.Wait(time.Second) {
		return &LostError{Exit: t.process.Exit()}
	}
	return &LostError{Reason: reason}
}

func (t *stdio) send(ctx context.Context, out outgoing) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	// A server that has stopped reading would block the write for good, and half a line cannot be taken back.
	// A write that only happens to be under way when time runs out gets to finish.
	written := make(chan struct{})
	defer close(written)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-written:
		case <-time.After(patience):
			_ = t.in.Close()
		}
	})()
	t.writing.Lock()
	_, err := t.in.Write(append(out.data, '\n'))
	t.writing.Unlock()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		t.conn.lose(&LostError{Reason: "the server stopped reading its input"})
		return context.Cause(ctx)
	}
	err = t.gone("the server closed its input")
	t.drain()
	t.conn.lose(err)
	return err
}

func (t *stdio) close() {
	if t.process != nil {
		t.process.Stop()
	} else {
		_ = t.in.Close()
	}
	t.drain()
	_ = t.out.Close()
}
