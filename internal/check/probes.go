package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/schema"
	"github.com/mcprove/mcprove/internal/wire"
)

const inventedMethod = "mcprove/no-such-method"

// afterFence is how much longer a reply may take than that of a later request.
const afterFence = time.Second

// errIgnored says that the server goes on without answering a request.
var errIgnored = errors.New("ignored")

// try sends a request that may be ignored, and finds that out without waiting for the whole timeout.
func (e *era) try(call wire.Call) (wire.Reply, error) {
	ctx, cancel := e.limited()
	defer cancel()
	pending := e.client.Send(ctx, call)
	if !pending.Within(ctx, 20*time.Millisecond) {
		if err := e.fence(); err != nil {
			cancel()
			_, _ = pending.Wait(ctx)
			return wire.Reply{}, err
		} else if !pending.Within(ctx, min(afterFence, e.Timeout/2)) {
			cancel()
			_, _ = pending.Wait(ctx)
			return wire.Reply{}, errIgnored
		}
	}
	return pending.Wait(ctx)
}

func gone(err error) bool {
	_, lost := errors.AsType[*wire.LostError](err)
	return lost || errors.Is(err, errTimeout)
}

func unknownNotification(e *era) {
	if e.connected() == nil {
		return
	}
	ctx, cancel := e.limited()
	defer cancel()
	_ = e.client.Notify(ctx, "notifications/mcprove/no-such-thing", nil) // the fence shows what came of it
	if err := e.fence(); gone(err) {
		e.died(e.report("UNKNOWN_METHOD_FATAL", "an unknown method kills the server").Quote("a notification, after the handshake"), err)
		return
	}
	// A server may refuse over HTTP a notification that it does not know.
	e.adopt(slices.DeleteFunc(e.client.Faults(), func(f *finding.Finding) bool {
		return f.Code == "NOTIFICATION_STATUS" && strings.Contains(f.Message, "HTTP 4")
	})...)
}

func unknownMethod(e *era) {
	if e.connected() == nil {
		return
	}
	const rule = "an unknown method gives the error -32601"
	answer, err := e.try(wire.Call{Method: inventedMethod})
	if err == nil {
		err = e.fence()
	}
	status, refused := errors.AsType[*wire.HTTPError](err)
	switch {
	case errors.Is(err, errIgnored):
		e.report("UNKNOWN_METHOD_FATAL", "an unknown method is never answered").Quote(inventedMethod + ", after the handshake")
	case gone(err):
		e.died(e.report("UNKNOWN_METHOD_FATAL", "an unknown method kills the server").Quote(inventedMethod+", after the handshake"), err)
	case refused && status.Status == 400: // as the Go SDK does
		e.adopt(wire.Violation(note, rule, "an unknown method got a bare HTTP 400"))
	case refused:
		e.adopt(wire.Violation(warn, rule, "an unknown method got HTTP %d", status.Status))
		e.inspectBody(status)
	case err != nil:
	case answer.Code() == wire.InvalidParams: // as the Python SDK does
		e.adopt(wire.Violation(note, rule, "an unknown method got -32602"))
	case answer.Code() != wire.MethodNotFound:
		e.adopt(wire.Violation(warn, rule, "an unknown method got another answer").Quote(answer.Whole.String()))
	case e.revision.Modern() && answer.Status != 0 && answer.Status != 404:
		e.adopt(wire.Violation(warn, "an unknown method gives HTTP 404", "one got HTTP %d", answer.Status))
	}
	e.inspect(&reply{Reply: wire.Reply{Message: wire.Message{Error: answer.Error}}, method: inventedMethod})
}

func requestIDs(e *era) {
	calls := []wire.Call{{Method: e.harmless(), ID: []byte("0")}, {Method: e.harmless(), ID: []byte(`"text-id"`)}, {Method: e.harmless(), ID: []byte(`"900001"`)}}
	if !e.has("UNKNOWN_METHOD_FATAL") {
		calls = append(calls, wire.Call{Method: inventedMethod, ID: []byte(`"900002"`)})
	}
	for _, call := range calls {
		if e.connected() == nil {
			return
		}
		switch _, err := e.try(call); {
		case errors.Is(err, errIgnored):
			e.collect()
			if !e.has("REPLY_ID_WRONG") {
				e.report("REPLY_ID_WRONG", "a request with the id %s is never answered", call.ID)
			}
			return
		case gone(err):
			e.died(e.report("REPLY_ID_WRONG", "a request with the id %s kills the server", call.ID), err)
		}
	}
}

// variable returns the tools whose input may be varied: those that were given a made-up one, and the read-only
// ones of a sidecar.
func (e *era) variable() []*tool {
	return slices.DeleteFunc(slices.Clone(e.tools), func(t *tool) bool { return !t.answered.Exists() })
}

func cancellation(e *era) {
	if e.connected() == nil {
		return
	}
	call := wire.Call{Method: e.harmless()}
	tools := e.variable()
	if at := slices.IndexFunc(tools, func(t *tool) bool { return t.ReadOnly() && !t.NeedsTask && !t.slow }); at >= 0 {
		call = wire.ToolCall(tools[at].Name, tools[at].answered.Compact(), tools[at].Tool)
	}
	ctx, cancel := e.limited()
	defer cancel()
	known := e.has("REPLY_ID_WRONG")
	pending := e.client.Send(ctx, call)
	if e.client.Transport != wire.Stdio {
		pending.Within(ctx, 20*time.Millisecond) // so that the cancellation cannot overtake its request
	}
	e.client.Cancel(pending)
	err := e.fence()
	pending.Within(ctx, 100*time.Millisecond)
	if err == nil {
		err = e.fence()
	}
	cancel()
	_, _ = pending.Wait(ctx)
	if gone(err) {
		e.died(e.report("CANCEL_CRASH", "a cancellation kills the server"), err)
		return
	}
	for _, f := range e.client.Faults() {
		if f.Code == "REPLY_ID_WRONG" && strings.HasSuffix(f.Message, "twice") && !known {
			f = finding.New("CANCEL_CRASH", "a cancelled request is answered twice").Quote(f.Notes...)
		}
		e.adopt(f)
	}
}

// mistake is a wrong input, and the severity of its being accepted.
type mistake struct {
	what      string
	arguments []byte
	severity  finding.Severity
}

func mistakes(t *tool) []mistake {
	const most = 24
	input, _ := t.Input()
	if input == nil {
		return nil
	}
	var all []mistake
	if !t.slow || t.answered.Len() > 0 {
		all = append(all, mistake{what: "no arguments at all"})
	}
	for _, v := range input.Violations(10*most, t.answered, input.Sample(schema.Wish{Optional: true})) {
		switch {
		case len(v.Location) > 1 || len(all) == most:
		case v.Kind == "missing":
			all = append(all, mistake{fmt.Sprintf("%q missing", v.Location[0]), v.Value.Raw(), warn})
		case v.Kind == "type" || v.Kind == "enum":
			all = append(all, mistake{fmt.Sprintf("a wrong %q", v.Location[0]), v.Value.Raw(), note})
		}
	}
	if t.input.Get("additionalProperties").String() == "false" {
		all = append(all, mistake{"a stray key", document.Obj().Copy(t.answered).Text("strayKey", "example").Bytes(), note})
	}
	return all
}

func badArguments(e *era) {
	const deaths = 5 // each costs a start of the server
	for _, t := range e.variable() {
		e.step("sending " + t.Name + " wrong arguments")
		for _, m := range mistakes(t) {
			if e.restarts == deaths || e.connected() == nil {
				return
			}
			r := e.invoke(t, m.arguments)
			if r.err == nil && e.client.Transport == wire.Stdio && e.client.Lost() != nil {
				r.err = e.client.Lost()
			}
			if m.arguments == nil {
				r.repeat, _ = e.Redactor.Command(append([]string{"mcprove", "check"}, e.Target.Words()...)...)
			}
			if r.err != nil {
				before := len(e.found)
				e.unanswered(r, "CRASH_ON_ARGUMENTS", "wrong arguments kill the server")
				for _, f := range e.found[before:] {
					if f.Tool == t.Name {
						f.Quote("with " + m.what)
					}
				}
				e.restarts++
				break
			}
			e.inspect(r)
			if r.succeeded() && !r.looksFailed() && m.severity == warn {
				e.attribute(r, e.report("INVALID_INPUT_ACCEPTED", "a call with a required field missing succeeds").Quote(m.what))
			} else if r.succeeded() && !r.looksFailed() && m.severity == note {
				e.attribute(r, e.report("INVALID_INPUT_ACCEPTED", "a call with a mistyped value or a stray key succeeds").Level(note).Quote(m.what))
			}
		}
	}
}

func brokenLine(e *era) {
	if e.second || e.endpoint.URL != nil || e.connected() == nil {
		return
	}
	ctx, cancel := e.limited()
	defer cancel()
	_ = e.client.SendRaw(ctx, []byte("this is not JSON")) // the next request shows what came of it
	if !e.client.Responsive(ctx, 2*time.Second) {
		e.report("DIES_ON_BAD_LINE", "one unparsable line ends the session")
	}
	// Its answer to such a line has no id, and that is right.
	e.client.Close()
	e.adopt(slices.DeleteFunc(e.client.Faults(), func(f *finding.Finding) bool { return f.Code != "STDOUT_NOISE" })...)
	e.client = nil
}

const inventedRevision wire.Revision = "2099-01-01"

func inventedVersion(e *era) {
	if e.revision.Modern() || e.stuck || e.Target.Protocol != "" {
		return
	}
	// A server that we started for a URL holds its port until its dialer closes.
	e.hangUp()
	e.dialer.Close()
	dialer := e.newDialer(inventedRevision)
	defer dialer.Close()
	client, err := dialer.Connect(e.ctx, e.endpoint, nil)
	failure, _ := errors.AsType[*wire.ConnectError](err)
	chose, _ := errors.AsType[*wire.VersionError](err)
	switch {
	case client != nil && e.endpoint.URL == nil:
		e.client = client // an idle process, which is what the next probe needs
	case client != nil:
		client.Close()
	case chose != nil && chose.Chosen == inventedRevision:
		e.report("VERSION_NEGOTIATION", "the server claims to speak whatever version it is offered").Quote("offered and accepted: " + string(inventedRevision))
	case failure != nil && failure.Finding.Subcode != "TRANSPORT_FAILED":
		e.report("VERSION_NEGOTIATION", "the server makes no usable counter-offer to a version that it does not know").Quote(failure.Finding.Message)
	}
}

func endOfInput(e *era) {
	if e.second || e.endpoint.URL != nil || e.connected() == nil {
		return
	}
	if !e.client.Process.CloseInput(2 * time.Second) {
		e.report("NO_EXIT_ON_EOF", "the server was still running 2 s after its input had ended")
		e.discard()
	}
	e.hangUp()
}
