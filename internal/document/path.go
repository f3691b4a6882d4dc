package document

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"
)

// MemberPath extends a JSONPath by a member name.
func MemberPath(path, name string) string {
	odd := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if name == "" || strings.ContainsFunc(name, odd) || unicode.IsDigit(rune(name[0])) {
		return path + "[" + string(Quote(name)) + "]"
	}
	return path + "." + name
}

// ItemPath extends a JSONPath by an array index.
func ItemPath(path string, index int) string { return path + "[" + strconv.Itoa(index) + "]" }

// Cursor finds many locations in one value without scanning a large array or object for each.
type Cursor struct {
	root    Node
	items   map[Node][]Node
	members map[Node]map[string]Node
}

// Cursor starts at n.
func (n Node) Cursor() *Cursor { return &Cursor{n, map[Node][]Node{}, map[Node]map[string]Node{}} }

// Find follows member names and array indexes.
func (c *Cursor) Find(location []string) Match {
	n, path := c.root, "$"
	for _, step := range location {
		if n.Kind() != Array {
			if c.members[n] == nil {
				c.members[n] = n.Map()
			}
			n, path = c.members[n][step], MemberPath(path, step)
			continue
		}
		if c.items[n] == nil {
			c.items[n] = n.List()
		}
		items := c.items[n]
		i, err := strconv.Atoi(step)
		n, path = (Node{}), ItemPath(path, i)
		if err == nil && i >= 0 && i < len(items) {
			n = items[i]
		}
	}
	return Match{n, path, location}
}

// Match is a value inside another.
type Match struct {
	Value    Node
	Path     string
	Location []string
}

// Path is an RFC 9535 JSONPath.
type Path struct {
	text  string
	query *jsonpath.Path
}

// ParsePath compiles a JSONPath.
func ParsePath(text string) (*Path, error) {
	query, err := jsonpath.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s", strings.TrimPrefix(err.Error(), "jsonpath: "))
	}
	return &Path{text, query}, nil
}

// String returns the path as it was written.
func (p *Path) String() string { return p.text }

// Singular reports whether the path can select at most one value.
func (p *Path) Singular() bool { return p.query.Query().Singular() != nil }

// Select returns what the path selects, in document order.
func (p *Path) Select(root Node) []Match {
	if !root.Exists() {
		return nil
	}
	var matches []Match
	cursor := root.Cursor()
	for _, located := range p.query.SelectLocated(root.Any()) {
		location := make([]string, len(located.Path))
		for i, selector := range located.Path {
			switch step := selector.(type) {
			case spec.Name:
				location[i] = string(step)
			case spec.Index:
				location[i] = strconv.Itoa(int(step))
			}
		}
		matches = append(matches, cursor.Find(location))
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return int(a.Value.index - b.Value.index) })
	return matches
}

// Stop explains a path that selects nothing. It returns the last value that the path still reaches,
// and the member name that it asks of that value in vain, if that is what it asks.
func (p *Path) Stop(root Node) (reached Match, missing string) {
	reached = Match{Value: root, Path: "$"}
	segments := p.query.Query().Segments()
	for i, segment := range segments {
		matches := (&Path{query: jsonpath.New(spec.Query(true, segments[:i+1]...))}).Select(root)
		if len(matches) == 0 {
			name, _ := segment.Selectors()[0].(spec.Name)
			return reached, string(name)
		}
		reached = matches[0]
	}
	return reached, ""
}

// Overwrite returns a copy of n with other JSON text wherever one of the paths selects something.
func (n Node) Overwrite(paths []*Path, with func(Node) []byte) Node {
	selected := map[Node][]byte{}
	for _, path := range paths {
		for _, match := range path.Select(n) {
			selected[match.Value] = with(match.Value)
		}
	}
	if len(selected) == 0 {
		return n
	}
	return n.Edit(func(inner Node) []byte { return selected[inner] })
}
