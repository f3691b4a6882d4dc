package fuzz

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/mcprove/mcprove/internal/lazy"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/target"
	"github.com/mcprove/mcprove/internal/wire"
)

// DefaultRate is the calls a second for a target: 5 for a URL on another machine, and otherwise no limit.
func DefaultRate(t target.Target) float64 {
	if e, _ := t.Endpoint(); e.URL != nil && !wire.IsLoopback(e.URL.Hostname()) {
		return 5
	}
	return 0
}

var (
	errLimited = errors.New("the server kept limiting the rate")
	limitSign  = lazy.Regexp(`(?i)rate.?limit|too many requests|(http|status|code|error)\W{0,4}429\b`)
)

// pace spaces calls out.
type pace struct {
	rate float64
	next time.Time
}

// send makes a call in its turn. If the server limits the rate, it waits, halves its own, and calls again.
func (p *pace) send(ctx context.Context, call func() (run.Reply, error)) (run.Reply, error) {
	for wait := time.Second; ; wait *= 2 {
		if pause := time.Until(p.next); pause > 0 {
			wire.Pause(ctx, pause)
		}
		if p.rate > 0 {
			p.next = time.Now().Add(time.Duration(float64(time.Second) / p.rate))
		}
		reply, err := call()
		status, _ := errors.AsType[*wire.HTTPError](reply.Err)
		if err != nil || (status == nil || status.Status != http.StatusTooManyRequests) && !limitSign().MatchString(reply.Complaint()) {
			return reply, err
		}
		pause := wait
		if status != nil {
			asked, _ := strconv.Atoi(status.Header.Get("Retry-After"))
			pause = max(pause, time.Duration(min(asked, 3600))*time.Second)
		}
		p.next = time.Now().Add(min(pause, time.Minute))
		if wait > 16*time.Second || pause > time.Minute {
			return reply, errLimited
		} else if p.rate == 0 {
			p.rate = 40
		}
		p.rate = max(p.rate/2, min(p.rate, 0.5))
	}
}
