package gate

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/check"
	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/suite"
)

const itemWorkflow = "GitHub Actions workflow"

// doctor looks at a gate's files. It contacts no server, and needs no variable to be set.
type doctor struct {
	Setup
	items []report.Item
}

func anyValue(string) (string, bool) { return "http://unset.invalid", true }

func (d *doctor) note(name, message string, findings ...*finding.Finding) {
	if findings = slices.DeleteFunc(findings, func(f *finding.Finding) bool { return f == nil }); report.GradeOf(findings...) != report.Pass {
		message = findings[0].Message
	}
	d.items = append(d.items, report.Item{Name: name, Message: d.Redactor.Text(message), Findings: d.Redactor.Findings(findings)})
}

func problem(err error) *finding.Finding {
	if err == nil {
		return nil
	}
	return finding.From(err)
}

// Doctor checks a gate's config, sidecars, coverage and workflow. With fix, it first writes what is missing.
func Doctor(setup Setup, fix bool) []report.Item {
	d := &doctor{Setup: setup.withDefaults()}
	if fix {
		d.fix()
	}
	if !exists(d.ConfigFile) {
		d.note("Config file", "", finding.New("CONFIG_MISSING", "there is no %s", d.ConfigFile).Level(finding.Warn).Try("write one with mcprove init"))
	} else {
		d.config()
	}
	d.workflow()
	return d.items
}

func (d *doctor) config() {
	entries, err := LoadConfig(d.ConfigFile, anyValue)
	problems := []*finding.Finding{problem(err)}
	for _, e := range entries {
		if err == nil {
			problems = append(problems, problem(e.Problem))
		}
	}
	d.note("Config file", d.ConfigFile+" has "+finding.Count(len(entries), "server"), problems...)
	if report.GradeOf(d.items[len(d.items)-1].Findings...) == report.Fail {
		return
	}
	sidecars, inputs := map[string]*check.Sidecar{}, false
	for _, e := range entries {
		if _, seen := sidecars[e.SidecarFile]; e.SidecarFile != "" && !seen {
			sidecars[e.SidecarFile] = d.sidecar(e)
		}
		if e.LockFile != "" {
			_, err := check.LoadLock(e.LockFile)
			d.note("Lock "+e.Name, e.LockFile, problem(err))
		}
		if e.SuitePaths != nil {
			d.suites(e)
		}
		inputs = inputs || e.SidecarFile != "" || e.SuitePaths != nil
	}
	if !inputs {
		d.note("Sidecar files", "", finding.New("SIDECAR_MISSING", "no server has a toolsFile or suites, so only made-up inputs are tried").Level(finding.Warn).Try("add a sidecar with real inputs"))
	}
	for _, e := range entries {
		if len(e.Expected) > 0 && (e.SidecarFile == "" || sidecars[e.SidecarFile] != nil) {
			d.coverage(e, sidecars[e.SidecarFile])
		}
	}
}

func (d *doctor) sidecar(e *Entry) *check.Sidecar {
	absolute, _ := filepath.Abs(e.SidecarFile)
	sidecar, err := LoadSidecar(e.SidecarFile, e.Identities)
	if err != nil {
		d.note("Sidecar "+absolute, "", problem(err))
	} else if f := unfinished(sidecar); f != nil {
		d.note("Sidecar "+absolute, "", f.Level(finding.Warn))
	} else {
		d.note("Sidecar "+absolute, finding.Count(len(sidecar.Samples), "sample"))
	}
	return sidecar
}

func (d *doctor) suites(e *Entry) {
	files, err := suite.Find(e.SuitePaths)
	problems := []*finding.Finding{problem(err)}
	for _, file := range files {
		_, err := suite.Load(file, suite.Context{Overridden: true, Identities: e.Identities, Lookup: anyValue})
		problems = append(problems, problem(err))
	}
	d.note("Suites "+e.Name, finding.Count(len(files), "suite"), problems...)
}

func (d *doctor) coverage(e *Entry, sidecar *check.Sidecar) {
	var f *finding.Finding
	missing := slices.DeleteFunc(slices.Clone(e.Expected), func(name string) bool {
		return sidecar != nil && slices.ContainsFunc(sidecar.Samples, func(s *check.Sample) bool { return s.Case.Operation.Tool() == name })
	})
	if len(missing) > 0 && (sidecar != nil || e.SuitePaths == nil) {
		f = finding.New("TOOL_DRY_RUN_COVERAGE_MISSING", "these expected tools have no sample: %s", finding.List(missing)).Try("add one for each to the server's toolsFile")
	}
	d.note("Expected tool coverage "+e.Name, "every expected tool has a sample, or the server has suites", f)
}

func (d *doctor) workflow() {
	gates, broken := findGates(".", d.ConfigFile)
	command := "mcprove check --config " + d.ConfigFile + " --github-summary --fail-on-warn"
	switch {
	case len(gates) == 0:
		f := finding.New("WORKFLOW_NO_GATE", "no workflow in .github/workflows runs the gate").Try("add a step that runs %s, or pass --fix", command)
		for _, other := range append(broken, f) {
			other.Level(finding.Warn)
		}
		d.note(itemWorkflow, "", append([]*finding.Finding{f}, broken...)...)
	case len(gates[0].flaws) > 0:
		var findings []*finding.Finding
		for _, c := range gates {
			f := finding.New("WORKFLOW_WEAK_GATE", "%s:%d is no gate: %s", c.source.File, c.source.Line, strings.Join(c.flaws, "; ")).Level(finding.Warn)
			f.Source = c.source
			findings = append(findings, f.Try("one and the same command must be %s, and its failure must fail the job", command))
		}
		d.note(itemWorkflow, "", findings...)
	default:
		var advice []*finding.Finding
		if !gates[0].checkedOut {
			advice = append(advice, finding.New("WORKFLOW_NO_CHECKOUT", "no earlier step of the job checks the repository out, so the gate may not find its config").
				Level(finding.Note).Try("begin the job with uses: actions/checkout@v6"))
		}
		if best := gates[0]; !best.receipt || !best.uploaded {
			advice = append(advice, finding.New("RECEIPT_NOT_KEPT", "no receipt is uploaded after a failure").Level(finding.Note).
				Try("add --receipt-file, and an actions/upload-artifact step with if: always()"))
		}
		d.note(itemWorkflow, fmt.Sprintf("%s:%d runs the gate", gates[0].source.File, gates[0].source.Line), advice...)
	}
}

// fix writes a missing config, missing sidecars and a workflow. It replaces only a workflow, and only under Force.
func (d *doctor) fix() {
	write := func(path string, content document.Node) {
		d.note("Fix "+path, "created", problem(configFormat.Save(path, content)))
	}
	if !exists(d.ConfigFile) && d.Entry.Written == "" && d.Entry.Target.IsZero() {
		d.note("Fix config file", "", finding.New("CONFIG_MISSING", "there is no server to write a config for").Level(finding.Warn).Try("pass --target"))
		return
	} else if !exists(d.ConfigFile) {
		write(d.ConfigFile, d.configDocument(nil, nil))
	}
	entries, err := LoadConfig(d.ConfigFile, anyValue)
	for i := 0; err == nil && i < len(entries); i++ {
		if e := entries[i]; e.SidecarFile != "" && !exists(e.SidecarFile) {
			// An empty input could be sent to a tool that writes, so each entry is a placeholder until it is filled in.
			write(e.SidecarFile, placeholderSidecar(e.Expected))
		}
	}
	gates, _ := findGates(".", d.ConfigFile)
	switch {
	case err != nil || len(gates) > 0 && len(gates[0].flaws) == 0:
	case exists(d.WorkflowFile) && !d.Force:
		d.note("Fix "+d.WorkflowFile, "", finding.New("WORKFLOW_KEPT", "it exists, and was left as it is").Level(finding.Warn).Try("mend it, or pass --force to replace it"))
	case !exists(d.WorkflowFile) && len(gates) > 0:
		d.note("Fix "+d.WorkflowFile, "", finding.New("WORKFLOW_KEPT", "%s has a gate already, which is the one to mend", gates[0].source.File).Level(finding.Warn).Try("see below"))
	default:
		d.note("Fix "+d.WorkflowFile, "written", problem(d.writeWorkflow()))
	}
}
