package mock

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/mcprove/mcprove/internal/wire"
)

// ServeStdio serves one client until its input ends and all that was read has been answered, or until a reply
// asks the mock to exit. It returns the exit status.
func (s *Server) ServeStdio(in io.Reader, out io.Writer) int {
	var writing sync.Mutex
	over := false
	send := func(message []byte) {
		writing.Lock()
		defer writing.Unlock()
		if !over {
			_, _ = out.Write(append(message[:len(message):len(message)], '\n')) // a client that has left closes our input too
		}
	}
	c := s.newSession(send)
	alive, die := context.WithCancel(context.Background())
	defer die()
	exit := make(chan int, 1)
	end := func(e ending) {
		if e.reply != nil {
			send(e.reply)
		}
		writing.Lock()
		defer writing.Unlock()
		if e.exit != nil && !over {
			over = true
			exit <- *e.exit
		}
	}
	go func() {
		var waiting sync.WaitGroup
		for reader := bufio.NewReaderSize(in, 64<<10); alive.Err() == nil; {
			line, err := wire.ReadLine(reader, wire.DefaultMaxMessage)
			if errors.Is(err, wire.ErrTooLarge) {
				end(tooLarge.ending)
				wire.SkipLine(reader)
				continue
			} else if err != nil {
				break
			}
			if line = bytes.TrimPrefix(line, []byte("\uFEFF")); len(bytes.TrimSpace(line)) == 0 {
				continue
			}
			whole, w := parse(line)
			if w == nil {
				w = new(c.receive(whole, channel{emit: send}))
			}
			if w.wait != nil {
				waiting.Go(func() { end(w.wait(alive)) })
			} else {
				end(w.ending)
			}
		}
		c.close()
		waiting.Wait()
		end(ending{exit: new(0)})
	}()
	defer c.close()
	return <-exit
}

var tooLarge = malformed(nil, wire.InvalidRequest, "Invalid request: the message is over the limit of 64 MiB")
