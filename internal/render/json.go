package render

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
)

// JSON writes a value as one indented document.
func JSON(out io.Writer, value any) error { return writeJSON(out, value, jsontext.WithIndent("  ")) }

// JSONLine writes a value on one line.
func JSONLine(out io.Writer, value any) error { return writeJSON(out, value) }

func writeJSON(out io.Writer, value any, options ...json.Options) error {
	return json.MarshalEncode(jsontext.NewEncoder(escaping{out}, append(options, document.Verbatim)...), value)
}

// escaping escapes in JSON text what JSON allows in strings but a terminal or a CI log would act on.
// An encoder writes whole tokens, so no character is split between two writes.
type escaping struct{ out io.Writer }

func (e escaping) Write(text []byte) (int, error) {
	safe := text
	if active := func(r rune) bool { return r > '~' && unsafe(r) }; bytes.ContainsFunc(text, active) {
		safe = nil
		for _, r := range string(text) {
			if active(r) {
				safe = fmt.Appendf(safe, `\u%04x`, r)
			} else {
				safe = append(safe, string(r)...)
			}
		}
	}
	if bytes.Contains(safe, []byte("##")) {
		safe = bytes.ReplaceAll(bytes.ReplaceAll(safe, []byte("##["), []byte(`##\u005b`)), []byte("##vso["), []byte(`##vso\u005b`))
	}
	_, err := e.out.Write(safe)
	return len(text), err
}

// ErrorJSON is the document of a command that could not start.
type ErrorJSON struct {
	Error *finding.Finding `json:"error"`
}

type suiteJSON struct {
	SchemaVersion int `json:"schemaVersion"`
	Suite         struct {
		ID             string `json:"id"`
		Name           string `json:"name"`
		DefaultTimeout int64  `json:"defaultTimeoutMs,omitzero"`
	} `json:"suite"`
	File        string              `json:"file"`
	Server      *report.Server      `json:"server,omitzero"`
	Status      report.Status       `json:"status"`
	StopReason  stopJSON            `json:"stopReason,omitzero"`
	Error       *finding.Finding    `json:"error,omitzero"`
	Setup       casesJSON           `json:"setup,omitzero"`
	Cases       casesJSON           `json:"cases"`
	Teardown    casesJSON           `json:"teardown,omitzero"`
	Summary     report.Summary      `json:"summary"`
	Spec        specJSON            `json:"spec"`
	Determinism *report.Determinism `json:"determinism,omitzero"`
	Upstream    *report.Upstream    `json:"upstream,omitzero"`
	Coverage    report.Coverage     `json:"coverage"`
	Duration    float64             `json:"durationMs"`
	Findings    []*finding.Finding  `json:"findings"`
}

type stopJSON struct {
	Type   string `json:"type"`
	CaseID string `json:"caseId,omitzero"`
}

type specJSON struct {
	Approval    string          `json:"approval"`
	Fingerprint string          `json:"fingerprint"`
	Findings    []report.Advice `json:"findings"`
	Approved    string          `json:"approvedFingerprint,omitzero"`
	Cases       jsontext.Value  `json:"cases,omitzero"`
}

type caseJSON struct {
	Spec           jsontext.Value     `json:"spec"`
	Status         report.Status      `json:"status"`
	Reason         string             `json:"reason,omitzero"`
	Operation      stepJSON           `json:"operation"`
	Assertions     []stepJSON         `json:"assertions"`
	RejectionBasis string             `json:"rejectionBasis"`
	RejectionBody  string             `json:"rejectionBody,omitzero"`
	APICalls       []report.APICall   `json:"apiCalls,omitempty"`
	Attempts       int                `json:"attempts,omitzero"`
	Duration       float64            `json:"durationMs"`
	Findings       []*finding.Finding `json:"findings"`
}

type stepJSON struct {
	Spec       jsontext.Value   `json:"spec,omitzero"`
	Status     report.Status    `json:"status"`
	Timeout    int64            `json:"timeoutMs,omitzero"`
	Diagnostic *finding.Finding `json:"diagnostic,omitzero"`
}

// casesJSON converts its cases one at a time as they are written, so a large run is never held twice.
type casesJSON []*report.Case

func (cases casesJSON) IsZero() bool { return len(cases) == 0 }

var resultUnavailable = finding.New("OPERATION_RESULT_UNAVAILABLE", "the operation gave no result to check").Try("see the operation's diagnostic")

func (cases casesJSON) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for _, c := range cases {
		out := caseJSON{
			Spec: c.Spec, Status: c.Status, Reason: c.Reason, Operation: stepJSON{Status: c.Operation.Status, Diagnostic: c.Operation.Diagnostic},
			RejectionBasis: cmp.Or(c.RejectionBasis, "notApplicable"), RejectionBody: c.RejectionBody,
			Attempts: len(c.Attempts), Duration: report.Milliseconds(c.Duration), Findings: c.Findings, APICalls: c.APICalls,
		}
		if c.Operation.Status != report.NotRun {
			out.Operation.Timeout = c.Timeout.Milliseconds()
		}
		for i, spec := range document.Of(c.Spec).Get("assertions").Items() {
			step := stepJSON{Spec: spec.Raw(), Status: report.NotRun}
			if i < len(c.Assertions) {
				step.Status, step.Diagnostic = c.Assertions[i].Status, c.Assertions[i].Diagnostic
			}
			if step.Status == report.Skipped {
				step.Diagnostic = resultUnavailable
			}
			out.Assertions = append(out.Assertions, step)
		}
		if err := json.MarshalEncode(encoder, &out); err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndArray)
}

func newSuiteJSON(s *report.Suite) suiteJSON {
	out := suiteJSON{
		SchemaVersion: 1, File: s.File, Server: s.Server, Status: s.Status, StopReason: stopJSON{s.StopReason, s.StoppedAt}, Error: s.Error,
		Setup: s.Setup, Cases: s.Cases, Teardown: s.Teardown, Summary: s.Summary(), Determinism: s.Determinism, Coverage: s.Coverage, Upstream: s.Upstream,
		Spec:     specJSON{Approval: s.Approval.State, Fingerprint: s.Approval.Fingerprint, Approved: s.Approval.Approved, Cases: s.Approval.Cases},
		Duration: report.Milliseconds(s.Duration), Findings: s.AllFindings(),
	}
	out.Suite.ID, out.Suite.Name, out.Suite.DefaultTimeout = s.ID, s.Name, s.DefaultTimeout.Milliseconds()
	for _, c := range s.Cases {
		if c.Detail != nil {
			out.Spec.Findings = append(out.Spec.Findings, c.Detail.Advice...)
		}
	}
	return out
}

// SuiteJSON writes a run of one suite file.
func SuiteJSON(out io.Writer, r *report.Run) error {
	if r.Suites[0].Error != nil {
		return JSON(out, ErrorJSON{r.Suites[0].Error})
	}
	one := newSuiteJSON(r.Suites[0])
	one.Findings = append(one.Findings, r.Findings...)
	return JSON(out, &one)
}

// RunJSON writes a run of a folder or of several files.
func RunJSON(out io.Writer, r *report.Run) error {
	suites := make([]suiteJSON, len(r.Suites))
	for i, s := range r.Suites {
		suites[i] = newSuiteJSON(s)
	}
	return JSON(out, struct {
		SchemaVersion int                `json:"schemaVersion"`
		Status        report.Status      `json:"status"`
		Summary       report.Summary     `json:"summary"`
		Suites        []suiteJSON        `json:"suites"`
		Duration      float64            `json:"durationMs"`
		Findings      []*finding.Finding `json:"findings"`
	}{1, r.Status, r.Summary(), suites, report.Milliseconds(r.Duration), r.Findings})
}

// CallJSON writes the outcome of one call.
func CallJSON(out io.Writer, c *report.Call) error {
	return JSON(out, struct {
		Tool     string             `json:"tool"`
		Status   report.Status      `json:"status"`
		Result   document.Node      `json:"result,omitzero"`
		Error    document.Node      `json:"rpcError,omitzero"`
		Server   report.Server      `json:"server"`
		Duration float64            `json:"durationMs"`
		Findings []*finding.Finding `json:"findings"`
		Upstream *report.Upstream   `json:"upstream,omitzero"`
	}{c.Tool, c.Status, c.Result, c.Error, c.Server, report.Milliseconds(c.Duration), c.Findings, c.Upstream})
}
