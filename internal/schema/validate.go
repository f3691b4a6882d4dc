package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

// stringContains is the one keyword that is ours, and also the error that it gives.
type stringContains string

func (s stringContains) Validate(ctx *jsonschema.ValidatorContext, value any) {
	if text, ok := value.(string); ok && !strings.Contains(text, string(s)) {
		ctx.AddError(s)
	}
}
func (stringContains) KeywordPath() []string { return []string{"stringContains"} }
func (stringContains) LocalizedString(*message.Printer) string {
	return "does not contain the text"
}

// Validate returns the ways in which a value breaks the schema, in a stable order. A violation's message
// never quotes the value, which is in Actual, where it can be masked.
func (s *Schema) Validate(value document.Node) []finding.Violation {
	if hugeNumber(value).Exists() {
		return []finding.Violation{{Code: "NUMBER_RANGE", Path: "$", Message: "holds a number far beyond any machine's range"}}
	}
	if failure, ok := errors.AsType[*jsonschema.ValidationError](s.compiled.Validate(value.Any())); ok {
		return explain(failure, value, s.Source)
	}
	return nil
}

func explain(failure *jsonschema.ValidationError, value, schema document.Node) []finding.Violation {
	found := (&explainer{value.Cursor(), schema.Cursor()}).leaves(failure)
	slices.SortStableFunc(found, func(a, b finding.Violation) int {
		return cmp.Or(slices.CompareFunc(a.Location, b.Location, compareSteps), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(found, func(a, b finding.Violation) bool { return a.Path == b.Path && a.Message == b.Message })
}

func compareSteps(a, b string) int {
	if isIndex := func(s string) bool { return strings.Trim(s, "0123456789") == "" }; isIndex(a) && isIndex(b) {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	}
	return cmp.Compare(a, b)
}

type explainer struct{ value, schema *document.Cursor }

func (e *explainer) leaves(failure *jsonschema.ValidationError) (found []finding.Violation) {
	switch failure.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf:
		if len(failure.Causes) > 0 {
			return e.alternatives(failure)
		}
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			found = append(found, e.leaves(cause)...)
		}
		return found
	}
	return e.describe(failure)
}

// alternatives explains a failed anyOf or oneOf by the branch that the value came closest to.
func (e *explainer) alternatives(failure *jsonschema.ValidationError) []finding.Violation {
	at := e.value.Find(failure.InstanceLocation)
	var closest []finding.Violation
	var wanted []string
	best := 0
	for _, cause := range failure.Causes {
		branch := e.leaves(cause)
		if len(branch) == 1 && branch[0].Path == at.Path && slices.Contains([]string{"TYPE_MISMATCH", "CONST_MISMATCH", "ENUM_MISMATCH"}, branch[0].Code) {
			want, _, _ := strings.Cut(strings.TrimPrefix(branch[0].Message, "must be "), ", not ")
			wanted = append(wanted, want)
			continue
		}
		distance := len(branch)
		for _, v := range branch {
			if v.Code == "CONST_MISMATCH" { // the tag of another variant
				distance += 100
			}
		}
		if closest == nil || distance < best {
			closest, best = branch, distance
		}
	}
	if closest != nil {
		return closest
	}
	return []finding.Violation{{
		Code: "NO_ALTERNATIVE", Path: at.Path, Location: at.Location, Actual: at.Value.Compact(),
		Message: "must be " + strings.Join(slices.Compact(wanted), " or "),
	}}
}

func (e *explainer) describe(failure *jsonschema.ValidationError) []finding.Violation {
	at := e.value.Find(failure.InstanceLocation)
	one := func(code string, expected jsontext.Value, format string, args ...any) []finding.Violation {
		return []finding.Violation{{
			Code: code, Path: at.Path, Location: at.Location, Expected: expected, Actual: at.Value.Compact(),
			Message: fmt.Sprintf(format, args...),
		}}
	}
	bound := func(code, relation string, limit *big.Rat) []finding.Violation {
		return one(code, number(limit), "must be %s %s", relation, number(limit))
	}
	size := func(code, relation, noun string, want, got int) []finding.Violation {
		return one(code, document.Encode(want), "must have %s %s, not %d", relation, finding.Count(want, noun), got)
	}
	switch k := failure.ErrorKind.(type) {
	case *kind.Type:
		names := make([]string, len(k.Want))
		for i, name := range k.Want {
			names[i] = document.Kind(name).Article()
		}
		return one("TYPE_MISMATCH", document.Quote(strings.Join(k.Want, " or ")), "must be %s, not %s", strings.Join(names, " or "), at.Value.Kind().Article())
	case *kind.Const:
		want := document.FromAny(k.Want)
		if diff := document.DiffAt(want, at); want.Kind() == at.Value.Kind() && want.Len() > 0 {
			return diff
		}
		return one("CONST_MISMATCH", want.Raw(), "must be %s", want)
	case *kind.Enum:
		allowed := make([]string, len(k.Want))
		for i, member := range k.Want {
			allowed[i] = document.FromAny(member).String()
		}
		return one("ENUM_MISMATCH", document.FromAny(k.Want).Raw(), "must be one of %s", finding.List(allowed))
	case *kind.Required:
		return e.members(failure, "REQUIRED_MISSING", k.Missing, "is required")
	case *kind.DependentRequired:
		return e.members(failure, "REQUIRED_MISSING", k.Missing, fmt.Sprintf("is required beside %q", k.Prop))
	case *kind.Dependency:
		return e.members(failure, "REQUIRED_MISSING", k.Missing, fmt.Sprintf("is required beside %q", k.Prop))
	case *kind.AdditionalProperties:
		return e.members(failure, "ADDITIONAL_PROPERTY", k.Properties, "is not allowed")
	case *kind.PropertyNames:
		return one("PROPERTY_NAME", nil, "has a key that is not allowed: %q", k.Property)
	case *kind.MinItems:
		return size("MIN_ITEMS", "at least", "item", k.Want, k.Got)
	case *kind.MaxItems:
		return size("MAX_ITEMS", "at most", "item", k.Want, k.Got)
	case *kind.MinLength:
		return size("MIN_LENGTH", "at least", "character", k.Want, k.Got)
	case *kind.MaxLength:
		return size("MAX_LENGTH", "at most", "character", k.Want, k.Got)
	case *kind.MinProperties:
		return size("MIN_PROPERTIES", "at least", "field", k.Want, k.Got)
	case *kind.MaxProperties:
		return size("MAX_PROPERTIES", "at most", "field", k.Want, k.Got)
	case *kind.Minimum:
		return bound("MINIMUM", "at least", k.Want)
	case *kind.Maximum:
		return bound("MAXIMUM", "at most", k.Want)
	case *kind.ExclusiveMinimum:
		return bound("EXCLUSIVE_MINIMUM", "more than", k.Want)
	case *kind.ExclusiveMaximum:
		return bound("EXCLUSIVE_MAXIMUM", "less than", k.Want)
	case *kind.MultipleOf:
		return bound("MULTIPLE_OF", "a multiple of", k.Want)
	case *kind.Pattern:
		return one("PATTERN", document.Quote(k.Want), "must match /%s/", k.Want)
	case *kind.Format:
		return one("FORMAT", document.Quote(k.Want), "must be a valid %s", k.Want)
	case *kind.UniqueItems:
		return one("UNIQUE_ITEMS", nil, "must not repeat an item, but items %d and %d are equal", k.Duplicates[0], k.Duplicates[1])
	case *kind.OneOf:
		return one("SEVERAL_ALTERNATIVES", nil, "must fit exactly one alternative, but fits %d", len(k.Subschemas))
	case *kind.FalseSchema:
		return one("NOT_ALLOWED", nil, "is not allowed")
	case *kind.Not:
		return one("NOT_ALLOWED", nil, `fits the schema under "not"`)
	case stringContains:
		return one("STRING_CONTAINS", document.Quote(string(k)), "must contain %q", string(k))
	}
	return one("SCHEMA_VIOLATION", nil, "breaks the schema: %s", failure.ErrorKind.LocalizedString(message.NewPrinter(language.English)))
}

// members reports missing or surplus members of an object, and pairs each with its likely misspelling.
func (e *explainer) members(failure *jsonschema.ValidationError, code string, names []string, text string) (found []finding.Violation) {
	const compared = 50 // so that pairing stays linear in a huge object
	object := e.value.Find(failure.InstanceLocation).Value
	declared := e.schema.Find(append(pointerSteps(failure.SchemaURL), "properties")).Value
	for i, name := range names {
		at := e.value.Find(append(slices.Clone(failure.InstanceLocation), name))
		v := finding.Violation{Code: code, Path: at.Path, Location: at.Location, Actual: at.Value.Compact(), Message: text}
		if i < compared && at.Value.Exists() {
			if near := finding.Nearest(name, without(declared.Keys(), object)); near != "" {
				v.Message += fmt.Sprintf("; did you mean %q?", near)
			}
		} else if i < compared {
			if near := finding.Nearest(name, without(object.Keys(), declared)); near != "" {
				v.Message += fmt.Sprintf(", and there is only %q", near)
			}
		}
		found = append(found, v)
	}
	return found
}

// without returns the names that are not members of an object.
func without(names []string, object document.Node) []string {
	members := object.Map()
	return slices.DeleteFunc(names, func(name string) bool { return members[name].Exists() })
}

func number(r *big.Rat) jsontext.Value {
	if r.IsInt() {
		return jsontext.Value(r.Num().String())
	}
	f, _ := r.Float64()
	return jsontext.Value(strconv.FormatFloat(f, 'g', -1, 64))
}
