package cli

import (
	"cmp"
	"context"
	"os"
	"runtime"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mcprove/mcprove/internal/dashboard"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/proc"
)

func (a *app) dashboardCommand() *cobra.Command {
	var port int
	command := &cobra.Command{
		Use:         "dashboard",
		Short:       "Run, explore and generate in a browser",
		Long:        "Serve the current folder on this machine alone, and print the link. Anyone with the link can start programs as you.",
		Example:     "  mcprove dashboard\n  mcprove dashboard --port 0",
		Annotations: map[string]string{serves: "yes"},
		Args:        cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if port < 0 || port > 65535 {
				return finding.New("DASHBOARD_BAD_PORT", "%d is not a port", port).Try("pass one up to 65535, or 0 for any")
			}
			server, err := dashboard.Listen(port, a.redactor)
			if err != nil {
				return err
			}
			a.out.Line(server.Link())
			if term.IsTerminal(int(os.Stdout.Fd())) {
				opener := cmp.Or(map[string]string{"darwin": "open", "windows": "explorer"}[runtime.GOOS], "xdg-open")
				// The link has been printed, so a failure does not matter, and the browser outlives us.
				go proc.Run(context.WithoutCancel(command.Context()), proc.Command{Name: opener, Args: []string{server.Link()}}) //nolint:errcheck // as said
			}
			return server.Serve(command.Context())
		},
	}
	command.Flags().IntVar(&port, "port", 7357, "the `port`, or 0 for any")
	return command
}
