package check

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/wire"
)

// reply is what a request got. For a call, tool and input are set.
type reply struct {
	wire.Reply
	err      error
	method   string
	revision wire.Revision
	tool     *wire.Tool
	input    document.Node
	took     time.Duration
	// repeat is set if the call is not one that a plain mcprove call would make.
	repeat string
}

func (r *reply) errorText() string {
	switch {
	case r.err != nil:
		return r.err.Error()
	case r.Status >= 400 && r.Code() == r.Status:
		return r.Error.Get("message").Text()
	case r.Error.Exists():
		return wire.DescribeError(r.Error)
	case r.Result.Get("isError").True():
		return cmp.Or(r.text(), r.Result.Get("structuredContent").String(), "an error with no text")
	}
	return ""
}

func (r *reply) text() string { return run.ResultText(r.Result) }

// succeeded reports whether this is a tool's result that is no error.
func (r *reply) succeeded() bool {
	return r.tool != nil && r.Result.Exists() && !r.Result.Get("isError").True()
}

// inspect puts a reply to every rule that looks at replies. It reports whether the reply proves nothing after all.
func (e *era) inspect(r *reply) (spoilt bool) {
	before := len(e.found)
	r.revision = e.revision
	for _, rule := range e.rules {
		if rule.reply != nil {
			rule.reply(e, r)
		}
	}
	modernReply(e, r)
	e.attribute(r, e.found[before:]...)
	return slices.ContainsFunc(e.found[before:], func(f *finding.Finding) bool { return f.Code == "ERROR_NOT_FLAGGED" || e.severity(f) == fail })
}

func resultShape(e *era, r *reply) {
	if !r.Result.Exists() {
		return
	}
	f := wire.CheckResult(e.revision, r.method, r.Result)
	if f != nil && r.method == "tools/list" && r.Result.Get("tools").Kind() == document.Array {
		return // the rules for tools say it better
	} else if f == nil && r.tool != nil {
		if _, err := r.tool.Output(); err == nil {
			f = r.tool.CheckOutput(e.revision, r.Result)
		}
	}
	e.adopt(f)
}

func (r *reply) looksFailed() bool { return r.tool != nil && run.UnflaggedError(r.Result) != "" }

func errorNotFlagged(e *era, r *reply) {
	if r.looksFailed() {
		e.report("ERROR_NOT_FLAGGED", "a result reads like an error, but has no isError").Quote(cmp.Or(r.text(), r.Result.Get("structuredContent").String()))
	}
}

func structuredOnly(e *era, r *reply) {
	structured, content := r.Result.Get("structuredContent"), r.Result.Get("content")
	// The Python SDK wraps a bare value in a member called result.
	if structured.Len() == 1 && structured.Get("result").Exists() {
		structured = structured.Get("result")
	}
	empty := slices.Contains([]string{"", "null", "[]", "{}"}, structured.String())
	if r.succeeded() && content.Kind() == document.Array && content.Len() == 0 && !empty {
		e.report("STRUCTURED_ONLY", "a result has data in structuredContent and nothing in content")
	}
}

func giantReply(e *era, r *reply) {
	if tokens := Tokens(cmp.Or(r.text(), r.Result.Get("structuredContent").String())); r.tool != nil && tokens > tokenLimit {
		e.report("GIANT_REPLY", "a reply takes over %d tokens", tokenLimit).Quote("about " + finding.Count(tokens, "token"))
	}
}

func stackTrace(e *era, r *reply) {
	if r.tool != nil || r.Error.Exists() { // a listed description or a log file may well show one
		e.adopt(run.StackTraceLeak(cmp.Or(r.Error, r.Result)))
	}
}

func secretLeak(e *era, r *reply) {
	// A value that we sent in this very call is no leak when it comes back.
	if run.SecretLeak(e.Redactor, r.input) == nil {
		if f := run.SecretLeak(e.Redactor, cmp.Or(r.Error, r.Result)); f != nil && r.tool == nil {
			e.adopt(f.Quote("in the reply to " + r.method))
		} else if f != nil {
			e.adopt(f)
		} else if f = run.CredentialLeak(e.Redactor, cmp.Or(r.Error, r.Result)); f != nil {
			e.adopt(f.Level(note)) // it may as well be an example in a document
		}
	}
}

var largestSafe, smallestSafe = document.From(1 << 53), document.From(-1 << 53)

func unsafeInteger(e *era, r *reply) {
	if !r.succeeded() {
		return
	}
	for _, where := range []document.Node{r.Result, document.Embedded(r.text())} {
		for n := range where.All() {
			if n.Kind() != document.Number || len(n.Raw()) < 16 || strings.ContainsAny(n.String(), ".eE") ||
				document.CompareNumbers(n, largestSafe) <= 0 && document.CompareNumbers(n, smallestSafe) >= 0 {
				continue
			}
			if where == r.Result {
				e.report("UNSAFE_INTEGER", "a result has an integer that JavaScript rounds").Quote(n.String())
			} else {
				e.report("UNSAFE_INTEGER", "the JSON in a result's text has an integer that JavaScript would round on parsing it").Level(note).Quote(n.String())
			}
			return
		}
	}
}
