package mock

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/schema"
	"github.com/mcprove/mcprove/internal/wire"
)

// Placeholder is how a reply quotes the call's arguments and the client's answers. Other braces are plain text.
var Placeholder = document.Placeholder{Regexp: regexp.MustCompile(`\{\{ *((?:args|answers)(?:\.[^\s.{}"]+)*) *\}\}`)}

// response is a condition on a call, and the replies that successive such calls get. The last reply repeats.
type response struct {
	node    document.Node
	state   string
	schema  *schema.Schema
	replies []document.Node
}

var (
	// resultFields make up a result, and actionFields say what else a reply does.
	resultFields = strings.Fields("result isError content structuredContent contents messages description error")
	actionFields = strings.Fields("nextState delayMs progress log notify ask noReply exit junk httpStatus verbatim")
	replyFields  = slices.Concat(resultFields, actionFields)
	matchFields  = strings.Fields("tool prompt resource method args argsContain argsSchema unchecked state sequence")
	logLevels    = strings.Fields("debug info notice warning error critical alert emergency")
)

// fallback adds the reply that a resource or a prompt carries in its own entry.
func (r *reader) fallback(s subject, at, reply document.Node) {
	r.checkNames(s, cmp.Or(at.Get("text"), at.Get("messages")), nil)
	r.checkResult(s, reply, cmp.Or(at.Get("messages"), at))
	r.add(s, &response{node: at, replies: []document.Node{reply}})
}

func (r *reader) readResponses(list []document.Node) {
	r.states = map[string]bool{r.firstState: true}
	for _, n := range list {
		r.noteStates(n)
	}
	for _, n := range list {
		if s, response := r.response(n); response != nil {
			r.add(s, response)
		}
	}
}

func (r *reader) noteStates(response document.Node) {
	for _, reply := range append(response.Get("sequence").List(), response) {
		if next := reply.Get("nextState").Text(); next != "" {
			r.states[next] = true
		}
	}
}

func (r *reader) response(n document.Node) (subject, *response) {
	if !r.fields(n, "a response", slices.Concat(matchFields, replyFields)...) {
		return subject{}, nil
	}
	s := r.subject(n, "tool", "prompt", "resource", "method")
	out := &response{node: n, state: r.Text(n.Get("state")), replies: []document.Node{n}}
	if out.state != "" && !r.states[out.state] {
		r.Report(n.Get("state"), "INVALID_VALUE", "no reply leads to the state %q", out.state).Hint = finding.Choose(out.state, slices.Sorted(maps.Keys(r.states)))
	}
	r.Is(n.Get("argsContain"), document.Object)
	r.Bool(n.Get("unchecked"))
	if orEmpty(n.Get("args")).Kind() != document.Object {
		r.Warn(n.Get("args"), "INVALID_TYPE", "arguments are an object, so these never match").Try("write them as {name: value}")
	}
	if source := n.Get("argsSchema"); r.Is(source, document.Object) {
		var err error
		out.schema, err = schema.CompileAssertion(source)
		schema.ReportProblems(r.Reader.Reader, source, err)
	}
	if n.Get("args").Exists() && cmp.Or(n.Get("argsContain"), n.Get("argsSchema")).Exists() {
		r.Report(n.Get("args"), "INVALID_VALUE", "args matches exactly, and goes with neither argsContain nor argsSchema").Try("keep one of them")
	}
	if sequence := n.Get("sequence"); sequence.Exists() {
		if out.replies = r.List(sequence); sequence.Kind() == document.Array && len(out.replies) == 0 {
			r.Report(sequence, "INVALID_VALUE", "the sequence is empty").Try("add a reply")
		}
		for key := range n.Members() {
			if slices.ContainsFunc(replyFields, key.Is) && !key.Is("description") {
				r.Report(key, "INVALID_VALUE", "%s stands beside a sequence, where it would never be used", key).Try("move it into the sequence's replies")
			}
		}
	}
	for _, reply := range out.replies {
		if reply == n || r.Fields(reply, "a reply", 0, replyFields...) {
			r.reply(s, reply)
		}
	}
	return s, out
}

func (r *reader) reply(s subject, n document.Node) {
	before := r.Problems()
	r.Bool(n.Get("isError"))
	r.Bool(n.Get("noReply"))
	r.Text(n.Get("nextState"))
	r.String(n.Get("junk"))
	r.Delay(n.Get("delayMs"))
	r.Int(n.Get("exit"), 0, 255)
	r.Int(n.Get("httpStatus"), 200, 599)
	if failure := n.Get("error"); r.Fields(failure, "an error", 2, "code", "message", "data") {
		r.Int(failure.Get("code"), -1<<31, 1<<31-1)
		r.String(failure.Get("message"))
	}
	if fault := cmp.Or(n.Get("error"), n.Get("exit")); fault.Exists() && n.Get("result").Exists() {
		r.Warn(fault, "INVALID_VALUE", "the result beside this is never sent").Try("remove one of the two")
	}
	var last document.Node
	for _, step := range r.List(n.Get("progress")) {
		done := cmp.Or(step.Get("progress"), step)
		if last.Kind() == document.Number && done.Kind() == document.Number && document.CompareNumbers(done, last) <= 0 {
			r.Warn(step, "INVALID_VALUE", "progress must rise each time").Try("mend it, unless that is the fault you want to serve")
		}
		last = done
		if step.Kind() != document.Number && r.Fields(step, "a step of progress", 1, "progress", "total", "message") {
			r.Is(step.Get("progress"), document.Number)
			r.Is(step.Get("total"), document.Number)
		}
	}
	for _, entry := range r.List(n.Get("log")) {
		if entry.Kind() != document.String && r.Fields(entry, "a log message", 1, "data", "level", "logger") {
			r.OneOf(entry.Get("level"), "a log level", logLevels...)
		}
	}
	for _, list := range r.List(n.Get("notify")) {
		r.OneOf(list, "a list that can change", "tools", "prompts", "resources")
	}
	keys := r.asks(n.Get("ask"))
	answers := map[string][]string{"tool": {"result", "content", "structuredContent"}, "prompt": {"messages"}, "resource": {"contents", "result"}, "method": {"result"}}[s.kind]
	given := func(name string) bool { return n.Get(name).Exists() }
	if s.kind != "" && !slices.ContainsFunc(append(answers, "error", "noReply", "exit", "httpStatus"), given) {
		r.Report(n, "MISSING_REQUIRED_FIELD", "the reply has no result").Try(`add %q, "error" or a fault`, answers[0])
	}
	if r.Bool(n.Get("verbatim")) {
		return
	}
	for _, field := range replyFields {
		r.checkNames(s, n.Get(field), keys)
	}
	if r.Problems() == before && slices.ContainsFunc(answers, given) {
		r.checkResult(s, n, cmp.Or(n.Get("structuredContent"), n.Get(answers[0]), n.Get("content"), n))
	}
}

// asks checks the rounds of requests for input, and returns the names of their answers.
func (r *reader) asks(rounds document.Node) (keys []string) {
	for _, round := range rounds.List() {
		r.Is(round, document.Object)
		for key, request := range round.Members() {
			keys = append(keys, key.Text())
			if !r.Fields(request, "a request for input", 0, "elicit", "sample", "roots", "optional") {
				continue
			}
			r.Bool(request.Get("optional"))
			if elicit := request.Get("elicit"); r.Is(elicit, document.Object) {
				r.Need(elicit, "elicit", "message")
			} else if sample := request.Get("sample"); sample.Kind() != document.String && r.Is(sample, document.Object) {
				r.Need(sample, "sample", "messages")
			} else if cmp.Or(elicit, sample, request.Get("roots")).IsZero() {
				r.Report(request, "MISSING_REQUIRED_FIELD", "this asks for nothing").Try("add elicit, sample or roots")
			}
		}
	}
	return keys
}

// checkNames reports a placeholder for an argument that is not declared, or an answer that is not asked for.
func (r *reader) checkNames(s subject, n document.Node, answers []string) {
	Placeholder.Names(n, func(name string, at document.Node) {
		steps, known := strings.Split(name, "."), answers
		if steps[0] == "args" {
			known = r.argumentNames(s)
		}
		if len(steps) > 1 && (known != nil || steps[0] == "answers") && !slices.Contains(known, steps[1]) {
			problem := r.Report(at, "UNKNOWN_NAME", "{{%s}} would always be empty", name).Try(`ask for it under "ask"`)
			if known != nil {
				problem.Hint = finding.Choose(steps[1], known)
			}
		}
	})
}

// argumentNames returns nil if any name may come.
func (d *Definition) argumentNames(s subject) (names []string) {
	if tool := d.tools[s.name]; s.kind == "tool" && tool != nil {
		return tool.Definition.At("inputSchema", "properties").Keys()
	} else if s.kind == "prompt" {
		for _, argument := range d.prompts[s.name].Get("arguments").Items() {
			names = append(names, argument.Get("name").Text())
		}
	}
	for _, t := range d.templates {
		if s.kind == "resource" && t.pattern.Raw() == s.name {
			return t.pattern.Varnames()
		}
	}
	return names
}

var subjectMethods = map[string]string{"tool": "tools/call", "prompt": "prompts/get", "resource": "resources/read"}

// checkResult reports a result that a client would reject. What depends on the call is checked when it is made.
func (r *reader) checkResult(s subject, reply, at document.Node) {
	result := r.result(s, "uri", reply)
	if f := r.rejection(s, result); f != nil {
		cursor, inner := result.Cursor(), result.Get("structuredContent").Cursor()
		violations := slices.DeleteFunc(f.Violations, func(v finding.Violation) bool {
			return Placeholder.In(cursor.Find(v.Location).Value) || Placeholder.In(inner.Find(v.Location).Value) || Placeholder.IsAll(result.Get("structuredContent"))
		})
		if len(violations) > 0 || f.TotalViolations == 0 && !Placeholder.In(result) {
			r.Report(at, f.Code, "%s", f.Message).With(violations).Try(`mend the reply, or mark it "verbatim": true to send it as it is`)
		}
	}
}

func (d *Definition) rejection(s subject, result document.Node) *finding.Finding {
	f := wire.CheckResult(wire.R5, subjectMethods[s.kind], result)
	if tool := d.tools[s.name]; f == nil && s.kind == "tool" && tool != nil {
		if _, err := tool.Output(); err == nil {
			f = tool.CheckOutput(wire.R5, result)
		}
	}
	return f
}
