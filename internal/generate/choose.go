package generate

import (
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
)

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
	return []document.Node{f.value, document.From(f.value.Plain())}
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
	return anyOf(last(field), keyWords+" user username login email account sku code") && !anyOf(last(field), "number")
}

// aims reports whether a field says which existing thing the tool changes or removes. If no name tells, the first
// required field is taken to. The plan may be nil.
func (p *plan) aims(name string) bool {
	if p == nil || p.phase == survey || p.phase == read || p.phase == create {
		return false
	}
	input := p.tool.Definition.Get("inputSchema")
	return identifies(words(name)) || input.At("required", "0").Is(name) &&
		!slices.ContainsFunc(input.Get("required").List(), func(other document.Node) bool { return identifies(words(other.Text())) })
}

// picks reports whether a field says which thing the call is about, by its name or by its place.
func (s *search) picks(name string) bool { return identifies(words(name)) || s.entry.plan.aims(name) }

// endangers reports whether an input would point a tool that may write at something that was there before:
// by a value that the server has shown, or by a made-up number, which is likely to be some row's id.
func (s *search) endangers(input document.Node) (found bool) {
	if s.phase() == read || s.phase() == survey {
		return false
	}
	leaves(input, place{}, func(at place, leaf document.Node) {
		field, text := words(at.name), leaf.Plain()
		if choices := s.fields[at.name]; !s.picks(at.name) || choices != nil && choices[0] != nil && choices[0].name != nil {
			return // a fact has been admitted
		}
		found = found || s.phase() != create && anyOf(last(field), "id") && strings.Trim(text, "0123456789") == "" ||
			slices.ContainsFunc(s.facts.all, func(f *fact) bool {
				return !f.own && f.giver.isSurvey() && f.value.Plain() == text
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
	if s.phase() == read || s.phase() == survey || !s.picks(name) && s.phase() != remove {
		offered := slices.DeleteFunc(s.facts.offered(s.refusal), func(f *fact) (again bool) {
			again, s.offers[name+f.value.String()] = s.offers[name+f.value.String()], true
			return again
		})
		s.fields[name] = append(offered, s.fields[name]...)
	}
	return true
}
