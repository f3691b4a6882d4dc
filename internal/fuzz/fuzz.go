// Package fuzz searches for inputs that break a server.
package fuzz

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/lazy"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/schema"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/wire"
)

// Options say how to search.
type Options struct {
	run.Options
	// Runs is the most calls for a tool, and Time, if set, the limit for all of them.
	Runs int
	Time time.Duration
	Seed uint64
	// Tools picks some. Rate is the most calls a second, and 0 no limit.
	Tools []string
	Rate  float64
	// File, if set, gets the regression cases.
	File string
	// Consent, if set, asks whether the named tools, which may write, may be called.
	Consent func(tools []string) bool
	Step    func(tool string, calls int)
}

// A tool is left alone after this many crashes or hangs, since each takes a restart or a timeout.
const (
	maxCrashes = 20
	maxHangs   = 3
)

type fuzzer struct {
	Options
	ctx    context.Context
	live   *run.Live
	pace   pace
	result *report.Fuzzed
	ids    suite.Names
	cases  []jsontext.Value
	// hasHung marks the tools that are asked for progress, which tells a slow call from one that hangs.
	hasHung map[*wire.Tool]bool
	general map[string]*finding.Finding
}

// Fuzz searches each tool in turn.
func Fuzz(ctx context.Context, options Options) (*report.Fuzzed, error) {
	began := time.Now()
	live, err := run.Open(ctx, options.Options)
	if err != nil {
		return nil, err
	}
	defer live.Close()
	f := &fuzzer{Options: options, ctx: ctx, live: live, pace: pace{rate: options.Rate}, ids: suite.Names{}, hasHung: map[*wire.Tool]bool{}, general: map[string]*finding.Finding{},
		result: &report.Fuzzed{Status: report.Passed, Server: live.Server(), Seed: options.Seed}}
	tools, err := f.choose()
	if err != nil {
		return nil, err
	}
	end := time.Now().Add(f.Time)
	for i, tool := range tools {
		var deadline time.Time
		if f.Time > 0 {
			deadline = time.Now().Add(time.Until(end) / time.Duration(len(tools)-i))
		}
		if err = f.search(tool, deadline); err != nil {
			break
		}
	}
	r := f.result
	switch {
	case ctx.Err() != nil:
		r.Status = report.Aborted
	case err != nil:
		r.Findings = append(r.Findings, finding.From(err))
	case r.Findings == nil && !slices.ContainsFunc(r.Tools, func(t *report.FuzzedTool) bool { return t.Succeeded > 0 }):
		none := finding.New("NO_CALL_EVIDENCE", "no call succeeded, so nothing is proven").Try("see what the calls got, and try one with mcprove call")
		if r.Calls == 0 {
			none.Try("mark the tools that only read with readOnlyHint, or pass --allow-writes")
		}
		r.Findings = append(r.Findings, none)
	}
	r.Duration = time.Since(began)
	if r.Findings != nil && r.Status == report.Passed {
		r.Status = report.Failed
	}
	if f.File != "" && f.cases != nil {
		name := suite.NameOf(f.File)
		if err := suite.Format.Save(f.File, suite.Compose(name, name, nil, f.cases)); err != nil {
			r.Findings = append(r.Findings, finding.From(err))
		} else {
			r.File = f.File
		}
	}
	return r, nil
}

// choose returns the tools that may be called.
func (f *fuzzer) choose() ([]*wire.Tool, error) {
	offer, err := f.live.Offer(f.ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, tool := range offer.Tools {
		names = append(names, tool.Name)
	}
	for _, name := range f.Tools {
		if !slices.Contains(names, name) {
			return nil, finding.New("TOOL_NOT_FOUND", "the server has no tool %q", name).Try("%s", finding.Choose(name, names))
		}
	}
	tools := slices.DeleteFunc(slices.Clone(offer.Tools), func(tool *wire.Tool) bool { return f.Tools != nil && !slices.Contains(f.Tools, tool.Name) })
	if writers := run.MayWrite(tools); writers != nil && !f.AllowWrites && (f.Consent == nil || !f.Consent(writers)) {
		for _, name := range writers {
			f.result.NeedConsent = append(f.result.NeedConsent, f.Redactor.Excerpt(name))
		}
		tools = slices.DeleteFunc(tools, func(tool *wire.Tool) bool { return !tool.ReadOnly() })
	}
	return tools, nil
}

func (f *fuzzer) search(tool *wire.Tool, deadline time.Time) error {
	counts := &report.FuzzedTool{Name: f.Redactor.Excerpt(tool.Name)}
	inputs, _ := tool.Input()
	if inputs == nil || inputs.Sample(schema.Wish{}).Kind() != document.Object {
		f.result.Skipped = append(f.result.Skipped, report.Reasoned{Name: counts.Name, Reason: "its input schema is missing or invalid, or nothing fits it"})
		return nil
	}
	f.result.Tools = append(f.result.Tools, counts)
	causes := map[string]*finding.Finding{}
	calls, crashes, hangs := 0, 0, 0
	for input := range inputsOf(inputs, f.Seed, tool.Name) {
		if calls == f.Runs || calls > 0 && !deadline.IsZero() && time.Now().After(deadline) {
			break
		}
		calls++
		f.Step(counts.Name, calls)
		got, err := f.call(tool, input)
		switch {
		case errors.Is(err, errLimited) || errors.Is(err, errDenied) || errors.Is(err, errSlow):
			counts.Stopped = err.Error()
			return nil
		case err != nil:
			return err
		case got.cause == "" && got.refusal != "":
			counts.Refused++
			if counts.Refusal == "" {
				counts.Refusal = f.Redactor.Excerpt(finding.OneLine(got.refusal))
			}
			continue
		case got.cause == "":
			counts.Succeeded++
			continue
		}
		// What fails on the plainest input is no matter of inputs, and is often one cause for many tools.
		counts.Failed++
		if calls == 1 && f.general[got.cause] != nil {
			causes[got.cause] = f.general[got.cause].Remark("so does %s", counts.Name)
		} else if causes[got.cause] == nil {
			causes[got.cause] = f.record(tool, counts, f.shrink(tool, inputs, got))
			if calls == 1 && got.finding.Code == "INTERNAL_ERROR" {
				f.general[got.cause] = causes[got.cause].Try("the plainest input fails, so look first at the server's set-up: its network, credentials and files")
			}
		}
		causes[got.cause].Count++
		if got.hung() {
			hangs++
		} else if got.lost {
			crashes++
		}
		if hangs == maxHangs || crashes == maxCrashes {
			doing := "crashing"
			if hangs == maxHangs {
				doing = "hanging"
			}
			counts.Stopped = "it kept " + doing
			break
		}
	}
	return context.Cause(f.ctx)
}

// attempt is a call and what came of it. Its cause is the same for failures that share one, and empty for none.
type attempt struct {
	input   document.Node
	cause   string
	finding *finding.Finding
	refusal string
	lost    bool
}

func (a attempt) hung() bool { return a.finding.Code == "CASE_TIMEOUT" }

var (
	errDenied = errors.New("the credentials were refused")
	errSlow   = errors.New("a call was still reporting progress at the timeout; raise --timeout")
	// particulars are the parts of a message that come from the input.
	particulars = lazy.Regexp(`".*"|'[^']*'|-?\d[\d.e+]*|\bnull\b|\bundefined\b`)
	errorLine   = lazy.Regexp(`Error\b|Exception\b|^panic|panicked`)
)

func (f *fuzzer) call(tool *wire.Tool, input document.Node) (attempt, error) {
	c := suite.AdHoc("fuzz", suite.Call(tool.Name, input), "handled", "noLeaks")
	if f.hasHung[tool] {
		c.Timeout = cmp.Or(f.Timeout, run.DefaultTimeout) // which asks for progress
	}
	reply, err := f.pace.send(f.ctx, func() (run.Reply, error) {
		f.result.Calls++
		return f.live.Try(f.ctx, c)
	})
	if err != nil {
		return attempt{}, err
	} else if reply.Status == 401 || reply.Status == 403 {
		return attempt{}, errDenied
	}
	got := attempt{input: input, refusal: reply.Complaint()}
	status, _ := errors.AsType[*wire.HTTPError](reply.Err)
	at := slices.IndexFunc(reply.Verdict.Findings, func(f *finding.Finding) bool { return f.Severity == finding.Fail })
	if at < 0 || status != nil && status.Status < 500 || reply.Verdict.Findings[at].Code == "ANSWER_MISSING" {
		return got, nil
	}
	got.finding = reply.Verdict.Findings[at]
	if got.hung() && !f.hasHung[tool] {
		f.hasHung[tool] = true
		return f.call(tool, input)
	} else if got.hung() && got.finding.Cause != "" {
		return attempt{}, errSlow
	}
	_, got.lost = errors.AsType[*wire.LostError](reply.Err)
	detail := cmp.Or(got.finding.Got, got.finding.Message)
	if got.finding.Code == "INTERNAL_ERROR" {
		detail, _, _ = strings.Cut(reply.ErrorText(), "\n")
	}
	for _, line := range got.finding.Stderr {
		if errorLine().MatchString(line) {
			detail = line
		}
	}
	got.cause = got.finding.Code + " " + finding.Clip(particulars().ReplaceAllString(detail, "_"), 200)
	return got, nil
}

// record keeps the finding and the regression case for a cause.
func (f *fuzzer) record(tool *wire.Tool, counts *report.FuzzedTool, smallest attempt) *finding.Finding {
	found, input := smallest.finding, f.Redactor.JSON(smallest.input.Raw())
	found.Count, found.Cause, found.Source = 0, "", nil
	counts.Inputs, f.result.Findings = append(counts.Inputs, input), append(f.result.Findings, found)
	id := f.ids.Take(suite.Slug("tool", tool.Name) + "-" + suite.Slug("failure", cmp.Or(found.Subcode, found.Code)))
	c := document.Obj().Text("id", id).Text("name", counts.Name+" handles "+finding.Clip(string(input), 60))
	if !tool.ReadOnly() {
		c.Set("needsConsent", []byte("true"))
	}
	f.cases = append(f.cases, c.Set("operation", suite.Call(tool.Name, smallest.input).Raw()).Set("assertions", []byte(`[{"type":"handled"},{"type":"noLeaks"}]`)).Bytes())
	return found
}
