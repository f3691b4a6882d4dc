package cli

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/render"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/wire"
)

func strayArgument(arg string) error {
	return usage("%q is not an argument that this command takes", arg).Try("put -- before the server's command, or --url before its URL")
}

func (a *app) listCommand() *cobra.Command {
	f := new(targetFlags)
	command := &cobra.Command{
		Use:   "list TARGET",
		Short: "Show a server's tools, resources and prompts",
		Long:  "Show a server's tools, resources and prompts. No tool is called.\n\n" + targetHelp,
		Example: `  mcprove list -- node server.js
  mcprove list --server github --json`,
		RunE: func(command *cobra.Command, args []string) error {
			own, server := split(command, args)
			if len(own) > 0 {
				return strayArgument(own[0])
			}
			options, err := f.require(a, server)
			if err != nil {
				return err
			}
			var listing *report.Listing
			done := a.progress(func() string { return "waiting for the server" })
			err = f.do(options, func(options run.Options) (err error) {
				listing, err = run.List(command.Context(), options)
				return err
			})
			done()
			if err != nil {
				return err
			} else if a.json {
				_ = render.JSON(a.out.Out, listing)
			} else {
				a.out.Listing(listing)
			}
			return verdict(!finding.AnyFails(listing.Findings))
		},
	}
	command.Flags().BoolVar(&a.json, "json", false, "print the whole definitions as JSON")
	f.register(command)
	return command
}

// jsonArgument reads an argument that is a JSON object, or @FILE for a JSON or YAML file.
func jsonArgument(name, text string) (n document.Node, err error) {
	const format document.Format = "INPUT"
	if path, isFile := strings.CutPrefix(text, "@"); isFile {
		n, err = format.Load(path)
	} else {
		n, err = format.ParseJSON(name, []byte(text))
		if err != nil && !strings.HasPrefix(strings.TrimSpace(text), "{") {
			finding.From(err).Try(`write a JSON object, as in '{"city":"Seoul"}'`)
		}
	}
	if err == nil && n.Kind() != document.Object {
		err = usage("%s must be a JSON object, not %s", name, n.Kind().Article()).Try(`write it as in '{"city":"Seoul"}'`)
	}
	return n, err
}

func (a *app) callCommand() *cobra.Command {
	f, answersText := new(targetFlags), ""
	command := &cobra.Command{
		Use:   "call TOOL [JSON] TARGET",
		Short: "Call one tool",
		Long: `Call one tool and print its result. JSON is its input, or @FILE for a JSON or YAML file.
The exit status is 1 if the result is an error or breaks the protocol or the tool's outputSchema.

` + targetHelp,
		Example: `  mcprove call get_weather '{"city":"Seoul"}' -- node server.js
  mcprove call delete_note @input.yaml --answers '{"elicitation":{"action":"accept"}}' --url http://localhost:3000/mcp`,
		RunE: func(command *cobra.Command, args []string) (err error) {
			own, server := split(command, args)
			var input, answers document.Node
			switch {
			case len(own) == 0:
				return usage("no tool is named").Try("see which there are with mcprove list")
			case len(own) > 2:
				return strayArgument(own[2])
			case len(own) == 2:
				input, err = jsonArgument("the input", own[1])
			}
			if answersText != "" && err == nil {
				answers, err = jsonArgument("--answers", answersText)
			}
			if err != nil {
				return err
			}
			options, err := f.require(a, server)
			if err != nil {
				return err
			}
			var latest atomic.Pointer[wire.Progress]
			done := a.progress(func() string {
				if p := latest.Load(); p != nil {
					return strings.TrimSpace(fmt.Sprintf("%s: %v of %v %s", own[0], p.Done, p.Total, p.Message))
				}
				return "waiting for " + own[0]
			})
			var call *report.Call
			err = f.do(options, func(options run.Options) (err error) {
				call, err = run.Call(command.Context(), own[0], input, answers, options, func(p wire.Progress) { latest.Store(&p) })
				return err
			})
			done()
			if err != nil {
				return err
			} else if a.json {
				_ = render.CallJSON(a.out.Out, call)
			} else {
				a.out.CallResult(call)
				a.err.CallVerdict(call)
				if call.Upstream != nil {
					a.err.Notice("%s", call.Upstream)
				}
			}
			return verdict(call.Status == report.Passed)
		},
	}
	command.Flags().StringVar(&answersText, "answers", "", "replies to the server's requests, as a case's answers in `JSON`, or @FILE")
	command.Flags().BoolVar(&a.json, "json", false, "print the whole result as JSON")
	f.session.register(command)
	f.register(command)
	return command
}
