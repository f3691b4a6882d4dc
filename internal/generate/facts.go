package generate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/lazy"
	"github.com/mcprove/mcprove/internal/redact"
)

// fact is a value that the server has shown to be real.
type fact struct {
	value document.Node
	// name holds the words of its key, and subject those of what it belongs to.
	name, subject []string
	// giver is the case whose reply has it, at path in the part named by from. The path is empty if it cannot be captured.
	giver               *entry
	path, from, capture string
	// own is set if the dry run made it, and gone once that has been removed.
	own, gone bool
}

func (f *fact) label() string {
	if len(f.name) == 1 && len(f.subject) > 0 {
		return f.subject[len(f.subject)-1] + " " + f.name[0]
	}
	return strings.Join(append([]string{"found"}[min(1, len(f.name)):], f.name...), " ")
}

func (f *fact) source() []byte {
	if f.from == "" {
		return document.Quote(f.path)
	}
	return document.Obj().Text("path", f.path).Text("from", f.from).Bytes()
}

type facts struct {
	redactor *redact.Redactor
	all      []*fact
}

var wordPattern = lazy.Regexp(`\p{Lu}+\b|\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+`)

// words splits a name in any style into lower-case singular words.
func words(name string) (list []string) {
	for _, word := range wordPattern().FindAllString(strings.ReplaceAll(strings.ReplaceAll(name, "IDs", "Ids"), "_", " "), -1) {
		word = strings.ToLower(word)
		if stem, plural := strings.CutSuffix(word, "ies"); plural {
			word = stem + "y"
		} else if len(word) > 2 && !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") {
			word = strings.TrimSuffix(word, "s")
		}
		list = append(list, word)
	}
	return list
}

func anyOf(list []string, among string) bool {
	return slices.ContainsFunc(list, func(word string) bool { return strings.Contains(" "+among+" ", " "+word+" ") })
}

func last(list []string) []string { return list[max(0, len(list)-1):] }

// nouns returns the words of a tool's name without its verb.
func nouns(tool string) []string {
	return slices.DeleteFunc(words(tool), func(word string) bool {
		return anyOf([]string{word}, "get list read search find show update edit set by with all "+verbs[create]+" "+verbs[move]+" "+verbs[remove])
	})
}

// place is where a value stands: its JSONPath, its key, and the key of what holds that.
type place struct{ path, name, owner string }

// leaves visits the texts and numbers in a value.
func leaves(n document.Node, at place, visit func(place, document.Node)) {
	at.path = cmp.Or(at.path, "$")
	if n.Kind() == document.String || n.Kind() == document.Number {
		visit(at, n)
	}
	for key, member := range n.Members() {
		leaves(member, place{document.MemberPath(at.path, key.Text()), key.Text(), at.name}, visit)
	}
	for i, item := range n.Items() {
		leaves(item, place{document.ItemPath(at.path, i), at.name, at.owner}, visit)
	}
}

var (
	absolutePath = lazy.Regexp(`(?m)(?:^|[\s"'(])((?:/|[A-Za-z]:\\)[^\s"',;)]*[^\s"',;).:])`)
	fileName     = lazy.Regexp(`(?m)(?:^|\s)([\pL\pN_][\pL\pN_.-]*\.\pL\w{0,4})(?:\s|$)`)
	labelled     = lazy.Regexp(`(?m)(\pL[\pL_]*)\s*[:=#]\s*["']?([\pL\pN][\pL\pN_.-]*[\pL\pN]|\pN)["']?(?:[\s,;).]|$)`)
	// choices finds what an error offers: "known cities: Seoul, Busan", or "must be one of 'a' or 'b'".
	choices   = lazy.Regexp(`(?i)(?:(?:\b(?:known|valid|available|supported|allowed|accepted|expected|try)\b|가능한|지원하는)[^:\n.]{0,40}:|\b(?:one of|are|did you mean|such as|must be)\b:?)\s*([^\n]+)`)
	separator = lazy.Regexp(`\s*(?:[,|;]|\bor\b|\band\b)\s*`)
)

// learn takes the values of a reply or of an input. A template gives each fact its giver, subject and ownership.
func (all *facts) learn(n document.Node, template fact, folder string) {
	const most, mostFound = 200, 5000 // from one reply, and in all, since each field is held against each fact
	before := len(all.all)
	if before >= mostFound && !template.own {
		return
	}
	add := func(value document.Node, at place) {
		if len(all.all)-before < most && all.usable(at.name, value) {
			f := template
			f.value, f.name, f.subject, f.path = value, words(at.name), append(slices.Clone(f.subject), words(at.owner)...), at.path
			if f.giver == nil {
				f.path = ""
			}
			all.all = append(all.all, &f)
		}
	}
	leaves(n, place{}, func(at place, leaf document.Node) {
		add(leaf, at)
		if text := leaf.Text(); strings.ContainsAny(text, " \n") {
			text = text[:min(len(text), 20000)]
			for _, match := range absolutePath().FindAllStringSubmatch(text, 20) {
				add(document.From(match[1]), place{name: "path"})
			}
			for _, match := range labelled().FindAllStringSubmatch(text, 20) {
				add(document.From(match[2]), place{name: match[1]})
			}
			for _, match := range fileName().FindAllStringSubmatch(text, 20) {
				if folder != "" {
					add(document.From(folder+"/"+match[1]), place{name: "path", owner: "file"})
				}
			}
		}
	})
}

// usable reports whether a value is short, and no secret.
func (all *facts) usable(name string, value document.Node) bool {
	text := value.Plain()
	return len(text) <= 200 && text != "" && !strings.Contains(text, "\n") && !strings.Contains(text, "{{") && !redact.SecretName(name) && all.redactor.Text(text) == text
}

// offered returns the values that an error's text names as good ones.
func (all *facts) offered(text string) (found []*fact) {
	for _, match := range choices().FindAllStringSubmatch(text, 3) {
		list, _, _ := strings.Cut(match[1], ". ")
		for _, item := range separator().Split(list, 4) {
			item = strings.Trim(item, " \"'`[]{}().?!\\")
			if value := document.From(item); len(strings.Fields(item)) <= 3 && !separator().MatchString(item) && all.usable("", value) {
				found = append(found, &fact{value: value})
			}
		}
	}
	return found
}

const (
	pathWords = "path file filename filepath dir directory folder source src destination dest target"
	// keyWords end the name of a field that says which thing is meant.
	keyWords = "id uuid key name slug uri url ref handle number from to " + pathWords
	// likely is the least score of a fact that is tried before a made-up value.
	likely = 7
)

// score says how well a fact suits a field of a tool, and is 0 if it does not.
func (f *fact) score(field, subject []string) (score int) {
	related := slices.ContainsFunc(f.subject, func(word string) bool { return slices.Contains(subject, word) || slices.Contains(field, word) })
	isPath := anyOf(last(f.name), pathWords) || strings.HasPrefix(f.value.Text(), "/")
	switch {
	case f.gone || len(field) == 0:
		return 0
	case slices.Equal(field, f.name):
		score = 5 + 2*min(len(field), 2)
	case len(f.name) > 0 && slices.Equal(last(field), last(f.name)) && (related || anyOf(field, strings.Join(f.subject, " "))):
		score = 6
	case anyOf(last(field), pathWords) && isPath:
		score = 7
	case related && anyOf(last(f.name), "id name key slug") && (anyOf(last(field), keyWords) || anyOf(last(field), strings.Join(f.subject, " "))):
		score = 4
	case slices.Equal(last(field), last(f.name)) || f.own && anyOf(last(f.name), keyWords) && anyOf(last(field), keyWords):
		score = 1
	default:
		return 0
	}
	if related {
		score += 2
	}
	if f.own {
		score += 3
	}
	return score
}
