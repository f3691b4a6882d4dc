package finding

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Nearest returns the candidate that name is most likely a misspelling of, or "".
func Nearest(name string, candidates []string) string {
	const longest = 200 // edit distance is quadratic, and nobody mistypes a longer name
	if len(name) > longest {
		return ""
	}
	fold := func(s string) string { return separators.Replace(strings.ToLower(s)) }
	want := fold(name)
	size := utf8.RuneCountInString(want)
	limit := max(1, (size+2)/3)
	best, bestDistance := "", limit+1
	for _, candidate := range candidates {
		if candidate == name || len(candidate) > longest {
			continue
		}
		have := fold(candidate)
		distance := levenshtein.ComputeDistance(want, have)
		if distance >= size && distance > 0 {
			continue
		}
		if distance > limit && min(len(want), len(have)) >= 4 && (strings.Contains(have, want) || strings.Contains(want, have)) {
			distance = limit
		}
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// List joins names for a sentence, and counts those past the first dozen.
func List(names []string) string {
	const shown = 12
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > shown:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// Choose advises on a name that is not one of the known ones.
func Choose(name string, known []string) string {
	if near := Nearest(name, known); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return "use one of: " + strings.Join(known[:min(len(known), 30)], ", ")
}

// Count spells a number of things, such as "1 tool" or "2 tools".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Clip shortens text to about limit bytes. Mask secrets first: half of one is no longer recognised.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return fmt.Sprintf("%s… (%d more bytes)", text[:limit], len(text)-limit)
}

// OneLine joins the words of a text with single spaces.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
