// Package cli is the command line: it parses arguments, calls a job, renders its data and picks the exit status.
package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/proc"
	"github.com/mcprove/mcprove/internal/redact"
	"github.com/mcprove/mcprove/internal/render"
	"github.com/mcprove/mcprove/internal/wire"
)

// app is what every command has.
type app struct {
	*console
	redactor *redact.Redactor
	// json is set when stdout is to be one JSON document.
	json bool
}

// errReported ends a command that has failed and has already said why.
var errReported = errors.New("failed")

// Main runs the program and returns its exit status.
func Main() int {
	proc.AdoptOrphans()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	// Dying of a closed stdout would leave the server running.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	a := &app{console: newConsole(), redactor: redact.New(os.Environ())}
	status := a.execute(ctx)
	if err := a.close(); err != nil {
		a.err.Error(finding.From(err))
		return max(status, 1)
	}
	return status
}

func (a *app) execute(ctx context.Context) int {
	command, err := a.root().ExecuteContextC(ctx)
	status, chosen := errors.AsType[exitStatus](err)
	switch {
	case chosen:
		return int(status)
	case ctx.Err() != nil && command.Annotations[serves] == "":
		if err != nil && !errors.Is(err, errReported) {
			a.fail(finding.New("RUN_ABORTED", "interrupted").Try("run it again"))
		}
		return 130
	case ctx.Err() != nil:
		return 130
	case err == nil:
		return 0
	case !errors.Is(err, errReported):
		f, ok := errors.AsType[*finding.Finding](err)
		if !ok { // only cobra returns anything else
			f = usage("%s", finding.OneLine(err.Error()))
		}
		if f.Code == "CLI_USAGE" && f.Hint == "" {
			f.Try("see %s --help", command.CommandPath())
		}
		a.fail(f)
	}
	return 1
}

// serves marks a command that runs until it is interrupted.
const serves = "serves"

func usage(format string, args ...any) *finding.Finding {
	return finding.New("CLI_USAGE", format, args...)
}

// fail reports why a command could not do its job.
func (a *app) fail(f *finding.Finding) {
	a.redactor.Finding(f)
	if a.json || wantsJSON(os.Args[1:]) {
		_ = render.JSON(a.out.Out, render.ErrorJSON{Error: f}) // stderr gets it too
	}
	a.err.Error(f)
}

// wantsJSON looks for the flag by itself, since a usage error may come before it is parsed.
func wantsJSON(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	line := " " + strings.Join(args, " ") + " "
	return slices.ContainsFunc([]string{" --json ", " -o json ", " -ojson ", " --output json ", " --output=json "}, func(flag string) bool { return strings.Contains(line, flag) })
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:           "mcprove",
		Short:         "Prove that an MCP server works",
		Version:       wire.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Example: `  mcprove check -- node server.js
  mcprove generate --out weather.suite.yaml -- node server.js
  mcprove list -- node server.js
  mcprove call get_weather '{"city":"Seoul"}' -- node server.js
  mcprove test weather.suite.yaml -- node server.js`,
	}
	root.SetOut(a.out.Out)
	root.SetErr(a.err.Out)
	root.SetVersionTemplate("mcprove {{.Version}}\n")
	root.Flags().BoolP("version", "V", false, "print the version")
	root.SetFlagErrorFunc(flagError)
	root.AddCommand(a.testCommand(), a.listCommand(), a.callCommand(), a.checkCommand(), a.explainCommand(), a.initCommand(), a.doctorCommand(),
		a.lockCommand(), a.trendsCommand(), a.generateCommand(), a.approveCommand(), a.fuzzCommand(), a.mockCommand(), a.repairCommand(), a.agentCommand(), a.dashboardCommand())
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Args = cobra.ArbitraryArgs
	completion.RunE = func(*cobra.Command, []string) error {
		return usage("completion takes a shell").Try("use one of: bash, fish, powershell, zsh")
	}
	completion.Example = "  mcprove completion bash"
	for _, shell := range completion.Commands() {
		shell.Example = "  " + shell.CommandPath()
	}
	return root
}

func flagError(command *cobra.Command, err error) error {
	f := usage("%v", err)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		if near := finding.Nearest(unknown.GetSpecifiedName(), names); near != "" {
			f.Try("did you mean --%s?", near)
		} else {
			f.Try("see %s --help; the server's own flags go after --", command.CommandPath())
		}
	}
	return f
}
