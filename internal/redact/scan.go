package redact

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/mcprove/mcprove/internal/lazy"
)

// stretch is a range of bytes in a text.
type stretch struct{ start, end int }

// shapes match credentials that are known by their look. A cheap search for the prefix comes first.
var shapes = []struct {
	prefix  string
	pattern func() *regexp.Regexp
}{
	{"sk-", lazy.Regexp(`\b(sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,}))`)},
	{"k_", lazy.Regexp(`\b([sr]k_(?:live|test)_[A-Za-z0-9]{16,})`)},
	{"gh", lazy.Regexp(`\b(gh[pousr]_[A-Za-z0-9]{20,})`)},
	{"github_pat_", lazy.Regexp(`\b(github_pat_\w{20,})`)},
	{"glpat-", lazy.Regexp(`\b(glpat-[\w-]{20,})`)},
	{"xox", lazy.Regexp(`\b(xox[abeprs]-[A-Za-z0-9-]{10,})`)},
	{"IA", lazy.Regexp(`\b(A[KS]IA[A-Z0-9]{16})\b`)},
	{"AIza", lazy.Regexp(`\b(AIza[\w-]{35})`)},
	{"npm_", lazy.Regexp(`\b(npm_[A-Za-z0-9]{36})`)},
	{"hf_", lazy.Regexp(`\b(hf_[A-Za-z0-9]{30,})`)},
	{"eyJ", lazy.Regexp(`\b(eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]{8,})`)},
	{"PRIVATE KEY-----", lazy.Regexp(`(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$))`)},
	{"earer ", lazy.Regexp(`\b[Bb]earer ([A-Za-z._~+/-]*[0-9][\w.~+/-]{7,}=*|[A-Za-z._~+/-]{7,}[0-9][\w.~+/-]*=*)`)},
	{"@", lazy.Regexp(`://[^\s/:@"']*:([^\s/@"']+)@`)},
	{"hooks.slack.com/", lazy.Regexp(`hooks\.slack\.com/services/([\w/]{8,})`)},
	{"/api/webhooks/", lazy.Regexp(`/api/webhooks/\d+/([\w-]{20,})`)},
}

func findShapes(text string, found []stretch) []stretch {
	for _, shape := range shapes {
		if strings.Contains(text, shape.prefix) {
			for _, match := range shape.pattern().FindAllStringSubmatchIndex(text, -1) {
				if !isReference(text[match[2]:match[3]]) {
					found = append(found, stretch{match[2], match[3]})
				}
			}
		}
	}
	return found
}

func isNameByte(c byte) bool {
	return c == '_' || c == '-' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// findPairs finds the values in `name=value`, `name: value` and `"name": "value"` whose name is a secret's.
// In prose, where "invalid token: expired" is ordinary, a bare value after a colon must also look like a secret.
func findPairs(text string, prose bool, found []stretch) []stretch {
	for i := 0; i < len(text); i++ {
		if text[i] != ':' && text[i] != '=' {
			continue
		}
		end := len(strings.TrimRight(text[max(0, i-8):i], ` "'\`)) + max(0, i-8)
		start := end
		for start > 0 && end-start < 64 && isNameByte(text[start-1]) {
			start--
		}
		name := text[start:end]
		setting := text[i] == '=' && (start > 0 && (text[start-1] == '?' || text[start-1] == '&') || strings.HasPrefix(name, "--")) ||
			(text[i] == '=' || !prose) && strings.Contains(name, "_") && name == strings.ToUpper(name)
		if len(name) < 3 || !SecretName(name) && (!setting || !SecretSetting(name)) {
			continue
		}
		value, quoted := valueAfter(text, i+1)
		if !prose && !quoted && text[i] == ':' && value.end > value.start { // a plain YAML value may have spaces
			value.end += len(strings.TrimRight(text[value.end:value.end+strings.IndexAny(text[value.end:]+",", ",}]#\"'")], " "))
		}
		content := text[value.start:value.end]
		looksSecret := len(content) >= shortest && strings.ContainsAny(content, "0123456789")
		if content != "" && !isReference(content) && (quoted || !isPlain(content) && (text[i] == '=' || !prose || looksSecret)) {
			found = append(found, value)
		}
		i = max(i, value.end-1)
	}
	return found
}

var flagAndValue = lazy.Regexp(`(--[\w-]+)["']?(?:, *| +)["']?([^\s"',\]-][^\s"',\]]*)`)

// findFlags finds the values that follow a secret-named flag, in a line of a command or in a list of arguments.
func findFlags(text string, found []stretch) []stretch {
	if strings.Contains(text, "--") {
		for _, m := range flagAndValue().FindAllStringSubmatchIndex(text, -1) {
			if value := text[m[4]:m[5]]; SecretSetting(text[m[2]:m[3]]) && !isReference(value) && !isPath(value) {
				found = append(found, stretch{m[4], m[5]})
			}
		}
	}
	return found
}

// valueAfter returns the quoted or bare value at an offset, past any authentication scheme.
func valueAfter(text string, at int) (value stretch, quoted bool) {
	for at < len(text) && text[at] == ' ' {
		at++
	}
	for _, quote := range []string{`\"`, `"`, `'`} {
		if !strings.HasPrefix(text[at:], quote) {
			continue
		}
		at += len(quote)
		end := at
		for end < len(text) && text[end] != '\n' && !strings.HasPrefix(text[end:], quote) {
			if text[end] == '\\' && end+1 < len(text) {
				end++
			}
			end++
		}
		return stretch{at, end}, true
	}
	for _, scheme := range []string{"Bearer ", "Basic ", "bearer ", "Token ", "token "} {
		if strings.HasPrefix(text[at:], scheme) {
			at += len(scheme)
		}
	}
	if strings.HasPrefix(text[at:], "${") {
		return stretch{at, at}, false
	}
	if size := strings.IndexAny(text[at:], " \t\r\n\"'\\,;&(){}[]<>"); size >= 0 {
		return stretch{at, at + size}, false
	}
	return stretch{at, len(text)}, false
}

// isReference reports whether a value only stands for a secret.
func isReference(value string) bool {
	value = strings.TrimPrefix(value, "Bearer ")
	return value == Mask || value == "…" || strings.HasPrefix(value, "${") && strings.HasSuffix(value, "}") && !strings.Contains(value, ":-") ||
		strings.HasPrefix(value, "{{") && strings.HasSuffix(value, "}}")
}

// isPlain reports whether a value is a boolean, a number or a path, which are never secrets by value.
func isPlain(value string) bool {
	switch strings.ToLower(value) {
	case "true", "false", "null", "none", "undefined":
		return true
	}
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		return true
	}
	return isPath(value)
}

// isPath tells a path from a Base64 key that happens to start with a slash.
func isPath(value string) bool {
	for _, prefix := range []string{"./", "../", "~/"} {
		if strings.HasPrefix(value, prefix) {
			return true
		}
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(value, "/"), "/")
	random := strings.ContainsAny(value, "+=") || strings.ToLower(first) != first && strings.ContainsAny(first, "0123456789")
	return strings.HasPrefix(value, "/") && !random || len(value) > 2 && value[1:3] == `:\`
}
