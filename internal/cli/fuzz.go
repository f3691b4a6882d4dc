package cli

import (
	"fmt"
	"math"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/fuzz"
	"github.com/mcprove/mcprove/internal/render"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/suite"
)

func (a *app) fuzzCommand() *cobra.Command {
	f, o := new(targetFlags), fuzz.Options{Runs: 500}
	var force bool
	command := &cobra.Command{
		Use:   "fuzz TARGET",
		Short: "Search for inputs that break a server",
		Long: `Call each tool with every edge of its schema, then with random valid and invalid inputs. A crash, a hang, an internal
error, a leak or a malformed result is a failure, and is shrunk to a small input. Only read-only tools are called, unless you agree.

` + targetHelp,
		Example: "  mcprove fuzz -- node server.js\n  mcprove fuzz --tool search --time 5m --out regressions.suite.yaml -- node server.js",
		RunE: func(command *cobra.Command, args []string) (err error) {
			own, server := split(command, args)
			if len(own) > 0 {
				return strayArgument(own[0])
			} else if !(o.Rate >= 0) {
				return usage("--rate cannot be negative")
			} else if o.File != "" {
				if err := suite.Format.CheckOutput(o.File, force); err != nil {
					return err
				}
			}
			if o.Options, err = f.require(a, server); err != nil {
				return err
			} else if !command.Flags().Changed("rate") {
				o.Rate = fuzz.DefaultRate(o.Target)
			}
			if o.Time > 0 && !command.Flags().Changed("runs") {
				o.Runs = math.MaxInt
			}
			if asker := a.asker(command.Context()); asker != nil {
				o.Consent = asker.consent
			}
			runtime.GOMAXPROCS(1) // as for a serial test
			step, done := a.steps()
			o.Step = func(tool string, calls int) { step(fmt.Sprintf("%s, call %d", tool, calls)) }
			var result *report.Fuzzed
			err = f.do(o.Options, func(options run.Options) (err error) {
				o.Options = options
				result, err = fuzz.Fuzz(command.Context(), o)
				return err
			})
			done()
			if err != nil {
				return err
			} else if a.json {
				_ = render.JSON(a.out.Out, result)
			} else {
				a.out.Fuzzed(result)
			}
			return verdict(result.Status == report.Passed)
		},
	}
	flags := command.Flags()
	flags.Var(countFlag{&o.Runs, 1}, "runs", "the most calls for each tool; no limit under --time")
	flags.Var(durationFlag{&o.Time}, "time", "how long to search, shared among the tools")
	flags.Uint64Var(&o.Seed, "seed", 1, "the `number` that decides the random inputs")
	flags.StringArrayVar(&o.Tools, "tool", nil, "search only this `tool`; repeatable")
	flags.Float64Var(&o.Rate, "rate", 0, "the most `calls` a second, or 0 for no limit (default: 5 for a remote URL, else 0)")
	flags.BoolVar(&f.options.AllowWrites, "allow-writes", false, writeUsage)
	flags.StringVar(&f.options.ResetCommand, "reset-cmd", "", resetUsage)
	flags.StringVar(&o.File, "out", "", "save a regression case for each failure in this suite `file`")
	flags.BoolVar(&force, "force", false, "replace that file if it exists")
	flags.BoolVar(&a.json, "json", false, "print the report as JSON")
	f.register(command)
	return command
}
