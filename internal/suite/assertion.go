package suite

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/schema"
)

// PathChecks are the fields of a jsonPath assertion that check something, in the order that they are tried.
var PathChecks = strings.Fields("exists equals contains matches length min max maxAge")

var assertions = forms{
	newForm("isError", 1, "expected"),
	newForm("jsonPath", 1, "path from ignoreCase "+strings.Join(PathChecks, " ")),
	newForm("contains", 1, "text ignoreCase from"),
	newForm("notContains", 1, "text ignoreCase from"),
	newForm("bodyMatchesSchema", 1, "schema from"),
	newForm("toolExists", 1, "tool"),
	newForm("toolAbsent", 1, "tool"),
	newForm("errorCode", 1, "expected"),
	newForm("maxRows", 1, "max from"),
	newForm("maxDurationMs", 1, "max"),
	newForm("noLeaks", 0, ""),
	newForm("handled", 0, ""),
	newForm("snapshot", 0, "from"),
}

func (r *reader) assertion(n document.Node, operation string) Assertion {
	a := Assertion{Node: n, Written: n, Type: r.shaped(n, "an assertion", assertions)}
	for key, value := range n.Members() {
		if a.Type != "" && !key.Is("type") && !r.deferred(value) {
			r.assertionField(&a, key.Text(), value)
		}
	}
	switch {
	case (a.Type == "toolExists" || a.Type == "toolAbsent") && operation != ListTools && operation != "":
		r.Report(n.Get("type"), "INCOMPATIBLE_ASSERTION", "%s goes only with the operation listTools", a.Type).Try("move it to a case of its own")
	case a.Type == "jsonPath" && !slices.ContainsFunc(n.Keys(), func(key string) bool { return key != "type" && key != "path" && key != "from" && key != "ignoreCase" }):
		r.Report(n, "MISSING_REQUIRED_FIELD", "jsonPath checks nothing").Try("add one or more of: %s", strings.Join(PathChecks, ", "))
	}
	return a
}

func (r *reader) assertionField(a *Assertion, name string, value document.Node) {
	switch name {
	case "tool":
		r.Text(value)
	case "text", "contains":
		if (name == "contains" || r.Is(value, document.String)) && value.Is("") {
			r.Report(value, "INVALID_VALUE", "every text contains the empty one").Try("write at least one character")
		}
	case "expected":
		if a.Type == "isError" {
			r.Bool(value)
		} else if value.Kind() != document.Number {
			r.Text(value)
		}
	case "ignoreCase", "exists":
		r.Bool(value)
	case "from":
		r.from(a.Node)
	case "length":
		r.Int(value, 0, math.MaxInt32)
	case "min", "max":
		if limit, _ := value.Float(); r.Is(value, document.Number) && a.Type != "jsonPath" && limit < 0 {
			r.Report(value, "INVALID_VALUE", "the limit is negative").Try("write 0 or more")
		}
	case "maxAge":
		if _, err := ParseAge(value.Text()); err != nil {
			r.Report(value, "INVALID_VALUE", "%s is not a duration", value).Try(`write it with its unit, as in "90s", "1h" or "7d"`)
		}
	}
	if r.names != nil && placeholder.In(value) {
		return // compiled once it is filled in
	}
	switch name {
	case "path":
		a.Path = r.path(value)
	case "schema":
		a.Schema = r.schema(value)
	case "matches":
		var err error
		if a.Pattern, err = schema.CompilePattern(r.String(value), a.Node.Get("ignoreCase").True()); err != nil {
			r.Report(value, "INVALID_VALUE", "%v", err).Try("write a JavaScript regular expression, without the slashes around it")
		}
	}
}

func (r *reader) from(n document.Node) string {
	return r.OneOf(n.Get("from"), "a part of a result", "body", "structured", "result", "any")
}

// ParseAge reads a positive duration such as 90s, 1h30m or 7d.
func ParseAge(text string) (time.Duration, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		text = strconv.FormatUint(days*24, 10) + "h"
	}
	age, err := time.ParseDuration(text)
	if err == nil && age <= 0 {
		err = errors.New("not positive")
	}
	return age, err
}

func (r *reader) path(n document.Node) *document.Path {
	if r.paths[string(n.Raw())] == nil {
		r.paths[string(n.Raw())] = r.Path(n)
	}
	return r.paths[string(n.Raw())]
}

// schema compiles an assertion's schema. A keyword that JSON Schema would ignore is an error here,
// since a misspelt one would check nothing.
func (r *reader) schema(n document.Node) *schema.Schema {
	if known := r.schemas[string(n.Raw())]; known != nil || !r.Is(n, document.Object) {
		return known
	}
	before := r.Problems()
	schema.Walk(n, func(s schema.Subschema) {
		for key := range s.Value.Members() {
			if !slices.ContainsFunc(schema.Keywords, key.Is) && !strings.HasPrefix(key.Text(), "x-") {
				problem := r.Report(key, "UNSUPPORTED_SCHEMA_KEYWORD", "%q is not a JSON Schema keyword, so it would check nothing", key.Text()).
					Try(`put the names of fields under "properties"; a keyword of your own starts with x-`)
				if near := finding.Nearest(key.Text(), schema.Keywords); near != "" {
					problem.Try("did you mean %q?", near)
				}
			}
		}
	})
	if !slices.ContainsFunc(n.Keys(), func(key string) bool { return !slices.Contains(schema.Annotations, key) }) {
		r.Report(n, "INVALID_VALUE", "the schema accepts everything").Try(`add a keyword that checks something, such as "type"`)
	}
	compiled, err := schema.CompileAssertion(n)
	schema.ReportProblems(r.Reader.Reader, n, err)
	if r.Problems() == before {
		r.schemas[string(n.Raw())] = compiled
	}
	return compiled
}

// CheckSchema reports what is wrong with the schema of an assertion that is written in another kind of file.
func CheckSchema(r *document.Reader, n document.Node) {
	inner := newReader("", Context{})
	inner.Reader.Reader = r
	inner.schema(n)
}
