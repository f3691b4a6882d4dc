package mock

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/wire"
)

// play is a reply being carried out for one call.
type play struct {
	*exchange
	subject   subject
	arguments document.Node
	reply     document.Node
	// answers holds what the client has said so far, by the names in ask.
	answers document.Node
}

// call answers a tool call, a prompt or a read. The key is the param that names it.
func (x *exchange) call(kind, key string) work {
	name, arguments := x.params.Get(key), orEmpty(x.params.Get("arguments"))
	if name.Kind() != document.String || arguments.Kind() != document.Object {
		return work{ending: x.refuse(wire.InvalidParams, fmt.Sprintf("Invalid params: %s is a string, and arguments an object", key), nil)}
	}
	s, d := x.server, x.definition
	p := &play{exchange: x, subject: subject{kind, name.Text()}, arguments: arguments}
	s.mu.Lock()
	if kind == "resource" {
		p.resolveTemplate()
	}
	set := d.rules[p.subject]
	found := set.exact(s.state, p.arguments)
	if found == nil {
		if problems := p.invalid(); problems != nil {
			p.journal("invalid")
			s.mu.Unlock()
			return work{ending: p.decline(wire.InvalidParams, "Invalid arguments for "+p.subject.name+":\n  "+strings.Join(problems, "\n  "))}
		}
		found = set.loose(s.state, p.arguments)
	}
	if found == nil {
		defer s.mu.Unlock()
		p.journal("miss")
		return work{ending: p.missed(d.miss(p.subject, s.state, p.arguments))}
	}
	return p.begin(found)
}

// byMethod answers a request for which there is a response by its method. The arguments are then its params.
func (x *exchange) byMethod() (w work, matched bool) {
	p := &play{exchange: x, subject: subject{"method", x.method}}
	x.server.mu.Lock()
	if set := x.definition.rules[p.subject]; set != nil {
		p.arguments = document.Obj().Copy(x.params, "_meta", "inputResponses", "requestState").Node()
		if found := cmp.Or(set.exact(x.server.state, p.arguments), set.loose(x.server.state, p.arguments)); found != nil {
			return p.begin(found), true
		}
	}
	x.server.mu.Unlock()
	return work{}, false
}

// resolveTemplate makes a URI that has no response of its own a call of the template that matches it.
func (p *play) resolveTemplate() {
	for _, t := range p.definition.templates {
		if values := t.pattern.Match(p.subject.name); values != nil && !p.definition.resources[p.subject.name].Exists() {
			arguments := document.Obj()
			for _, name := range t.pattern.Varnames() {
				arguments.Text(name, strings.Join(values.Get(name).V, ","))
			}
			p.arguments = arguments.Node()
			if own := p.definition.rules[p.subject]; cmp.Or(own.exact(p.server.state, p.arguments), own.loose(p.server.state, p.arguments)) == nil {
				p.subject.name = t.pattern.Raw()
			}
			return
		}
	}
}

// invalid returns the ways in which the arguments break what the tool or prompt declares.
func (p *play) invalid() (problems []string) {
	if tool := p.definition.tools[p.subject.name]; p.subject.kind == "tool" && tool != nil {
		if input, _ := tool.Input(); input != nil {
			return describe(input.Validate(p.arguments))
		}
	} else if p.subject.kind == "prompt" {
		for _, argument := range p.definition.prompts[p.subject.name].Get("arguments").Items() {
			if name := argument.Get("name").Text(); argument.Get("required").True() && !p.arguments.Get(name).Exists() {
				problems = append(problems, name+" is required")
			}
		}
	}
	return problems
}

func (p *play) journal(outcome string) {
	if onCall := p.server.options.OnCall; onCall != nil {
		onCall(Call{p.method, cmp.Or(p.params.Get("name"), p.params.Get("uri")).Text(), p.arguments, outcome, p.server.state})
	}
}

// decline refuses a call: a tool with an error result, which a model gets to read, and anything else with a code.
func (p *play) decline(code int, text string) ending {
	if p.method != "tools/call" {
		return p.refuse(code, text, nil)
	}
	return p.succeed(p.definition.toolResult(nil, document.Obj().Text("result", text).Set("isError", []byte("true")).Node()))
}

func (p *play) missed(text string) ending {
	switch {
	case p.definition.strict || p.server.options.Strict:
		return p.refuse(wire.InternalError, text, nil)
	case p.subject.kind != "resource":
		return p.decline(wire.InvalidParams, text)
	case p.era.Modern():
		return p.refuse(wire.InvalidParams, text, document.Obj().Set("uri", p.params.Get("uri").Raw()).Bytes())
	}
	return p.refuse(wire.ResourceNotFound, text, document.Obj().Set("uri", p.params.Get("uri").Raw()).Bytes())
}

// begin takes the response's next reply. It is called with the server's lock, which it releases: the place in the
// sequence and the state change in the order that calls are read, however long their replies then take.
func (p *play) begin(found *response) work {
	s := p.server
	p.reply, p.answers = found.replies[min(s.uses[found], len(found.replies)-1)], noArguments
	asks := p.reply.Get("ask").Exists()
	if asks {
		if end := p.beforeAnswers(); end != nil {
			s.mu.Unlock()
			return work{ending: *end}
		}
	}
	p.journal("matched")
	s.uses[found]++
	if asks && !p.era.Modern() {
		s.mu.Unlock()
		return work{wait: p.askThenPerform}
	}
	p.moveOn()
	s.mu.Unlock()
	if p.reply.Get("delayMs").Exists() {
		return work{wait: p.perform}
	}
	return work{ending: p.perform(context.Background())}
}

// filled returns a part of the reply with the arguments and answers that it quotes.
func (p *play) filled(n document.Node) document.Node {
	if !Placeholder.In(n) || p.reply.Get("verbatim").True() {
		return n
	}
	values := map[string]document.Node{"args": p.arguments, "answers": p.answers}
	return Placeholder.Fill(n, func(name string) document.Node {
		steps := strings.Split(name, ".")
		return values[steps[0]].At(steps[1:]...)
	})
}

// moveOn needs the server's lock.
func (p *play) moveOn() { p.server.state = cmp.Or(p.reply.Get("nextState").Text(), p.server.state) }

func (p *play) askThenPerform(ctx context.Context) ending {
	if end := p.askInTurn(ctx); end != nil {
		return *end
	}
	p.server.mu.Lock()
	p.moveOn()
	p.server.mu.Unlock()
	return p.perform(ctx)
}

func (p *play) perform(ctx context.Context) ending {
	reply := p.filled(p.reply)
	if !p.narrate(ctx, reply) {
		return ending{}
	}
	if lists := reply.Get("notify"); lists.Exists() {
		p.server.announce(new(document.Reader).Texts(lists)...)
	}
	if junk := reply.Get("junk"); junk.Exists() {
		p.emit([]byte(junk.Text()))
	}
	status, _ := reply.Get("httpStatus").Int()
	switch exit, exits := reply.Get("exit").Int(); {
	case exits:
		return ending{exit: new(int(exit))}
	case reply.Get("noReply").True():
		return ending{withheld: true}
	case status != 0:
		text := cmp.Or(reply.Get("result").Plain(), http.StatusText(int(status)))
		if p.overHTTP {
			return ending{status: int(status), text: text}
		}
		return p.decline(wire.InternalError, fmt.Sprintf("HTTP %d: %s", status, text))
	case reply.Get("error").Exists():
		code, _ := reply.At("error", "code").Int()
		return p.refuse(int(code), reply.At("error", "message").Plain(), reply.At("error", "data").Compact())
	}
	result := p.definition.result(p.subject, p.params.Get("uri").Text(), reply)
	if reply.Get("verbatim").True() {
		return p.succeed(result)
	} else if reply != p.reply && p.subject.kind != "method" {
		if f := p.definition.rejection(p.subject, result); f != nil {
			return p.refuse(wire.InternalError, "The mock's reply is wrong for these arguments: "+strings.Join(append([]string{f.Message}, describe(f.Violations)...), "\n  "), nil)
		}
	}
	return p.succeed(resultFor(p.era, result))
}

// narrate sends the reply's progress and log messages, spread over its delay. It reports false if it was cancelled.
func (p *play) narrate(ctx context.Context, reply document.Node) bool {
	steps, entries := reply.Get("progress").List(), reply.Get("log").List()
	beats := max(len(steps), len(entries), 1)
	delay, _ := reply.Get("delayMs").Int()
	for i := range beats {
		if token := p.params.At("_meta", "progressToken"); i < len(steps) && token.Exists() {
			params := document.Obj().Set("progressToken", token.Raw()).Set("progress", cmp.Or(steps[i].Get("progress"), steps[i]).Raw())
			params.Set("total", steps[i].Get("total").Raw())
			if p.era >= wire.R2 {
				params.Set("message", steps[i].Get("message").Raw())
			}
			p.emit(wire.Request(nil, "notifications/progress", params.Bytes()))
		}
		if wanted := slices.Index(logLevels, p.level); i < len(entries) && wanted >= 0 {
			if level := cmp.Or(entries[i].Get("level").Text(), "info"); slices.Index(logLevels, level) >= wanted {
				params := document.Obj().Text("level", level).Set("logger", entries[i].Get("logger").Raw())
				p.emit(wire.Request(nil, "notifications/message", params.Set("data", cmp.Or(entries[i].Get("data"), entries[i]).Compact()).Bytes()))
			}
		}
		if delay > 0 && !wire.Pause(ctx, time.Duration(delay)*time.Millisecond/time.Duration(beats)) {
			return false
		}
	}
	return true
}
