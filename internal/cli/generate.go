package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/generate"
	"github.com/mcprove/mcprove/internal/render"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
)

const (
	resetUsage = "a `command` to run before each pass, to restore the server's state"
	writeUsage = "also send made-up inputs to tools that are not marked read-only, which may change or delete real data"
)

func (a *app) generateCommand() *cobra.Command {
	f, o := new(targetFlags), generate.Options{}
	var yes, baseline, noRepair bool
	command := &cobra.Command{
		Use:   "generate --out FILE TARGET",
		Short: "Write a suite from a server's schemas and answers",
		Long: `Write cases for every tool, resource and prompt. A dry run finds inputs that the server accepts, and what fails in it
is reviewed, so that no false failure is saved. Only read-only tools are called, unless you agree.

` + targetHelp,
		Example: `  mcprove generate --out weather.suite.yaml -- node server.js
  mcprove generate --out notes.suite.json --allow-writes --yes --reset-cmd 'rm -f notes.db' -- node server.js
  mcprove generate --out weather.suite.yaml --extend -- node server.js`,
		RunE: func(command *cobra.Command, args []string) (err error) {
			own, server := split(command, args)
			asker, resolve := a.asker(command.Context()), f.require
			o.NoDryRun = o.NoDryRun || baseline
			switch {
			case len(own) > 0:
				return strayArgument(own[0])
			case o.File == "":
				return usage("--out is required")
			case f.session.record != "" && filepath.Clean(f.session.record) == filepath.Clean(o.File):
				return usage("--out and --record-session name the same file")
			case o.Extend && o.Force && f.session.record == "":
				return usage("--extend keeps the file, and --force replaces it").Try("drop one of the two")
			case o.Extend:
				resolve = f.resolve
			default:
				if err := generate.CheckOutput(o.File, o.Force); err != nil {
					return err
				}
			}
			if o.Options, err = resolve(a, server); err != nil {
				return err
			} else if asker == nil && !yes && !o.NoDryRun {
				return finding.New("GENERATE_INTERACTIVE_REQUIRED", "there is no terminal to review the dry run on").Try("pass --yes to take the defaults, or --baseline-only to call no tool")
			} else if !yes && !o.NoDryRun {
				asker.noRepair, o.Consent, o.Reviewer, o.Weigh = noRepair, asker.consent, asker, asker.weigh
			}
			if o.Provider.Name != "" && o.NoDryRun || o.Provider.Name == "" && o.Provider.Model != "" {
				return usage("--model needs --provider, and that needs a dry run")
			} else if o.Provider.Name != "" {
				if err := a.ready(&o.Provider, asker, yes); err != nil {
					return err
				}
			}
			var result *report.Generated
			var done func()
			o.Step, done = a.steps()
			f.session.config.Partial = o.Extend
			err = f.do(o.Options, func(options run.Options) (err error) {
				o.Options = options
				result, err = generate.Generate(command.Context(), o)
				return err
			})
			done()
			if err != nil {
				return err
			} else if a.json {
				return render.JSON(a.out.Out, result)
			}
			a.out.Generated(result)
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.File, "out", "", "the JSON or YAML `file` to write")
	flags.StringVar(&o.ID, "suite-id", "", "the suite's `id` (default: from the file's name)")
	flags.StringVar(&o.Name, "name", "", "the suite's `name` (default: its id)")
	flags.BoolVar(&baseline, "baseline-only", false, "call no tool and ask nothing; the same schemas give the same bytes")
	flags.BoolVar(&o.NoDryRun, "no-dry-run", false, "save the cases without running them")
	flags.BoolVar(&noRepair, "no-repair", false, "do not offer to fix an input in the review")
	flags.BoolVarP(&yes, "yes", "y", false, "take the default for all that failed; this is no consent to writes")
	flags.BoolVar(&f.options.AllowWrites, "allow-writes", false, writeUsage)
	flags.StringVar(&f.options.ResetCommand, "reset-cmd", "", resetUsage)
	registerProvider(command, &o.Provider)
	flags.BoolVar(&o.Extend, "extend", false, "add cases for what is new to the file, and keep the rest of it")
	flags.BoolVar(&o.Force, "force", false, "replace the file if it exists")
	flags.BoolVar(&a.json, "json", false, "print the outcome as JSON")
	f.session.register(command)
	f.register(command)
	return command
}

func (a *app) approveCommand() *cobra.Command {
	f := new(targetFlags)
	var defects []string
	command := &cobra.Command{
		Use:     "approve FILE [TARGET]",
		Short:   "Run a suite and pin its fingerprint",
		Long:    "Run a suite and, if it passes, record its fingerprint and the cases that ran. Nothing else in the file changes.\n\n" + targetHelp,
		Example: "  mcprove approve weather.suite.yaml -- node server.js\n  mcprove approve weather.suite.yaml --defect empty-city",
		RunE: func(command *cobra.Command, args []string) error {
			own, server := split(command, args)
			if len(own) == 0 {
				return usage("no suite is given")
			} else if len(own) > 1 {
				return strayArgument(own[1])
			}
			options, err := f.resolve(a, server)
			if err != nil {
				return err
			}
			view := a.follow(&options)
			var result *report.Approved
			done := a.progress(view.status)
			err = f.do(options, func(options run.Options) (err error) {
				result, err = generate.Approve(command.Context(), own[0], defects, options)
				return err
			})
			done()
			if err != nil {
				return err
			}
			view.RunDone(result.Run)
			if a.json {
				_ = render.ApprovedJSON(a.out.Out, result)
			}
			view.Approved(result)
			return verdict(result.Fingerprint != "")
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&defects, "defect", nil, "the `id` of a case that fails through the server's fault; repeatable")
	flags.BoolVar(&f.options.AllowWrites, "allow-writes", false, "also run the cases marked needsConsent")
	flags.StringVar(&f.options.ResetCommand, "reset-cmd", "", resetUsage)
	flags.BoolVar(&a.json, "json", false, "print the outcome as JSON")
	f.session.register(command)
	f.register(command)
	return command
}
