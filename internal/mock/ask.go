package mock

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/wire"
)

// question is one request for input.
type question struct {
	key, method string
	params      jsontext.Value
	optional    bool
}

func (p *play) questions(round document.Node) (all []question) {
	for key, request := range p.filled(round).Members() {
		q := question{key: key.Text(), optional: request.Get("optional").True()}
		switch elicit, sample := request.Get("elicit"), request.Get("sample"); {
		case elicit.Exists():
			params := document.Obj().Copy(elicit)
			if !elicit.Get("requestedSchema").Exists() && !elicit.Get("url").Exists() {
				params.Set("requestedSchema", []byte(`{"type":"object","properties":{}}`))
			}
			q.method, q.params = "elicitation/create", params.Bytes()
		case sample.Exists():
			params := document.Obj().Copy(sample)
			if sample.Kind() != document.Object {
				params.Set("messages", []byte(`[{"role":"user","content":`+string(textBlock(asText(sample)))+`}]`))
			}
			if !sample.Get("maxTokens").Exists() {
				params.Set("maxTokens", []byte("1000"))
			}
			q.method, q.params = "sampling/createMessage", params.Bytes()
		default:
			q.method, q.params = "roots/list", []byte("{}")
		}
		if !q.optional || p.canAnswer(q) {
			all = append(all, q)
		}
	}
	return all
}

func (p *play) canAnswer(q question) bool {
	kind := wire.InputCapabilities[q.method]
	offer, params := p.offered.Get(kind), document.Of(q.params)
	switch {
	case kind == "elicitation" && params.Get("url").Exists():
		return p.era >= wire.R4 && offer.Get("url").Exists()
	case kind == "elicitation":
		return p.era >= wire.R3 && offer.Exists() && (offer.Get("form").Exists() || !offer.Get("url").Exists())
	case params.Get("tools").Exists():
		return p.era >= wire.R4 && offer.Get("tools").Exists()
	}
	return offer.Exists()
}

// beforeAnswers returns how the request ends if the reply cannot be given yet: the client lacks a capability
// or, in the modern era, has a round of questions still to answer.
func (p *play) beforeAnswers() *ending {
	rounds := p.reply.Get("ask").List()
	for _, round := range rounds {
		for _, q := range p.questions(round) {
			if kind := wire.InputCapabilities[q.method]; !p.canAnswer(q) && p.era.Modern() {
				needed := document.Obj().Set("requiredCapabilities", document.Obj().Set(kind, []byte("{}")).Bytes()).Bytes()
				return new(p.refuse(wire.CapabilityMissing, "This needs the client capability "+kind, needed))
			} else if !p.canAnswer(q) {
				return new(p.decline(wire.InvalidRequest, "This needs the client capability "+kind))
			}
		}
	}
	if !p.era.Modern() {
		return nil
	}
	if state := p.params.Get("requestState"); state.Exists() {
		encoded, _, _ := strings.Cut(state.Text(), ".")
		text, _ := base64.RawURLEncoding.DecodeString(encoded)
		p.answers = document.Of(text)
		if !state.Is(p.requestState()) {
			return new(p.refuse(wire.InvalidParams, "Invalid params: requestState is not one that was given for this request", nil))
		}
	}
	given := p.params.Get("inputResponses")
	for _, round := range rounds {
		open := document.Obj()
		for _, q := range p.questions(round) {
			answer := given.Get(q.key)
			switch {
			case p.answers.Get(q.key).Exists():
			case cmp.Or(answer.Get("action"), answer.Get("content"), answer.Get("roots")).Exists():
				p.answered(q.key, answer)
			default:
				open.Set(q.key, document.Obj().Text("method", q.method).Set("params", q.params).Bytes())
			}
		}
		if requests := open.Node(); requests.Len() > 0 {
			return new(p.succeed(document.Obj().Text("resultType", "input_required").Set("inputRequests", requests.Raw()).Text("requestState", p.requestState()).Node()))
		}
	}
	return nil
}

func (p *play) answered(key string, answer document.Node) {
	p.answers = document.Obj().Copy(p.answers, key).Set(key, answer.Compact()).Node()
}

// requestState carries the answers so far. Its checksum catches a client that alters it; it is no secret.
func (p *play) requestState() string {
	sum := sha256.Sum256([]byte(p.subject.name + p.answers.String()))
	return fmt.Sprintf("%s.%x", base64.RawURLEncoding.EncodeToString(p.answers.Compact()), sum[:8])
}

// askInTurn puts each question to a legacy client. It returns how the request ends if one gets no answer.
func (p *play) askInTurn(ctx context.Context) *ending {
	for _, round := range p.reply.Get("ask").List() {
		for _, q := range p.questions(round) {
			answers := p.request(p.emit, q.method, q.params)
			var answer wire.Message
			select {
			case answer = <-answers:
			case <-ctx.Done():
				return &ending{}
			case <-p.open.Done():
				if len(answers) == 0 {
					return new(p.decline(wire.InternalError, "The client left before it answered "+q.method))
				}
				answer = <-answers
			}
			p.forget(answer.ID.Raw())
			if answer.Error.Exists() {
				return new(p.decline(wire.InternalError, "The client refused "+q.method+" with "+wire.DescribeError(answer.Error)))
			}
			p.answered(q.key, answer.Result)
		}
	}
	return nil
}
