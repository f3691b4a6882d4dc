package run

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/wire"
)

// judge gives the case its verdict. Every copy must pass; the first that does not is reported, and moved to the front.
func (t *trial) judge(outcomes []*outcome) {
	var worst report.Case
	failed, longest := 0, outcomes[0].duration
	for i, o := range outcomes {
		t.judgeOne(o)
		longest = max(longest, o.duration)
		if t.result.Status != report.Passed {
			failed++
			if failed == 1 {
				worst, outcomes[0], outcomes[i] = *t.result, o, outcomes[0]
			}
		}
	}
	if failed > 0 {
		*t.result = worst
		if len(outcomes) > 1 {
			worst.Findings[0].Remark("%d of %d copies failed", failed, len(outcomes))
		}
	}
	t.result.Duration = longest
	for _, attempt := range t.result.Attempts[:max(0, len(t.result.Attempts)-1)] {
		t.result.Duration += attempt.Duration + t.written.Retry.Delay
	}
	if t.keepReplies {
		t.replies[t.written] = outcomes[0]
	}
	t.capture(outcomes[0])
}

func (t *trial) judgeOne(o *outcome) {
	c, result := t.filled, t.result
	result.Status, result.Operation, result.Findings = report.Passed, report.Step{Status: report.Completed}, nil
	result.Assertions = make([]report.Step, len(c.Assertions))
	add := func(f *finding.Finding) {
		if f != nil {
			result.Findings = append(result.Findings, f)
			if f.Severity == finding.Fail && result.Status == report.Passed {
				result.Status = report.Failed
			}
		}
	}
	if t.expectsError() {
		t.weighRejection(o)
	}
	if t.tool != nil && o.err == nil && o.status == 0 {
		t.called[t.tool.Name] = true
	}
	if f := t.operationFailure(o); f != nil {
		status := report.Failed
		if errors.Is(o.err, errTimeout) {
			status = report.TimedOut
		} else if errors.Is(o.err, context.Canceled) {
			status = report.Cancelled
		}
		result.Status, result.Operation = status, report.Step{Status: status, Diagnostic: f}
		for i := range result.Assertions {
			result.Assertions[i].Status = report.Skipped
		}
		add(f)
		return
	}

	// A result of the wrong kind makes every check of its body beside the point.
	wrongKind := o.isError() && !t.expectsError() && !t.asserts("handled")
	if wrongKind && !t.asserts("isError") {
		add(t.unexpectedError(o, "IS_ERROR_MISMATCH"))
	}
	for i := range c.Assertions {
		a, step := &c.Assertions[i], &result.Assertions[i]
		if step.Diagnostic = assertions[a.Type](t, a, o); step.Diagnostic == nil {
			step.Status = report.Passed
			continue
		}
		step.Status = report.Failed
		if step.Diagnostic.Source == nil {
			step.Diagnostic.Source = a.Written.Source()
		}
		if !wrongKind || a.Type == "isError" || a.Type == "noLeaks" {
			add(step.Diagnostic)
		} else {
			t.Redactor.Finding(step.Diagnostic)
		}
	}
	if o.result.Exists() {
		add(t.malformed(o))
	}
	if c.Operation.Type == suite.CallTool && result.Status == report.Passed && o.isError() && len(c.Assertions) == 1 && t.asserts("isError") {
		add(t.doubtRefusal(o))
	}
	if unused := o.answers.Unused(); unused != nil && c.Concurrent <= 1 && result.Status == report.Passed {
		f := finding.New("ANSWER_UNUSED", "the server never asked for %s", strings.Join(unused, " or ")).Level(finding.Warn)
		f.Source = t.written.Node.At("answers", unused[0]).Source()
		add(f.Try("if it should have, assert on something that only the answer can bring about"))
	}
}

// malformed holds a result against the protocol and against the tool's own promise.
func (t *trial) malformed(o *outcome) *finding.Finding {
	revision := t.session.client.Revision()
	if t.filled.Operation.Type == suite.ListTools && o.result.Get("tools").Kind() == document.Array {
		t.noteCatalog(t.session, o.tools())
	}
	if o.operation.Type == suite.AnyRequest && (o.result.Get("task").Exists() || o.result.Get("resultType").Is("task")) {
		return nil
	}
	if f := wire.CheckResult(revision, o.method, o.result); f != nil {
		t.concealViolations(f, t.shown(o).result)
		return f
	} else if t.tool == nil {
		return nil
	}
	f := t.tool.CheckOutput(revision, o.result)
	if f != nil {
		t.concealViolations(f, t.shown(o).result.Get("structuredContent"))
	}
	return f
}

func (t *trial) expectsError() bool {
	return slices.ContainsFunc(t.filled.Assertions, func(a suite.Assertion) bool {
		return a.Type == "errorCode" || a.Type == "isError" && a.Node.Get("expected").True()
	})
}

// operationFailure returns why there is nothing to assert on, or nil.
func (t *trial) operationFailure(o *outcome) *finding.Finding {
	switch {
	case o.err != nil:
		f := t.explain(o.err, t)
		if progress := o.progress.Load(); progress != nil && f.Code == "CASE_TIMEOUT" {
			f.Because("it was still working: its last progress was %v of %v", progress.Done, progress.Total)
		}
		return f
	case !o.failure.Exists(), o.status == 0 && t.asserts("handled"):
		return nil
	case !t.expectsError():
		return t.unexpectedError(o, "OPERATION_FAILED")
	case o.status != 0 && !t.rejected(o) && !t.asserts("errorCode"):
		return finding.Mismatch("OPERATION_FAILED", "a refusal of this call", o.errorText()).Because("the credentials themselves were refused").
			Try("check that they are current; if that is the point of the case, assert the status with errorCode")
	case !t.rejected(o) && !t.asserts("errorCode"):
		return finding.Mismatch("OPERATION_FAILED", "a refusal", t.shown(o).errorText()).
			Because("this is the server failing, not refusing: a refusal is a result with isError, or the JSON-RPC error -32602").
			Try("have the server check its input, or assert this very code with errorCode")
	}
	return nil
}

var unknownTool = regexp.MustCompile(`(?i)unknown tool|tool.*not (found|exist)|no such tool`)

// rejected tells a JSON-RPC error that refuses the request from one that says that the server failed.
func (t *trial) rejected(o *outcome) bool {
	code, _ := o.failure.Get("code").Int()
	switch {
	case o.status != 0: // the suite's own credentials being refused says nothing about this call
		return o.status == http.StatusForbidden || o.status == http.StatusUnauthorized && t.written.As != ""
	case code == wire.InvalidParams:
		return true
	case o.operation.Type == suite.CallTool:
		return t.tool == nil && t.session.catalog != nil && (code != wire.InternalError || unknownTool.MatchString(o.failure.Get("message").Text()))
	}
	return code == wire.MethodNotFound || code == wire.ResourceNotFound || code == wire.InvalidRequest
}

var validationMessage = regexp.MustCompile(`^(MCP error -32602:|Input validation error:|Invalid arguments for |validating "arguments"|Error executing tool \S+: \d+ validation errors? for )`)

// weighRejection notes whether an expected error is known to come from checking the input. It is for information only.
func (t *trial) weighRejection(o *outcome) {
	code, _ := o.failure.Get("code").Int()
	t.result.RejectionBasis, t.result.RejectionBody = "verified", ""
	if code != wire.InvalidParams && (!o.isError() || !validationMessage.MatchString(o.errorText())) {
		t.result.RejectionBasis = "unverified"
		if body := t.shown(o).body(); body.value.Exists() {
			t.result.RejectionBody = t.Redactor.Excerpt(body.text())
		}
	}
}

// capture keeps the values that later cases need. Those of a case that failed are kept too where they
// exist, so that teardown can remove what it made.
func (t *trial) capture(o *outcome) {
	for _, c := range t.written.Captures {
		delete(t.values, c.Name)
		for _, v := range o.views(c.From) {
			if matches := c.Path.Select(v.value); len(matches) > 0 && !t.values[c.Name].Exists() && (!o.isError() || t.expectsError()) {
				t.values[c.Name] = selection(matches)
			}
		}
		if value := t.values[c.Name]; value.Exists() {
			t.learnCapture(c.Name, value)
		} else if t.result.Status == report.Passed {
			f := t.nothingAt("CAPTURE_FAILED", "a value to capture as {{"+c.Name+"}} at "+c.Path.String(), c.Path, o, c.From)
			f.Source = c.Node.Source()
			t.result.Status, t.result.Findings = report.Failed, append(t.result.Findings, f)
		}
	}
}
