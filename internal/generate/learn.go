package generate

import (
	"cmp"
	"context"
	"slices"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/schema"
	"github.com/mcprove/mcprove/internal/suite"
)

// maxAttempts is the most calls that the search for one case's input makes.
const maxAttempts = 12

// learner finds inputs that the server accepts.
type learner struct {
	*generator
	ctx  context.Context
	live *run.Live
}

func (l *learner) learn() error {
	for _, tool := range l.offer.Tools { // those of the old suite have values to give, though they get no new case
		if phaseOf(tool) == survey && !slices.ContainsFunc(l.plans, func(p *plan) bool { return p.tool.Name == tool.Name }) {
			reply, err := l.live.Try(l.ctx, suite.AdHoc("survey", suite.Call(tool.Name, document.Node{})))
			if err != nil {
				return err
			} else if body, _ := reply.Body(); reply.Complaint() == "" {
				l.facts.learn(body, fact{subject: nouns(tool.Name)}, "")
			}
		}
	}
	for _, resource := range l.offer.Resources[:min(len(l.offer.Resources), maxResources)] {
		l.facts.learn(document.Obj().Set("uri", resource.Get("uri").Raw()).Node(), fact{subject: []string{"resource"}}, "")
	}
	// A call that failed is tried again once the others of its phase have given their values, and then runs after them.
	var ordered, waiting []*plan
	for _, e := range l.entries() {
		if p := e.plan; len(waiting) > 0 && (p == nil || p.phase != waiting[0].phase) {
			if err := l.retry(waiting); err != nil {
				return err
			}
			ordered, waiting = append(ordered, waiting...), nil
		}
		if p := e.plan; e.listed != nil || p != nil && (!l.mayCall(p.tool) || slices.Contains(waiting, p)) {
			continue
		} else if err := l.search(e); err != nil {
			return err
		} else if p != nil && e == p.calls[0] && e.skip != "" {
			waiting = append(waiting, p)
		} else if p != nil && e == p.calls[0] {
			ordered = append(ordered, p)
		}
	}
	err := l.retry(waiting)
	rank := map[*plan]int{}
	for i, p := range append(ordered, waiting...) {
		rank[p] = i
	}
	slices.SortStableFunc(l.plans, func(a, b *plan) int { return cmp.Or(cmp.Compare(a.phase, b.phase), cmp.Compare(rank[a], rank[b])) })
	return err
}

func (l *learner) retry(plans []*plan) error {
	for _, p := range plans {
		for _, e := range p.calls {
			if e != p.calls[0] && p.calls[0].skip != "" {
				e.skip = p.calls[0].skip
			} else if err := l.search(e); err != nil {
				return err
			}
		}
	}
	return nil
}

// search is the hunt for one entry's input.
type search struct {
	*learner
	entry   *entry
	subject []string
	// fields holds each field's candidates, of which the first is in use. A nil fact stands for the sampler's own value.
	fields map[string][]*fact
	asked  []string
	// tried holds each input that was sent, and refusal is what the last got.
	tried   map[string]bool
	offers  map[string]bool
	refusal string
	done    bool
}

// search settles an entry's input, or gives the entry the reason to skip it.
func (l *learner) search(e *entry) (err error) {
	s := &search{learner: l, entry: e, subject: nouns(e.name), fields: map[string][]*fact{}, tried: map[string]bool{}, offers: map[string]bool{}}
	inputs, wish := e.arguments, schema.Wish{Suggest: s.suggest, Invent: e.plan.aims}
	if p := e.plan; p != nil {
		inputs, wish.Optional, s.subject = p.schema, e != p.calls[0], nouns(p.tool.Name)
	}
	e.skip = ""
	if inputs == nil {
		err = s.try(document.Node{})
	}
	for turn := 0; inputs != nil && err == nil && !s.done && len(s.tried) < maxAttempts && turn < 4*maxAttempts; turn++ {
		input := inputs.Sample(wish)
		err = s.try(input)
		if turn == 0 && !s.done {
			e.input = cmp.Or(input, e.input)
		}
		if s.done || !s.advance(input, turn) {
			break
		}
	}
	for _, input := range s.lastResorts(inputs, wish.Optional) {
		if err == nil && !s.done && inputs.Validate(input) == nil {
			err = s.try(input)
		}
	}
	if !s.done && s.refusal == "" {
		e.skip = "no input was found that fits, and leaves alone what the dry run did not make"
	} else if !s.done {
		e.skip = "no input was found that it accepts; the last got: " + s.refusal
	}
	return err
}

// lastResorts returns more inputs to try. Optional fields may exclude each other, so they are left out one by one,
// and then put in one by one.
func (s *search) lastResorts(inputs *schema.Schema, optional bool) (more []document.Node) {
	e := s.entry
	if s.done || !optional {
		return nil
	}
	least := e.plan.calls[0].input
	e.links = e.plan.calls[0].links
	extra := slices.DeleteFunc(e.input.Keys(), func(key string) bool { return least.Get(key).Exists() })
	extra = extra[:min(len(extra), maxAttempts/2)]
	full := document.Obj().Copy(least).Copy(e.input, least.Keys()...).Node()
	more = append(more, full)
	if len(extra) > 1 {
		for _, key := range extra {
			more = append(more, document.Obj().Copy(full, key).Node())
		}
		for _, key := range extra {
			more = append(more, document.Obj().Copy(least).Set(key, full.Get(key).Raw()).Node())
		}
	}
	return slices.DeleteFunc(more, func(input document.Node) bool { return inputs.Validate(input) != nil })
}

// try sends an input, unless it has been sent. The search is done if it succeeds, or shows a defect.
func (s *search) try(input document.Node) error {
	e := s.entry
	if s.tried[input.String()] || e.input.Exists() && !input.Exists() {
		return nil
	}
	s.tried[input.String()] = true
	if s.endangers(input) {
		return nil
	}
	s.Step("trying " + e.id)
	c := suite.AdHoc(e.id, e.request(input), "noLeaks")
	c.Timeout = cmp.Or(s.Timeout, run.DefaultTimeout) // which asks for progress
	reply, err := s.live.Try(s.ctx, c)
	if err != nil {
		return err
	}
	failure := firstFailure(reply.Verdict)
	if failure != nil && failure.Code == "CASE_TIMEOUT" && failure.Cause != "" {
		s.done, e.input, e.skip = true, input, "it needs more than "+c.Timeout.String()+"; give it a timeoutMs"
		return nil
	} else if failure != nil && !isDefect(reply) {
		s.refusal = s.Redactor.Excerpt(finding.OneLine(cmp.Or(reply.ErrorText(), failure.Message)))
		return nil
	} else if failure == nil && reply.Complaint() != "" {
		s.refusal = s.Redactor.Excerpt(finding.OneLine(reply.Complaint())) + " (with no isError)"
		return nil
	}
	s.done, e.input = true, input
	for _, field := range s.asked {
		if f := s.fields[field][0]; f != nil {
			e.links = append(slices.Clip(e.links), link{field, f})
		}
	}
	if failure == nil {
		s.harvest(reply)
	}
	return nil
}
