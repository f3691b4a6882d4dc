package run

import (
	"regexp"
	"strings"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/lazy"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/wire"
)

// exception matches what runtimes say of a programming error, which SDKs catch and send as a tool's error.
var exception = lazy.Regexp(`\b(Type|Reference|Attribute|Key|Index|ZeroDivision|Overflow|Recursion|UnboundLocal)Error\b|` +
	`\b(NullPointer|NullReference|IndexOutOf\w+|ClassCast|Arithmetic)Exception\b|Cannot (read|set|destructure|convert undefined) |` +
	`is not a function|is not iterable|Maximum call stack|Invalid (array|string) length|Invalid count value|Invalid time value|` +
	`'NoneType' object|object has no attribute|unsupported operand type|(division|divide) by zero|index out of range|` +
	`int too large to convert|^Error executing tool \S+: '[^']*'$|` + // FastMCP gives a KeyError as its key alone
	`nil pointer dereference|slice bounds out of range|(?i:\binternal (server )?error\b)`)

// IsException reports whether an error's text is that of a fault in the server, and so no refusal.
func IsException(text string) bool { return exception().MatchString(text) }

// parserErrors match what a parser says of a language. That is a refusal only from a tool which says that it takes it.
var parserErrors = []struct {
	language string
	pattern  func() *regexp.Regexp
}{
	{"sql", lazy.Regexp(`near "[^\n]*": syntax error|unrecognized token: |no such column: |syntax error at or near|error in your SQL syntax`)},
	{"json", lazy.Regexp(`is not valid JSON|in JSON at position|Unexpected end of JSON input|JSONDecodeError`)},
}

// threw reports whether an outcome is an error that the tool's code did not mean to raise.
func (t *trial) threw(o *outcome) bool {
	text := o.errorText()
	if !o.isError() {
		return false
	} else if IsException(text) {
		return true
	}
	for _, parser := range parserErrors {
		if t.tool != nil && parser.pattern().MatchString(text) {
			definition := t.tool.Definition
			return !strings.Contains(strings.ToLower(t.tool.Name+definition.Get("description").Text()+definition.At("inputSchema", "properties").String()), parser.language)
		}
	}
	return false
}

func (t *trial) handled(_ *suite.Assertion, o *outcome) *finding.Finding {
	if code, _ := o.failure.Get("code").Int(); code != wire.InternalError && !t.threw(o) {
		return nil
	}
	return finding.Mismatch("INTERNAL_ERROR", "a result or a refusal", t.shown(o).errorText()).
		Try("have the server check for this input, and say what is wrong with it")
}
