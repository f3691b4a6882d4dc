package suite

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"github.com/mcprove/mcprove/internal/document"
)

// AdHoc returns a case that is in no file, with assertions that have no fields.
func AdHoc(id string, operation document.Node, assertions ...string) *Case {
	c := &Case{ID: id, Operation: Operation{operation, operation.Get("type").Text()}}
	for _, kind := range assertions {
		c.Assertions = append(c.Assertions, Assertion{Type: kind})
	}
	return c
}

// Call returns the operation that calls a tool.
func Call(tool string, input document.Node) document.Node {
	return document.Obj().Text("type", CallTool).Text("tool", tool).Set("input", input.Raw()).Node()
}

// NameOf returns the id that a file's name suggests: weather.suite.json gives weather.
func NameOf(path string) string {
	name := filepath.Base(path)
	if short := strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), ".suite"); strings.TrimSpace(short) != "" {
		return short
	}
	return "suite"
}

// Compose returns the document of a new suite. Its vars may be nil.
func Compose(id, name string, vars []byte, cases []jsontext.Value) document.Node {
	return document.Obj().Set("schemaVersion", []byte("1")).Text("id", id).Text("name", name).Set("vars", vars).Set("cases", document.Join(cases)).Node()
}

// Approved is a case's entry in an approval.
type Approved struct {
	ID     string `json:"id"`
	Status string `json:"status"`
}

// The statuses that a case is approved with.
const (
	Passed       = "passed"
	ServerDefect = "serverDefect"
)

// Approval returns the approval of a document, for the cases that were run.
func Approval(root document.Node, cases []Approved) document.Node {
	approval := document.Obj().Text("fingerprint", Fingerprint(root))
	if cases != nil {
		approval.Set("cases", document.Encode(cases))
	}
	return approval.Node()
}

// Slug makes a name part of an id, as MCPeak does. One with no Latin letter or digit gives its kind and a hash.
func Slug(kind, name string) string {
	slug := strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		r = unicode.ToLower(r)
		switch {
		case unicode.Is(unicode.Mn, r):
			return -1
		case r >= 'a' && r <= 'z' || r >= '0' && r <= '9':
			return r
		}
		return ' '
	}, norm.NFKD.String(name))), "-")
	if slug == "" {
		sum := sha256.Sum256([]byte(name))
		return fmt.Sprintf("%s-%x", kind, sum[:4])
	}
	return strings.TrimRight(slug[:min(len(slug), 80)], "-")
}

// Names holds the names that are taken.
type Names map[string]bool

// Take returns the name, with -2, -3 and so on if it is taken.
func (taken Names) Take(name string) string {
	free := name
	for i := 2; taken[free]; i++ {
		free = fmt.Sprintf("%s-%d", name, i)
	}
	taken[free] = true
	return free
}
