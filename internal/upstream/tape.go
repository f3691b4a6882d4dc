package upstream

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
)

// Tape is one run through a session: it encloses a server's processes, and records or answers their calls.
// Each tape has all of a recording's entries to itself. It must be closed. A nil Tape does nothing.
type Tape struct {
	*Session
	rules Rules
	// Served is the HOST:PORT where the server is to listen, if it is one for HTTP.
	Served string
	// Reusable lets the last entry of a request answer it again and again. Discard keeps nothing of a recording.
	Reusable, Discard bool

	ctx     context.Context
	cancel  context.CancelFunc
	working sync.WaitGroup
	front   front

	state    sync.Mutex
	index    *index
	caseID   string
	fault    Fault
	begun    map[string]bool
	calls    []report.APICall
	total    int
	findings []*finding.Finding
}

// Fault is a way for an API to fail: an HTTP status, Reset or Stall.
type Fault int

// The faults that are no status.
const (
	Reset Fault = iota + 1
	Stall
)

// Faults lists those that are tried.
var Faults = []Fault{401, 429, 500, Reset, Stall}

func (f Fault) String() string {
	return cmp.Or(map[Fault]string{Reset: "resets the connection", Stall: "stalls"}[f], fmt.Sprintf("answers %d", int(f)))
}

// NewTape starts a run. A nil Session gives a nil Tape.
func (s *Session) NewTape(rules Rules) *Tape {
	if s == nil {
		return nil
	}
	t := &Tape{Session: s, rules: rules, begun: map[string]bool{"": true}}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	return t
}

// Begin says which case the calls from now on belong to, and with which fault, if any, they are answered.
func (t *Tape) Begin(caseID string, fault Fault) {
	if t == nil {
		return
	}
	if t.Record {
		t.mu.Lock()
		t.ran[[2]string{t.rules.Suite, caseID}] = true
		t.mu.Unlock()
	}
	t.state.Lock()
	defer t.state.Unlock()
	t.caseID, t.fault, t.begun[caseID] = caseID, fault, true
}

// Reached notes that the server has answered, so that a recording is worth saving.
func (t *Tape) Reached() {
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.used = true
	}
}

// Drain returns the calls and the unmasked findings since it was last asked.
func (t *Tape) Drain() (calls []report.APICall, findings []*finding.Finding) {
	if t == nil {
		return nil, nil
	}
	t.front.settle()
	t.state.Lock()
	defer t.state.Unlock()
	calls, findings, t.calls, t.findings = t.calls, t.findings, nil, nil
	return calls, findings
}

func (t *Tape) report(f *finding.Finding) {
	const most = 20
	t.state.Lock()
	defer t.state.Unlock()
	if at := slices.IndexFunc(t.findings, func(other *finding.Finding) bool { return other.Message == f.Message }); at >= 0 {
		t.findings[at].Count = max(t.findings[at].Count, 1) + 1
	} else if len(t.findings) < most {
		t.findings = append(t.findings, f)
	}
}

func (t *Tape) blocked(destination, why string) *finding.Finding {
	return finding.New("CONNECTION_BLOCKED", "the server's connection to %s was refused", destination).Because("%s", why).
		Try("to let it through unrecorded, pass --passthrough %s", destination)
}

// hold keeps a socket until the tape is closed, or until the returned function is called.
func (t *Tape) hold(socket io.Closer) (release func() bool) {
	return context.AfterFunc(t.ctx, func() { _ = socket.Close() })
}

// Close ends every connection, and says how the run went. With whole set, every case of the suite has been run.
func (t *Tape) Close(whole bool) (*report.Upstream, []*finding.Finding) {
	if t == nil {
		return nil, nil
	}
	_, findings := t.Drain()
	t.cancel()
	t.front.close()
	t.working.Wait()
	if t.front.level == "" {
		return nil, findings
	}
	summary := &report.Upstream{File: t.File, Recorded: t.Record, Isolation: t.front.level, Passthrough: t.Passthrough, Calls: t.total}
	if t.total == 0 {
		findings = append(findings, finding.New("NO_UPSTREAM_TRAFFIC", "the server made no call to an API").Level(finding.Warn).
			Try("%s", cmp.Or(t.Doubt(), "if it has none to make, drop the session")))
	}
	if t.Record || t.Reusable {
		return summary, findings
	}
	unused := finding.New("REPLAY_UNUSED", "").Level(finding.Warn).Try("if the server is right not to make them, record again")
	for _, e := range t.entries {
		if ours := e.suite == t.rules.Suite || e.suite == ""; ours && (whole || e.caseID != "" && t.begun[e.caseID]) && (t.index == nil || !t.index.used[e]) {
			summary.Unused++
			if summary.Unused <= 10 {
				unused.Quote(strings.TrimPrefix(e.caseID+": "+e.request.method+" "+maskURL(t.Redactor, e.request.url), ": "))
			}
		}
	}
	unused.Message = "the server did not make " + finding.Count(summary.Unused, "recorded call")
	if summary.Unused > 0 {
		findings = append(findings, unused)
	}
	return summary, findings
}

// Doubt says what the isolation may have done unseen, or returns "".
func (t *Tape) Doubt() string {
	switch {
	case t == nil:
	case t.front.level == Fence:
		return "the fence may have blocked a connection unseen: a client that ignores proxy variables, or a database that needs --passthrough HOST:PORT"
	case t.front.level == Proxy:
		return "a client that ignores proxy variables is not captured at this level of isolation"
	}
	return ""
}
