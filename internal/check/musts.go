package check

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/wire"
)

// protocolRules probes the MUSTs of the specification that have no code of their own.
func protocolRules(e *era) {
	probes := []func(*era){undeclaredLists, declaredUtilities, pingResult, batches, legacyTasks, versionHeader, eventStream, invalidToken}
	if e.revision.Modern() {
		probes = []func(*era){undeclaredLists, declaredUtilities, modernRefusals, missingResource, subscription, invalidToken}
	}
	for _, probe := range probes {
		if e.connected() != nil {
			probe(e)
		}
	}
}

func (e *era) broke(severity finding.Severity, rule, format string, args ...any) *finding.Finding {
	f := wire.Violation(severity, rule, format, args...)
	e.adopt(f)
	return f
}

// hidesTools reports whether a server that announces no tools has some all the same. It has been reported if so.
func (e *era) hidesTools() bool { return e.connected() != nil && e.hides("tools/list") }

func (e *era) hides(method string) bool {
	answer, _ := e.try(wire.Call{Method: method}) // a failure is what should come
	hidden := answer.Result.Get(wire.ListKeys[method]).Len() > 0
	if hidden {
		e.broke(fail, "what a server offers, it declares as a capability", "it has %s that hosts will never ask for", capabilityOf(method))
	}
	return hidden
}

func undeclaredLists(e *era) {
	for _, method := range []string{"tools/list", "resources/list", "prompts/list"} {
		if !e.declares(capabilityOf(method)) && !e.has("UNKNOWN_METHOD_FATAL") && e.connected() != nil {
			e.hides(method)
		}
	}
}

func declaredUtilities(e *era) {
	if e.has("UNKNOWN_METHOD_FATAL") {
		return
	}
	if e.declares("logging") && !e.revision.Modern() {
		if answer, _ := e.try(wire.Call{Method: "logging/setLevel", Params: []byte(`{"level":"error"}`)}); answer.Code() == wire.MethodNotFound {
			e.report("CAPABILITY_UNBACKED", "the server announces logging, but has no logging/setLevel")
		}
	}
	for _, prompt := range e.lists["prompts/list"] {
		if argument := prompt.At("arguments", "0", "name"); e.declares("completions") && argument.Exists() && e.connected() != nil {
			params := document.Obj().Set("ref", document.Obj().Text("type", "ref/prompt").Set("name", prompt.Get("name").Raw()).Bytes()).
				Set("argument", document.Obj().Set("name", argument.Raw()).Text("value", "").Bytes())
			answer, _ := e.try(wire.Call{Method: "completion/complete", Params: params.Bytes()})
			e.inspect(&reply{Reply: answer, method: "completion/complete"})
			if answer.Code() == wire.MethodNotFound {
				e.report("CAPABILITY_UNBACKED", "the server announces completions, but has no completion/complete")
			}
			return
		}
	}
}

func pingResult(e *era) {
	const rule = "ping gets a prompt, empty result"
	answer, err := e.try(wire.Call{Method: "ping"})
	switch {
	case err != nil && e.has("UNKNOWN_METHOD_FATAL"): // to it, ping is one more unknown method
	case err != nil:
		e.broke(warn, rule, "ping is not answered")
	case answer.Result.Kind() != document.Object || document.Obj().Copy(answer.Result, "_meta").Node().Len() > 0:
		e.broke(warn, rule, "ping gets something else").Quote(answer.Whole.String())
	}
}

// batches is a note, since the official SDKs dropped batches while they still speak that revision.
func batches(e *era) {
	if e.revision != wire.R2 {
		return
	}
	ctx, cancel := context.WithTimeout(e.ctx, min(e.Timeout, afterFence))
	defer cancel()
	if _, err := e.client.Send(ctx, wire.Call{Method: e.harmless(), Batch: true}).Wait(ctx); err != nil {
		e.broke(note, "revision 2025-03-26 accepts batches", "a batch is not answered")
	}
	e.client.Close()
	e.client = nil // how it refused is no further fault
}

func legacyTasks(e *era) {
	if !e.opening.At("capabilities", "tasks", "requests").Exists() {
		return
	}
	// The TypeScript SDK's task store gives other codes, so these are notes.
	if answer, err := e.try(wire.Call{Method: "tasks/get", Params: []byte(`{"taskId":"no-such-task"}`)}); err == nil && answer.Code() != wire.InvalidParams {
		e.broke(note, "an unknown task gives the error -32602", "one got another answer").Quote(answer.Whole.String())
	}
	for _, t := range e.variable() {
		if t.NeedsTask && t.ReadOnly() && e.connected() != nil {
			if answer, err := e.try(wire.ToolCall(t.Name, t.answered.Compact(), t.Tool)); err == nil && answer.Code() != wire.MethodNotFound {
				e.broke(note, "a plain call of a tool that requires a task gives the error -32601", "one got another answer").Tool = t.Name
			}
			return
		}
	}
}

// modernRefusals sends modern requests that are each wrong in one way.
func modernRefusals(e *era) {
	const method = "server/discover"
	meta := document.Of(wire.ModernMeta(wire.R5, nil))
	refusals := []struct {
		rule   string
		code   int
		meta   []byte
		header map[string]string
	}{
		{"an unsupported version gives the error -32022, with the supported ones", wire.VersionUnsupported,
			wire.ModernMeta(inventedRevision, nil), map[string]string{"MCP-Protocol-Version": string(inventedRevision)}},
		{"a request with required _meta missing gives the error -32602", wire.InvalidParams, document.Obj().Copy(meta, wire.MetaCapabilities).Bytes(), map[string]string{}},
		{"a missing or mismatched header gives the error -32020", wire.HeaderMismatch, nil, map[string]string{"Mcp-Method": "tools/list"}},
	}
	for _, c := range refusals {
		var answer wire.Reply
		var err error
		switch {
		case e.connected() == nil:
			return
		case e.client.Transport == wire.HTTP:
			header := e.client.Header(method)
			for name, value := range c.header {
				header.Set(name, value)
			}
			if c.meta == nil {
				c.meta = meta.Raw()
			}
			response := e.request(http.MethodPost, header, wire.Request([]byte(`"probe"`), method, document.Obj().Set("_meta", c.meta).Bytes()))
			if response == nil {
				continue
			}
			answer = wire.Reply{Message: response.Message, Status: response.Status}
		case c.meta == nil:
			continue
		default:
			answer, err = e.try(wire.Call{Method: method, Params: document.Obj().Set("_meta", c.meta).Bytes(), Bare: true})
		}
		// On stdio the TypeScript SDK settles the version with the first request, and a server of both eras may read a bare one as legacy.
		severity := warn
		if e.client.Transport == wire.Stdio {
			severity = note
		}
		switch {
		case err != nil:
			e.broke(warn, c.rule, "such a request is not answered")
		case answer.Code() != c.code || c.code == wire.VersionUnsupported && answer.Error.At("data", "supported").Len() == 0:
			e.broke(severity, c.rule, "such a request got another answer").Quote(finding.Clip(answer.Whole.String(), 300))
		case answer.Status != 0 && answer.Status != http.StatusBadRequest:
			e.broke(warn, c.rule+", under HTTP 400", "it came with HTTP %d", answer.Status)
		}
	}
}

func missingResource(e *era) {
	if !e.declares("resources") || e.NoCalls {
		return
	}
	const rule = "a missing resource gives the error -32602"
	answer, err := e.try(wire.Call{Method: "resources/read", Params: []byte(`{"uri":"mcprove-missing://example.invalid/nothing"}`)})
	e.inspect(&reply{Reply: wire.Reply{Message: wire.Message{Error: answer.Error}}, method: "resources/read"})
	if err != nil || answer.Code() == wire.ResourceNotFound {
		return
	}
	if answer.Result.Exists() && answer.Result.Get("contents").Len() == 0 || answer.Error.Exists() && answer.Code() != wire.InvalidParams {
		e.broke(warn, rule, "one got another answer").Quote(answer.Whole.String())
	}
}

func subscription(e *era) {
	if !e.opening.At("capabilities", "tools", "listChanged").True() {
		return
	}
	const rule = "a subscription starts with its acknowledgement, and tags each event with its id"
	heard := make(chan wire.Message, 1)
	e.client.Listen(func(m wire.Message) {
		select {
		case heard <- m:
		default:
		}
	})
	ctx, cancel := e.limited()
	defer cancel()
	pending := e.client.Send(ctx, wire.Call{Method: "subscriptions/listen", Params: []byte(`{"notifications":{"toolsListChanged":true}}`)})
	for deadline := time.Now().Add(min(e.Timeout, 2*afterFence)); len(heard) == 0 && !pending.Within(ctx, 2*time.Millisecond) && time.Now().Before(deadline); {
		continue
	}
	if len(heard) == 0 {
		e.broke(warn, rule, "the server announces listChanged, and subscriptions/listen is not acknowledged")
	} else if first := <-heard; !first.Method.Is("notifications/subscriptions/acknowledged") || first.Params.At("_meta", wire.MetaSubscription).String() != string(pending.ID) {
		e.broke(warn, rule, "a subscription starts with something else").Quote(first.Whole.String())
	}
	e.client.Cancel(pending)
	cancel()
	_, _ = pending.Wait(ctx)
}

// modernReply holds a reply against what the modern era asks of all.
func modernReply(e *era, r *reply) {
	if !e.revision.Modern() {
		return
	}
	if code := r.Code(); code == wire.ResourceNotFound || code < wire.VersionUnsupported && code >= -32099 {
		e.broke(warn, "the modern era uses neither -32002 nor an undefined code from -32020 to -32099", "%s got the error %d", r.method, code)
	}
	if !r.Result.Exists() || r.tool != nil && r.Result.Get("taskId").Exists() {
		return
	}
	if !r.Result.Get("resultType").Is("complete") && (r.tool == nil || r.Result.Get("resultType").Exists() || !r.Tasked) {
		e.broke(fail, "every modern result has a known resultType", "a result has none").Quote(r.method)
	}
	ttl, whole := r.Result.Get("ttlMs").Int()
	if cacheable := slices.Contains(listMethods, r.method) || r.method == "resources/read" || r.method == "server/discover"; cacheable &&
		(!whole || ttl < 0 || !r.Result.Get("cacheScope").Is("public") && !r.Result.Get("cacheScope").Is("private")) {
		e.broke(warn, "a cacheable result has ttlMs of 0 or more, and a cacheScope", "a result lacks them").Quote(r.method)
	}
}

// hear judges a notification from the server.
func hear(e *era) func(wire.Message) *finding.Finding {
	modern, logging := e.revision.Modern(), e.declares("logging")
	return func(m wire.Message) *finding.Finding {
		switch {
		case !m.Method.Is("notifications/message"):
		case modern:
			return wire.Violation(warn, "a modern server logs only when the request has a logLevel", "it sent a log message unasked")
		case !logging: // the Python SDK does so
			return wire.Violation(note, "a server that sends log messages declares logging", "it sent one without that")
		}
		return nil
	}
}
