package redact

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// MaskJSON is Mask as a JSON value.
var MaskJSON = jsontext.Value(`"` + Mask + `"`)

// schemaMaps are the keys whose members describe fields, and so hold no secret under a secret's name.
var schemaMaps = set("properties patternProperties $defs definitions dependentRequired dependentSchemas capture")

// JSON masks the secrets in a JSON value, and in JSON held by its strings. All else stays byte for byte.
func (r *Redactor) JSON(value jsontext.Value) jsontext.Value { return r.maskJSON(value, 0) }

func (r *Redactor) maskJSON(value jsontext.Value, embedding int) jsontext.Value {
	if len(value) == 0 || !r.suspect(value) {
		return value
	}
	// level is an open object or array: the key that it stands under, and whether all inside is secret.
	type level struct {
		key    string
		secret bool
		// labelled is set once a name or key member has named a secret, as in {"name": "TOKEN", "value": …}.
		labelled bool
	}
	var out []byte
	copied, end := 0, 0
	stack, next := []level{{}}, level{}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		container, count := decoder.StackIndex(decoder.StackDepth())
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		start := len(value) - len(bytes.TrimLeft(value[end:], " \t\r\n,:"))
		end = int(decoder.InputOffset())
		top := stack[len(stack)-1]
		isName := container == '{' && count%2 == 0
		if container != '{' {
			next = level{secret: top.secret}
		}
		var replacement []byte
		switch kind := token.Kind(); {
		case kind == '{' || kind == '[':
			stack = append(stack, next)
		case kind == '}' || kind == ']':
			stack = stack[:len(stack)-1]
		case kind == '"':
			text := token.String()
			masked := Mask
			if isName {
				secret := SecretName(text) || (top.key == "env" || top.key == "headers") && SecretSetting(text)
				next = level{key: text, secret: top.secret || secret && !schemaMaps[top.key] || top.labelled && strings.EqualFold(text, "value")}
			} else if container == '{' && (strings.EqualFold(next.key, "name") || strings.EqualFold(next.key, "key")) {
				stack[len(stack)-1].labelled = SecretSetting(text)
			}
			if isName || !next.secret && !isListedToken(top.key, container, text) || text == "" || isReference(text) {
				masked = r.maskString(text, embedding)
			}
			if masked != text {
				replacement, _ = jsontext.AppendQuote(nil, masked)
			}
		case kind == '0' && next.secret && !top.secret:
			replacement = MaskJSON
		}
		if replacement != nil {
			out, copied = append(append(out, value[copied:start]...), replacement...), end
		}
	}
	if out == nil {
		return value
	}
	return append(out, value[copied:]...)
}

// isListedToken tells a credential in a list named tokens from a piece of text, which is short or has spaces.
func isListedToken(key string, container jsontext.Kind, text string) bool {
	const long = 16
	if container != '[' || len(text) < long || strings.ContainsFunc(text, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return false
	}
	before, last := lastWords(key)
	return last == "tokens" && !plainTokens[before]
}

func (r *Redactor) maskString(text string, embedding int) string {
	const deepest = 4
	if trimmed := strings.TrimSpace(text); embedding < deepest && trimmed != "" && (trimmed[0] == '{' || trimmed[0] == '[') &&
		jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return string(r.maskJSON(jsontext.Value(text), embedding+1))
	}
	return r.Text(text)
}

// suspect is a quick test that lets most values skip the walk: it is false only if nothing needs a mask.
func (r *Redactor) suspect(value jsontext.Value) bool {
	if bytes.IndexByte(value, '\\') >= 0 || bytes.Contains(value, []byte(`alue"`)) || bytes.Contains(value, []byte(`okens"`)) {
		return true
	}
	text := string(value)
	for i := range len(text) {
		if text[i] == ':' && SecretSetting(strings.TrimRight(text[max(0, i-64):i], "\" \t\r\n")) {
			return true
		}
	}
	return len(r.find(text, true)) > 0
}
