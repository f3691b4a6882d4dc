package suite

import (
	"bytes"
	"maps"
	"regexp"
	"slices"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

var placeholder = regexp.MustCompile(`\{\{ *([\pL_][\pL\pN_-]*) *\}\}`)

// templatedParts are the members of a case in which {{name}} is filled in.
var templatedParts = []string{"operation", "assertions", "answers"}

func hasPlaceholder(n document.Node) bool {
	return bytes.Contains(n.Raw(), []byte("{{")) && placeholder.Match(n.Raw())
}

// deferred reports whether a value is one {{name}}, whose type is known only when the case runs.
func (r *reader) deferred(n document.Node) bool {
	return r.names != nil && n.Kind() == document.String && hasPlaceholder(n) && placeholder.FindString(n.Text()) == n.Text()
}

// placeholders checks the names that a case uses, and notes which cases give them.
func (r *reader) placeholders(c *Case) {
	for _, part := range templatedParts {
		if r.names == nil || !hasPlaceholder(c.Node.Get(part)) {
			continue
		}
		for n := range c.Node.Get(part).All() {
			for _, match := range placeholder.FindAllStringSubmatch(n.Text(), -1) {
				name := match[1]
				giver, known := r.names[name]
				if c.Templated = true; giver != nil && !slices.Contains(c.Needs, giver) {
					c.Needs = append(c.Needs, giver)
				}
				if known {
					continue
				}
				problem := r.Report(n, "UNKNOWN_NAME", "{{%s}} is neither a var nor an earlier capture", name)
				if problem.Try(`define it under "vars", or capture it in an earlier case`); r.later[name] {
					problem.Try("move this case below the one that captures it")
				} else if problem.Source == nil {
					continue
				} else if near := finding.Nearest(name, slices.Sorted(maps.Keys(r.names))); near != "" {
					problem.Try("did you mean {{%s}}?", near)
				}
			}
		}
	}
}

// Fill returns a copy of a templated case with each {{name}} replaced by its value. It fails if a value
// is missing or does not suit its place.
func (c *Case) Fill(values map[string]document.Node) (*Case, *finding.Finding) {
	missing := ""
	value := func(reference string) document.Node {
		name := placeholder.FindStringSubmatch(reference)[1]
		if !values[name].Exists() {
			missing = name
		}
		return values[name]
	}
	fillText := func(text string) string {
		return placeholder.ReplaceAllStringFunc(text, func(reference string) string {
			if v := value(reference); v.Kind() != document.String {
				return v.String()
			}
			return value(reference).Text()
		})
	}
	var fill func(document.Node) []byte
	fill = func(n document.Node) []byte {
		switch text := n.Text(); {
		case !hasPlaceholder(n):
			return n.Compact()
		case n.Kind() == document.Object:
			object := document.Obj()
			for key, member := range n.Members() {
				object.Set(fillText(key.Text()), member.Edit(fill).Raw())
			}
			return object.Bytes()
		case n.Kind() == document.Array:
			return nil
		case placeholder.FindString(text) == text && value(text).Exists():
			return value(text).Compact()
		default:
			return document.Quote(fillText(text))
		}
	}
	body := document.Obj()
	for _, part := range templatedParts {
		if n := c.Node.Get(part); n.Exists() {
			body.Set(part, n.Edit(fill).Raw())
		}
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
