package document

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Canonical returns the value's RFC 8785 form, without the named top-level members.
// Unlike jsontext's, it keeps lone surrogates, as the JavaScript that wrote existing fingerprints does.
func (n Node) Canonical(without ...string) []byte {
	c := canonicalizer{out: make([]byte, 0, len(n.Raw()))}
	c.value(n, without)
	return c.out
}

// Identity returns a text that is the same for equal values only. Unlike Canonical, it rounds no number.
func (n Node) Identity() string {
	c := canonicalizer{out: make([]byte, 0, len(n.Raw())+8), exact: true}
	c.value(n, nil)
	return string(c.out)
}

// Equal reports whether two values are the same, whatever their key order, escapes and number spelling.
func Equal(a, b Node) bool {
	return a.Kind() == b.Kind() && (bytes.Equal(a.Raw(), b.Raw()) || a.Identity() == b.Identity())
}

type canonicalizer struct {
	out   []byte
	keys  []Node // a stack shared by the objects being written
	exact bool
}

func (c *canonicalizer) value(n Node, without []string) {
	switch n.Kind() {
	case Object:
		base := len(c.keys)
		for key := range n.Members() {
			if !slices.ContainsFunc(without, key.Is) {
				c.keys = append(c.keys, key)
			}
		}
		end := len(c.keys)
		slices.SortStableFunc(c.keys[base:], compareNames)
		c.out = append(c.out, '{')
		for i := base; i < end; i++ {
			if i > base {
				c.out = append(c.out, ',')
			}
			key := c.keys[i]
			c.out = append(appendCanonicalString(c.out, key.Raw()), ':')
			c.value(Node{key.tree, key.index + 1}, nil)
		}
		c.out, c.keys = append(c.out, '}'), c.keys[:base]
	case Array:
		c.out = append(c.out, '[')
		for i, item := range n.Items() {
			if i > 0 {
				c.out = append(c.out, ',')
			}
			c.value(item, nil)
		}
		c.out = append(c.out, ']')
	case String:
		c.out = appendCanonicalString(c.out, n.Raw())
	case Number:
		if c.exact {
			d := parseDecimal(n.Raw())
			c.out = fmt.Appendf(c.out, "%d:%se%d", d.sign, d.digits, d.exponent)
			return
		}
		f, _ := n.Float()
		if f == 0 {
			f = 0 // no negative zero
		}
		c.out = jsontext.AppendFloat(c.out, max(-math.MaxFloat64, min(f, math.MaxFloat64)), 64)
	default:
		c.out = append(c.out, n.Raw()...)
	}
}

func compareNames(a, b Node) int {
	x, y := a.Raw(), b.Raw()
	for i := 1; x[i] < utf8.RuneSelf && y[i] < utf8.RuneSelf && x[i] != '\\' && y[i] != '\\'; i++ {
		switch {
		case x[i] == '"' || y[i] == '"':
			return len(x) - len(y)
		case x[i] != y[i]:
			return int(x[i]) - int(y[i])
		}
	}
	return slices.Compare(codeUnits(x), codeUnits(y))
}

const escapeLetters, escapedBytes = `"\btnfr/`, "\"\\\b\t\n\f\r/"

// codeUnits decodes a valid JSON string to UTF-16.
func codeUnits(quoted []byte) (units []uint16) {
	for rest := quoted[1 : len(quoted)-1]; len(rest) > 0; {
		switch {
		case rest[0] != '\\':
			r, size := utf8.DecodeRune(rest)
			units, rest = utf16.AppendRune(units, r), rest[size:]
		case rest[1] == 'u':
			unit, _ := strconv.ParseUint(string(rest[2:6]), 16, 16)
			units, rest = append(units, uint16(unit)), rest[6:]
		default:
			units, rest = append(units, uint16(escapedBytes[strings.IndexByte(escapeLetters, rest[1])])), rest[2:]
		}
	}
	return units
}

func appendCanonicalString(dst, quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return append(dst, quoted...)
	}
	dst = append(dst, '"')
	units := codeUnits(quoted)
	for i := 0; i < len(units); i++ {
		r := rune(units[i])
		if i+1 < len(units) {
			if pair := utf16.DecodeRune(r, rune(units[i+1])); pair != utf8.RuneError {
				r = pair
				i++
			}
		}
		if at := strings.IndexRune(escapedBytes, r); at >= 0 && r != '/' {
			dst = append(dst, '\\', escapeLetters[at])
		} else if r < ' ' || utf16.IsSurrogate(r) {
			dst = fmt.Appendf(dst, `\u%04x`, r)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}
