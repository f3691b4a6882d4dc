package suite

import (
	"maps"
	"regexp"
	"slices"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

var placeholder = document.Placeholder{Regexp: regexp.MustCompile(`\{\{ *([\pL_][\pL\pN_-]*) *\}\}`)}

// templatedParts are the members of a case in which {{name}} is filled in.
var templatedParts = []string{"operation", "assertions", "answers"}

// deferred reports whether a value is one {{name}}, whose type is known only when the case runs.
func (r *reader) deferred(n document.Node) bool { return r.names != nil && placeholder.IsAll(n) }

// placeholders checks the names that a case uses, and notes which cases give them.
func (r *reader) placeholders(c *Case) {
	if r.names == nil {
		return
	}
	for _, part := range templatedParts {
		placeholder.Names(c.Node.Get(part), func(name string, at document.Node) {
			giver, known := r.names[name]
			c.Templated = true
			if giver != nil && !slices.Contains(c.Needs, giver) {
				c.Needs = append(c.Needs, giver)
			}
			if known {
				return
			}
			problem := r.Report(at, "UNKNOWN_NAME", "{{%s}} is neither a var nor an earlier capture", name)
			problem.Try(`define it under "vars", or capture it in an earlier case`)
			if r.later[name] {
				problem.Try("move this case below the one that captures it")
			} else if problem.Source == nil {
				return // too many problems to show this one
			} else if near := finding.Nearest(name, slices.Sorted(maps.Keys(r.names))); near != "" {
				problem.Try("did you mean {{%s}}?", near)
			}
		})
	}
}

// Fill returns a copy of a templated case with each {{name}} replaced by its value. It fails if a value
// is missing or does not suit its place.
func (c *Case) Fill(values map[string]document.Node) (*Case, *finding.Finding) {
	missing := ""
	value := func(name string) document.Node {
		if !values[name].Exists() {
			missing = name
		}
		return values[name]
	}
	body := document.Obj()
	for _, part := range templatedParts {
		body.Set(part, placeholder.Fill(c.Node.Get(part), value).Raw())
	}
	if missing != "" {
		return nil, finding.New("CAPTURE_MISSING", "it needs {{%s}}, which was not captured", missing)
	}
	r, filled := newReader("", Context{}), *c
	r.body(&filled, body.Node())
	if err := r.Err(Format, c.ID); err != nil {
		f := finding.From(err).Findings[0]
		f.Message, f.Source = "once its names are filled in, "+f.Path+" is wrong: "+f.Message, c.Node.Source()
		return nil, f.Try("check what the var or capture holds")
	}
	for i := range filled.Assertions {
		filled.Assertions[i].Written = c.Assertions[i].Node
	}
	return &filled, nil
}
