package generate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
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
			} else if body, _ := reply.Body(); reply.ErrorText() == "" {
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
	inputs, wish := e.arguments, schema.Wish{Suggest: s.suggest}
	if p := e.plan; p != nil {
		inputs, wish.Optional, s.subject = p.schema, e != p.calls[0], nouns(p.tool.Name)
	}
	if e.skip = ""; inputs == nil {
		err = s.try(document.Node{})
	}
	for turn := 0; inputs != nil && err == nil && !s.done && len(s.tried) < maxAttempts && turn < 4*maxAttempts; turn++ {
		input := inputs.Sample(wish)
		if err = s.try(input); turn == 0 && !s.done {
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
	if !s.done {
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
	if more = append(more, full); len(extra) > 1 {
		for _, key := range extra {
			more = append(more, document.Obj().Copy(full, key).Node())
		}
		for _, key := range extra {
			more = append(more, document.Obj().Copy(least).Set(key, full.Get(key).Raw()).Node())
		}
	}
	return slices.DeleteFunc(more, func(input document.Node) bool { return inputs.Validate(input) != nil })
}

// suggest gives the sampler a field's present candidate, also as the other of text and number.
func (s *search) suggest(field string) []document.Node {
	if _, known := s.fields[field]; !known {
		s.fields[field], s.asked = s.candidates(field), append(s.asked, field)
	}
	f := s.fields[field][0]
	if f == nil {
		return nil
	} else if number := document.Of([]byte(f.value.Text())); number.Kind() == document.Number {
		return []document.Node{f.value, number}
	}
	return []document.Node{f.value, document.From(cmp.Or(f.value.Text(), f.value.String()))}
}

func (s *search) phase() phase {
	if s.entry.plan == nil {
		return read
	}
	return s.entry.plan.phase
}

// admits reports whether a fact may go into a field. A tool that may write is pointed only at what the dry run made,
// though one that creates may be given the id of something to create in.
func (s *search) admits(f *fact, field []string) bool {
	switch s.phase() {
	case survey, read:
		return true
	case create:
		if len(field) == 1 && anyOf(field, "id key name slug uri "+pathWords) || anyOf(last(field), pathWords) {
			return false
		}
		return f.own || anyOf(last(field), "id") && !anyOf(field, strings.Join(s.subject, " "))
	}
	return f.own && !anyOf(field, "destination dest target new")
}

// identifies reports whether a field says which thing is meant.
func identifies(field []string) bool {
	return anyOf(last(field), keyWords+" user username login email account") && !anyOf(last(field), "number")
}

// endangers reports whether an input would point a tool that may write at something that was there before:
// by a value that the server has shown, or by a made-up number, which is likely to be some row's id.
func (s *search) endangers(input document.Node) (found bool) {
	if s.phase() == read || s.phase() == survey {
		return false
	}
	leaves(input, place{}, func(at place, leaf document.Node) {
		field, text := words(at.name), cmp.Or(leaf.Text(), leaf.String())
		if choices := s.fields[at.name]; !identifies(field) || choices != nil && choices[0] != nil && choices[0].name != nil {
			return // a fact has been admitted
		}
		found = found || s.phase() != create && anyOf(last(field), "id") && strings.Trim(text, "0123456789") == "" ||
			slices.ContainsFunc(s.facts.all, func(f *fact) bool {
				return !f.own && f.giver.isSurvey() && cmp.Or(f.value.Text(), f.value.String()) == text
			})
	})
	return found
}

// isSurvey reports whether a fact's giver, which may be nil, came before anything was made.
func (e *entry) isSurvey() bool { return e == nil || e.plan == nil || e.plan.phase == survey }

// candidates ranks the values for a field: likely facts, the sampler's own, then long shots.
func (s *search) candidates(name string) []*fact {
	field, scores := words(name), map[*fact]int{}
	var ranked, fresh []*fact
	unique := "mcprove-" + s.entry.id
	for _, f := range s.facts.all {
		if scores[f] = f.score(field, s.subject); scores[f] > 0 && s.admits(f, field) {
			ranked = append(ranked, f)
		}
		if folder := f.value.Text(); s.phase() != read && s.phase() != survey && !f.own && anyOf(last(field), pathWords) && absolutePath().MatchString(folder) && len(fresh) < 2 {
			fresh = append(fresh, &fact{value: document.From(strings.TrimRight(folder, "/") + "/" + unique)})
		}
	}
	if s.phase() != read && s.phase() != survey && anyOf(last(field), "path file filename filepath dir directory folder destination") {
		fresh = append(fresh, &fact{value: document.From(unique)})
	}
	slices.SortStableFunc(ranked, func(a, b *fact) int { return scores[b] - scores[a] })
	seen := map[string]bool{}
	ranked = slices.DeleteFunc(ranked, func(f *fact) (again bool) {
		again, seen[f.value.String()] = seen[f.value.String()], true
		return again
	})
	ranked = ranked[:min(len(ranked), 8)]
	split := 0
	for split < len(ranked) && scores[ranked[split]] >= likely && anyOf(last(field), keyWords) {
		split++
	}
	return slices.Concat(ranked[:split], fresh, []*fact{nil}, ranked[split:], []*fact{{value: document.From(unique)}, {value: document.From("1")}, {value: document.From(true)}})
}

// advance moves on from a refused input, in the field that the refusal blames or else in the next in turn.
// It reports whether there is anything left to try.
func (s *search) advance(input document.Node, turn int) bool {
	refusal, blame := strings.ToLower(s.refusal), map[string]int{}
	said := words(s.refusal)
	var open []string
	leaves(input, place{}, func(at place, leaf document.Node) {
		if len(s.fields[at.name]) > 1 && !slices.Contains(open, at.name) {
			open = append(open, at.name)
		}
		if text := strings.ToLower(leaf.Text()); len(text) > 2 && strings.Contains(refusal, text) {
			blame[at.name] |= 2
		}
		if anyOf(last(words(at.name)), strings.Join(said, " ")) {
			blame[at.name] |= 4
		} else if anyOf(last(words(at.name)), keyWords) {
			blame[at.name] |= 1
		}
	})
	if open == nil {
		return false
	}
	most := blame[slices.MaxFunc(open, func(a, b string) int { return blame[a] - blame[b] })]
	open = slices.DeleteFunc(open, func(name string) bool { return blame[name] < most })
	name := open[turn%len(open)]
	s.fields[name] = s.fields[name][1:]
	if s.phase() == read || s.phase() == survey || !identifies(words(name)) && s.phase() != remove {
		offered := slices.DeleteFunc(s.facts.offered(s.refusal), func(f *fact) (again bool) {
			again, s.offers[name+f.value.String()] = s.offers[name+f.value.String()], true
			return again
		})
		s.fields[name] = append(offered, s.fields[name]...)
	}
	return true
}

// try sends an input, unless it has been sent. The search is done if it succeeds, or shows a defect.
func (s *search) try(input document.Node) error {
	e := s.entry
	if s.tried[input.String()] || e.input.Exists() && !input.Exists() {
		return nil
	}
	if s.tried[input.String()] = true; s.endangers(input) {
		s.refusal = cmp.Or(s.refusal, "nothing, since it might have changed what the dry run did not make")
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
		s.refusal = s.Redactor.Excerpt(strings.Join(strings.Fields(cmp.Or(reply.ErrorText(), failure.Message)), " "))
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

// harvest learns from a call that succeeded.
func (s *search) harvest(reply run.Reply) {
	e, made := s.entry, s.phase() == create || s.phase() == move
	body, structured := reply.Body()
	e.bodies = append(e.bodies, body)
	folder, given := "", map[string]bool{}
	leaves(e.input, place{}, func(at place, leaf document.Node) {
		if given[leaf.String()] = true; anyOf(last(words(at.name)), pathWords) {
			folder = leaf.Text()
		}
	})
	for _, f := range s.facts.all {
		f.gone = f.gone || s.phase() >= move && f.own && given[f.value.String()] && anyOf(last(f.name), keyWords) && anyOf(s.subject, strings.Join(f.subject, " "))
	}
	if s.phase() == remove {
		return
	}
	if made {
		s.facts.learn(e.input, fact{subject: s.subject, own: true}, "")
	}
	before := len(s.facts.all)
	s.facts.learn(body, fact{giver: e, subject: s.subject, own: made}, folder)
	if structured.Exists() && !document.Equal(structured, body) {
		s.facts.learn(structured, fact{giver: e, from: "structured", subject: s.subject, own: made}, folder)
	}
	// What a reply repeats of the input, or of what was there before, was not made by the call.
	s.facts.all = append(s.facts.all[:before], slices.DeleteFunc(s.facts.all[before:], func(f *fact) bool { return made && given[f.value.String()] })...)
	existing := map[string]bool{}
	for _, f := range s.facts.all {
		key := strings.Join(last(f.name), "") + "=" + f.value.String()
		if !f.own {
			existing[key] = existing[key] || anyOf(f.subject, strings.Join(s.subject, " "))
		} else if f.giver == e && existing[key] {
			f.own = false
		}
	}
	for _, l := range e.links {
		for _, f := range s.facts.all {
			f.own = f.own && (l.fact.own || l.fact.name == nil || !document.Equal(f.value, l.fact.value) || !slices.Equal(f.name, words(l.field)))
		}
	}
}
