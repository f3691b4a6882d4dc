package cli

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/gate"
	"github.com/mcprove/mcprove/internal/render"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/wire"
)

// evidenceFlags name what a check leaves behind for CI.
type evidenceFlags struct {
	junit, sarif, badge, receipt, html string
	github, failOnWarn                 bool
}

const (
	githubUsage = "print annotations, and add to the job summary of GitHub Actions"
	htmlUsage   = "also write the report as one self-contained page to this `file`"
)

func (f *evidenceFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.junit, "junit", "", "also write JUnit XML to this `file`")
	flags.StringVar(&f.sarif, "sarif", "", "also write SARIF to this `file`")
	flags.StringVar(&f.html, "html", "", htmlUsage)
	flags.BoolVar(&f.github, "github-summary", false, githubUsage)
	flags.StringVar(&f.badge, "badge-file", "", "write a shields.io endpoint to this `file`")
	flags.StringVar(&f.receipt, "receipt-file", "", "write proof of the check, whatever its outcome, to this `file`")
}

// write writes each output that was asked for, and reports whether all could be.
func (f *evidenceFlags) write(a *app, result *report.Gate, sourceFile string) bool {
	var failures []error
	if f.github {
		failures = append(failures, a.github(func(out io.Writer) { render.GateAnnotations(out, result) }, func(out io.Writer) { render.GateSummary(out, result) }))
	}
	failures = append(failures,
		writeFile(f.receipt, "RECEIPT", func(out io.Writer) error {
			return render.Receipt(out, result, gate.Origin(context.Background()), wire.Version())
		}),
		writeFile(f.html, "HTML", func(out io.Writer) error {
			return render.PageHTML(out, cmp.Or(result.Config, result.Servers[0].Target), result.Page())
		}),
		writeFile(f.badge, "BADGE", func(out io.Writer) error { return render.Badge(out, result) }),
		writeFile(f.junit, "JUNIT", func(out io.Writer) error { return render.GateJUnit(out, result, f.failOnWarn) }),
		writeFile(f.sarif, "SARIF", func(out io.Writer) error { return render.SARIF(out, result, sourceFile, wire.Version()) }))
	ok := true
	for _, err := range failures {
		if err != nil {
			a.err.Error(finding.From(err))
			ok = false
		}
	}
	return ok
}

// github prints annotations, on stderr if stdout is JSON, and appends to the job summary.
func (a *app) github(annotations, summary func(io.Writer)) error {
	if a.json {
		annotations(a.err.Out)
	} else {
		annotations(a.out.Out)
	}
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		a.err.Notice("GITHUB_STEP_SUMMARY is not set, so there is no job summary")
		return nil
	}
	var text bytes.Buffer
	summary(&text)
	file, err := openToAppend(path)
	if err == nil {
		defer file.Close()
		_, err = file.Write(text.Bytes())
	}
	return document.Format("SUMMARY").WriteError(path, err)
}
