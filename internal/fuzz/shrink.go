package fuzz

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/schema"
	"github.com/mcprove/mcprove/internal/wire"
)

// shrink returns the smallest input that it finds to fail for the same cause. One that was valid stays valid.
func (f *fuzzer) shrink(tool *wire.Tool, s *schema.Schema, failure attempt) attempt {
	budget, valid := 300, s.Validate(failure.input) == nil
	price := func(got attempt) int { // a restart or a timeout takes far longer than a call
		switch {
		case got.finding != nil && got.hung():
			return 75
		case got.lost:
			return 5
		}
		return 1
	}
	if !failure.hung() {
		if again, err := f.call(tool, failure.input); err == nil && again.cause != failure.cause {
			failure.finding.Remark("it did not happen again with this input alone, so earlier calls may be needed")
			return failure
		}
	}
	tried := map[string]bool{}
	for smaller := true; smaller && budget > 0; {
		smaller = false
		for input := range simpler(failure.input) {
			if tried[input.String()] || valid && s.Validate(input) != nil {
				continue
			}
			tried[input.String()] = true
			got, err := f.call(tool, input)
			if err != nil {
				return failure
			} else if got.cause == failure.cause {
				failure, smaller = got, true
			}
			budget -= price(got)
			if smaller || budget <= 0 {
				break
			}
		}
	}
	return failure
}

// simpler yields an input with one place in it made simpler, the boldest changes first.
func simpler(input document.Node) iter.Seq[document.Node] {
	return func(yield func(document.Node) bool) {
		for _, at := range append([]document.Node{input}, inner(input)...) {
			for _, value := range simplerValues(at) {
				if !yield(input.Replace(map[document.Node]document.Node{at: value})) {
					return
				}
			}
		}
	}
}

func simplerValues(n document.Node) (values []document.Node) {
	for _, key := range n.Keys() {
		values = append(values, document.Obj().Copy(n, key).Node())
	}
	var items []jsontext.Value
	for _, item := range n.Items() {
		items = append(items, item.Raw())
	}
	for _, part := range parts(items) {
		values = append(values, document.Of(document.Join(part)))
	}
	for _, part := range parts([]rune(n.Text())) {
		values = append(values, document.From(string(part)))
	}
	if x, ok := n.Float(); ok && x != 0 {
		nearer := []float64{0, math.Copysign(math.Trunc(math.Sqrt(math.Abs(x))), x)}
		for step := math.Trunc(x / 2); math.Abs(step) >= 1 && len(nearer) < 20; step = math.Trunc(step / 2) {
			nearer = append(nearer, math.Trunc(x-step))
		}
		for _, y := range nearer {
			if math.Abs(y) < math.Abs(x) {
				values = append(values, document.From(cmp.Or(y, 0)))
			}
		}
	}
	return values
}

// parts returns a list with ever shorter stretches cut from each end.
func parts[T any](list []T) (shorter [][]T) {
	for size := len(list); size > 0; size /= 2 {
		shorter = append(shorter, slices.Clone(list[:len(list)-size]), slices.Clone(list[size:]))
	}
	return shorter
}
