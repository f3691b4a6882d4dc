package fuzz

import (
	"hash/fnv"
	"hash/maphash"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/schema"
)

// awkward holds ordinary data that programs forget about.
var awkward = sync.OnceValue(func() []document.Node {
	return document.Of([]byte(`[null, "", " ", "` + strings.Repeat("long ", 2000) + `", "😀𝒳", "서울", "line\none", 0, -1, 0.5, -0.0, 2147483648,
	9007199254740993, 1e308, -1e308, 5e-324, true, [], [null], {}]`)).List()
})

// inputsOf yields inputs, each once: every edge of the schema, then random ones until no new one comes.
func inputsOf(s *schema.Schema, seed uint64, tool string) iter.Seq[document.Node] {
	return func(yield func(document.Node) bool) {
		seen, hashing, repeats := map[uint64]bool{}, maphash.MakeSeed(), 0
		offer := func(input document.Node) bool {
			key := maphash.Bytes(hashing, input.Raw())
			repeats++
			if input.Kind() != document.Object || seen[key] {
				return true
			}
			seen[key], repeats = true, 0
			return yield(input)
		}
		least, full := s.Sample(schema.Wish{}), s.Sample(schema.Wish{Optional: true})
		for input := range systematic(s, least, full) {
			if !offer(input) {
				return
			}
		}
		name := fnv.New64a()
		name.Write([]byte(tool))
		dice := rand.New(rand.NewPCG(seed, name.Sum64()))
		for repeats = 0; repeats < 300; {
			valid := s.Sample(schema.Wish{Optional: dice.IntN(2) == 0, Random: dice})
			if !offer(valid) || !offer(spoil(valid, dice)) {
				return
			}
		}
	}
}

// systematic yields the plainest inputs, each boundary and choice, each pair of optional fields, and each broken rule.
func systematic(s *schema.Schema, least, full document.Node) iter.Seq[document.Node] {
	const most = 1000
	return func(yield func(document.Node) bool) {
		inputs := []document.Node{least, full}
		for _, edge := range s.Edges(most, least, full) {
			inputs = append(inputs, edge.Value)
		}
		optional := slices.DeleteFunc(full.Keys(), func(key string) bool { return least.Get(key).Exists() })
		for i, first := range optional {
			one := document.Obj().Copy(least).Set(first, full.Get(first).Raw()).Node()
			inputs = append(inputs, one)
			for _, second := range optional[i+1:] {
				if len(inputs) < 2*most {
					inputs = append(inputs, document.Obj().Copy(one).Set(second, full.Get(second).Raw()).Node())
				}
			}
		}
		for _, violation := range s.Violations(most, least, full) {
			inputs = append(inputs, violation.Value)
		}
		slices.Values(inputs)(yield)
	}
}

// inner returns the values inside another, the outer ones first.
func inner(n document.Node) (values []document.Node) {
	for queue := []document.Node{n}; len(queue) > 0; queue = queue[1:] {
		for _, member := range queue[0].Members() {
			queue, values = append(queue, member), append(values, member)
		}
		for _, item := range queue[0].Items() {
			queue, values = append(queue, item), append(values, item)
		}
	}
	return values
}

// spoil puts an awkward value in one place of an input.
func spoil(input document.Node, dice *rand.Rand) document.Node {
	places := inner(input)
	if places == nil {
		return input
	}
	return input.Replace(map[document.Node]document.Node{places[dice.IntN(len(places))]: awkward()[dice.IntN(len(awkward()))]})
}
