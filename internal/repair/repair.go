// Package repair has a model diagnose the failures in a bundle. It changes no file.
package repair

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/report"
)

const format document.Format = "REPAIR_BUNDLE"

// DefaultCases is how many failures are sent, unless the user says otherwise.
const DefaultCases = 10

// Options say what is sent, and to whom.
type Options struct {
	provider.Provider
	MaxCases int
	NoStderr bool
}

// Load reads a bundle, ours or MCPeak's.
func Load(path string) (document.Node, error) {
	text, err := format.ReadText(path)
	if err != nil {
		return document.Node{}, err
	}
	bundle := document.Of(text)
	if failures := bundle.Get("failures"); !document.Equal(bundle.Get("bundleVersion"), document.From(1)) || failures.Kind() != document.Array || failures.Len() == 0 ||
		slices.ContainsFunc(failures.List(), func(failure document.Node) bool { return failure.Get("caseId").Text() == "" }) {
		return bundle, format.Problem("INVALID", "%s is not a repair bundle of version 1 with a failure in it", path).Try("write one with mcprove test --repair-bundle")
	}
	return bundle, nil
}

const task = "These test cases of an MCP server failed. For each, give the likely cause, whether the server or the suite is at fault, " +
	"the evidence for that from the data, and a fix. A case marked approved was run and reviewed as it stands, so the suite is not at fault there. " +
	"Do not guess: leave out a case that the data does not explain, and say under shortfall what you would need."

var answer = provider.Object("shortfall", provider.Text, "causes", provider.List(provider.Object(
	"caseId", provider.Text, "summary", provider.Text, "target", `{"type":"string","enum":["server","suite"]}`, "evidence", provider.Text, "fix", provider.Text)))

// Diagnose asks about the first failures of a bundle.
func Diagnose(ctx context.Context, bundle document.Node, options Options) (*report.Diagnosis, error) {
	r, failures := options.Redactor, bundle.Get("failures").List()
	r.Learn(bundle.Raw())
	result := &report.Diagnosis{Omitted: max(0, len(failures)-options.MaxCases)}
	var sent []jsontext.Value
	var ids []string
	approved := map[string]bool{}
	for _, failure := range failures[:len(failures)-result.Omitted] {
		id := failure.Get("caseId").Text()
		pinned := cmp.Or(failure.Get("spec"), bundle.Get("spec")).Get("approval").Is("matched") && failure.Get("approvedAs").Text() != ""
		var diagnostics []jsontext.Value
		for _, diagnostic := range failure.Get("diagnostics").Items() {
			withheld := ""
			if options.NoStderr {
				withheld = "stderr"
			}
			diagnostics = append(diagnostics, document.Obj().Copy(diagnostic, "repeat", "source", withheld).Bytes())
		}
		ids, approved[id] = append(ids, id), approved[id] || pinned
		sent = append(sent, document.Obj().Copy(failure, "spec", "approvedAs", "diagnostics").Set("approved", document.Encode(pinned)).Set("diagnostics", document.Join(diagnostics)).Bytes())
	}
	data := document.Obj().Set("suite", bundle.At("spec", "suiteName").Raw()).Set("failures", document.Join(sent))
	if process := bundle.Get("process"); process.Exists() {
		kept := document.Obj().Copy(process, "stderr")
		if log := r.Text(process.Get("stderr").Text()); !options.NoStderr {
			kept.Text("stderr", strings.ToValidUTF8(log[max(0, len(log)-8<<10):], ""))
		}
		data.Set("process", kept.Bytes())
	}
	reply, err := options.Ask(ctx, task, data.Node(), answer)
	if errors.Is(err, provider.ErrDeclined) {
		return nil, err
	} else if err != nil {
		f := finding.From(err)
		f.Code, f.Subcode = "REPAIR_PROVIDER_FAILED", f.Code
		return nil, f
	}
	text := func(n document.Node) string { return finding.Clip(r.Text(n.Text()), 1000) }
	result.Shortfall = text(reply.Get("shortfall"))
	for _, id := range ids {
		at := slices.IndexFunc(reply.Get("causes").List(), func(cause document.Node) bool {
			return cause.Get("caseId").Is(r.Text(id)) && (!approved[id] || cause.Get("target").Is("server"))
		})
		if at < 0 {
			result.Unexplained = append(result.Unexplained, r.Excerpt(id))
			continue
		}
		cause := reply.Get("causes").List()[at]
		result.Causes = append(result.Causes, report.Cause{
			CaseID: r.Excerpt(id), Target: cause.Get("target").Text(), Summary: text(cause.Get("summary")), Evidence: text(cause.Get("evidence")), Fix: text(cause.Get("fix")),
		})
	}
	return result, nil
}
