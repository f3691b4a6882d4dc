package schema

import (
	"cmp"
	"math/big"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
)

// interval is the range and the step that schemas allow a number. Each may be nil.
type interval struct{ low, high, step *big.Rat }

func (a all) interval(whole bool) (in interval) {
	if whole {
		in.step = big.NewRat(1, 1)
	}
	for _, s := range a {
		for _, low := range []*big.Rat{s.Minimum, s.ExclusiveMinimum} {
			if low != nil && (in.low == nil || low.Cmp(in.low) > 0) {
				in.low = low
			}
		}
		for _, high := range []*big.Rat{s.Maximum, s.ExclusiveMaximum} {
			if high != nil && (in.high == nil || high.Cmp(in.high) < 0) {
				in.high = high
			}
		}
		if s.MultipleOf != nil && in.step == nil {
			in.step = s.MultipleOf
		} else if s.MultipleOf != nil { // the least common multiple
			in.step = new(big.Rat).Mul(s.MultipleOf, new(big.Rat).SetInt(new(big.Rat).Quo(in.step, s.MultipleOf).Num()))
		}
	}
	return in
}

// near returns the number that is some steps from the last step at or below a point.
func (in interval) near(point *big.Rat, steps int64) *big.Rat {
	if in.step == nil {
		return new(big.Rat).Add(point, big.NewRat(steps, 1))
	}
	quotient := new(big.Rat).Quo(point, in.step)
	count := new(big.Int).Div(quotient.Num(), quotient.Denom())
	return quotient.Mul(in.step, quotient.SetInt(count.Add(count, big.NewInt(steps))))
}

func decimal(r *big.Rat) document.Node {
	digits, _ := r.FloatPrec()
	return document.Of([]byte(r.FloatString(digits)))
}

// numbers returns candidates: 1, then those at the bounds and between them.
func (g *sampler) numbers(flat all, whole bool) (values []document.Node) {
	in := flat.interval(whole)
	points := []*big.Rat{big.NewRat(1, 1)}
	if in.step != nil && in.step.Cmp(points[0]) > 0 {
		points[0] = in.step
	}
	if in.low != nil && in.high != nil {
		middle := new(big.Rat).Add(in.low, in.high)
		points = append(points, in.low, in.high, middle.Mul(middle, big.NewRat(1, 2)))
	} else if in.low != nil || in.high != nil {
		points = append(points, cmp.Or(in.low, in.high))
	}
	for _, steps := range []int64{0, 1, -1, 2, -2} {
		for _, point := range points {
			values = append(values, decimal(in.near(point, steps)))
		}
	}
	if !whole {
		values = append(values, decimal(new(big.Rat).Add(points[len(points)-1], big.NewRat(1, 2))))
	}
	if g.Random != nil {
		for _, point := range points {
			values = append(values, decimal(in.near(point, g.dice.Int64N(2000)-1000)), decimal(in.near(point, g.dice.Int64N(100))))
		}
		for extreme := range strings.FieldsSeq("0 -1 0.1 1e-9 2147483648 -2147483649 9007199254740991 -9007199254740991 1e308") {
			values = append(values, document.Of([]byte(extreme)))
		}
	}
	return values
}
