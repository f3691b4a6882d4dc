package cli

import (
	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/capture"
	"github.com/mcprove/mcprove/internal/mock"
	"github.com/mcprove/mcprove/internal/render"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/suite"
)

func (a *app) captureCommand() *cobra.Command {
	f := new(targetFlags)
	var out, suiteFile string
	var force bool
	command := &cobra.Command{
		Use:   "capture --out FILE [--suite SUITE] TARGET",
		Short: "Write a mock definition from a real server",
		Long: `Write a definition with a server's catalog and, given a suite, the replies to its calls, with secrets masked.
The suite is then run against the mock, to prove that it passes there.

` + targetHelp,
		Example: "  mcprove mock capture --out weather.mock.yaml --suite weather.suite.yaml -- node server.js",
		RunE: func(command *cobra.Command, args []string) error {
			own, server := split(command, args)
			if len(own) > 0 {
				return strayArgument(own[0])
			} else if out == "" {
				return usage("--out is required")
			} else if err := mock.Format.CheckOutput(out, force); err != nil {
				return err
			}
			resolve := f.require
			if suiteFile != "" {
				resolve = f.resolve
			}
			options, err := resolve(a, server)
			var s *suite.Suite
			if err == nil && suiteFile != "" {
				s, err = suite.Load(suiteFile, suite.Context{Settings: options.Settings, Overridden: !options.Target.IsZero()})
			}
			if err != nil {
				return err
			}
			var result *capture.Result
			done := a.progress(func() string { return "capturing" })
			err = f.do(options, func(options run.Options) (err error) {
				result, err = capture.Capture(command.Context(), out, s, options)
				return err
			})
			done()
			if err != nil {
				return err
			} else if a.json {
				_ = render.CaptureJSON(a.out.Out, out, result)
			} else {
				a.out.Capture(out, result)
			}
			return verdict(result.Passed())
		},
	}
	flags := command.Flags()
	flags.StringVar(&out, "out", "", "the JSON or YAML `file` to write")
	flags.StringVar(&suiteFile, "suite", "", "the suite `file` whose calls are recorded; it may name the server")
	flags.BoolVar(&force, "force", false, "replace the file if it exists")
	flags.BoolVar(&f.options.AllowWrites, "allow-writes", false, "also run the cases marked needsConsent")
	flags.BoolVar(&a.json, "json", false, "print the outcome as JSON")
	f.session.register(command)
	f.register(command)
	return command
}
