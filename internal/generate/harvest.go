package generate

import (
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/run"
)

// harvest learns from a call that succeeded.
func (s *search) harvest(reply run.Reply) {
	e, made := s.entry, s.phase() == create || s.phase() == move
	body, structured := reply.Body()
	e.bodies = append(e.bodies, body)
	folder, given := "", map[string]bool{}
	leaves(e.input, place{}, func(at place, leaf document.Node) {
		given[leaf.String()] = true
		if anyOf(last(words(at.name)), pathWords) {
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
