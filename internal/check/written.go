package check

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/wire"
)

// Sidecar is a file of sample calls, translated into a suite with one case for each sample.
type Sidecar struct {
	File    string
	Suite   *suite.Suite
	Samples []*Sample
}

// Sample is what a sidecar says of a call beyond its case.
type Sample struct {
	Case *suite.Case
	// Entry is the sample as it stands in the file, and Names names the case's assertions; one that the sidecar did not ask for has none.
	Entry document.Node
	Names []string
	// Status is the expected one, or "". Tolerated lists the codes that make an error a warning.
	Status    string
	Tolerated []string
}

func (s *Sidecar) sample(tool string) *Sample {
	if at := slices.IndexFunc(s.Samples, func(sample *Sample) bool { return sample.Case.Operation.Tool() == tool }); at >= 0 {
		return s.Samples[at]
	}
	return nil
}

// runWritten runs the calls that the user wrote, through the suite engine: the sidecar's, then the suites'.
func (e *era) runWritten() {
	if e.NoCalls || e.Sidecar == nil && e.Suites == nil {
		return
	}
	e.dialer.Close() // the engine starts its own server
	if e.Sidecar != nil {
		e.step("running the sidecar")
		e.runSidecar()
	}
	for _, s := range e.Suites {
		e.step("running " + s.File)
		e.runSuite(s)
	}
}

// engine runs a suite on the server, and gives each case's last reply. A case for a forbidden tool that is there is not run.
func (e *era) engine(s *suite.Suite, admit func(*report.Case) bool) (*report.Suite, map[*report.Case]*reply) {
	options, replies := e.Options.Options, map[*report.Case]*reply{}
	options.OnStderr = e.watchStderr()
	options.Around = func(c *report.Case, runCase func()) {
		if !slices.Contains(e.Forbidden, c.Tool) || !e.offers(c.Tool) {
			if admit == nil || admit(c) {
				runCase()
			}
		}
	}
	options.OnReply = func(r run.Reply) {
		if r = r.Concealed(s.Redact); r.Case.Operation.Type == suite.CallTool {
			replies[r.Verdict] = &reply{
				Reply: wire.Reply{Message: wire.Message{Result: r.Result, Error: r.Error}, Status: r.Status}, method: r.Method, err: r.Err,
				tool: cmp.Or(r.Tool, &wire.Tool{Name: r.Verdict.Tool, Output: wire.NewTool(document.Node{}).Output}), input: r.Params.Get("arguments"), repeat: r.Repeat(),
			}
		}
	}
	result, err := run.Suites(e.ctx, []*suite.Suite{s}, options)
	if err != nil {
		e.adopt(finding.From(err))
		return nil, nil
	} else if outcome := result.Suites[0]; outcome.Upstream != nil {
		e.calledOut += outcome.Upstream.Calls
		// The recording also holds the calls of the check's other parts.
		outcome.Findings = slices.DeleteFunc(outcome.Findings, func(f *finding.Finding) bool { return f.Code == "REPLAY_UNUSED" || f.Code == "NO_UPSTREAM_TRAFFIC" })
	}
	outcome := result.Suites[0]
	e.adopt(outcome.Findings...)
	if outcome.Error != nil {
		outcome.Error.Code = "HANDSHAKE_FAILED"
		e.adopt(outcome.Error)
	}
	if outcome.Summary().Ran() == 0 && s.File != "" {
		e.adopt(result.Findings...)
	}
	return outcome, replies
}

// engineCode gives the code of this report for a finding of the engine.
func engineCode(f *finding.Finding, asserted bool) string {
	switch {
	case Find(f.Code) != nil && f.Code != "SECRET_LEAK" && f.Code != "STACK_TRACE_LEAK" || f.Severity != fail:
		return f.Code
	case f.Code == "CASE_TIMEOUT":
		return "TOOL_CALL_TIMEOUT"
	case f.Subcode == "PROCESS_EXITED" || !asserted:
		return "TOOL_CALL_FAILED"
	}
	return "CONTRACT_ASSERTION_FAILED"
}

func (e *era) adoptCase(c *report.Case, asserted bool, where *finding.Source) {
	for _, original := range c.Findings {
		f := *original
		if code := engineCode(&f, asserted); code != f.Code {
			f.Code, f.Subcode = code, f.Code
		}
		f.Source, f.Separate = cmp.Or(f.Source, where), f.Subcode != ""
		e.adopt(&f)
	}
}

// inspectWritten adds what the rules see in a reply that the engine has judged already.
func (e *era) inspectWritten(r *reply, c *report.Case) {
	before := len(e.found)
	e.inspect(r)
	fresh := slices.DeleteFunc(slices.Clone(e.found[before:]), func(f *finding.Finding) bool {
		return slices.ContainsFunc(c.Findings, func(known *finding.Finding) bool { return known.Code == f.Code })
	})
	e.found = append(e.found[:before], fresh...)
}

func (e *era) prove(tool string, made *call) {
	if fate, known := e.fates[tool]; !known || fate != "" {
		e.fates[tool] = made.fate()
	}
}

func (e *era) runSuite(s *suite.Suite) {
	outcome, replies := e.engine(s, nil)
	if outcome == nil {
		return
	}
	e.result.Suites = append(e.result.Suites, outcome)
	for _, c := range slices.Concat(outcome.Setup, outcome.Cases, outcome.Teardown) {
		e.adoptCase(c, true, nil)
		if r := replies[c]; r != nil {
			e.inspectWritten(r, c)
			if c.Status == report.Passed && r.succeeded() {
				e.fates[c.Tool] = ""
			}
		}
	}
}

func (e *era) runSidecar() {
	// Another identity may see other tools, so only the default one's must be listed.
	unlisted := func(sample *Sample) bool { return sample.Case.As == "" && !e.offers(sample.Case.Operation.Tool()) }
	samples := map[string]*Sample{}
	for _, sample := range e.Sidecar.Samples {
		samples[sample.Case.ID] = sample
	}
	outcome, replies := e.engine(e.Sidecar.Suite, func(c *report.Case) bool { return !unlisted(samples[c.ID]) })
	for i := 0; outcome != nil && i < len(outcome.Cases); i++ {
		c, sample, before := outcome.Cases[i], e.Sidecar.Samples[i], len(e.found)
		made := &call{ToolCall: report.ToolCall{Tool: c.Tool, Source: "sidecar", Input: sample.Case.Operation.Input()}}
		if r := replies[c]; r != nil {
			made = e.judgeSample(sample, c, r)
		} else {
			f := e.about(c.Tool, "TOOL_CALL_FAILED", "the sidecar's sample was not sent, since the policy forbids the tool or the server did not start")
			f.Source, f.Separate = sample.Entry.Source(), true
			if unlisted(sample) {
				f.Message, f.Hint = "the sidecar has a sample for a tool that the server does not list", finding.Choose(c.Tool, e.names())
			}
			made.Error = f.Message
		}
		made.As, made.Latency, made.Attempts, made.found = sample.Case.As, c.Duration, c.Attempts, slices.Clone(e.found[before:])
		e.calls = append(e.calls, made)
		if e.offers(c.Tool) {
			e.prove(c.Tool, made)
		}
	}
}

var (
	timedOut        = regexp.MustCompile(`(?i)\btimed? ?out\b|deadline exceeded|ETIMEDOUT|ECONN(REFUSED|RESET)`)
	unauthenticated = regexp.MustCompile(`(?i)\b401\b|\bexpired\b|unauthenticated`)
)

func (e *era) judgeSample(sample *Sample, c *report.Case, r *reply) *call {
	made, text := e.newCall(r, "sidecar"), r.errorText()
	refusal := r.err == nil && text != "" && refusesCredentials(text)
	made.tolerated = r.err == nil && slices.ContainsFunc(sample.Tolerated, func(code string) bool { return run.HasWord(text, code) })
	// SDKs send what a tool throws as its error. A sample that means such an error names it.
	breakdown := sample.Status == "fail" && !slices.Contains(sample.Names, "errorCode") && (run.IsException(text) || timedOut.MatchString(text))
	held := true
	for i, name := range sample.Names {
		step := c.Assertions[i]
		outcome := report.Assertion{Name: name, Status: report.Pass, Message: "holds"}
		if name == "status" && sample.Status == "warn" {
			step = report.Step{}
			if refusal || made.tolerated {
				step.Status = report.Passed
			}
		}
		if name == "status" && breakdown {
			step = report.Step{Diagnostic: &finding.Finding{Message: "expected a refusal, got " + text}}
		}
		if step.Status != report.Passed {
			outcome.Status, outcome.Message = report.Fail, cmp.Or(step.Diagnostic, c.Operation.Diagnostic, &finding.Finding{Message: "expected a refusal for credentials"}).Message
		}
		if name != "" {
			made.Assertions, held = append(made.Assertions, outcome), held && outcome.Status == report.Pass
		}
	}
	expected := sample.Status == "fail" || sample.Status == "warn" || slices.Contains(sample.Names, "errorCode") && sample.Status == ""
	made.broken = (refusal || made.tolerated || r.Code() == wire.InternalError) && (!expected || !held)
	switch {
	case held && sample.Status == "warn":
	case held && !expected && (refusal || made.tolerated):
		f := e.report("TOOL_CALL_AUTH", "a call is refused for credentials or permissions").Quote(text)
		e.attribute(r, f)
	case !held && c.Status == report.Passed:
		kind := ""
		if !breakdown {
			kind = " for credentials"
		}
		f := e.report("CONTRACT_ASSERTION_FAILED", "expected a refusal%s, got %s", kind, text)
		f.Source, f.Separate = sample.Entry.At("expect", "status").Source(), true
		e.attribute(r, f)
	default:
		e.adoptCase(c, !held, sample.Entry.Source())
	}
	e.inspectWritten(r, c)
	if held && expected {
		made.Error, made.refusedAsExpected, made.unknownCaller = "", true, unauthenticated.MatchString(text)
	}
	made.succeeded = c.Status == report.Passed && r.succeeded() && !r.looksFailed()
	if at := slices.IndexFunc(e.tools, func(t *tool) bool { return t.Name == c.Tool }); at >= 0 && e.tools[at].ReadOnly() && made.succeeded && sample.Case.As == "" {
		e.tools[at].answered = r.input
	}
	return made
}
