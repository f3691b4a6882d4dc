package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deep values may nest, in files and in messages.
const MaxDepth = 512

// ErrTooDeep is the cause of a SyntaxError for a value past MaxDepth.
var ErrTooDeep = fmt.Errorf("values nest deeper than the limit of %d levels", MaxDepth)

// SyntaxError says where JSON text stops making sense.
type SyntaxError struct {
	Offset int
	Err    error
}

func (e *SyntaxError) Error() string { return e.Err.Error() }
func (e *SyntaxError) Unwrap() error { return e.Err }

type parser struct {
	decoder jsontext.Decoder
	input   bytes.Buffer
	open    []int32
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// Parse indexes one JSON value. It keeps text, and tolerates duplicate names and invalid UTF-8.
func Parse(text []byte) (Node, error) { return parse(text, true) }

func parse(text []byte, duplicates bool) (Node, error) {
	if len(text) > math.MaxInt32 {
		return Node{}, &SyntaxError{0, errors.New("the text is over 2 GiB")}
	}
	p := parsers.Get().(*parser)
	defer func() {
		p.input = bytes.Buffer{}
		p.decoder.Reset(&p.input)
		parsers.Put(p)
	}()
	p.input = *bytes.NewBuffer(text)
	p.decoder.Reset(&p.input, jsontext.AllowDuplicateNames(duplicates), jsontext.AllowInvalidUTF8(true))
	p.open = p.open[:0]
	spans := make([]span, 0, min(len(text)/8+1, 1<<10))
	for end := 0; ; {
		token, err := p.decoder.ReadToken()
		if err != nil {
			return Node{}, syntaxError(err, len(text))
		}
		start := end
		for text[start] <= ' ' || text[start] == ',' || text[start] == ':' {
			start++
		}
		end = int(p.decoder.InputOffset())
		switch token.Kind() {
		case '}', ']':
			last := &spans[p.open[len(p.open)-1]]
			last.end, last.next = int32(end), int32(len(spans))
			p.open = p.open[:len(p.open)-1]
		case '{', '[':
			if p.open = append(p.open, int32(len(spans))); len(p.open) > MaxDepth {
				return Node{}, &SyntaxError{start, ErrTooDeep}
			}
			fallthrough
		default:
			if len(spans) == cap(spans) {
				spans = append(make([]span, 0, 2*len(spans)), spans...)
			}
			spans = append(spans, span{int32(start), int32(end), int32(len(spans) + 1)})
		}
		if len(p.open) == 0 {
			if rest := bytes.TrimLeft(text[end:], " \t\r\n"); len(rest) > 0 {
				return Node{}, &SyntaxError{len(text) - len(rest), errors.New("more text follows the end of the value")}
			}
			return Node{tree: &tree{text: text, spans: spans}}, nil
		}
	}
}

func syntaxError(err error, size int) error {
	if syntactic, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		return &SyntaxError{min(int(syntactic.ByteOffset), size), syntactic.Err}
	}
	return &SyntaxError{size, errors.New("the text ends before the value does")}
}

// Embedded returns the object or array that a text spells in JSON, or an absent node.
func Embedded(text string) Node {
	for i := range len(text) {
		if text[i] > ' ' {
			if text[i] != '{' && text[i] != '[' {
				break
			}
			n, _ := Parse([]byte(text))
			return n
		}
	}
	return Node{}
}
