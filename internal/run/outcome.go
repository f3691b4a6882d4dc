package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/wire"
)

// outcome is what one request came to: a result, a JSON-RPC error in failure, or no reply and err.
type outcome struct {
	operation       suite.Operation
	method          string
	result, failure document.Node
	err             error
	// status is set if failure stands for an HTTP refusal.
	status   int
	duration time.Duration
	answers  *wire.Answers
	progress atomic.Pointer[wire.Progress]
	parsed   *view
	catalog  *wire.Catalog
}

// tools returns the tools of a list.
func (o *outcome) tools() *wire.Catalog {
	if o.catalog == nil {
		o.catalog = wire.NewCatalog(o.result.Get("tools"))
	}
	return o.catalog
}

// denied makes an HTTP refusal look like a JSON-RPC error whose code is the status.
func (o *outcome) denied(refusal *wire.HTTPError) {
	o.err, o.status = nil, refusal.Status
	o.failure = document.Obj().Set("code", document.Encode(refusal.Status)).Text("message", string(refusal.Body)).Node()
}

func (o *outcome) isError() bool { return o.failure.Exists() || o.result.Get("isError").True() }

// view is one way of looking at a reply. Its value is absent if the reply has no such part.
type view struct {
	from  string
	value document.Node
	// source is the string that value was parsed from, if it was.
	source document.Node
}

func textView(text document.Node) view {
	return view{"body", cmp.Or(document.Embedded(text.Text()), text), text}
}

func (v view) text() string {
	if text := cmp.Or(v.source, v.value); text.Kind() == document.String {
		return text.Text()
	}
	return v.value.String()
}

// texts returns the text blocks of a call, or the text contents of a resource.
func (o *outcome) texts() (texts []document.Node) {
	for _, block := range cmp.Or(o.result.Get("content"), o.result.Get("contents")).Items() {
		if text := block.Get("text"); text.Kind() == document.String {
			texts = append(texts, text)
		}
	}
	return texts
}

func joined(texts []document.Node) string {
	lines := make([]string, len(texts))
	for i, text := range texts {
		lines[i] = text.Text()
	}
	return strings.Join(lines, "\n")
}

// body is the view that assertions take by default.
func (o *outcome) body() view {
	if o.parsed != nil {
		return *o.parsed
	}
	body, structured := view{from: "body"}, o.result.Get("structuredContent")
	switch texts := o.texts(); {
	case o.failure.Exists():
		body = textView(o.failure.Get("message"))
	case o.operation.Type != suite.CallTool && (o.operation.Type != suite.ReadResource || len(texts) == 0):
		body.value = o.result
	case len(texts) == 1:
		body = textView(texts[0])
	case structured.Exists():
		body.value = structured
	case len(texts) > 1:
		body.value = document.From(joined(texts))
	}
	o.parsed = &body
	return body
}

// views returns the parts of the reply that an assertion's from names, leaving out those that are not there.
func (o *outcome) views(from string) (views []view) {
	structured, whole := view{from: "structured", value: o.result.Get("structuredContent")}, view{from: "result", value: cmp.Or(o.failure, o.result)}
	switch from {
	case "structured":
		views = []view{structured}
	case "result":
		views = []view{whole}
	case "any":
		if whole.value.Get("resultType").Exists() { // what the modern era adds says nothing about the call
			whole.value = document.Obj().Copy(whole.value, "_meta", "resultType").Node()
		}
		views = []view{o.body(), structured, whole}
		if texts := o.texts(); len(texts) > 1 {
			for _, text := range texts {
				block := textView(text)
				block.from = "any" // nothing else looks at one block of several
				views = append(views, block)
			}
		}
	default:
		views = []view{o.body()}
	}
	return slices.DeleteFunc(views, func(v view) bool { return !v.value.Exists() })
}

// errorText returns what went wrong in the server's words or ours, and "" if nothing did.
func (o *outcome) errorText() string {
	switch {
	case errors.Is(o.err, errTimeout):
		return "timeout: the call timed out"
	case o.err != nil:
		return o.err.Error()
	case o.status != 0:
		return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", o.status, o.failure.Get("message").Text()), ": ")
	case o.failure.Exists():
		return wire.DescribeError(o.failure)
	case o.isError():
		return cmp.Or(joined(o.texts()), o.result.Get("structuredContent").String(), "an error with no text")
	}
	return ""
}

// mentions reports whether the outcome is an error that holds one of the signs: a number as a whole word,
// or a phrase in any case.
func (o *outcome) mentions(signs []string) bool {
	text := strings.ToLower(o.errorText())
	return text != "" && slices.ContainsFunc(signs, func(sign string) bool {
		if strings.Trim(sign, "-0123456789") == "" {
			return HasWord(text, sign)
		}
		return strings.Contains(text, strings.ToLower(sign))
	})
}

// HasWord reports whether word stands in text with no letter, digit or underscore on either side.
// Letters of scripts that attach their particles to a word, as Korean does, do not count.
func HasWord(text, word string) bool {
	joins := func(r rune) bool { return r == '_' || unicode.IsDigit(r) || unicode.In(r, unicode.Latin) }
	for at := 0; word != ""; at++ {
		next := strings.Index(text[at:], word)
		if next < 0 {
			break
		}
		at += next
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		if after, _ := utf8.DecodeRuneInString(text[at+len(word):]); !joins(before) && !joins(after) {
			return true
		}
	}
	return false
}

// overwritten returns the outcome with other JSON text wherever a path selects something in its body,
// in any of the forms that the body takes.
func (o *outcome) overwritten(paths []*document.Path, with func(document.Node) []byte) *outcome {
	if len(paths) == 0 {
		return o
	}
	other := &outcome{operation: o.operation, method: o.method, err: o.err, status: o.status, duration: o.duration}
	bodies := map[document.Node]bool{o.failure.Get("message"): true, o.result.Get("structuredContent"): true}
	for _, block := range o.texts() {
		bodies[block] = true
	}
	edit := func(n document.Node) []byte {
		if !bodies[n] {
			return nil
		}
		inner := document.Embedded(n.Text())
		if !inner.Exists() {
			return n.Overwrite(paths, with).Raw()
		} else if changed := inner.Overwrite(paths, with); changed != inner {
			return document.Quote(changed.Plain())
		}
		return nil
	}
	other.result, other.failure = o.result.Edit(edit), o.failure.Edit(edit)
	if o.body().value == o.result {
		other.result = other.result.Overwrite(paths, with)
	}
	return other
}
