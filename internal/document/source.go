package document

import (
	"bytes"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mcprove/mcprove/internal/finding"
)

// file is the text that a user wrote, for pointing into it.
type file struct {
	name string
	text []byte
	// places gives each span's place in text when that is YAML. For JSON the spans point into text themselves.
	places []place

	once  sync.Once
	marks []mark
}

// place is a 1-based line and column, and a width in characters, 0 meaning the rest of the line.
type place struct{ line, column, width int32 }

// mark is a known position. There is one every markEvery bytes, so finding another never scans far,
// even in a file of one long line.
type mark struct{ offset, line, column int }

const (
	markEvery = 1024
	// excerptBytes is far more of a line than is shown, so that a secret near the place is seen whole.
	excerptBytes = 4096
)

func (m mark) step(text []byte) mark {
	r, size := utf8.DecodeRune(text[m.offset:])
	if r == '\n' || r == '\r' && !bytes.HasPrefix(text[m.offset+1:], []byte("\n")) {
		return mark{m.offset + size, m.line + 1, 1}
	}
	return mark{m.offset + size, m.line, m.column + 1}
}

// seek returns the first position that is reached, or the end of the text.
func (f *file) seek(reached func(mark) bool) mark {
	f.once.Do(func() {
		for m, due := (mark{0, 1, 1}), 0; ; m = m.step(f.text) {
			if m.offset >= due {
				f.marks, due = append(f.marks, m), m.offset+markEvery
			}
			if m.offset >= len(f.text) {
				break
			}
		}
	})
	m := f.marks[max(0, sort.Search(len(f.marks), func(i int) bool { return reached(f.marks[i]) })-1)]
	for !reached(m) && m.offset < len(f.text) {
		m = m.step(f.text)
	}
	return m
}

func (f *file) atOffset(start, end int) *finding.Source {
	return f.source(f.seek(func(m mark) bool { return m.offset >= start }), end)
}

func (f *file) atPlace(p place) *finding.Source {
	find := func(column int) mark {
		return f.seek(func(m mark) bool { return m.line > int(p.line) || m.line == int(p.line) && m.column >= column })
	}
	end := len(f.text)
	if p.width > 0 {
		end = find(int(p.column + p.width)).offset
	}
	return f.source(find(int(p.column)), end)
}

func (f *file) source(m mark, end int) *finding.Source {
	before := f.text[max(0, m.offset-excerptBytes):m.offset]
	before = before[bytes.LastIndexAny(before, "\r\n")+1:]
	rest := f.text[m.offset:min(len(f.text), m.offset+excerptBytes)]
	if at := bytes.IndexAny(rest, "\r\n"); at >= 0 {
		rest = rest[:at]
	}
	split := max(0, min(end-m.offset, len(rest)))
	for split < len(rest) && !utf8.RuneStart(rest[split]) {
		split++
	}
	return &finding.Source{
		File: f.name, Line: m.line, Column: m.column,
		Before: string(before), Marked: string(rest[:split]), After: string(rest[split:]),
	}
}

// Source returns where the value stands in its file, or nil if it came from none.
func (n Node) Source() *finding.Source {
	switch {
	case n.tree == nil || n.tree.file == nil:
		return nil
	case n.tree.file.places != nil:
		return n.tree.file.atPlace(n.tree.file.places[n.index])
	}
	s := n.tree.spans[n.index]
	return n.tree.file.atOffset(int(s.start), int(s.end))
}

// SourceOfLine returns where a line of a string stands, counted from 1. Only in a literal YAML block is that
// another place than the string's own.
func (n Node) SourceOfLine(line int) *finding.Source {
	s := n.Source()
	if s == nil || !strings.HasPrefix(s.Marked, "|") {
		return s
	}
	s = n.tree.file.atPlace(place{line: int32(s.Line + line), column: 1})
	indent := len(s.Marked) - len(strings.TrimLeft(s.Marked, " "))
	s.Column, s.Before, s.Marked = indent+1, s.Marked[:indent], s.Marked[indent:]
	return s
}

// locator names the places of nodes in one tree, such as cases[0].operation.input.
type locator map[Node][]Node

func (l locator) path(target Node) string {
	n, path := Node{tree: target.tree}, ""
	for n != target {
		if l[n] == nil {
			l[n] = n.children()
		}
		children := l[n]
		i := sort.Search(len(children), func(i int) bool { return children[i].index > target.index }) - 1
		if n.Kind() == Array {
			n, path = children[i], ItemPath(path, i)
			continue
		}
		key := children[i]
		n, path = (Node{key.tree, key.index + 1}), MemberPath(path, key.Text())
		if key == target {
			break
		}
	}
	return strings.TrimPrefix(path, ".")
}

// children returns the elements of an array or the member names of an object.
func (n Node) children() []Node {
	if n.Kind() == Array {
		return n.List()
	}
	var keys []Node
	for key := range n.Members() {
		keys = append(keys, key)
	}
	return keys
}
