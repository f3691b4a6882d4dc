package document

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/mcprove/mcprove/internal/finding"
)

// Diff lists the smallest places where two values differ. A side with no value there is left empty.
func Diff(expected, actual Node) []finding.Violation {
	return DiffAt(expected, Match{Value: actual, Path: "$"})
}

// DiffAt is Diff for a value inside another, with paths that start at the outer one.
func DiffAt(expected Node, actual Match) []finding.Violation {
	d := differ{location: slices.Clone(actual.Location)}
	d.compare(expected, actual.Value, actual.Path)
	return d.found
}

type differ struct {
	found    []finding.Violation
	location []string
}

func (d *differ) compare(expected, actual Node, path string) {
	if bytes.Equal(expected.Raw(), actual.Raw()) {
		return
	}
	enter := func(step, path string, expected, actual Node) {
		d.location = append(d.location, step)
		d.compare(expected, actual, path)
		d.location = d.location[:len(d.location)-1]
	}
	switch kind := expected.Kind(); {
	case kind == Object && actual.Kind() == Object:
		left, right := expected.Map(), actual.Map()
		for _, name := range append(expected.Keys(), actual.Keys()...) {
			enter(name, MemberPath(path, name), left[name], right[name])
			delete(left, name)
			delete(right, name)
		}
	case kind == Array && actual.Kind() == Array:
		left, right := expected.List(), actual.List()
		// Leaving out a common tail makes one inserted or removed element one difference.
		for len(left) != len(right) && min(len(left), len(right)) > 0 && Equal(left[len(left)-1], right[len(right)-1]) {
			left, right = left[:len(left)-1], right[:len(right)-1]
		}
		size := max(len(left), len(right))
		left, right = append(left, make([]Node, size-len(left))...), append(right, make([]Node, size-len(right))...)
		for i := range size {
			enter(strconv.Itoa(i), ItemPath(path, i), left[i], right[i])
		}
	case !Equal(expected, actual):
		message := "differs"
		if !actual.Exists() {
			message = "is missing"
		} else if !expected.Exists() {
			message = "is new"
		}
		d.found = append(d.found, finding.Violation{
			Code: finding.Differs, Path: path, Message: message, Location: slices.Clone(d.location),
			Expected: expected.Compact(), Actual: actual.Compact(),
		})
	}
}

// Subset reports whether whole has every member of part, at any depth. Values other than objects must be equal.
func Subset(part, whole Node) bool {
	if part.Kind() != Object || whole.Kind() != Object {
		return Equal(part, whole)
	}
	for key, value := range part.Members() {
		if !Subset(value, whole.Get(key.Text())) {
			return false
		}
	}
	return true
}
