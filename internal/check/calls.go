package check

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/schema"
	"github.com/mcprove/mcprove/internal/wire"
)

// call is a call made as evidence, with the occurrences of faults that it showed.
type call struct {
	report.ToolCall
	found []*finding.Finding
	// broken is set if it was refused for credentials or got an internal error, and tolerated if the sidecar allows that.
	broken, tolerated bool
	// succeeded is set if it proves the tool. A refusal that was expected proves only the refusal.
	succeeded, refusedAsExpected bool
	// unknownCaller is set if that refusal is one that any call gets with dead credentials.
	unknownCaller bool
}

// withheld says why a tool gets no made-up input, or returns "".
func (c *checker) withheld(t *tool) string {
	switch {
	case slices.Contains(c.Forbidden, t.Name) || len(c.Allowed) > 0 && !slices.Contains(c.Allowed, t.Name):
		return "not called, since the policy forbids it"
	case c.NoCalls:
		return "not called, since calls are off"
	case c.Sidecar != nil:
		return "not called, since the sidecar has no sample for it"
	case !t.ReadOnly() && !c.AllowWrites:
		return "not called, since it is not marked read-only; give an input with --tools-file, or, on data that you can lose, consent with --allow-writes"
	}
	return ""
}

// progressLimit is how long progress can keep a call alive, which is when hosts give up.
const progressLimit = time.Minute

// invoke calls a tool. With nil arguments, none are sent.
func (e *era) invoke(t *tool, arguments []byte) *reply {
	ctx, cancel := context.WithTimeoutCause(e.ctx, max(e.Timeout, progressLimit), errTimeout)
	defer cancel()
	ctx, expire := context.WithCancelCause(ctx)
	silence := time.AfterFunc(e.Timeout, func() { expire(errTimeout) })
	defer silence.Stop()
	request := wire.ToolCall(t.Name, arguments, t.Tool)
	request.OnProgress = func(wire.Progress) { silence.Reset(e.Timeout) }
	r, began := &reply{method: "tools/call", revision: e.revision, tool: t.Tool, input: document.Of(arguments)}, time.Now()
	r.Reply, r.err = e.client.Do(ctx, request)
	r.took = time.Since(began)
	if status, ok := errors.AsType[*wire.HTTPError](r.err); ok {
		r.err, r.Status, r.Error = nil, status.Status, document.Obj().Set("code", document.Encode(status.Status)).Text("message", status.Error()).Node()
	}
	return r
}

// unanswered reports a call that got no reply, under the given code if it killed the server.
func (e *era) unanswered(r *reply, crashCode, crashMessage string) {
	var f *finding.Finding
	described, isFinding := errors.AsType[*finding.Finding](r.err)
	switch {
	case e.ctx.Err() != nil:
		return
	case isFinding && described.Code == "ANSWER_MISSING":
		f = wire.Violation(warn, "the server asks only for input that the client declared", "%s", described.Message)
		if len(described.Notes) > 0 && document.Of([]byte(described.Notes[0])).Get("mode").Is("url") {
			f = finding.New("AUTH_HANDOFF", "a call asks the user to open a URL").Level(warn).Quote(described.Notes...)
		}
		e.adopt(f)
	case isFinding:
		f = described
		e.adopt(f)
	case errors.Is(r.err, errTimeout):
		f = e.report("TOOL_CALL_TIMEOUT", "a call got no reply within %v", e.Timeout)
		if !e.client.Responsive(e.ctx, min(e.Timeout, time.Second)) {
			e.discard()
		}
	default:
		f = e.report(crashCode, "%s", crashMessage)
		e.died(f, r.err)
	}
	e.attribute(r, f)
}

func (e *era) makeCalls() {
	const patience = 3 // timeouts in a row, after which the rest would only add up to a long wait
	hangs := 0
	for _, t := range e.tools {
		fate := e.withheld(t)
		var sample document.Node
		if input, _ := t.Input(); fate == "" && input != nil && t.Name != "" {
			sample = input.Sample(schema.Wish{})
		}
		switch _, again := e.fates[t.Name]; {
		case again && !e.second, e.second && !t.ReadOnly():
			continue // of two with one name, or of the two eras, only the first may write
		case fate != "":
		case sample.Kind() != document.Object:
			fate = "not called, since no input was found that fits its schema"
		case hangs == patience || e.connected() == nil:
			fate = "not called, since the server had stopped answering"
		default:
			e.step("calling " + t.Name)
			before := len(e.found)
			r := e.invoke(t, sample.Raw())
			hangs++
			if !errors.Is(r.err, errTimeout) {
				hangs = 0
			}
			made := e.judgeCall(t, r)
			made.found = slices.Clone(e.found[before:])
			if !e.second {
				e.calls = append(e.calls, made)
			}
			fate = made.fate()
		}
		if !e.second {
			e.fates[t.Name] = fate
		}
	}
	if e.Sidecar == nil {
		e.tryOne("resources/list", "resources/read", "uri")
		e.tryOne("prompts/list", "prompts/get", "name")
	}
}

func (made *call) fate() string {
	switch {
	case made.succeeded:
		return ""
	case len(made.found) > 0:
		return "see " + made.found[0].Code
	case made.refusedAsExpected:
		return "only its refusal was tested"
	}
	return "its call failed"
}

// judgeCall judges the reply to a made-up input.
func (e *era) judgeCall(t *tool, r *reply) *call {
	made := e.newCall(r, "auto")
	if r.err != nil {
		e.unanswered(r, "TOOL_CALL_FAILED", "a valid call killed the server")
		return made
	}
	t.answered, t.slow = r.input, r.took > 2*time.Second
	spoilt := e.inspect(r)
	switch text := r.errorText(); {
	case text == "":
		made.succeeded = !spoilt
	case r.Code() == wire.URLElicitation:
		e.attribute(r, e.report("AUTH_HANDOFF", "a call asks the user to open a URL").Quote(text))
	case refusesCredentials(text):
		made.broken = true
		e.attribute(r, e.report("TOOL_CALL_AUTH", "a call is refused for credentials or permissions").Quote(text))
	default:
		made.broken = r.Code() == wire.InternalError || r.Status >= 500
		e.attribute(r, e.report("AUTO_DRY_RUN_INPUT", "a made-up input got an error, so the tool is unproven").Quote(r.input.String()+" got: "+finding.OneLine(text)))
	}
	return made
}

func (c *checker) newCall(r *reply, source string) *call {
	made := &call{ToolCall: report.ToolCall{Tool: r.tool.Name, Source: source, Latency: r.took, Error: r.errorText(), Input: r.input.Compact()}}
	if answer := cmp.Or(r.Error, r.Result); answer.Exists() {
		made.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256(answer.Masked(c.Redactor).Canonical("_meta")))
	}
	return made
}

// tryOne reads the first resource, or gets the first prompt.
func (e *era) tryOne(list, method, key string) {
	if len(e.lists[list]) == 0 || e.connected() == nil {
		return
	}
	item, arguments := e.lists[list][0], document.Obj()
	params := document.Obj().Set(key, item.Get(key).Raw())
	for _, argument := range item.Get("arguments").Items() {
		if argument.Get("required").True() {
			arguments.Text(argument.Get("name").Text(), "example")
		}
	}
	if method == "prompts/get" {
		params.Set("arguments", arguments.Bytes())
	}
	ctx, cancel := e.limited()
	defer cancel()
	r := &reply{method: method}
	r.Reply, r.err = e.client.Do(ctx, wire.Call{Method: method, Params: params.Bytes()})
	switch _, refused := errors.AsType[*wire.HTTPError](r.err); {
	case r.Code() == wire.MethodNotFound:
		e.report("CAPABILITY_UNBACKED", "the server lists %s, but has no %s", capabilityOf(method), method)
	case r.err != nil && !refused:
		e.unanswered(r, "TOOL_CALL_FAILED", method+" killed the server")
	case r.errorText() != "":
		e.inspect(r)
		e.report("AUTO_DRY_RUN_INPUT", "%s of %s got an error", method, item.Get(key)).Quote(finding.OneLine(r.errorText())).Try("try it in a suite")
	default:
		e.inspect(r)
	}
}

var credentialSigns = sync.OnceValues(func() (sign, sandbox *regexp.Regexp) {
	return regexp.MustCompile(`(?i)\b(http|status|code|error)\W{0,4}40[13]\b|^\W*40[13]\b|[(\[]40[13][)\]]|\bunauthori[sz]ed\b|\bforbidden\b|\bunauthenticated\b|` +
			`\bnot (authenticated|authori[sz]ed|logged in)\b|\bauth(entication|orization)? (failed|required|error)\b|\b(permission|access)[ _]denied\b|` +
			`\b(invalid|missing|expired|bad|no|incorrect)[ _](api[ _-]?key|access[ _]token|auth|token|credentials?)\b|\binsufficient[ _](scope|permissions?)\b|` +
			`(api[ _-]?key|token|credentials?)\b[^.\n]{0,30}\b(required|missing|invalid|expired|not (set|configured|provided))\b`),
		regexp.MustCompile(`(?i)\b(EACCES|EPERM|errno 13|outside|sandbox|director(y|ies)|(page|next|continuation|cursor|sync)[ _]?token|validation error|invalid arguments)\b`)
})

// refusesCredentials tells a refusal of credentials from one of a made-up path or argument.
func refusesCredentials(text string) bool {
	sign, sandbox := credentialSigns()
	return sign.MatchString(text) && !sandbox.MatchString(text)
}

// weighEvidence judges the calls as a whole.
func (c *checker) weighEvidence() {
	if c.result.Server == nil || len(c.first.tools) == 0 {
		return
	}
	every := func(test func(*call) bool) bool {
		return !slices.ContainsFunc(c.calls, func(made *call) bool { return !test(made) })
	}
	for _, t := range c.first.tools {
		if _, known := c.fates[t.Name]; !known {
			c.fates[t.Name] = cmp.Or(c.withheld(t), "not called")
		}
	}
	switch proven := slices.Contains(slices.Collect(maps.Values(c.fates)), ""); {
	case proven || slices.ContainsFunc(c.calls, func(made *call) bool { return made.refusedAsExpected && !made.unknownCaller }) && every(func(made *call) bool { return !made.broken }):
	case len(c.calls) > 0 && every(func(made *call) bool { return made.broken }):
		// This is the one cause behind the findings of the single calls.
		c.found = slices.DeleteFunc(c.found, func(f *finding.Finding) bool { return f.Code == "TOOL_CALL_AUTH" || f.Code == "AUTO_DRY_RUN_INPUT" })
		f := c.report("EVERY_CALL_FAILS", "every call is refused for credentials or gets an internal error")
		f.Repeat = c.calls[0].repeat()
		if every(func(made *call) bool { return made.tolerated }) {
			f.Level(warn).Remark("the sidecar tolerates that status")
		}
		for _, made := range c.calls {
			f.Quote(made.Tool + ": " + finding.OneLine(made.Error))
			made.found, c.fates[made.Tool] = append([]*finding.Finding{f}, made.found...), "see EVERY_CALL_FAILS"
		}
	case !slices.ContainsFunc(c.calls, func(made *call) bool {
		return slices.ContainsFunc(made.found, func(f *finding.Finding) bool {
			c.complete(f)
			return f.Severity != note && f.Waived == ""
		})
	}):
		if f := c.report("NO_CALL_EVIDENCE", "no call succeeded, so none of the server's tools is proven"); c.NoCalls {
			f.Try("turn calls on, or waive this finding")
		} else if len(c.calls) >= len(c.fates) {
			f.Try("see what the calls got; give the server what it needs, or real inputs with --tools-file")
		}
	}
}

func (made *call) repeat() string {
	if len(made.found) == 0 {
		return ""
	}
	return made.found[0].Repeat
}

// attribute ties findings to the call that showed them.
func (c *checker) attribute(r *reply, findings ...*finding.Finding) {
	for _, f := range findings {
		if r.tool == nil {
			continue
		}
		server := c.Target
		if r.revision != "" && c.first.revision != r.revision {
			server.Protocol = r.revision
		}
		f.Tool, f.Repeat = r.tool.Name, cmp.Or(r.repeat, run.CallLine(c.Redactor, r.tool.Name, r.input, server))
	}
}
