package wire

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

// Call is a request to make.
type Call struct {
	Method string
	// Params is a JSON object on one line, or nil. The era's _meta is added to it.
	Params []byte
	// Tool is the listed definition of the tool that is called, if there is one.
	Tool    *Tool
	Answers *Answers
	// OnProgress, if set, asks the server for progress.
	OnProgress func(Progress)
	// ID is JSON text to use in place of the next number.
	ID []byte
	// Bare leaves the params as they are, and Batch sends the request as a batch of one.
	Bare, Batch bool
}

// ToolCall returns the call of a tool. With nil arguments, none are sent.
func ToolCall(name string, arguments []byte, tool *Tool) Call {
	return Call{Method: "tools/call", Tool: tool, Params: document.Obj().Text("name", name).Set("arguments", arguments).Bytes()}
}

// extend adds a member to a JSON object on one line.
func extend(object []byte, name string, value []byte) []byte {
	if len(value) == 0 {
		return object
	}
	out := append(make([]byte, 0, len(object)+len(name)+len(value)+8), '{')
	if len(object) > len("{}") {
		out = append(append(out, object[1:len(object)-1]...), ',')
	}
	return append(append(append(append(append(out, '"'), name...), `":`...), value...), '}')
}

// Send sends one request, with no input rounds and no waiting for a task.
func (c *Client) Send(ctx context.Context, call Call) *Pending {
	modern := c.Revision().Modern()
	out := outgoing{method: call.Method, batch: call.Batch}
	if modern && c.Transport == HTTP {
		var annotated []HeaderParam
		if call.Tool != nil {
			annotated, _ = HeaderParams(call.Tool.Definition.Get("inputSchema"))
		}
		out.header = ModernHeader(R5, call.Method, document.Of(call.Params), annotated)
	}
	return c.start(ctx, call.ID, out, call.OnProgress, func(id []byte) []byte {
		if call.Bare {
			return call.Params
		}
		var meta []byte
		if modern && call.Answers != nil {
			meta = ModernMeta(R5, call.Answers)
		} else if modern {
			meta = c.modernMeta
		}
		if call.OnProgress != nil {
			meta = extend(meta, "progressToken", id)
		}
		if meta != nil && bytes.Contains(call.Params, []byte(`"_meta"`)) {
			if params := document.Of(call.Params); params.Get("_meta").Exists() { // the caller's own members win
				own := params.Get("_meta")
				merged := document.Obj().Copy(document.Of(meta), own.Keys()...).Copy(own).Bytes()
				return document.Obj().Copy(params, "_meta").Set("_meta", merged).Bytes()
			}
		}
		return extend(call.Params, "_meta", meta)
	})
}

// Cancel tells the server that a request is no longer wanted, in the way that the era and the transport have for it.
func (c *Client) Cancel(p *Pending) {
	if !c.Revision().Modern() || c.Transport == Stdio {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		params := document.Obj().Set("requestId", p.ID).Text("reason", "the client stopped waiting").Bytes()
		_ = c.notify(ctx, "notifications/cancelled", params, nil) // a connection that is gone needs no telling
	}
	if p.hangUp != nil {
		p.hangUp()
	}
}

// roundTrip makes one request, and cancels it if ctx ends first.
func (c *Client) roundTrip(ctx context.Context, call Call) (Reply, error) {
	p := c.Send(ctx, call)
	reply, err := p.Wait(ctx)
	if err != nil && ctx.Err() != nil && c.Lost() == nil {
		c.Cancel(p)
	}
	// Over HTTP a broken connection is all that shows of a crash.
	if lost, ok := errors.AsType[*LostError](err); ok && lost.Exit == nil && c.Transport != Stdio && c.Process != nil &&
		lost != ErrSessionEnded && c.Process.Wait(250*time.Millisecond) {
		err = &LostError{Exit: c.Process.Exit()}
		c.lose(err)
	}
	return reply, err
}

// Do makes a call and returns its final reply, after any input rounds and any task. The error is ctx's cause,
// a *LostError, an *HTTPError or a *finding.Finding.
func (c *Client) Do(ctx context.Context, call Call) (Reply, error) {
	c.active.Store(call.Answers)
	c.calls.Add(1)
	defer c.calls.Add(-1)
	if !c.Revision().Modern() {
		if call.Tool != nil && call.Tool.NeedsTask && c.Capabilities.At("tasks", "requests", "tools", "call").Exists() {
			return c.legacyTask(ctx, call)
		}
		return c.roundTrip(ctx, call)
	}
	params := call.Params
	for round := 0; ; round++ {
		reply, err := c.roundTrip(ctx, call)
		kind := reply.Result.Get("resultType")
		switch {
		case err == nil && kind.Is("task"):
			return c.modernTask(ctx, call, reply)
		case err != nil || !kind.Is("input_required"):
			return reply, err
		case round == MaxRounds:
			return reply, tooManyRounds()
		}
		requests, state := reply.Result.Get("inputRequests"), reply.Result.Get("requestState")
		if requests.Len() == 0 && !state.Exists() || call.Method != "tools/call" && call.Method != "prompts/get" && call.Method != "resources/read" {
			return reply, Violation(finding.Fail, "input_required comes only from calls, prompts and reads, with requests or a state",
				"%s returned one that does not", call.Method).Quote(reply.Result.String())
		}
		responses, err := c.respond(call.Answers, requests, map[string]bool{})
		if err != nil {
			return reply, err
		}
		call.Params, call.ID = extend(extend(params, "inputResponses", responses), "requestState", state.Raw()), nil
	}
}

func tooManyRounds() *finding.Finding {
	return finding.New("INPUT_ROUNDS_EXCEEDED", "the server still asked for input after the limit of %d rounds", MaxRounds).
		Try("check that the answers are ones that it accepts, and that it reads inputResponses")
}

// respond answers the input requests whose keys are not yet done. It returns nil if there are none.
func (c *Client) respond(answers *Answers, requests document.Node, done map[string]bool) ([]byte, error) {
	var responses []byte
	for key, request := range requests.Members() {
		if done[key.Text()] {
			continue
		}
		method, params := request.Get("method").Text(), request.Get("params")
		answer := answers.next(method, params)
		if answer == nil && method == "roots/list" {
			answer = c.standing.next(method, params)
		}
		if answer == nil {
			return nil, unanswered(method, params)
		}
		quoted := key.Raw()
		responses, done[key.Text()] = extend(responses, string(quoted[1:len(quoted)-1]), answer), true
	}
	return responses, nil
}
