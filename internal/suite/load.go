package suite

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/schema"
	"github.com/mcprove/mcprove/internal/target"
)

// Format is the prefix of the codes that a suite file can give.
const Format document.Format = "SUITE"

// Context is what a suite's meaning depends on besides its text.
type Context struct {
	// Settings are laid over the suite's server, and their variables come before our environment's.
	Settings target.Settings
	// Overridden is set when another server is tested, so that the suite's own need not be usable.
	Overridden bool
	// Lookup, if set, finds variables in place of the settings.
	Lookup func(string) (string, bool)
	// Identities are those of a config, which replace the suite's own of the same name.
	Identities map[string]target.Settings
}

// Load reads a suite file. The error is a finding that holds every problem.
func Load(path string, context Context) (*Suite, error) {
	root, err := Format.Load(path)
	if err != nil {
		return nil, err
	}
	return Read(path, root, context)
}

// reader reads one suite.
type reader struct {
	target.Reader
	suite *Suite
	// names maps each var and capture so far to the case that gives it, which is nil for a var.
	// It is nil in a suite where {{name}} is plain text.
	names map[string]*Case
	// later holds every name that the suite captures anywhere.
	later   map[string]bool
	ids     map[string]document.Node
	schemas map[string]*schema.Schema
	paths   map[string]*document.Path
}

func newReader(path string, context Context) *reader {
	if context.Lookup == nil {
		context.Lookup = context.Settings.Lookup
	}
	return &reader{
		Reader: target.Reader{Reader: new(document.Reader), Dir: filepath.Dir(path), Lookup: context.Lookup},
		ids:    map[string]document.Node{}, schemas: map[string]*schema.Schema{}, paths: map[string]*document.Path{},
	}
}

// Read makes a suite of a document.
func Read(path string, root document.Node, context Context) (*Suite, error) {
	r := newReader(path, context)
	s := &Suite{File: path, Root: root}
	r.suite = s
	if version := root.Get("schemaVersion"); version.Exists() && !document.Equal(version, document.From(1)) {
		r.Report(version, "UNSUPPORTED_SCHEMA_VERSION", "schemaVersion %s is not one that this mcprove reads", version).
			Try("write the number 1, or upgrade mcprove if the suite is from a later one")
	}
	r.Fields(root, "a suite", 4, "schemaVersion", "id", "name", "cases", "$schema", "approval", "defaultTimeoutMs",
		"server", "identities", "vars", "setup", "teardown", "volatile", "redact", "upstream")
	if rules := root.Get("upstream"); r.Fields(rules, "upstream", 0, "volatileQuery", "volatileBody") {
		s.VolatileQuery, s.VolatileBody = r.Texts(rules.Get("volatileQuery")), r.Paths(rules.Get("volatileBody"))
	}
	s.ID, s.Name, s.DefaultTimeout = r.Text(root.Get("id")), r.Text(root.Get("name")), r.Timeout(root.Get("defaultTimeoutMs"))
	s.Volatile, s.Redact, s.Identities = r.Paths(root.Get("volatile")), r.Paths(root.Get("redact")), r.Identities(root.Get("identities"))
	maps.Copy(s.Identities, context.Identities)
	r.server(root.Get("server"), context)
	r.approval(root.Get("approval"))
	r.declareNames(root)
	s.Setup, s.Cases, s.Teardown = r.steps(root.Get("setup"), "setup"), r.steps(root.Get("cases"), ""), r.steps(root.Get("teardown"), "teardown")
	if cases := root.Get("cases"); cases.Kind() == document.Array && len(s.Cases) == 0 && cases.Len() == 0 {
		r.Report(cases, "EMPTY_CASES", "the suite has no cases").Try("add at least one")
	}
	if err := r.Err(Format, path); err != nil {
		return nil, err
	}
	return s, nil
}

func (r *reader) server(n document.Node, context Context) {
	before := r.Problems()
	if !r.Fields(n, "the server", 0, target.ServerFields...) || context.Overridden {
		return
	}
	own := r.Server(n)
	r.suite.Server = own.With(context.Settings)
	if r.Problems() == before {
		r.Check(n, own.With(target.Settings{Env: context.Settings.Env, FileEnv: context.Settings.FileEnv}))
	}
}

func (r *reader) approval(n document.Node) {
	if !r.Fields(n, "the approval", 1, "fingerprint", "cases") {
		return
	}
	fingerprint := n.Get("fingerprint")
	if r.suite.Approved = r.String(fingerprint); fingerprint.Kind() == document.String &&
		(len(r.suite.Approved) != 64 || strings.Trim(r.suite.Approved, "0123456789abcdef") != "") {
		r.Report(fingerprint, "INVALID_VALUE", "a fingerprint is 64 lowercase hex digits").Try("restore it, or remove the approval")
	}
	r.suite.ApprovedAs = map[string]string{}
	for _, entry := range r.List(n.Get("cases")) {
		if r.Fields(entry, "an approved case", 2, "id", "status") {
			id := r.Text(entry.Get("id"))
			if _, twice := r.suite.ApprovedAs[id]; twice {
				r.Report(entry.Get("id"), "DUPLICATE_CASE_ID", "the approval lists %q twice", id).Try("remove one of the two")
			}
			r.suite.ApprovedAs[id] = r.OneOf(entry.Get("status"), "an approval status", "passed", "serverDefect")
		}
	}
}

// declareNames reads the vars, and settles whether {{name}} means anything in this suite.
func (r *reader) declareNames(root document.Node) {
	r.later = map[string]bool{}
	for _, part := range []string{"setup", "cases", "teardown"} {
		for _, step := range root.Get(part).Items() {
			for name := range step.Get("capture").Members() {
				r.later[name.Text()] = true
			}
		}
	}
	vars := root.Get("vars")
	if !r.Is(vars, document.Object) && len(r.later) == 0 {
		return
	}
	r.names, r.suite.Vars = map[string]*Case{}, map[string]document.Node{}
	for name, value := range vars.Members() {
		r.declare(name, nil)
		r.suite.Vars[name.Text()] = value.Edit(func(n document.Node) []byte {
			if n.Kind() == document.String && strings.Contains(n.Text(), "${") {
				return document.Quote(r.Expand(n))
			}
			return nil
		})
	}
}

func (r *reader) declare(name document.Node, giver *Case) {
	if reference := "{{" + name.Text() + "}}"; placeholder.FindString(reference) != reference {
		r.Report(name, "INVALID_VALUE", "%q cannot be used as {{name}}", name.Text()).Try("use letters, digits, _ and -")
	}
	r.names[name.Text()] = giver
}

// steps reads the cases or, if part is set, the steps of setup or teardown, which need no id and no assertions.
func (r *reader) steps(list document.Node, part string) []*Case {
	r.Is(list, document.Array)
	storage := make([]Case, list.Len())
	steps := make([]*Case, 0, len(storage))
	for i, n := range list.Items() {
		what, required := "a case", 3
		if part != "" {
			what, required = "a "+part+" step", 1
		}
		if !r.Fields(n, what, required, "operation", "id", "assertions", "name", "timeoutMs", "as", "capture", "tags", "skip",
			"needsConsent", "retry", "concurrent", "answers") {
			continue
		}
		c := &storage[i]
		c.Node, c.ID, c.Name = n, r.Text(n.Get("id")), r.Text(n.Get("name"))
		if first, twice := r.ids[c.ID]; twice {
			problem := r.Report(n.Get("id"), "DUPLICATE_CASE_ID", "the id %q is used twice", c.ID).Try("give each case an id of its own")
			if problem.Source != nil {
				problem.Because("it is first used on line %d", first.Source().Line)
			}
		} else if c.ID != "" {
			r.ids[c.ID] = n.Get("id")
		}
		if assertions := n.Get("assertions"); part == "" && assertions.Kind() == document.Array && assertions.Len() == 0 {
			r.Report(assertions, "EMPTY_ASSERTIONS", "the case asserts nothing").Try(`add an assertion, such as {"type": "isError", "expected": false}`)
		}
		if c.ID == "" {
			c.ID = document.ItemPath(part, i)
		}
		r.options(c)
		r.placeholders(c)
		r.body(c, n)
		r.captures(c)
		steps = append(steps, c)
	}
	return steps
}

// body reads the parts of a case that may hold a {{name}}.
func (r *reader) body(c *Case, n document.Node) {
	c.Operation, c.Answers, c.Assertions = r.operation(n.Get("operation")), r.answers(n.Get("answers")), nil
	if list := n.Get("assertions"); r.Is(list, document.Array) {
		c.Assertions = make([]Assertion, list.Len())
		for i, assertion := range list.Items() {
			c.Assertions[i] = r.assertion(assertion, c.Operation.Type)
		}
	}
}

func (r *reader) options(c *Case) {
	n := c.Node
	c.Timeout, c.Tags, c.NeedsConsent = r.Timeout(n.Get("timeoutMs")), r.Texts(n.Get("tags")), r.Bool(n.Get("needsConsent"))
	c.Concurrent, c.Retry = r.Int(n.Get("concurrent"), 1, 1000), ReadRetry(r.Reader.Reader, n.Get("retry"))
	if skip := n.Get("skip"); skip.Kind() == document.Bool || slices.Contains([]string{"no", "off", "false"}, strings.ToLower(skip.Text())) {
		r.Report(skip, "INVALID_TYPE", "skip takes the reason, not a boolean").Try("write why the case is skipped, or remove the field")
	} else {
		c.Skip = r.Text(skip)
	}
	c.As = r.Text(n.Get("as"))
	if _, known := r.suite.Identities[c.As]; c.As != "" && !known {
		problem := r.Report(n.Get("as"), "INVALID_VALUE", "there is no identity %q", c.As).Try(`define it under "identities"`)
		if len(r.suite.Identities) > 0 {
			problem.Hint = finding.Choose(c.As, slices.Sorted(maps.Keys(r.suite.Identities)))
		}
	}
}

func (r *reader) captures(c *Case) {
	captures := c.Node.Get("capture")
	r.Is(captures, document.Object)
	for name, n := range captures.Members() {
		capture := Capture{Node: n, Name: name.Text()}
		if n.Kind() == document.Object {
			r.Fields(n, "a capture", 1, "path", "from")
			capture.From = r.from(n)
		}
		capture.Path = r.path(cmp.Or(n.Get("path"), n))
		c.Captures = append(c.Captures, capture)
		r.declare(name, c)
	}
}

// ReadRetry reads a retry policy, which suites and sidecars share.
func ReadRetry(r *document.Reader, n document.Node) *Retry {
	if !r.Fields(n, "retry", 1, "attempts", "delayMs", "retryOn") {
		return nil
	}
	retry := &Retry{Attempts: r.Int(n.Get("attempts"), 1, 10), Delay: r.Delay(n.Get("delayMs"))}
	for _, sign := range r.List(n.Get("retryOn")) {
		if _, whole := sign.Int(); whole {
			retry.On = append(retry.On, sign.String())
		} else {
			retry.On = append(retry.On, r.Text(sign))
		}
	}
	if retry.On == nil {
		retry.On = []string{"429", "500", "502", "503", "504", "rate limit", "temporar", "unavailable", "timeout", "timed out"}
	}
	return retry
}
