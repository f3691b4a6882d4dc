package check

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/schema"
	"github.com/mcprove/mcprove/internal/wire"
)

// LockFormat is the prefix of the codes that a lock file can give.
const LockFormat document.Format = "LOCK"

// pathVariable matches a variable of a URI template whose name is no part of any URI.
var pathVariable = regexp.MustCompile(`\{([+#./]?)\w+\}`)

// address is an item's name as its callers see it.
func address(item document.Node) string {
	if template := item.Get("uriTemplate"); template.Exists() {
		return pathVariable.ReplaceAllString(template.Text(), "{$1}")
	}
	return wire.ItemName(item)
}

// NewLock returns the document of a lock: everything listed, sorted by name and by key.
func NewLock(l *report.Listing) document.Node {
	lock := document.Obj().Set("lockVersion", []byte("1")).Text("server", l.Server.Name)
	for i, items := range [][]document.Node{l.Tools, l.Resources, l.ResourceTemplates, l.Prompts} {
		var sorted []jsontext.Value
		for _, item := range slices.SortedStableFunc(slices.Values(items), func(a, b document.Node) int { return cmp.Compare(wire.ItemName(a), wire.ItemName(b)) }) {
			// These change with the revision or the content, and not with the contract.
			rest := document.FromAny(document.Obj().Copy(item, "name", "_meta", "icons", "execution", "size").Node().Any())
			sorted = append(sorted, document.Obj().Set("name", item.Get("name").Raw()).Copy(rest).Bytes())
		}
		lock.Set(wire.ListKeys[listMethods[i]], document.Join(sorted))
	}
	return lock.Node()
}

// SaveLock lists the options' target, and writes its lock.
func SaveLock(ctx context.Context, path string, options run.Options) (*report.Listing, error) {
	listing, err := run.ListWhole(ctx, options)
	if err != nil {
		return nil, err
	}
	return listing, LockFormat.Save(path, NewLock(listing))
}

// LoadLock reads a lock file.
func LoadLock(path string) (document.Node, error) {
	lock, err := LockFormat.Load(path)
	if err == nil && (!document.Equal(lock.Get("lockVersion"), document.From(1)) || lock.Get("tools").Kind() != document.Array) {
		err = LockFormat.Problem("FORMAT_UNSUPPORTED", "%s is not a lock file that this mcprove reads", path).Try("write one with mcprove lock, or upgrade mcprove if a later one wrote it")
	}
	return lock, err
}

// lockOf returns what a lock of the server would hold now, masked as a stored one is.
func (c *checker) lockOf(e *era) document.Node {
	listing := &report.Listing{Tools: e.lists[listMethods[0]], Resources: e.lists[listMethods[1]], ResourceTemplates: e.lists[listMethods[2]], Prompts: e.lists[listMethods[3]]}
	return NewLock(listing).Masked(c.Redactor)
}

func compareLock(e *era) {
	if !e.Lock.Exists() || e.second {
		return
	}
	now := e.lockOf(e)
	for i, noun := range []string{"tool", "resource", "resource template", "prompt"} {
		key, current := wire.ListKeys[listMethods[i]], map[string]document.Node{}
		for _, item := range now.Get(key).Items() {
			current[address(item)] = item
		}
		for _, old := range e.Lock.Get(key).Items() {
			name := wire.ItemName(old)
			if item := current[address(old)]; !item.Exists() {
				e.about(name, "BREAKING_CHANGE", "a %s is gone", noun)
			} else if !document.Equal(old, item) {
				e.compareItem(noun, name, old, item)
			}
			delete(current, address(old))
		}
		for _, item := range now.Get(key).Items() {
			if current[address(item)].Exists() {
				e.about(wire.ItemName(item), "CATALOG_CHANGED", "a %s is new", noun)
			}
		}
	}
}

func (e *era) compareItem(noun, name string, old, item document.Node) {
	var breaks []string
	switch noun {
	case "tool":
		breaks = toolBreaks(wire.NewTool(old), wire.NewTool(item))
	case "prompt":
		breaks = promptBreaks(old, item)
	default:
		if was, now := old.Get("mimeType"), item.Get("mimeType"); was.Exists() && now.Exists() && !document.Equal(was, now) {
			breaks = []string{"it is now " + now.Text() + ", not " + was.Text()}
		}
	}
	for _, how := range breaks {
		e.about(name, "BREAKING_CHANGE", "a %s has changed in a way that breaks its callers", noun).Quote(how)
	}
	for _, v := range document.Diff(old, item) {
		if last := v.Location[len(v.Location)-1]; last == "description" && (v.Expected.Kind() == '"' || v.Actual.Kind() == '"') {
			f := e.about(name, "CATALOG_CHANGED", "a description has changed, and with it what a model does")
			f.Path = strings.TrimPrefix(v.Path, "$.")
			was, now := fromDifference(cmp.Or(string(v.Expected), "absent"), cmp.Or(string(v.Actual), "absent"))
			f.Quote("was "+was, "now "+now)
		} else if breaks == nil {
			e.about(name, "CATALOG_CHANGED", "a %s has changed, and its callers still work", noun).Quote(strings.TrimPrefix(v.Path, "$.") + " " + v.Message)
		}
	}
}

// fromDifference leaves out most of a long beginning that two texts share, since what is shown of them is cut.
func fromDifference(a, b string) (string, string) {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same < 120 {
		return a, b
	}
	return "…" + strings.ToValidUTF8(a[same-40:], ""), "…" + strings.ToValidUTF8(b[same-40:], "")
}

func toolBreaks(old, now *wire.Tool) (breaks []string) {
	if now.NeedsTask && !old.NeedsTask {
		breaks = append(breaks, "it now runs only as a task")
	}
	if old.ReadOnly() && !now.ReadOnly() {
		breaks = append(breaks, "it is no longer read-only")
	}
	compare := func(part string, was, is func() (*schema.Schema, error)) {
		before, _ := was()
		after, _ := is()
		var changes []string
		switch {
		case before == nil:
		case after == nil:
			changes = []string{"$ is gone or broken"}
		case part == "output":
			changes = schema.Narrowings(after, before, true)
		default:
			changes = schema.Narrowings(before, after, false)
		}
		for _, change := range changes {
			breaks = append(breaks, part+change[len("$"):])
		}
	}
	compare("input", old.Input, now.Input)
	compare("output", old.Output, now.Output)
	return breaks
}

func promptBreaks(old, now document.Node) (breaks []string) {
	required := map[string]bool{}
	for _, argument := range old.Get("arguments").Items() {
		required[wire.ItemName(argument)] = argument.Get("required").True()
		if !slices.ContainsFunc(now.Get("arguments").List(), func(other document.Node) bool { return wire.ItemName(other) == wire.ItemName(argument) }) {
			breaks = append(breaks, "the argument "+wire.ItemName(argument)+" is gone")
		}
	}
	for _, argument := range now.Get("arguments").Items() {
		if argument.Get("required").True() && !required[wire.ItemName(argument)] {
			breaks = append(breaks, "the argument "+wire.ItemName(argument)+" is now required")
		}
	}
	return breaks
}
