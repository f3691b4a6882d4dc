package upstream

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/redact"
)

// Rules are what a suite says about its server's requests.
type Rules struct {
	Suite string
	// Query and Body name what differs from run to run, and Conceal what is never stored.
	Query         []string
	Body, Conceal []*document.Path
}

func sortedPairs(query string, ignored []string) (lines []string) {
	for pair := range strings.SplitSeq(query, "&") {
		if text, err := url.QueryUnescape(pair); err == nil {
			pair = text
		}
		if name, _, _ := strings.Cut(pair, "="); pair != "" && !slices.Contains(ignored, name) {
			lines = append(lines, strings.ReplaceAll(pair, "\n", `\n`))
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int { // the values of one name keep their order
		return strings.Compare(a[:strings.IndexByte(a+"=", '=')], b[:strings.IndexByte(b+"=", '=')])
	})
	return lines
}

// facets lists all that tells a masked request from another, a line each: first its method and place.
func (q request) facets(rules Rules) []string {
	place, query, _ := strings.Cut(q.url, "?")
	if address, err := url.Parse(place); err == nil {
		port := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
		place = address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), port) + "/" + strings.TrimPrefix(address.Path, "/")
	}
	lines := []string{q.method + " " + place}
	add := func(label string, texts ...string) {
		for _, text := range texts {
			lines = append(lines, label+text)
		}
	}
	add("query ", sortedPairs(query, rules.Query)...)
	add("range ", q.header["Range"]...)
	switch body := document.Of(q.body); {
	case len(q.body) == 0:
	case body.Exists():
		before := len(lines)
		flatten(body.Overwrite(rules.Body, func(document.Node) []byte { return []byte(`"[VOLATILE]"`) }), "$", add)
		slices.Sort(lines[before:])
	case q.isForm():
		add("form ", sortedPairs(string(q.body), rules.Query)...)
	case utf8.Valid(q.body):
		add("body ", fmt.Sprintf("%q", q.body))
	default:
		add("body ", fmt.Sprintf("of %d bytes, SHA-256 %x", len(q.body), sha256.Sum256(q.body)))
	}
	return lines
}

func flatten(n document.Node, path string, add func(string, ...string)) {
	if n.Len() == 0 {
		text := n.Canonical()
		if whole, ok := n.Int(); ok {
			text = document.Encode(whole)
		} else if !document.Equal(n, document.Of(text)) { // the canonical form has rounded it
			text = []byte(n.Identity())
		}
		add("body "+path+" = ", string(text))
	}
	for name, member := range n.Members() {
		flatten(member, document.MemberPath(path, name.Text()), add)
	}
	for i, item := range n.Items() {
		flatten(item, document.ItemPath(path, i), add)
	}
}

func (q request) key(rules Rules) string { return strings.Join(q.facets(rules), "\n") }

// group is the recorded entries of one request, in order.
type group struct {
	key    string
	all    []*entry
	byCase map[string][]*entry
	// rest is all from the first that may be unused.
	rest []*entry
}

// index finds the entries of a recording for one run through a suite.
type index struct {
	groups map[string]*group
	order  []*group
	// patterns holds the groups with a mask in them, by what comes before it.
	patterns map[string][]*group
	lengths  []int
	used     map[*entry]bool
}

func newIndex(entries []*entry, rules Rules, r *redact.Redactor) *index {
	x := &index{groups: map[string]*group{}, patterns: map[string][]*group{}, used: map[*entry]bool{}}
	for _, e := range entries {
		key := e.request.masked(r, rules.Conceal).key(rules) // a browser's HAR has its secrets still
		g := x.groups[key]
		if g == nil {
			g = &group{key: key, byCase: map[string][]*entry{}}
			x.groups[key], x.order = g, append(x.order, g)
			if prefix, _, masked := strings.Cut(key, redact.Mask); masked {
				x.patterns[prefix], x.lengths = append(x.patterns[prefix], g), append(x.lengths, len(prefix))
			}
		}
		g.all, g.byCase[e.owner()] = append(g.all, e), append(g.byCase[e.owner()], e)
		g.rest = g.all
	}
	slices.Sort(x.lengths)
	x.lengths = slices.Compact(x.lengths)
	return x
}

// find returns a request's group. A credential too short to be recognised is matched by the mask in its place.
func (x *index) find(key string) *group {
	if g := x.groups[key]; g != nil {
		return g
	}
	lines := strings.Split(key, "\n")
	for _, length := range x.lengths {
		for _, g := range x.patterns[key[:min(length, len(key))]] {
			if slices.EqualFunc(strings.Split(g.key, "\n"), lines, func(stored, line string) bool { return stored == line || redact.Covers(stored, line) }) {
				return g
			}
		}
	}
	return nil
}

// take returns the next entry of a group: one of the first owner that has one, or else any.
func (x *index) take(g *group, owners ...string) *entry {
	next := func(queue []*entry) []*entry {
		for len(queue) > 0 && x.used[queue[0]] {
			queue = queue[1:]
		}
		return queue
	}
	g.rest = next(g.rest)
	queue := g.rest
	for _, owner := range slices.Backward(owners) {
		if g.byCase[owner] = next(g.byCase[owner]); len(g.byCase[owner]) > 0 {
			queue = g.byCase[owner]
		}
	}
	if len(queue) == 0 {
		return nil
	}
	x.used[queue[0]] = true
	return queue[0]
}

var origin = regexp.MustCompile(`^\S+ \w+://[^/]*`)

// miss describes a request that has no entry, beside the most similar one that has.
func (x *index) miss(key string) *finding.Finding {
	lines := strings.Split(key, "\n")
	f := finding.New("REPLAY_MISS", "the recording has no answer to %s", lines[0]).Try("if the server is right to ask this, record again with --record-session and --force")
	if g := x.find(key); g != nil {
		return f.Because("it was recorded %s, and this is one more", finding.Count(len(g.all), "time"))
	}
	asked := map[string]bool{}
	for _, line := range lines {
		asked[line] = true
	}
	var nearest []string
	best := 0
	for _, g := range x.order {
		other, score := strings.Split(g.key, "\n"), 1
		for i, line := range other {
			if asked[line] && i == 0 { // the same method and place
				score += 1000
			} else if asked[line] {
				score++
			}
		}
		if origin.FindString(g.key) == origin.FindString(key) {
			score += 100
		}
		if score > best {
			nearest, best = other, score
		}
	}
	if nearest == nil {
		return f.Because("the recording is empty")
	}
	f.Because("the nearest recording is %s", nearest[0])
	if nearest[0] == lines[0] {
		f.Hint += `; if a value differs from run to run, name it under "upstream" in the suite`
	}
	for _, line := range nearest {
		if !asked[line] {
			f.Quote("recorded  " + line)
		}
		delete(asked, line)
	}
	for _, line := range lines {
		if asked[line] {
			f.Quote("asked     " + line)
		}
	}
	return f
}
