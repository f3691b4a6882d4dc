package redact

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"mvdan.cc/sh/v3/syntax"
)

// part is a piece of a command-line word: literal text, or the name of a variable to expand.
type part struct {
	text     string
	variable bool
}

// word splits a command-line word so that a secret from our environment is named instead of shown.
// Any other secret is masked, and then whole is false: the word no longer does what it did.
func (r *Redactor) word(word string) (parts []part, whole bool) {
	var named []stretch
	r.known(word, func(s stretch, _ *Secret) {
		if r.variables[word[s.start:s.end]] != "" && (len(named) == 0 || s.start >= named[len(named)-1].end) {
			named = append(named, s)
		}
	})
	if named == nil && jsontext.Value(word).IsValid() {
		masked := string(r.JSON(jsontext.Value(word)))
		return []part{{text: masked}}, masked == word
	}
	whole = true
	at := 0
	for _, s := range append(named, stretch{len(word), len(word)}) {
		if text := word[at:s.start]; text != "" {
			masked := maskWithin(text, r.find(text, false), stretch{0, len(text)})
			parts, whole = append(parts, part{text: masked}), whole && masked == text
		}
		at = s.end
		if s.start < s.end {
			parts = append(parts, part{r.variables[word[s.start:s.end]], true})
		}
	}
	return parts, whole
}

// Command writes words as a line for a POSIX shell. It reports whether the line does what the words do.
func (r *Redactor) Command(words ...string) (line string, whole bool) {
	whole = true
	quoted := make([]string, len(words))
	for i, word := range words {
		parts, intact := r.word(word)
		if label, named := secretLabel(words[max(0, i-1)], word); named && (len(parts) == 0 || !parts[len(parts)-1].variable) {
			parts, intact = []part{{text: label + Mask}}, false
		}
		for _, p := range parts {
			text, err := syntax.Quote(p.text, syntax.LangBash)
			if p.variable {
				text = `"$` + p.text + `"`
			}
			quoted[i], intact = quoted[i]+text, intact && err == nil
		}
		quoted[i], whole = cmp.Or(quoted[i], "''"), whole && intact
	}
	return strings.Join(quoted, " "), whole
}

var labelled = regexp.MustCompile(`^([\w-]+)(=|: )`)

// secretLabel reports whether a word's name, or the flag before it, says that the rest of it is a secret.
func secretLabel(previous, word string) (label string, named bool) {
	name := previous
	if match := labelled.FindStringSubmatch(word); match != nil && SecretSetting(match[1]) {
		label, name = match[0], match[1]
	} else if !strings.HasPrefix(previous, "--") || strings.Contains(previous, "=") || strings.HasPrefix(word, "-") {
		return "", false
	}
	value := word[len(label):]
	return label, SecretSetting(name) && value != "" && value != "true" && value != "false" && !isPath(value)
}

// Describe names a server for people: by its URL, or else by its command line.
func (r *Redactor) Describe(command string, args []string, url string) string {
	if url != "" {
		return r.Text(url)
	}
	line, _ := r.Command(append([]string{command}, args...)...)
	return line
}

// Reference returns text for a config file: each secret in it is ${NAME}, after the variable of our environment
// that holds it, or else after the given name.
func (r *Redactor) Reference(name, text string) string {
	parts, _ := r.word(text)
	var out strings.Builder
	for _, p := range parts {
		if p.variable {
			out.WriteString("${" + p.text + "}")
		} else {
			out.WriteString(strings.ReplaceAll(strings.ReplaceAll(p.text, "${", "$${"), Mask, "${"+name+"}"))
		}
	}
	return out.String()
}
