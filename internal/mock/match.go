package mock

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

// rules are the responses for one subject. Those that match exactly or always are found by a key, and of two
// with the same key the later wins. The others are tried in order.
type rules struct {
	keyed   map[ruleKey]*response
	partial []*response
	all     []*response
}

// ruleKey has an empty state for any state, and empty arguments for any arguments.
type ruleKey struct{ state, arguments string }

var noArguments = document.Obj().Node()

// orEmpty makes absent and null arguments the empty object.
func orEmpty(arguments document.Node) document.Node {
	if kind := arguments.Kind(); kind == document.Absent || kind == document.Null {
		return noArguments
	}
	return arguments
}

func (d *Definition) add(s subject, r *response) {
	set := d.rules[s]
	if set == nil {
		set = &rules{keyed: map[ruleKey]*response{}}
		d.rules[s] = set
	}
	set.all = append(set.all, r)
	switch {
	case r.node.Get("args").Exists():
		set.keyed[ruleKey{r.state, orEmpty(r.node.Get("args")).Identity()}] = r
	case r.schema != nil || r.node.Get("argsContain").Exists():
		set.partial = append(set.partial, r)
	default:
		set.keyed[ruleKey{state: r.state}] = r
	}
}

// exact returns the response that comes before validation: one for just these arguments, or an unchecked one that
// they fit. One for the current state comes before one for any.
func (set *rules) exact(state string, arguments document.Node) *response {
	if set == nil {
		return nil
	}
	identity := arguments.Identity()
	if r := cmp.Or(set.keyed[ruleKey{state, identity}], set.keyed[ruleKey{"", identity}]); r != nil {
		return r
	} else if r := set.fitting(state, arguments); r != nil && r.node.Get("unchecked").True() {
		return r
	}
	return nil
}

// loose returns the first response that the arguments fit, or else the one for any arguments.
func (set *rules) loose(state string, arguments document.Node) *response {
	if set == nil {
		return nil
	}
	return cmp.Or(set.fitting(state, arguments), set.keyed[ruleKey{state: state}], set.keyed[ruleKey{}])
}

func (set *rules) fitting(state string, arguments document.Node) *response {
	for _, wanted := range []string{state, ""} {
		for _, r := range set.partial {
			if r.state == wanted && document.Subset(orEmpty(r.node.Get("argsContain")), arguments) && (r.schema == nil || r.schema.Validate(arguments) == nil) {
				return r
			}
		}
	}
	return nil
}

// differences says why a response does not answer a call. Its distance also weighs how alike the values are.
func (r *response) differences(state string, arguments document.Node) (lines []string, distance int) {
	if r.state != "" && r.state != state {
		lines = append(lines, fmt.Sprintf("it needs the state %q, and the mock is in %q", r.state, state))
	}
	var diff []finding.Violation
	if exact := r.node.Get("args"); exact.Exists() {
		diff = document.Diff(orEmpty(exact), arguments)
	} else if part := r.node.Get("argsContain"); part.Exists() {
		diff = document.Diff(part, arguments)
	}
	for _, v := range diff {
		switch {
		case v.Actual == nil:
			lines = append(lines, fmt.Sprintf("%s is missing; the definition has %s", v.Path, v.Expected))
		case v.Expected != nil:
			lines = append(lines, fmt.Sprintf("%s is %s; the definition has %s", v.Path, v.Actual, v.Expected))
			if finding.Nearest(string(v.Actual), []string{string(v.Expected)}) != "" {
				distance--
			}
		case r.node.Get("args").Exists():
			lines = append(lines, fmt.Sprintf("%s is %s; the definition has none", v.Path, v.Actual))
		}
	}
	if r.schema != nil {
		lines = append(lines, describe(r.schema.Validate(arguments))...)
	}
	return lines, distance + 2*len(lines)
}

func describe(violations []finding.Violation) (lines []string) {
	for _, v := range violations[:min(len(violations), 10)] {
		lines = append(lines, v.Path+" "+v.Message)
	}
	return lines
}

// miss explains a call that no response answers, by the one that comes nearest.
func (d *Definition) miss(s subject, state string, arguments document.Node) string {
	text := fmt.Sprintf("The mock has no response for %s with %s.", s.name, finding.Clip(arguments.String(), 500))
	if !d.declares(s) {
		if near := finding.Nearest(s.name, d.names(s.kind)); near != "" {
			return fmt.Sprintf("%s It does not offer that %s; did you mean %s?", text, s.kind, near)
		}
		return fmt.Sprintf("%s Its %ss are: %s.", text, s.kind, finding.List(d.names(s.kind)))
	} else if d.rules[s] == nil {
		return text + " It has none at all for that " + s.kind + "."
	}
	var nearest *response
	var why []string
	least := 0
	for _, r := range d.rules[s].all {
		if lines, distance := r.differences(state, arguments); nearest == nil || distance < least {
			nearest, why, least = r, lines, distance
		}
	}
	condition := cmp.Or(nearest.node.Get("args"), nearest.node.Get("argsContain"), nearest.node.Get("argsSchema")).String()
	text += "\nThe nearest is for " + finding.Clip(cmp.Or(condition, "any arguments"), 500)
	if source := nearest.node.Source(); source != nil {
		text += fmt.Sprintf(", on line %d", source.Line)
	}
	return text + ":\n  " + finding.Clip(strings.Join(why, "\n  "), 2000)
}
