package run

import (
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
	`nil pointer dereference|slice bounds out of range|(?i:\binternal (server )?error\b)`)

// IsException reports whether an error's text is that of a fault in the server, and so no refusal.
func IsException(text string) bool { return exception().MatchString(text) }

func (t *trial) handled(_ *suite.Assertion, o *outcome) *finding.Finding {
	if code, _ := o.failure.Get("code").Int(); code != wire.InternalError && (!o.isError() || !IsException(o.errorText())) {
		return nil
	}
	return finding.Mismatch("INTERNAL_ERROR", "a result or a refusal", t.shown(o).errorText()).
		Try("have the server check for this input, and say what is wrong with it")
}
