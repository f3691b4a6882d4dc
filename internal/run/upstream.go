package run

import (
	"cmp"
	"context"
	"errors"
	"net"
	"regexp"
	"slices"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/target"
	"github.com/mcprove/mcprove/internal/upstream"
	"github.com/mcprove/mcprove/internal/wire"
)

// CheckSession returns why a target cannot be run in the options' session, or nil.
func (o *Options) CheckSession(t target.Target) error {
	if o.Session == nil || t.Command != "" {
		return nil
	}
	return finding.New("SESSION_UNSUPPORTED", "a session needs a server that mcprove starts, since only then do its calls pass through us").
		Try("give its command too, as in --url http://localhost:3000/mcp -- node server.js")
}

// NewTape starts a run through the session, if there is one, for a target.
func (o *Options) NewTape(t target.Target, rules upstream.Rules) *upstream.Tape {
	tape := o.Session.NewTape(rules)
	if e, _ := t.Endpoint(); tape != nil && e.URL != nil {
		tape.Served = net.JoinHostPort(e.URL.Hostname(), wire.Port(e.URL))
	}
	return tape
}

// SessionWords returns the flags that replay the session.
func (o *Options) SessionWords() (words []string) {
	if s := o.Session; s != nil {
		words = []string{"--session", s.File}
		for _, destination := range s.Passthrough {
			words = append(words, "--passthrough", destination)
		}
		if s.Isolation != "" {
			words = append(words, "--isolation", s.Isolation)
		}
		if s.AllowUnsealed {
			words = append(words, "--allow-unsealed")
		}
	}
	return words
}

func (p *pass) openTape(t target.Target) {
	rules := upstream.Rules{Query: p.suite.VolatileQuery, Body: p.suite.VolatileBody, Conceal: p.suite.Redact}
	if p.suite.File != "" {
		rules.Suite = p.suite.ID
	}
	if p.tape = p.NewTape(t, rules); p.tape != nil {
		p.tape.Discard = p.again
	}
}

func (p *pass) closeTape() {
	summary, findings := p.tape.Close(p.result.Unselected == 0 && p.result.Summary().Ran() == len(p.cases))
	p.result.Upstream = summary
	for _, f := range findings {
		if p.result.Error == nil {
			p.report(f)
		} else if f.Severity == finding.Fail {
			p.result.Error.Findings = append(p.result.Error.Findings, p.Redactor.Finding(f))
		}
	}
	if f := p.result.Error; f != nil && p.tape.Doubt() != "" {
		f.Remark("%s", p.tape.Doubt())
	}
}

// fault is an API's failure during one case.
type fault struct {
	kind upstream.Fault
	of   *suite.Case
}

func (t *trial) fault() upstream.Fault {
	if t.written == t.pass.fault.of {
		return t.pass.fault.kind
	}
	return 0
}

// hostPatience is how long a host waits for a tool.
const hostPatience = time.Minute

// injectFaults reruns each case that passed and called out, on a fresh server whose API fails in each way.
func (p *pass) injectFaults(ctx context.Context) {
	hung := map[string]bool{}
	for i, c := range p.cases {
		result := p.result.Cases[i]
		if result.Status != report.Passed || result.APICalls == nil {
			continue
		}
		for _, kind := range upstream.Faults {
			if ctx.Err() != nil || kind == upstream.Stall && hung[result.Tool] {
				continue // a tool that hangs is waited for once
			}
			p.Observer.Progress(int(p.done.Load()), p.total, result.ID+" while its API "+kind.String())
			p.result.Upstream.Faults++
			if f := p.rerun(ctx, fault{kind, c}); f != nil {
				hung[result.Tool] = hung[result.Tool] || f.Code == "UPSTREAM_HANG"
				if at := slices.IndexFunc(result.Findings, func(other *finding.Finding) bool { return other.Code == f.Code }); at >= 0 {
					result.Findings[at].Remark("so too when its API %v", kind)
					continue
				}
				words := append([]string{"mcprove", "test", p.suite.File, "--run", "^" + regexp.QuoteMeta(c.ID) + "$", "--upstream-faults"}, p.SessionWords()...)
				f.Repeat, _ = p.Redactor.Command(append(words, p.targetWords()...)...)
				f.Tool, f.Source = result.Tool, c.Operation.Node.Source()
				result.Status, result.Findings = report.Failed, append(result.Findings, p.Redactor.Finding(f))
			}
		}
	}
}

var admission = regexp.MustCompile(`(?i)error|fail|unavailable|unable|could ?n.?t|cannot|denied|unauthori[sz]ed|limit|time[d ]*out|reset|stale|try again|` +
	`\b(401|429|500)\b|오류|실패|없습니다`)

// rerun runs a case under a fault, after those whose captures it needs, and returns what is wrong or nil.
func (p *pass) rerun(ctx context.Context, injected fault) *finding.Finding {
	c, narrow := injected.of, *p.plan
	narrow.cases = (&job{Options: Options{Select: regexp.MustCompile("^" + regexp.QuoteMeta(c.ID) + "$")}}).selected(p.suite)
	again := narrow.newPass(unobserved{})
	again.again, again.keepReplies, again.fault = true, true, injected
	result := again.result.Cases[slices.Index(narrow.cases, c)]
	result.Timeout = cmp.Or(c.Timeout, p.Timeout, p.suite.DefaultTimeout, hostPatience)
	again.run(ctx)
	usual, got := p.replies[c], again.replies[c]
	switch {
	case ctx.Err() != nil:
		return nil
	case got == nil:
		return finding.New("UPSTREAM_FAULT_UNTESTED", "the case could not be run by itself, to see what happens when its API %v", injected.kind).Try("make it pass under --run")
	case errors.Is(got.err, errTimeout):
		return finding.New("UPSTREAM_HANG", "when its API %v, the server does not answer within %v", injected.kind, result.Timeout).Try("give the request a timeout, and return an error when it runs out")
	case got.err != nil:
		f := result.Operation.Diagnostic
		return f.Because("its API %v", injected.kind)
	case got.isError() || usual.isError() || result.APICalls == nil:
		return nil
	}
	before, after := usual.overwritten(p.suite.Volatile, volatileJSON).body(), got.overwritten(p.suite.Volatile, volatileJSON).body()
	if document.Equal(before.value, after.value) || !slices.Equal(admission.FindAllString(after.text(), -1), admission.FindAllString(before.text(), -1)) && admission.MatchString(after.text()) {
		return nil
	}
	shown := got.overwritten(p.suite.Redact, maskedAlike).body().text()
	return finding.New("UPSTREAM_ERROR_SWALLOWED", "when its API %v, the server returns a success that says nothing of it", injected.kind).
		Quote(shown).Try("check the response's status, and return an error, so that the model does not take this for an answer")
}
