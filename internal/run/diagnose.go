package run

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/redact"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/target"
	"github.com/mcprove/mcprove/internal/wire"
)

func (t *trial) unexpectedError(o *outcome, code string) *finding.Finding {
	got := t.shown(o).errorText()
	if !o.failure.Exists() {
		if !strings.Contains(got, `"`) {
			got = `"` + got + `"`
		}
		got = "an error: " + got
	}
	f := finding.Mismatch(code, "a successful result", got)
	f.Hint = "mend the input or the server; if the error is meant, assert it with isError or errorCode"
	if o.failure.Exists() {
		f.Actual = t.shown(o).failure.Compact()
	}
	if number, _ := o.failure.Get("code").Int(); number == wire.CapabilityMissing {
		return f.Because("the server needs the client to offer %s", finding.List(o.failure.At("data", "requiredCapabilities").Keys())).
			Try(`script the reply in the case's "answers", or with --answers`)
	}
	return t.diagnose(f)
}

func (t *trial) unexpectedSuccess(o *outcome, code, wanted string) *finding.Finding {
	f := finding.Mismatch(code, wanted, "a successful result: "+describe(t.shown(o).body().value))
	violations, checked := t.inputViolations()
	switch {
	case violations != nil:
		return f.Because("the server accepted an input that breaks the tool's own schema").With(violations).Try("have the server validate its input")
	case checked:
		f.Because("the input fits the tool's schema, so only the tool's own rules could refuse it")
	}
	return f.Try("have the server set isError on this result, or send an input that it must refuse")
}

// doubtRefusal warns of an error that satisfies a case for another reason than the one that it is likely about.
func (t *trial) doubtRefusal(o *outcome) *finding.Finding {
	const pinIt = "if that is the point of the case, assert the error's text or code as well"
	name := t.result.Tool
	if t.tool == nil && t.session.catalog != nil {
		f := finding.New("TOOL_NOT_DECLARED", "the case passes only because the server has no tool %q", name).Level(finding.Warn).Try(pinIt)
		if near := finding.Nearest(name, t.session.catalog.Names()); near != "" {
			f.Try("did you mean %q?", near)
		}
		return f
	} else if t.tool == nil || t.suite.File == "" {
		return nil
	} else if t.threw(o) {
		return finding.New("INTERNAL_ERROR", "the case passes on an exception, not on a refusal").Level(finding.Warn).Quote(t.shown(o).errorText()).
			Try("have the server refuse the call before it acts; the assertion handled makes this a failure")
	} else if schema, _ := t.tool.Input(); schema != nil {
		if given, declared := schema.Misspelling(document.Of(t.filled.Operation.Input())); given != "" {
			return finding.New("UNDECLARED_FIELD", "the case may pass only because its input has %q, where %s takes %q", given, name, declared).Level(finding.Warn).Try("rename the field; " + pinIt)
		}
	}
	return nil
}

// inputViolations returns how the input breaks the tool's schema, and whether there was a schema to ask.
func (t *trial) inputViolations() (violations []finding.Violation, checked bool) {
	if t.tool == nil {
		return nil, false
	}
	schema, _ := t.tool.Input()
	if schema == nil {
		return nil, false
	}
	input := document.Of(t.filled.Operation.Input())
	violations = schema.Validate(input)
	shown := t.conceal(input)
	for i := range violations[:min(len(violations), 10)] {
		concealViolation(&violations[i], shownAt(shown, violations[i].Location))
	}
	return violations, true
}

// diagnose adds the likely reason why a call was refused: a misspelt tool or field, or an input that breaks the schema.
func (t *trial) diagnose(f *finding.Finding) *finding.Finding {
	name := t.result.Tool
	if prompt := t.filled.Operation.Node.Get("prompt"); prompt.Exists() {
		return t.suggest(f, "prompts/list", "name", prompt.Text())
	} else if t.filled.Operation.Type == suite.ReadResource {
		return t.suggest(f, "resources/list", "uri", t.filled.Operation.Node.Get("uri").Text())
	}
	if t.filled.Operation.Type != suite.CallTool || t.session.catalog == nil {
		return f
	}
	if t.tool == nil {
		names := t.session.catalog.Names()
		if near := finding.Nearest(name, names); near != "" {
			return f.Because("the server has no tool %q", name).Try("did you mean %q?", near)
		}
		return f.Because("the server has no tool %q", name).Try("its tools are: %s", finding.List(names))
	}
	violations, checked := t.inputViolations()
	if !checked {
		return f
	}
	schema, _ := t.tool.Input()
	if given, declared := schema.Misspelling(document.Of(t.filled.Operation.Input())); given != "" {
		f.Because("the input has %q; %s takes %q", given, name, declared).Try("rename the field")
		violations = slices.DeleteFunc(violations, func(v finding.Violation) bool {
			return len(v.Location) == 1 && (v.Location[0] == given || v.Location[0] == declared)
		})
	} else if violations != nil {
		f.Because("the input breaks the schema of %s", name).Try("mend the input")
	}
	return f.With(violations)
}

// suggest names the listed prompt or resource that an unlisted one may be a misspelling of.
func (t *trial) suggest(f *finding.Finding, method, key, name string) *finding.Finding {
	if t.session.client == nil {
		return f
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	reply, _ := t.session.client.List(ctx, method) // with no list there is no suggestion
	var names []string
	for _, item := range reply.Result.Get(wire.ListKeys[method]).Items() {
		names = append(names, item.Get(key).Text())
	}
	if near := finding.Nearest(name, names); near != "" && !slices.Contains(names, name) {
		f.Because("the server does not list %q", name).Try("did you mean %q?", near)
	}
	return f
}

// detail keeps what a later diagnosis needs.
func (t *trial) detail(o *outcome) {
	const largest = 64 << 10
	kept := func(n document.Node) jsontext.Value {
		value := t.Redactor.JSON(n.Compact())
		if len(value) > largest {
			return document.Quote(finding.Clip(string(value), largest))
		}
		return value
	}
	shown := t.shown(o)
	d := &report.Detail{Reply: kept(cmp.Or(shown.failure, shown.result))}
	t.result.Detail = d
	if t.filled.Operation.Type != suite.CallTool {
		return
	}
	input := document.Of(t.filled.Operation.Input())
	d.Input = kept(t.conceal(input))
	advise := func(code, severity, path string) {
		d.Advice = append(d.Advice, report.Advice{Code: code, Severity: severity, CaseID: t.result.ID, Path: t.Redactor.Excerpt(path)})
	}
	if t.tool == nil {
		if t.session.catalog != nil {
			advise("TOOL_NOT_DECLARED", "blocking", "operation.tool")
		}
		return
	}
	d.InputSchema, d.OutputSchema = kept(t.tool.Definition.Get("inputSchema")), kept(t.tool.Definition.Get("outputSchema"))
	violations, checked := t.inputViolations()
	switch {
	case !checked:
		advise("SCHEMA_NOT_ANALYZABLE", "advisory", "operation.input")
	case t.expectsError() && violations == nil:
		advise("REJECTION_WITHOUT_VIOLATION", "advisory", "operation.input")
	case !t.expectsError():
		for _, v := range violations[:min(len(violations), 10)] {
			switch path := "operation.input" + strings.TrimPrefix(v.Path, "$"); v.Code {
			case "REQUIRED_MISSING", "TYPE_MISMATCH", "ENUM_MISMATCH":
				advise(v.Code, "blocking", path)
			case "ADDITIONAL_PROPERTY":
				advise("UNDECLARED_FIELD", "blocking", path)
			default:
				advise("RANGE_MISMATCH", "advisory", path)
			}
		}
	}
}

// repeat returns a command that shows the case's failure again. That is one call where a call on a fresh
// connection is all that the case is, and else a run of the case with what it depends on.
func (t *trial) repeat() string {
	const longest = 2000
	c, server := t.filled, t.identities[t.written.As].target
	limits := t.SessionWords()
	if t.MaxMessage != 0 {
		limits = append(limits, "--max-message-size", strconv.Itoa(t.MaxMessage))
	}
	if c.Operation.Type == suite.CallTool && !strings.HasPrefix(t.result.Tool, "-") {
		input := document.Of(c.Operation.Input())
		words := append([]string{"mcprove", "call", t.result.Tool, t.conceal(input).String()}, limits...)
		if c.Answers != nil {
			words = append(words, "--answers", string(document.Encode(c.Answers)))
		}
		if t.result.Timeout != DefaultTimeout {
			words = append(words, "--timeout", t.result.Timeout.String())
		}
		call, whole := t.Redactor.Command(append(words, server.Words()...)...)
		standsAlone := len(t.suite.Setup) == 0 && c.Needs == nil && c.Concurrent <= 1
		if t.suite.File == "" || whole && standsAlone && len(call) <= longest && t.conceal(input) == input {
			return call
		}
	}
	words := append([]string{"mcprove", "test", t.suite.File}, limits...)
	if !slices.Contains(t.suite.Setup, t.written) && !slices.Contains(t.suite.Teardown, t.written) {
		words = append(words, "--run", "^"+regexp.QuoteMeta(c.ID)+"$")
	}
	if t.AllowWrites {
		words = append(words, "--allow-writes")
	}
	if t.ResetCommand != "" {
		words = append(words, "--reset-cmd", t.ResetCommand)
	}
	if t.Timeout != 0 {
		words = append(words, "--timeout", t.Timeout.String())
	}
	line, _ := t.Redactor.Command(append(words, t.targetWords()...)...)
	return line
}

// targetWords returns what the command line said about the server.
func (j *job) targetWords() []string {
	if j.Target.IsZero() {
		return j.Settings.Words()
	}
	return j.Target.Words()
}

// CallLine returns the command that calls a tool.
func CallLine(r *redact.Redactor, tool string, input document.Node, server target.Target) string {
	line, _ := r.Command(append([]string{"mcprove", "call", tool, cmp.Or(input.String(), "{}")}, server.Words()...)...)
	return line
}
