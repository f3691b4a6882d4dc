package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/render"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/wire"
)

type testFlags struct {
	targetFlags
	paths               []string
	junit, bundle, html string
	shard               shardFlag
	watch, github       bool
}

func (a *app) testCommand() *cobra.Command {
	f := new(testFlags)
	command := &cobra.Command{
		Use:   "test [PATH...] [TARGET]",
		Short: "Run suites against a server",
		Long: `Run suite files, or the *.suite.json, *.suite.yaml and *.suite.yml under folders (by default the current one).
A suite may name its own server; TARGET overrides it.

` + targetHelp,
		Example: `  mcprove test weather.suite.json -- node server.js
  mcprove test tests/ --url http://localhost:3000/mcp --junit reports/junit.xml
  mcprove test --run '^create' --watch`,
		RunE: func(command *cobra.Command, args []string) error {
			paths, server := split(command, args)
			f.paths = paths
			if len(paths) == 0 {
				f.paths = []string{"."}
			}
			options, err := f.resolve(a, server)
			if options.Jobs == 1 {
				// One request at a time has no work for a second thread, and waking one for each reply takes a core from the server.
				runtime.GOMAXPROCS(1)
			}
			switch {
			case err != nil:
				return err
			case options.Jobs > 1 && options.ResetCommand != "":
				return usage("--reset-cmd would reset the state under the suites that --jobs runs beside it").Try("drop one of the two")
			case f.watch && a.json:
				return usage("--watch never ends, and --json is one document").Try("drop one of the two")
			case f.watch:
				return a.watch(command.Context(), f, options)
			}
			return a.test(command.Context(), f, options)
		},
	}
	flags, o := command.Flags(), &f.options
	o.Jobs = 1
	flags.Var(regexpFlag{&o.Select}, "run", "run only the cases whose id or name matches, and those whose captures they need")
	flags.StringSliceVar(&o.Tags, "tag", nil, "run only the cases with this `tag`; repeatable")
	flags.BoolVar(&o.FailFast, "fail-fast", false, "stop at the first failure")
	flags.VarP(countFlag{&o.Jobs, 1}, "jobs", "j", "how many suites run side by side, each with its own server")
	flags.Var(&f.shard, "shard", "run one part of the suites, for a CI job matrix")
	flags.BoolVar(&f.watch, "watch", false, "run again whenever a suite or the server's files change")
	flags.BoolVarP(&o.Update, "update", "u", false, "write the snapshots that are missing or differ")
	flags.BoolVar(&o.AllowWrites, "allow-writes", false, "also run the cases marked needsConsent")
	flags.BoolVar(&o.RequireApproval, "require-approval", false, "refuse a suite that is not as it was approved")
	flags.BoolVar(&o.Determinism, "determinism", false, "run twice, and fail if the replies differ")
	flags.StringVar(&o.ResetCommand, "reset-cmd", "", resetUsage)
	flags.BoolVar(&a.json, "json", false, "print the report as JSON")
	flags.StringVar(&f.junit, "junit", "", "also write JUnit XML to this `file`")
	flags.StringVar(&f.html, "html", "", htmlUsage)
	flags.BoolVar(&f.github, "github-summary", false, githubUsage)
	flags.StringVar(&f.bundle, "repair-bundle", "", "write what a diagnosis needs to this `file`, if a case does not pass")
	f.session.register(command)
	flags.BoolVar(&o.UpstreamFaults, "upstream-faults", false, "with --session, rerun each case that called out while its API fails in five ways")
	f.register(command)
	return command
}

// testView follows a run on the console.
type testView struct {
	*render.Suites
	mu          sync.Mutex
	done, total int
	current     string
}

// follow makes a view the observer of a run. Under --json it shows only errors and progress.
func (a *app) follow(options *run.Options) *testView {
	view := &testView{Suites: &render.Suites{Terminal: a.out, Errors: a.err, StderrLines: options.StderrLines}}
	options.Observer = view
	if a.json {
		view.Terminal = render.Terminal{Out: io.Discard}
	}
	return view
}

func (v *testView) Progress(done, total int, caseID string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.done, v.total, v.current = done, total, caseID
}

func (v *testView) status() string {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.total == 0 {
		return "starting"
	}
	return fmt.Sprintf("%d/%d done, running %s", v.done, v.total, v.current)
}

func (a *app) test(ctx context.Context, f *testFlags, options run.Options) error {
	files, err := suite.Find(f.paths)
	if err != nil {
		return err
	}
	for _, file := range files {
		if _, err := os.Stat(file); err != nil && filepath.Ext(file) == "" && options.Target.IsZero() && file != files[0] {
			return strayArgument(file)
		}
	}
	if err := keepInputs(append(f.inputs(options), files...), f.junit, f.bundle, f.html, f.trace, f.session.record); err != nil {
		return err
	}
	single := len(f.paths) == 1 && slices.Equal(files, f.paths)
	if total := len(files); f.shard.count > 0 {
		if files = suite.Shard(files, f.shard.index, f.shard.count); len(files) == 0 {
			return finding.New("NO_CASES_RAN", "shard %d/%d is empty, so nothing is proven", f.shard.index, f.shard.count).
				Try("use no more shards than there are suites, which is %d", total)
		}
	}
	view := a.follow(&options)
	f.session.config.Partial = options.Select != nil || len(options.Tags) > 0 || f.shard.count > 0 || options.FailFast
	var result *report.Run
	options.KeepMessages = f.html != ""
	done := a.progress(view.status)
	err = f.do(options, func(options run.Options) (err error) {
		result, err = run.Files(ctx, files, options)
		return err
	})
	done()
	if result == nil {
		// A report left over from an earlier run must not stand for this one.
		failure := &report.Run{Status: report.Failed, Findings: []*finding.Finding{finding.From(err)}}
		_, _, _ = f.writeJUnit(failure), f.writeHTML(failure), f.tellGitHub(a, failure)
		return err
	}
	view.RunDone(result)
	for _, err := range []error{err, f.writeJUnit(result), f.writeHTML(result), f.writeBundle(a, result), f.tellGitHub(a, result)} {
		if err != nil {
			result.Status, result.Findings = report.Failed, append(result.Findings, finding.From(err))
			a.err.Error(finding.From(err))
		}
	}
	if a.json && single {
		_ = render.SuiteJSON(a.out.Out, result)
	} else if a.json {
		_ = render.RunJSON(a.out.Out, result)
	}
	return verdict(result.Status == report.Passed)
}

func verdict(passed bool) error {
	if passed {
		return nil
	}
	return errReported
}

func (f *testFlags) writeJUnit(result *report.Run) error {
	return writeFile(f.junit, "JUNIT", func(out io.Writer) error { return render.JUnit(out, result) })
}

func (f *testFlags) writeHTML(result *report.Run) error {
	return writeFile(f.html, "HTML", func(out io.Writer) error { return render.PageHTML(out, strings.Join(f.paths, " "), result.Page()) })
}

func (f *testFlags) tellGitHub(a *app, result *report.Run) error {
	if !f.github {
		return nil
	}
	return a.github(func(out io.Writer) { render.RunAnnotations(out, result) }, func(out io.Writer) { render.RunSummary(out, result) })
}

func (f *testFlags) writeBundle(a *app, result *report.Run) error {
	if f.bundle == "" {
		return nil
	}
	bundle := result.Bundle("mcprove " + wire.Version())
	if bundle == nil {
		a.err.Notice("no case failed, so %s was not written", f.bundle)
		return nil
	}
	return writeFile(f.bundle, "REPAIR_BUNDLE", func(out io.Writer) error { return render.JSON(out, bundle) })
}
