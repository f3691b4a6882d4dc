package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/check"
	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/target"
)

const (
	sidecarFormat document.Format = "SIDECAR"
	// defaultSidecar is the one that mcp-probe finds in the working directory.
	defaultSidecar = ".mcp-probe.json"
	// placeholderTool begins the name of an entry that is yet to be filled in.
	placeholderTool = "replace_with_"
)

// translation turns a sidecar into the cases of a suite.
type translation struct {
	document.Reader
	identities map[string]target.Settings
	cases      []jsontext.Value
	samples    []*check.Sample
	// written holds, for each assertion of each case, the part of the sidecar that it came from.
	written [][]document.Node
}

// LoadSidecar reads a sidecar, which may have no samples. Its error has the code SIDECAR_MISSING or SIDECAR_INVALID.
func LoadSidecar(path string, identities map[string]target.Settings) (*check.Sidecar, error) {
	sidecar, err := loadSidecar(path, identities)
	if err != nil {
		f := finding.From(err)
		f.Code, f.Subcode = "SIDECAR_INVALID", f.Code
		if !exists(path) {
			f.Code, f.Subcode = "SIDECAR_MISSING", ""
		}
		return nil, f
	}
	return sidecar, nil
}

func loadSidecar(path string, identities map[string]target.Settings) (*check.Sidecar, error) {
	root, err := sidecarFormat.Load(path)
	if err != nil {
		return nil, err
	}
	t := &translation{identities: identities}
	t.Fields(root, "a sidecar", 1, "tools", "$schema")
	t.Is(root.Get("tools"), document.Object)
	for tool, entries := range root.Get("tools").Members() {
		t.Text(tool)
		if entries.Kind() == document.Array && entries.Len() == 0 {
			t.Report(entries, "INVALID_VALUE", "the tool has no samples").Try("add one, or remove the tool")
		}
		for _, entry := range entries.List() {
			t.sample(tool, entry)
		}
	}
	sidecar := &check.Sidecar{File: path, Samples: t.samples}
	if err := t.Err(sidecarFormat, path); err != nil || t.samples == nil {
		return sidecar, err
	}
	names := document.Obj()
	for name := range identities {
		names.Set(name, []byte("{}"))
	}
	root = document.Obj().Set("schemaVersion", []byte("1")).Text("id", "sidecar").Text("name", path).Set("identities", names.Bytes()).Set("cases", document.Join(t.cases)).Node()
	if sidecar.Suite, err = suite.Read("", root, suite.Context{}); err != nil {
		return nil, err
	}
	sidecar.Suite.Identities = identities
	for i, c := range sidecar.Suite.Cases {
		t.samples[i].Case = c
		for j := range c.Assertions {
			c.Assertions[j].Written = t.written[i][j]
		}
	}
	return sidecar, nil
}

func (t *translation) sample(tool, entry document.Node) {
	if !t.Fields(entry, "a sample", 1, "input", "retry", "expect", "as") {
		return
	}
	t.Is(entry.Get("input"), document.Object)
	suite.ReadRetry(&t.Reader, entry.Get("retry"))
	as := entry.Get("as")
	if _, known := t.identities[t.Text(as)]; as.Text() != "" && !known {
		problem := t.Report(as, "INVALID_VALUE", "there is no identity %q", as.Text()).Try(`define it under the server's "identities" in the config`)
		if len(t.identities) > 0 {
			problem.Hint = finding.Choose(as.Text(), slices.Sorted(maps.Keys(t.identities)))
		}
	}
	expect := entry.Get("expect")
	t.Fields(expect, "expect", 0, "status", "requiredFields", "maxRows", "errorCode", "contains", "notContains", "jsonSchema", "not_error_code")
	sample := &check.Sample{Entry: entry, Status: t.OneOf(expect.Get("status"), "a status", "pass", "warn", "fail")}
	var assertions []jsontext.Value
	var written []document.Node
	assert := func(name string, from document.Node, kind string, fields *document.Builder) {
		if kind != "isError" {
			fields.Text("from", "any")
		}
		assertions, written, sample.Names = append(assertions, fields.Text("type", kind).Bytes()), append(written, from), append(sample.Names, name)
	}
	text := func(n document.Node) *document.Builder {
		return document.Obj().Set("text", n.Raw()).Set("ignoreCase", []byte("true"))
	}

	errorCode := t.String(expect.Get("errorCode"))
	fails := sample.Status == "fail" || sample.Status == "warn" || sample.Status == "" && errorCode != ""
	statusName := ""
	if sample.Status != "" {
		statusName = "status"
	}
	assert(statusName, cmp.Or(expect.Get("status"), entry), "isError", document.Obj().Set("expected", document.Encode(fails)))
	for _, field := range t.List(expect.Get("requiredFields")) {
		path := "$..[" + string(document.Quote(t.String(field))) + "]"
		assert("requiredFields."+field.Text(), field, "jsonPath", document.Obj().Text("path", path).Set("exists", []byte("true")))
	}
	if limit := expect.Get("maxRows"); t.Is(limit, document.Number) {
		assert("maxRows", limit, "maxRows", document.Obj().Set("max", limit.Raw()))
		if strings.HasPrefix(limit.String(), "-") {
			t.Report(limit, "INVALID_VALUE", "the limit is negative").Try("write 0 or more")
		}
	}
	if errorCode != "" {
		assert("errorCode", expect.Get("errorCode"), "contains", text(expect.Get("errorCode")))
	}
	for _, kind := range []string{"contains", "notContains"} {
		for _, phrase := range t.List(expect.Get(kind)) {
			assert(kind+"."+t.Text(phrase), phrase, kind, text(phrase))
		}
	}
	if source := expect.Get("jsonSchema"); source.Exists() {
		suite.CheckSchema(&t.Reader, source)
		assert("jsonSchema", source, "bodyMatchesSchema", document.Obj().Set("schema", source.Raw()))
	}
	for _, code := range t.List(expect.Get("not_error_code")) {
		sample.Tolerated = append(sample.Tolerated, fmt.Sprint(t.Int(code, -1<<31, 1<<31-1)))
	}
	operation := document.Obj().Text("type", suite.CallTool).Set("tool", tool.Raw()).Set("input", entry.Get("input").Raw())
	t.cases = append(t.cases, document.Obj().Text("id", fmt.Sprintf("%s #%d", tool.Text(), len(t.cases)+1)).Set("as", as.Raw()).
		Set("retry", entry.Get("retry").Raw()).Set("operation", operation.Bytes()).Set("assertions", document.Join(assertions)).Bytes())
	t.samples, t.written = append(t.samples, sample), append(t.written, written)
}

// unfinished says why a sidecar can prove nothing as it is, or returns nil.
func unfinished(sidecar *check.Sidecar) *finding.Finding {
	if len(sidecar.Samples) == 0 {
		return finding.New("SIDECAR_INVALID", "%s has no samples, so it would prove nothing", sidecar.File).Try("add a tool with an input, or stop naming the sidecar")
	}
	for _, sample := range sidecar.Samples {
		if tool := sample.Case.Operation.Tool(); strings.HasPrefix(tool, placeholderTool) {
			f := finding.New("SIDECAR_INVALID", "%s still has the placeholder %s", sidecar.File, tool).Try("replace it with one of the server's tools and a real input")
			f.Source = sample.Entry.Source()
			return f
		}
	}
	return nil
}
