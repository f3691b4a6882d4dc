package document

import (
	"bytes"
	"regexp"
)

// Placeholder is a kind of {{name}} in strings. Its first group is the name.
type Placeholder struct{ *regexp.Regexp }

// In reports whether a value holds a placeholder anywhere.
func (p Placeholder) In(n Node) bool {
	return bytes.Contains(n.Raw(), []byte("{{")) && p.Match(n.Raw())
}

// IsAll reports whether a value is a string of one placeholder and nothing else.
func (p Placeholder) IsAll(n Node) bool {
	return n.Kind() == String && p.In(n) && p.FindString(n.Text()) == n.Text()
}

// Names calls visit with each name in a value, and the string that holds it.
func (p Placeholder) Names(n Node, visit func(name string, at Node)) {
	if p.In(n) {
		for inner := range n.All() {
			for _, match := range p.FindAllStringSubmatch(inner.Text(), -1) {
				visit(match[1], inner)
			}
		}
	}
}

// Fill returns a copy of n with each placeholder replaced by its value. One that is a whole string keeps the
// value's type. An absent value is null there, and nothing inside a text.
func (p Placeholder) Fill(n Node, value func(name string) Node) Node {
	fillText := func(text string) string {
		return p.ReplaceAllStringFunc(text, func(reference string) string {
			return value(p.FindStringSubmatch(reference)[1]).Plain()
		})
	}
	var fill func(Node) []byte
	fill = func(n Node) []byte {
		switch {
		case !p.In(n):
			return n.Compact()
		case n.Kind() == Array:
			return nil
		case n.Kind() == Object:
			object := Obj()
			for key, member := range n.Members() {
				object.Set(fillText(key.Text()), member.appendEdited(nil, fill))
			}
			return object.Bytes()
		case p.IsAll(n):
			text, _ := value(p.FindStringSubmatch(n.Text())[1]).MarshalJSON()
			return Of(text).Compact()
		}
		return Quote(fillText(n.Text()))
	}
	return n.Edit(fill)
}
