package run

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/redact"
	"github.com/mcprove/mcprove/internal/suite"
)

func list(matches []document.Match) document.Node {
	values := make([]jsontext.Value, len(matches))
	for i, match := range matches {
		values[i] = match.Value.Raw()
	}
	return document.Of(document.Join(values))
}

// selection is the one value that was selected, or the list of several.
func selection(matches []document.Match) document.Node {
	if len(matches) == 1 {
		return document.Of(matches[0].Value.Compact())
	}
	return list(matches)
}

// jsonPath holds in one view or, if it asks for absence, in all.
func (t *trial) jsonPath(a *suite.Assertion, o *outcome) *finding.Finding {
	views, first := t.looking(a, o)
	absence := a.Node.Get("exists").Exists() && !a.Node.Get("exists").True()
	if len(views) == 1 && views[0].value.Kind() == document.String && a.Path.String() != "$" {
		// Nothing is absent from a body that was never read as JSON.
		return t.nothingAt("PATH_NOT_FOUND", "a JSON body to find "+a.Path.String()+" in", a.Path, o, a.Node.Get("from").Text())
	}
	for i, v := range views {
		f := t.pathChecks(a, o, i, a.Path.Select(v.value))
		if (f == nil) != absence {
			return f
		}
		first = cmp.Or(first, f)
	}
	return first
}

// pathChecks applies an assertion's checks to what its path selected in one view. For a path that can select
// several values, length and a list to equal apply to them together, contains to any, and all else to each.
func (t *trial) pathChecks(a *suite.Assertion, o *outcome, viewIndex int, matches []document.Match) *finding.Finding {
	for _, check := range suite.PathChecks {
		want := a.Node.Get(check)
		if !want.Exists() {
			continue
		}
		subjects := matches
		together := !a.Path.Singular() && (check == "length" ||
			check == "equals" && want.Kind() == document.Array && (len(matches) == 0 || !document.Equal(want, matches[0].Value)))
		if together {
			subjects = []document.Match{{Value: list(matches), Path: a.Path.String()}}
		}
		if len(subjects) == 0 && (check != "exists" || want.True()) {
			wanted := a.Path.String() + " " + t.wanted(check, want, redact.SecretName(a.Path.String()))
			f := t.nothingAt("PATH_NOT_FOUND", wanted, a.Path, o, a.Node.Get("from").Text())
			f.Source = a.Written.Get("path").Source()
			return f
		}
		holds := func(m document.Match) bool { return passes(a, check, want, m.Value) }
		failing := slices.IndexFunc(subjects, func(m document.Match) bool { return !holds(m) })
		if check == "contains" && !a.Path.Singular() && slices.ContainsFunc(subjects, func(m document.Match) bool { return holds(m) || document.Equal(want, m.Value) }) {
			failing = -1
		} else if check == "contains" && !a.Path.Singular() {
			together, subjects = true, []document.Match{{Value: list(matches), Path: a.Path.String()}}
		}
		if failing >= 0 {
			shown := t.shownView(a, o, viewIndex).value
			subject := subjects[failing]
			visible := shownAt(shown, subject.Location)
			if together {
				visible = list(a.Path.Select(shown))
			}
			return t.pathMismatch(a, check, subject, visible)
		}
	}
	return nil
}

func passes(a *suite.Assertion, check string, want, value document.Node) bool {
	ignoreCase := a.Node.Get("ignoreCase").True()
	switch check {
	case "exists":
		return want.True()
	case "equals":
		return document.Equal(want, value) || ignoreCase && value.Kind() == document.String && want.Kind() == document.String && strings.EqualFold(want.Text(), value.Text())
	case "contains":
		if value.Kind() == document.String {
			return want.Kind() == document.String && view{value: value}.holds(want.Text(), ignoreCase)
		} else if value.Kind() == document.Object {
			return document.Subset(want, value) || want.Kind() == document.String && value.Get(want.Text()).Exists()
		}
		return value.Kind() == document.Array && slices.ContainsFunc(value.List(), func(item document.Node) bool { return document.Subset(want, item) })
	case "matches":
		return value.Kind() == document.String && a.Pattern.MatchString(value.Text()) || value.Kind() == document.Number && a.Pattern.MatchString(value.String())
	case "length":
		size, _ := want.Int()
		return length(value) == int(size)
	case "min":
		return value.Kind() == document.Number && document.CompareNumbers(value, want) >= 0
	case "max":
		return value.Kind() == document.Number && document.CompareNumbers(value, want) <= 0
	}
	limit, _ := suite.ParseAge(want.Text())
	when, ok := parseTime(value)
	return ok && time.Since(when) <= limit && time.Until(when) <= max(limit, time.Minute)
}

// length is -1 for a value that has none.
func length(value document.Node) int {
	switch value.Kind() {
	case document.String:
		return utf8.RuneCountInString(value.Text())
	case document.Array, document.Object:
		return value.Len()
	}
	return -1
}

// parseTime reads an RFC 3339 time, or a Unix time in seconds or milliseconds.
func parseTime(value document.Node) (time.Time, bool) {
	if seconds, err := strconv.ParseFloat(value.Plain(), 64); err == nil && seconds >= 0 && seconds < 1e15 {
		if seconds > 1e11 {
			seconds /= 1000
		}
		return time.UnixMilli(int64(seconds * 1000)), true
	}
	when, err := time.Parse(time.RFC3339, strings.Replace(strings.ToUpper(value.Text()), " ", "T", 1))
	return when, err == nil
}

// wanted puts a check into words, to follow its path.
func (t *trial) wanted(check string, want document.Node, secret bool) string {
	value := want.String()
	if secret && (check == "equals" || check == "contains") {
		t.Redactor.Seen(want.Text())
		value = string(redact.MaskJSON)
	}
	existence := "not to exist"
	if want.True() {
		existence = "to exist"
	}
	return map[string]string{
		"exists": existence, "equals": "to equal " + value,
		"contains": "to contain " + value, "matches": "to match /" + want.Text() + "/", "length": "to have length " + value,
		"min": "to be at least " + value, "max": "to be at most " + value, "maxAge": "to be at most " + want.Text() + " old",
	}[check]
}

func (t *trial) pathMismatch(a *suite.Assertion, check string, subject document.Match, visible document.Node) *finding.Finding {
	want, value := a.Node.Get(check), subject.Value
	secret := visible.Is(redact.Mask)
	got := describe(visible)
	when, isTime := parseTime(value)
	switch {
	case check == "length" && length(value) >= 0:
		got = fmt.Sprintf("length %d: %s", length(value), got)
	case check == "maxAge" && !isTime:
		got += ", which is neither an RFC 3339 time with a zone nor a Unix time"
	case check == "maxAge" && when.After(time.Now()):
		got += ", which is in the future"
	case check == "maxAge":
		got += fmt.Sprintf(", which is %v old", time.Since(when).Round(time.Second))
	}
	f := finding.Mismatch("PATH_MISMATCH", subject.Path+" "+t.wanted(check, want, secret), got)
	f.Path, f.Expected, f.Actual, f.Source = subject.Path, want.Compact(), visible.Compact(), a.Written.Get(check).Source()
	switch {
	case secret:
		f.Expected = redact.MaskJSON
	case check == "equals" && want.Kind() == value.Kind() && (want.Len() > 0 || value.Len() > 0 || strings.Contains(want.Text(), "\n")):
		f.With(document.DiffAt(want, subject))
		for i := range f.Violations {
			concealViolation(&f.Violations[i], shownAt(visible, f.Violations[i].Location[len(subject.Location):]))
		}
	case check == "equals" && (want.Text() == value.String() || value.Text() == want.String()):
		f.Because("only the types differ: it is %s, not %s", value.Kind().Article(), want.Kind().Article())
	case (check == "min" || check == "max") && value.Kind() != document.Number:
		f.Because("it is %s, not a number", value.Kind().Article())
	}
	return f.Try("mend the server, or the assertion if the change is meant")
}

// nothingAt explains a path that selects nothing.
func (t *trial) nothingAt(code, wanted string, path *document.Path, o *outcome, from string) *finding.Finding {
	var shown document.Node
	if views := t.shown(o).views(from); len(views) > 0 {
		shown = views[0].value.Masked(t.Redactor)
	}
	reached, missing := path.Stop(shown)
	f := finding.Mismatch(code, wanted, fmt.Sprintf("nothing there; %s is %s", reached.Path, describe(reached.Value)))
	f.Path, f.Hint = path.String(), "mend the server, or the path"
	if near := finding.Nearest(missing, reached.Value.Keys()); near != "" {
		return f.Because("%s has no %q, but it has %q", reached.Path, missing, near).Try("did you mean %s?", document.MemberPath(reached.Path, near))
	}
	for _, v := range o.views("any") {
		if len(path.Select(v.value)) > 0 {
			return f.Because("the path is in another part of the result").Try(`add "from": %q`, v.from)
		}
	}
	if shown.Kind() == document.String {
		f.Because("the body is text, not a JSON object or array").Try(`check text with "contains", or with the path $ and "matches"`)
	}
	return f
}
