package run

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/redact"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/wire"
)

// learn tells the redactor the secrets and the personal data in an exchange, so that they are masked
// wherever they turn up, such as in an error's text.
func (p *pass) learn(params []byte, o *outcome) {
	p.Redactor.Learn(params)
	p.Redactor.Learn(cmp.Or(o.failure, o.result).Raw())
	for _, path := range p.suite.Redact {
		for _, v := range append(o.views("any"), view{value: o.operation.Node.Get("input")}) {
			for _, match := range path.Select(v.value) {
				for n := range match.Value.All() {
					p.Redactor.Seen(n.Text())
				}
			}
		}
	}
}

func (p *pass) learnCapture(name string, value document.Node) {
	if redact.SecretName(name) {
		p.Redactor.Seen(value.Text())
	}
}

func masked(document.Node) []byte { return redact.MaskJSON }

// maskedAlike masks a value and keeps its types, so that it still fits its schema.
func maskedAlike(value document.Node) []byte {
	return value.Edit(func(n document.Node) []byte {
		return map[document.Kind][]byte{document.String: redact.MaskJSON, document.Number: []byte("0"), document.Bool: []byte("false")}[n.Kind()]
	}).Raw()
}

// conceal masks what the suite's redact paths select in a value.
func (p *pass) conceal(value document.Node) document.Node {
	return value.Overwrite(p.suite.Redact, masked)
}

// shown returns an outcome as reports may show it.
func (p *pass) shown(o *outcome) *outcome { return o.overwritten(p.suite.Redact, masked) }

// shownView returns the masked twin of one of an assertion's views.
func (t *trial) shownView(a *suite.Assertion, o *outcome, index int) view {
	v := t.shown(o).views(a.Node.Get("from").Text())[index]
	return view{from: v.from, value: v.value.Masked(t.Redactor)}
}

// shownAt returns what a masked value has at a location, which is the mask if it covers that place.
func shownAt(shown document.Node, location []string) document.Node {
	for _, step := range location {
		if shown.Is(redact.Mask) {
			break
		}
		shown = shown.At(step)
	}
	return shown
}

// concealViolations replaces the values that violations quote with those of the masked twin.
func (t *trial) concealViolations(f *finding.Finding, shown document.Node) {
	for i := range f.Violations {
		concealViolation(&f.Violations[i], shownAt(shown, f.Violations[i].Location))
	}
}

func concealViolation(v *finding.Violation, shown document.Node) {
	if shown.Is(redact.Mask) {
		redact.HideViolation(v)
	} else if v.Actual != nil {
		v.Actual = shown.Compact()
	}
}

// Exchange is one line of a trace.
type Exchange struct {
	Time  time.Time `json:"time"`
	Suite string    `json:"suite,omitzero"`
	Case  string    `json:"case,omitzero"`
	// Direction is sent or received.
	Direction string `json:"direction"`
	// Message is set for JSON, and Text for anything else.
	Message jsontext.Value `json:"message,omitzero"`
	Text    string         `json:"text,omitzero"`
}

// tracer returns what passes each event of the wire on to the trace, or nil.
func (p *pass) tracer() func(wire.Event) {
	if p.Trace == nil && !p.KeepMessages {
		return nil
	}
	return func(event wire.Event) {
		entry := Exchange{Time: time.Now().UTC(), Suite: p.result.ID, Direction: "received"}
		if event.Sent {
			entry.Direction = "sent"
		}
		o := new(outcome)
		if c := p.current.Load(); c != nil {
			entry.Case, o.operation = p.Redactor.Text(c.ID), c.Operation
		}
		message, err := document.Parse(event.Data)
		if err != nil {
			entry.Text = p.Redactor.Text(string(event.Data))
			p.trace(entry)
			return
		}
		o.result, o.failure = cmp.Or(message.At("result", "result"), message.Get("result")), message.Get("error")
		p.learn(event.Data, o)
		if len(p.suite.Redact) > 0 {
			shown, arguments := p.shown(o), message.At("params", "arguments")
			message = message.Replace(map[document.Node]document.Node{o.result: shown.result, o.failure: shown.failure, arguments: p.conceal(arguments)})
		}
		entry.Message = p.Redactor.JSON(message.Compact())
		p.trace(entry)
	}
}

// recent holds the last messages of the case that is running.
type recent struct {
	sync.Mutex
	began    time.Time
	messages []report.Message
}

// take returns the messages, and begins afresh.
func (r *recent) take() (messages []report.Message) {
	r.Lock()
	defer r.Unlock()
	messages, r.messages, r.began = r.messages, nil, time.Now()
	return messages
}

func (p *pass) trace(entry Exchange) {
	const most, longest = 20, 4000
	if p.Trace != nil {
		p.Trace(entry)
	}
	if r := &p.recent; p.KeepMessages {
		r.Lock()
		defer r.Unlock()
		text := finding.Clip(string(entry.Message)+entry.Text, longest)
		r.messages = append(r.messages[max(0, len(r.messages)-most):], report.Message{Milliseconds: report.Milliseconds(entry.Time.Sub(r.began)), Sent: entry.Direction == "sent", Text: text})
	}
}

// private returns the values written in a case that are secret by their place: the parts of its input that the
// suite's redact paths select, and what it expects at such a path or at a secret's name.
func (p *pass) private(c *suite.Case) (values []document.Node) {
	for _, path := range p.suite.Redact {
		for _, match := range path.Select(c.Operation.Node.Get("input")) {
			values = append(values, match.Value)
		}
	}
	for _, a := range c.Assertions {
		if a.Path == nil {
			continue
		}
		if path := a.Path.String(); redact.SecretName(path) || slices.ContainsFunc(p.suite.Redact, func(other *document.Path) bool { return other.String() == path }) {
			values = append(values, cmp.Or(a.Node.Get("equals"), a.Node.Get("contains")))
		}
	}
	return values
}

// Tracer returns what passes each event of a connection outside any suite on to the options' trace, or nil.
func Tracer(options Options) func(wire.Event) {
	return (&plan{job: &job{Options: options}, suite: new(suite.Suite)}).newPass(unobserved{}).tracer()
}
