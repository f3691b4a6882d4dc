package run

import (
	"context"
	"maps"
	"sync/atomic"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/mock"
	"github.com/mcprove/mcprove/internal/redact"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/upstream"
	"github.com/mcprove/mcprove/internal/wire"
)

// pass is one run through a suite, on a server of its own.
type pass struct {
	*plan
	observer Observer
	result   *report.Suite
	// again is set on the second pass of a determinism run.
	again     bool
	announced bool
	// halted is set once no further case may run.
	halted bool

	dialer *wire.Dialer
	tape   *upstream.Tape
	fault  fault
	recent recent
	// standIn serves every identity, if the server is a mock.
	standIn  *mock.Server
	sessions map[string]*session
	// lostAfter is the case after which the server last lost its state.
	lostAfter string
	current   atomic.Pointer[suite.Case]

	values map[string]document.Node
	// fates holds the status of each case that captures something.
	fates map[*suite.Case]report.Status
	// called and listed are the tools that answered a call, and all that were listed, in order.
	called map[string]bool
	listed []string
	// replies holds each case's reply, if keepReplies is set.
	replies     map[*suite.Case]*outcome
	keepReplies bool
	onProgress  func(wire.Progress)
}

func (p *plan) newPass(observer Observer) *pass {
	s := p.suite
	pending := func(cases []*suite.Case) []*report.Case {
		storage, results := make([]report.Case, len(cases)), make([]*report.Case, len(cases))
		for i, c := range cases {
			storage[i] = report.Case{
				ID: p.Redactor.Text(c.ID), Name: p.Redactor.Text(c.Name), Tool: c.Operation.Tool(), Status: report.NotRun,
				Operation: report.Step{Status: report.NotRun}, Timeout: p.timeout(s, c), ApprovedAs: s.ApprovedAs[c.ID],
			}
			results[i] = &storage[i]
		}
		return results
	}
	values := map[string]document.Node{}
	maps.Copy(values, s.Vars)
	return &pass{
		plan: p, observer: observer, sessions: map[string]*session{}, values: values, fates: map[*suite.Case]report.Status{},
		called: map[string]bool{}, replies: map[*suite.Case]*outcome{}, keepReplies: p.Determinism || p.UpstreamFaults,
		result: &report.Suite{
			File: s.File, ID: p.Redactor.Text(s.ID), Name: p.Redactor.Text(s.Name), DefaultTimeout: s.DefaultTimeout,
			Setup: pending(s.Setup), Cases: pending(p.cases), Teardown: pending(s.Teardown), Unselected: len(s.Cases) - len(p.cases),
		},
	}
}

// report adds a finding that belongs to no case.
func (p *pass) report(f *finding.Finding) {
	p.result.Findings = append(p.result.Findings, p.Redactor.Finding(f))
}

// refuse reports a reason, if there is one, why no further case may run.
func (p *pass) refuse(f *finding.Finding) {
	if f != nil {
		p.report(f)
		p.halted = true
	}
}

func (p *pass) announce() {
	if !p.announced {
		p.announced = true
		p.observer.SuiteStarted(p.result)
	}
}

func (p *pass) run(ctx context.Context) {
	defer p.announce()
	defer p.describeSpecs()
	idle := true
	for _, c := range p.cases {
		idle = idle && p.skipReason(c) != ""
	}
	if p.failed.Load() {
		p.result.StopReason, p.halted = "failFast", true
	}
	if p.halted || ctx.Err() != nil {
		return
	}
	if idle {
		p.steps(ctx, p.cases, p.result.Cases, true)
		return
	}
	if f := p.Reset(ctx); f != nil {
		p.result.Error = p.Redactor.Finding(f)
		return
	}
	defer p.disconnect()
	p.steps(ctx, p.suite.Setup, p.result.Setup, false)
	p.steps(ctx, p.cases, p.result.Cases, true)
	if p.result.Error == nil && ctx.Err() == nil {
		p.halted = false
		for i := range p.suite.Teardown { // each step has its turn, whatever became of the others
			p.steps(ctx, p.suite.Teardown[i:i+1], p.result.Teardown[i:i+1], false)
			p.halted = false
		}
	}
}

// steps runs cases in order. Steps that are not counted are those of setup and teardown, and a failure halts them.
func (p *pass) steps(ctx context.Context, cases []*suite.Case, results []*report.Case, counted bool) {
	for i, c := range cases {
		result := results[i]
		if counted && p.failed.Load() && !p.halted {
			p.result.StopReason, p.halted = "failFast", true
		}
		if p.halted {
			return
		}
		p.Observer.Progress(int(p.done.Load()), p.total, result.ID)
		p.current.Store(c)
		p.offer(ctx, c, result, counted)
		if c.Captures != nil {
			p.fates[c] = result.Status
		}
		if counted && !p.again {
			p.done.Add(1)
		}
		failed := result.Status.IsFailure()
		switch {
		case ctx.Err() != nil:
			p.result.StopReason, p.result.StoppedAt, p.halted = "abortSignal", result.ID, true
		case failed && !counted:
			f := finding.New("STEP_FAILED", "the step %s failed", result.ID).Try("mend it: no case runs after a failed setup, and a failed teardown may leave data behind")
			p.refuse(f)
		case failed && p.FailFast && !p.again:
			p.result.StopReason, p.result.StoppedAt, p.halted = "failFast", result.ID, true
			p.failed.Store(true)
		}
		if result.Status != report.NotRun || result.Reason != "" {
			p.announce()
			p.observer.CaseDone(p.result, result)
		}
	}
}

// describeSpecs gives each result its case as written. It comes last, when every secret has been seen.
func (p *pass) describeSpecs() {
	describe := func(cases []*suite.Case, results []*report.Case) {
		for i, c := range cases {
			spec := c.Node
			if private := p.private(c); private != nil {
				masks := map[document.Node]document.Node{}
				for _, value := range private {
					masks[value] = document.Of(redact.MaskJSON)
				}
				spec = spec.Replace(masks)
			}
			results[i].Spec = p.Redactor.JSON(spec.Raw())
		}
	}
	if !p.again {
		describe(p.suite.Setup, p.result.Setup)
		describe(p.cases, p.result.Cases)
		describe(p.suite.Teardown, p.result.Teardown)
	}
}

// offer runs a case, through Around if there is one.
func (p *pass) offer(ctx context.Context, c *suite.Case, result *report.Case, counted bool) {
	if p.Around != nil && counted && !p.again {
		ran := false
		p.Around(result, func() {
			ran = true
			p.runCase(ctx, c, result)
		})
		if ran {
			return
		} else if c.Captures == nil {
			result.Status, result.Reason = report.Skipped, "not selected"
			return
		}
	}
	p.runCase(ctx, c, result)
}
