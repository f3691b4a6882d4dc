package check

import (
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/schema"
)

// HostsAsOf dates the table below, since hosts change.
const HostsAsOf = "2026-12"

// Hosts are the names that --host takes.
var Hosts = []string{"claude", "openai", "gemini", "vscode", "cursor"}

// HostsRefusing gives the hosts that each host rule concerns.
var HostsRefusing = map[string][]string{
	"ROOT_COMBINATOR":      {"claude", "openai"},
	"ARRAY_NO_ITEMS":       {"vscode", "openai"},
	"OBJECT_NO_PROPERTIES": {"openai"},
	"PROPERTY_KEY_CHARS":   {"claude"},
	"BOOLEAN_SUBSCHEMA":    {"claude"},
	"GEMINI_KEYWORDS":      {"gemini"},
	"TOOL_NAME_UNPORTABLE": {"claude", "openai", "cursor"},
}

var (
	portableName  = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	portableKey   = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)
	geminiFormats = []string{"date-time", "enum", "int32", "int64", "float", "double"}
)

const cursorNameLength = 60

func rootCombinator(e *era, t *tool) {
	for _, keyword := range []string{"oneOf", "anyOf", "allOf"} {
		if t.input.Get(keyword).Exists() {
			e.at(t, "inputSchema", "$."+keyword, "ROOT_COMBINATOR", "an input schema has a combinator at its root")
		}
	}
}

func arrayNoItems(e *era, t *tool) {
	schema.Walk(t.input, func(s schema.Subschema) {
		isArray := slices.ContainsFunc(s.Value.Get("type").List(), func(kind document.Node) bool { return kind.Is("array") })
		if isArray && !s.Value.Get("items").Exists() && !s.Value.Get("prefixItems").Exists() {
			e.at(t, "inputSchema", s.Path, "ARRAY_NO_ITEMS", "an array does not say what its items are")
		}
	})
}

func objectNoProperties(e *era, t *tool) {
	if t.input.Get("type").Is("object") && !t.input.Get("properties").Exists() {
		e.at(t, "inputSchema", "$", "OBJECT_NO_PROPERTIES", "an input schema has no properties")
	}
}

func propertyKeys(e *era, t *tool) {
	for _, key := range t.input.Get("properties").Keys() {
		if !portableKey.MatchString(key) {
			e.at(t, "inputSchema", document.MemberPath("$.properties", key), "PROPERTY_KEY_CHARS", "a property's name is not 1 to 64 letters, digits, _, . or -")
		}
	}
}

func booleanSubschema(e *era, t *tool) {
	for _, part := range []string{"inputSchema", "outputSchema"} {
		schema.Walk(t.Definition.Get(part), func(s schema.Subschema) {
			if s.Value.True() && len(s.Keywords) > 0 && s.Keywords[len(s.Keywords)-1] == "properties" {
				e.at(t, part, s.Path, "BOOLEAN_SUBSCHEMA", "a property's schema is true")
			}
		})
	}
}

func geminiKeywords(e *era, t *tool) {
	schema.Walk(t.input, func(s schema.Subschema) {
		for key, value := range s.Value.Members() {
			if key.Is("exclusiveMinimum") || key.Is("exclusiveMaximum") || key.Is("format") && !slices.ContainsFunc(geminiFormats, value.Is) ||
				key.Is("enum") && slices.ContainsFunc(value.List(), func(member document.Node) bool { return member.Kind() != document.String }) {
				e.at(t, "inputSchema", s.Path+"."+key.Text(), "GEMINI_KEYWORDS", "a schema uses "+key.Text()+" in a way that Gemini refuses")
			}
		}
	})
}

func toolName(e *era, t *tool) {
	if t.Name != "" && !portableName.MatchString(t.Name) {
		e.about(t.Name, "TOOL_NAME_UNPORTABLE", "a tool's name is not 1 to 64 letters, digits, _ or -")
	} else if utf8.RuneCountInString(t.Name) > cursorNameLength {
		e.about(t.Name, "TOOL_NAME_UNPORTABLE", "a tool's name is over 60 characters").Hosts = []string{"cursor"}
	}
}
