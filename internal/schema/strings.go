package schema

import (
	"cmp"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/lazy"
)

// formats holds a value for each format. Names under .invalid and these addresses are reserved, and lead nowhere.
var formats = map[string]string{
	"uri": "https://example.invalid/", "url": "https://example.invalid/", "iri": "https://example.invalid/",
	"uri-reference": "https://example.invalid/", "iri-reference": "https://example.invalid/", "uri-template": "https://example.invalid/{id}",
	"email": "user@example.invalid", "idn-email": "user@example.invalid", "hostname": "example.invalid", "idn-hostname": "example.invalid",
	"ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "uuid": "00000000-0000-4000-8000-000000000001",
	"date-time": "2025-01-02T03:04:05Z", "date": "2025-01-02", "time": "03:04:05Z", "duration": "PT1H",
	"json-pointer": "/example", "relative-json-pointer": "0/example", "regex": "example", "byte": "ZXhhbXBsZQ==", "base64": "ZXhhbXBsZQ==", "semver": "1.0.0",
}

// formatNames gives the format that the last word of a field's name suggests.
var formatNames = map[string]string{
	"url": "uri", "uri": "uri", "link": "uri", "href": "uri", "endpoint": "uri", "website": "uri", "webhook": "uri", "email": "email",
	"host": "hostname", "hostname": "hostname", "domain": "hostname", "server": "hostname", "ip": "ipv4", "uuid": "uuid", "date": "date",
	"timestamp": "date-time", "datetime": "date-time",
}

var lastWord = regexp.MustCompile(`([A-Z]?[a-z]+?|[A-Z]+)s?$`)

func impliedFormat(name string) string {
	if word := lastWord.FindStringSubmatch(name); word != nil {
		return formatNames[strings.ToLower(word[1])]
	}
	return ""
}

var (
	address    = lazy.Regexp(`(?i)[a-z]://|\w@[\w-]+\.\w|\b\d{1,3}(\.\d{1,3}){3}\b|\blocalhost\b|\w\.(com|org|net|io|dev|ai|co|app|edu|gov)\b`)
	suggestion = lazy.Regexp("(?i)\\b(?:e\\.g\\.|eg\\b|for example|for instance|such as|examples?:|like)[,:]?\\s*(?:\"([^\"]+)\"|'([^']+)'|`([^`]+)`|([\\w/.:+-]*\\w)\\s*(?:[,;)]|\\.(?:\\s|$)|$|or\\b))")
)

// leadsSomewhere reports whether a value from the schema's own text may make a server contact a real place.
func leadsSomewhere(value document.Node, name string) bool {
	kind := impliedFormat(name)
	return address().Match(value.Raw()) || value.Kind() != document.Bool && value.Kind() != document.Number &&
		(kind == "uri" || kind == "hostname" || kind == "email" || kind == "ipv4")
}

// described returns the values that a description gives as examples, as text and as what that text spells.
func described(description string) (values []document.Node) {
	if description == "" {
		return nil
	}
	for _, match := range suggestion().FindAllStringSubmatch(description, 3) {
		text := strings.Join(match[1:], "")
		values = append(values, document.From(text), document.Of([]byte(text)))
	}
	return values
}

var awkwardTexts = []string{"", " ", "0", "-1", "null", "a b  c", "line one\nline two", "서울 날씨", "😀𝒳", "é\u0301", "مرحبا", `it's "quoted" \ 100%`}

// strings returns candidates: one for the format, one for the pattern and a plain one, each at a length that is allowed.
func (g *sampler) strings(flat all, name string, try int) (values []document.Node) {
	least, most := flat.bounds(func(s *jsonschema.Schema) (*int, *int) { return s.MinLength, s.MaxLength })
	if least > 1<<20 {
		return nil
	}
	var texts []string
	format := cmp.Or(formats[cmp.Or(g.keyword(flat, "format"), g.keyword(flat, "contentEncoding")).Text()], formats[impliedFormat(name)])
	if format != "" && (g.Random == nil || try < 2) {
		texts = append(texts, format)
	}
	for _, s := range flat {
		if s.Pattern != nil && (format == "" || try > 0 || !s.Pattern.MatchString(format)) {
			for _, kind := range []string{"uri", "hostname", "email", "ipv4"} {
				if address().MatchString(g.matching(s.Pattern.String(), 1)) {
					texts = append(texts, formats[kind], strings.TrimSuffix(formats[kind], "/"))
				}
			}
			for _, stretch := range []int{try, least, least / 2, least + try} {
				texts = append(texts, g.matching(s.Pattern.String(), stretch))
			}
		}
	}
	if format == "" || try > 1 {
		texts = append(texts, "example", fmt.Sprintf("Example-%d", try+1))
		if g.Random != nil {
			texts = append(texts, g.matching("^[a-z]{1,12}$", 1+g.dice.IntN(12)), g.jumble(), awkwardTexts[g.dice.IntN(len(awkwardTexts))], awkwardTexts[g.dice.IntN(len(awkwardTexts))])
			if g.dice.IntN(8) == 0 {
				texts = append(texts, strings.Repeat("long ", 2000))
			}
		}
	}
	for _, text := range texts {
		if size := utf8.RuneCountInString(text); size < least {
			text += strings.Repeat("x", least-size)
		} else if size > most {
			text = string([]rune(text)[:most])
		}
		if !strings.ContainsAny(text, ".:") && text != "localhost" || !address().MatchString(text) || strings.Contains(text, "example.invalid") || text == formats["ipv4"] {
			values = append(values, document.From(text))
		}
	}
	return values
}

// jumble returns a text of letters, signs and spaces from several scripts.
func (g *sampler) jumble() string {
	palette := []rune("abcXYZ019 _-,!?()%&'\"\t\néßİ한글中文ع😀𝒳\u200b\u0301")
	text := make([]rune, 1+g.dice.IntN(24))
	for i := range text {
		text[i] = palette[g.dice.IntN(len(palette))]
	}
	return string(text)
}

// unportable matches what JavaScript's patterns have and Go's lack: lookarounds, back references and \u escapes.
var unportable = lazy.Regexp(`\\\\|\(\?<?[=!](?:[^()\\\[]|\\.|\[(?:[^\]\\]|\\.)*\]|\((?:[^()\\]|\\.)*\))*\)|\\[1-9]|\\u\{?([0-9a-fA-F]{4,6})\}?|\[\^\]`)

// matching makes a text that probably matches a pattern. The greater stretch is, the more its repeats are used.
func (g *sampler) matching(pattern string, stretch int) string {
	wanted := ""
	portable := unportable().ReplaceAllStringFunc(pattern, func(part string) string {
		switch {
		case part == `\\`:
			return part
		case part == "[^]":
			return "."
		case strings.HasPrefix(part, `\u{`):
			return `\x` + part[2:]
		case strings.HasPrefix(part, `\u`):
			return `\x{` + part[2:6] + "}" + part[6:]
		case strings.HasPrefix(part, "(?=.*"): // the usual way to ask for a digit or a capital
			wanted += g.matching(part[len("(?=.*"):len(part)-1], 0)
		}
		return ""
	})
	parsed, err := syntax.Parse(portable, syntax.Perl)
	if err != nil {
		return ""
	}
	var out []rune
	g.spell(parsed, stretch, &out)
	return wanted + string(out[min(len(out), utf8.RuneCountInString(wanted)):])
}

func (g *sampler) spell(r *syntax.Regexp, stretch int, out *[]rune) {
	pick := func(n int) int {
		if stretch == 0 && g.Random == nil {
			return 0
		}
		return g.dice.IntN(n)
	}
	switch r.Op {
	case syntax.OpLiteral:
		*out = append(*out, r.Rune...)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		*out = append(*out, 'a')
	case syntax.OpCharClass:
		readable := slices.DeleteFunc([]rune("abcdefxyz1234567890ABCXYZ"), func(c rune) bool { return !inClass(r.Rune, c) })
		if len(readable) > 0 {
			*out = append(*out, readable[pick(len(readable))])
		} else if len(r.Rune) > 0 {
			at := 2 * pick(len(r.Rune)/2)
			*out = append(*out, min(max(r.Rune[at], '!'), r.Rune[at+1]))
		}
	case syntax.OpAlternate:
		g.spell(r.Sub[pick(len(r.Sub))], stretch, out)
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range r.Sub {
			g.spell(sub, stretch, out)
		}
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat, syntax.OpQuest:
		least, most := r.Min, r.Max
		if limits, simple := map[syntax.Op][2]int{syntax.OpStar: {0, -1}, syntax.OpPlus: {1, -1}, syntax.OpQuest: {0, pick(2)}}[r.Op]; simple {
			least, most = limits[0], limits[1]
		}
		for i := 0; (i < least || (i == 0 || len(*out) < stretch) && i <= stretch) && i != most && len(*out) < 1<<20; i++ {
			g.spell(r.Sub[0], stretch, out)
		}
	}
}

func inClass(ranges []rune, c rune) bool {
	for i := 0; i < len(ranges); i += 2 {
		if ranges[i] <= c && c <= ranges[i+1] {
			return true
		}
	}
	return false
}
