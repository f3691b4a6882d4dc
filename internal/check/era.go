package check

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/wire"
)

// era checks a server in one protocol era. It has one connection at a time, since servers hold ports and locks.
type era struct {
	*checker
	// second is set for the legacy era of a server that prefers the modern one.
	second   bool
	dialer   *wire.Dialer
	client   *wire.Client
	revision wire.Revision
	// stuck is set once a connection could not be opened again.
	stuck bool
	// restarts counts the calls with wrong arguments that went unanswered, and posts the hand-made requests.
	restarts, posts int

	opening document.Node
	// lists holds the items of each list method that answered.
	lists map[string][]document.Node
	tools []*tool
}

// tool is a listed tool, with what its calls have shown.
type tool struct {
	*wire.Tool
	input document.Node
	// answered is an input that got a reply, and so is safe to vary.
	answered document.Node
	// slow is set if that took seconds, so that a probe which it would not refuse is left out.
	slow bool
}

func (c *checker) newEra(second bool) *era {
	return &era{checker: c, second: second, lists: map[string][]document.Node{}}
}

func (e *era) newDialer(offer wire.Revision) *wire.Dialer {
	options := e.WireOptions(e.Target, run.Tracer(e.Options.Options), e.tape)
	options.Offer = offer
	if e.Target.StartupTimeout == 0 {
		options.StartupTimeout = e.Timeout
	}
	if !e.second && e.StderrFatal != nil {
		options.OnStderr = e.watchStderr()
	}
	return wire.NewDialer(options)
}

// check runs every rule, and reports whether the server could be reached.
func (e *era) check() bool {
	e.step("connecting")
	var offer wire.Revision
	if e.second {
		offer = wire.R4
	}
	e.dialer = e.newDialer(offer)
	defer e.dialer.Close()
	defer e.hangUp()
	var err error
	if e.client, err = e.dialer.Connect(e.ctx, e.endpoint, nil); err != nil {
		if failure, ok := errors.AsType[*wire.ConnectError](err); ok {
			e.unreachable(failure)
		}
		return false
	}
	e.greet()
	e.client.Judge(hear(e))
	e.step("listing")
	e.list()
	for _, rule := range e.rules {
		if rule.catalog != nil {
			rule.catalog(e)
		}
		for _, t := range e.tools {
			if rule.tool != nil {
				rule.tool(e, t)
			}
		}
	}
	if !e.NoCalls {
		e.makeCalls()
	}
	if e.client != nil && e.client.IgnoredProbe() {
		e.report("UNKNOWN_METHOD_FATAL", "an unknown method is never answered").Quote("server/discover, before the handshake")
	}
	e.hangUp()
	if !e.second {
		e.runWritten()
		e.reportStderr()
	}
	for _, rule := range e.rules {
		if rule.probe != nil && e.ctx.Err() == nil {
			e.step("probing " + rule.Code)
			rule.probe(e)
			e.collect()
		}
	}
	return true
}

// collect takes over what has been wrong on the wire.
func (e *era) collect() {
	if e.client == nil {
		return
	}
	for _, f := range e.client.Faults() {
		if f.Code != "ANSWER_MISSING" {
			e.adopt(f)
		} else if len(f.Notes) > 0 && document.Of([]byte(f.Notes[0])).Get("mode").Is("url") {
			e.report("AUTH_HANDOFF", "a call asks the user to open a URL").Quote(f.Notes...)
		}
	}
}

// hangUp ends the connection, and looks at what a stdio server leaves behind.
func (e *era) hangUp() {
	if e.client == nil {
		return
	}
	if process := e.client.Process; e.client.Transport == wire.Stdio && e.client.Lost() == nil && process.CloseInput(500*time.Millisecond) {
		survivors := process.Survivors()
		for deadline := time.Now().Add(time.Second); survivors != nil && time.Now().Before(deadline); survivors = process.Survivors() {
			time.Sleep(20 * time.Millisecond) // a child may be on its way out
		}
		if survivors != nil {
			e.report("ORPHAN_CHILDREN", "child processes were still running after the server had exited").Quote(finding.List(survivors))
		}
	}
	e.client.Close()
	e.collect()
	e.client = nil
}

// discard drops a connection that has hung, with the process behind it.
func (e *era) discard() {
	if e.client != nil {
		e.client.Close()
		e.collect()
		if e.client.Transport != wire.Stdio && e.client.Process != nil {
			e.dialer.Close()
		}
		e.client = nil
	}
}

// connected returns a working connection, which is a new one if the last is gone, or nil.
func (e *era) connected() *wire.Client {
	if e.client != nil && e.client.Lost() != nil {
		e.hangUp()
	}
	if e.client != nil || e.stuck || e.ctx.Err() != nil {
		return e.client
	}
	var err error
	e.client, err = e.dialer.Connect(e.ctx, e.endpoint, nil)
	failure, failed := errors.AsType[*wire.ConnectError](err)
	e.stuck = failed
	switch {
	case !failed || e.has("TOOL_CALL_TIMEOUT") || e.has("CRASH_ON_ARGUMENTS") || e.has("TOOL_CALL_FAILED") || e.has("UNKNOWN_METHOD_FATAL") || e.has("CANCEL_CRASH"):
		// What stopped the server has been reported.
	case e.endpoint.URL != nil:
		e.report("SECOND_CLIENT_FAILS", "a client that comes after the first cannot connect").Quote(failure.Finding.Message)
	default:
		f := e.report("HANDSHAKE_FAILED", "the server started once, and not again").Quote(failure.Finding.Message).Try("have it release its locks and ports when it exits")
		f.Stderr = e.Tail(failure.Log)
	}
	return e.client
}

var errTimeout = errors.New("timed out")

func (e *era) limited() (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(e.ctx, e.Timeout, errTimeout)
}

// ask makes one plain request.
func (e *era) ask(client *wire.Client, method string, params []byte) (wire.Reply, error) {
	ctx, cancel := e.limited()
	defer cancel()
	return client.Send(ctx, wire.Call{Method: method, Params: params}).Wait(ctx)
}

// harmless returns a method that the server is known to answer.
func (e *era) harmless() string {
	switch _, listed := e.lists["tools/list"]; {
	case e.revision.Modern():
		return "server/discover"
	case listed:
		return "tools/list"
	}
	return "ping"
}

// fence returns nil once the server has answered a harmless request, and so has read all before it.
func (e *era) fence() error {
	_, err := e.ask(e.client, e.harmless(), nil)
	if _, answered := errors.AsType[*wire.HTTPError](err); answered {
		return nil
	}
	return err
}

// died adds to a finding how the server ended, and lets go of it.
func (e *era) died(f *finding.Finding, err error) {
	if process := e.client.Process; process != nil && !errors.Is(err, errTimeout) && process.Wait(250*time.Millisecond) {
		err, f.Stderr = &wire.LostError{Exit: process.Exit()}, e.Tail(process.Log)
	}
	f.Because("%v", err)
	if errors.Is(err, errTimeout) {
		f.Because("the server stopped answering")
	}
	e.discard()
}

var listMethods = []string{"tools/list", "resources/list", "resources/templates/list", "prompts/list"}

func capabilityOf(method string) string {
	capability, _, _ := strings.Cut(method, "/")
	return capability
}

func (e *era) declares(capability string) bool {
	return e.opening.At("capabilities", capability).Exists()
}

func (e *era) list() {
	for _, method := range listMethods {
		if !e.declares(capabilityOf(method)) || e.connected() == nil {
			continue
		}
		began := time.Now()
		ctx, cancel := e.limited()
		answer, err := e.client.List(ctx, method)
		cancel()
		if !e.second {
			e.latencies[capabilityOf(method)] += time.Since(began)
		}
		f, described := errors.AsType[*finding.Finding](err)
		status, refused := errors.AsType[*wire.HTTPError](err)
		switch {
		case described:
			e.adopt(f)
		case refused && status.Denied():
			e.report("HANDSHAKE_AUTH", "%s is refused for credentials", method).Quote(status.Error())
		case (refused || answer.Error.Exists()) && method == "resources/templates/list": // many have resources and no templates
		case refused:
			e.report("CAPABILITY_UNBACKED", "the server announces %s, but %s fails", capabilityOf(method), method).Quote(status.Error())
		case err != nil:
			e.died(e.report("CAPABILITY_UNBACKED", "the server announces %s, but %s gets no complete answer", capabilityOf(method), method), err)
		case answer.Error.Exists():
			e.report("CAPABILITY_UNBACKED", "the server announces %s, but %s fails", capabilityOf(method), method).Quote(wire.DescribeError(answer.Error))
		default:
			e.inspect(&reply{Reply: answer, method: method})
			if items := answer.Result.Get(wire.ListKeys[method]); items.Kind() == document.Array {
				e.lists[method] = items.List()
			}
		}
	}
	for _, listed := range wire.NewTools(e.lists["tools/list"]) {
		e.tools = append(e.tools, &tool{Tool: listed, input: listed.Definition.Get("inputSchema")})
	}
}

func (e *era) offers(name string) bool {
	return slices.ContainsFunc(e.tools, func(t *tool) bool { return t.Name == name })
}
