package run

import (
	"cmp"
	"context"
	"errors"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/wire"
)

// adHoc readies a pass over one operation on the options' target, which asserts only that it succeeds.
func adHoc(operation, answers document.Node, options Options) (*pass, error) {
	only := document.Obj().Text("id", operation.Get("type").Text()).Set("operation", operation.Raw()).Set("answers", answers.Raw()).
		Set("assertions", []byte(`[{"type":"isError","expected":false}]`)).Bytes()
	root := document.Obj().Set("schemaVersion", []byte("1")).Text("id", "mcprove").Text("name", "mcprove").Set("cases", []byte("["+string(only)+"]")).Node()
	j := newJob(options)
	s, err := suite.Read("", root, suite.Context{})
	if err != nil {
		problem := finding.From(err).Findings[0]
		return nil, j.Redactor.Finding(finding.New("CLI_USAGE", "%s", problem.Message).Try("%s", problem.Hint))
	}
	plan, err := j.plan(s)
	if err != nil {
		return nil, j.Redactor.Finding(finding.From(err))
	}
	return plan.newPass(unobserved{}), nil
}

// Call calls one tool, and judges the result as a case that expects success would. Answers may be absent.
func Call(ctx context.Context, tool string, input, answers document.Node, options Options, onProgress func(wire.Progress)) (*report.Call, error) {
	p, err := adHoc(document.Obj().Text("type", suite.CallTool).Text("tool", tool).Set("input", input.Raw()).Node(), answers, options)
	if err != nil {
		return nil, err
	}
	p.keepReplies = true
	p.onProgress = func(progress wire.Progress) {
		progress.Message = p.Redactor.Excerpt(progress.Message)
		onProgress(progress)
	}
	p.run(ctx)
	if p.result.Error != nil {
		return nil, p.result.Error
	} else if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	c, o := p.result.Cases[0], p.replies[p.cases[0]]
	call := &report.Call{
		Server: *p.result.Server, Tool: tool, Upstream: p.result.Upstream, Status: c.Status, Duration: c.Duration, Findings: append(c.Findings, p.result.Findings...),
		Result: o.result.Masked(p.Redactor), Error: o.failure.Masked(p.Redactor),
	}
	for _, f := range call.Findings {
		f.Repeat = ""
	}
	if call.Status == report.Passed && finding.AnyFails(call.Findings) {
		call.Status = report.Failed
	}
	if process := p.result.Process; process != nil && call.Status != report.Passed && process.Exit == nil {
		call.Stderr = process.Stderr[max(0, len(process.Stderr)-p.StderrLines):]
	}
	return call, nil
}

// List returns everything that the options' target offers.
func List(ctx context.Context, options Options) (*report.Listing, error) {
	p, err := adHoc(document.Obj().Text("type", suite.ListTools).Node(), document.Node{}, options)
	if err != nil {
		return nil, err
	}
	s := p.connect(ctx, "")
	if s.client == nil {
		p.disconnect()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		f := p.StartFailure(s.failure, p.Target)
		f.Repeat = ""
		return nil, p.Redactor.Finding(f)
	}
	client := s.client
	listing := &report.Listing{
		Server: *p.result.Server, Capabilities: client.Capabilities.Masked(p.Redactor),
		Instructions: p.Redactor.Text(client.Opening.Get("instructions").Text()),
	}
	list := func(method, capability string) []document.Node {
		declared := client.Capabilities.Get(capability).Exists()
		if !declared && capability != "tools" || client.Lost() != nil && p.result.Findings != nil {
			return nil
		}
		limited, cancel := context.WithTimeoutCause(ctx, cmp.Or(p.Timeout, DefaultTimeout), errTimeout)
		defer cancel()
		reply, err := client.List(limited, method)
		_, refused := errors.AsType[*wire.HTTPError](err)
		switch {
		case (refused || reply.Error.Exists()) && (!declared || method == "resources/templates/list"):
		case err != nil:
			f := p.explain(err, nil)
			f.Message, f.Wanted, f.Stderr = method+": "+f.Message, "", p.Tail(client.Log())
			p.report(f)
		case reply.Error.Exists():
			p.report(finding.New("OPERATION_FAILED", "%s got %s", method, wire.DescribeError(reply.Error)).Try("the server declares %s, so it has to list them", capability))
		default:
			if f := wire.CheckResult(client.Revision(), method, reply.Result); f != nil {
				p.report(f)
			}
		}
		return reply.Result.Get(wire.ListKeys[method]).Masked(p.Redactor).List()
	}
	listing.Tools, listing.Prompts = list("tools/list", "tools"), list("prompts/list", "prompts")
	listing.Resources, listing.ResourceTemplates = list("resources/list", "resources"), list("resources/templates/list", "resources")
	for _, fault := range client.Faults() {
		if fault.Severity == finding.Fail {
			p.report(fault)
		}
	}
	p.disconnect()
	listing.Findings = p.result.Findings
	return listing, context.Cause(ctx)
}

// ListWhole is List for a job that stores the catalog, where one with a part missing would pass for the whole.
func ListWhole(ctx context.Context, options Options) (*report.Listing, error) {
	listing, err := List(ctx, options)
	for i := 0; err == nil && i < len(listing.Findings); i++ {
		if f := listing.Findings[i]; f.Severity == finding.Fail && f.Code != "STDOUT_NOISE" && f.Code != "ANSWERS_NOTIFICATION" {
			return nil, f
		}
	}
	return listing, err
}
