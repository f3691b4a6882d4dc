package cli

import (
	"regexp"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/gate"
	"github.com/mcprove/mcprove/internal/render"
	"github.com/mcprove/mcprove/internal/report"
)

// setupFlags are those that init and doctor share.
func setupFlags(command *cobra.Command, s *gate.Setup) {
	flags := command.Flags()
	flags.StringVar(&s.Entry.Written, "target", "", "the `server`, as mcp-probe takes it: a URL, a file, a program or @scope/name")
	flags.StringVar(&s.ConfigFile, "config-file", "", "the config `file` (default: the one that is here, or mcprove.config.json)")
	flags.StringVarP(&s.ConfigFile, "config", "c", "", "the same `file`, as check names it")
	flags.StringVar(&s.WorkflowFile, "workflow-file", "", "the workflow `file` to write (default .github/workflows/mcprove.yml)")
	flags.StringVar(&s.InstallCommand, "install-cmd", "", "the `command` that installs mcprove in the workflow")
}

func (a *app) initCommand() *cobra.Command {
	f, s := new(targetFlags), gate.Setup{}
	command := &cobra.Command{
		Use:   "init TARGET",
		Short: "Write a CI gate's config, sidecar and workflow",
		Long:  "Write a config for mcprove check, a sidecar of sample calls and, on request, a workflow. No tool is called.\n\n" + targetHelp,
		Example: `  mcprove init --discover --github-actions -- node server.js
  mcprove init --target https://example.com/mcp --header-env MCP_TOKEN`,
		RunE: func(command *cobra.Command, args []string) (err error) {
			own, server := split(command, args)
			if len(own) == 1 && s.Entry.Written == "" {
				s.Entry.Written, own = own[0], nil
			}
			resolve := f.require
			if s.Entry.Written != "" {
				resolve = f.resolve
			}
			s.Options, err = resolve(a, server)
			switch {
			case len(own) > 0:
				return strayArgument(own[0])
			case err != nil:
				return err
			case s.Entry.Written != "" && !s.Target.IsZero():
				return usage("the server is given twice")
			case !regexp.MustCompile(`^([A-Za-z_]\w*)?$`).MatchString(s.HeaderEnv):
				return usage("--header-env takes the name of a variable")
			}
			s.Entry.Target = s.Target
			if s.Entry.Written != "" {
				s.Entry.Target = s.Target.With(s.Settings)
				a.redactor.Setting("the URL", s.Entry.Written)
			}
			result, err := gate.Init(command.Context(), s)
			if err != nil {
				return err
			} else if a.json {
				_ = render.JSON(a.out.Out, result)
			} else {
				a.out.Setup(result)
			}
			for _, failure := range result.Findings {
				a.err.Error(failure)
			}
			return verdict(!finding.AnyFails(result.Findings))
		},
	}
	setupFlags(command, &s)
	flags := command.Flags()
	flags.StringVar(&s.Entry.Name, "name", "", "the server's `name` in the config")
	flags.StringVar(&s.SidecarFile, "sidecar-file", "", "the sidecar `file` (default mcprove.tools.json)")
	flags.StringVar(&s.HeaderEnv, "header-env", "", "the `variable` that holds a bearer token")
	flags.BoolVar(&s.Discover, "discover", false, "list the tools, and write a sample for each read-only one")
	flags.BoolVar(&s.LockTools, "lock-tools", false, "discover, and allow no other tools than those")
	flags.BoolVar(&s.Workflow, "github-actions", false, "also write a workflow")
	flags.BoolVar(&s.Force, "force", false, "replace the files that exist")
	flags.BoolVar(&a.json, "json", false, "print the outcome as JSON")
	f.register(command)
	return command
}

func (a *app) doctorCommand() *cobra.Command {
	var s gate.Setup
	var fix, failOnWarn bool
	var output string
	command := &cobra.Command{
		Use:     "doctor",
		Short:   "Verify that the CI gate is one",
		Long:    "Check the config, its sidecars and their coverage, and that a workflow really runs the gate and fails with it. No server is contacted.",
		Example: "  mcprove doctor --fail-on-warn\n  mcprove doctor --fix --target ./server.js",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := a.format(output); err != nil {
				return err
			}
			s.Redactor = a.redactor
			a.redactor.Setting("the URL", s.Entry.Written)
			items := gate.Doctor(s, fix)
			if a.json {
				_ = render.DoctorJSON(a.out.Out, items)
			} else {
				a.out.Doctor(items)
			}
			return verdict(report.GradeOfItems(items).Passes(failOnWarn))
		},
	}
	setupFlags(command, &s)
	flags := command.Flags()
	flags.StringVar(&s.SidecarFile, "tools-file", "", "the sidecar `file` of a config that --fix writes")
	flags.BoolVar(&fix, "fix", false, "write a missing config, missing sidecars and a missing workflow")
	flags.BoolVar(&s.Force, "force", false, "with --fix, replace a workflow that is no gate")
	flags.BoolVar(&failOnWarn, "fail-on-warn", false, "exit 1 on a warning too")
	flags.BoolVar(&a.json, "json", false, "print the report as JSON")
	flags.StringVarP(&output, "output", "o", "terminal", "the `format`: terminal or json")
	complete(command, "output", "terminal", "json")
	return command
}
