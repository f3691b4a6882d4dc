package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/upstream"
)

// sessionFlags record or replay the APIs behind a server.
type sessionFlags struct {
	config         upstream.Config
	record, replay string
	command        *cobra.Command
}

func (f *sessionFlags) register(command *cobra.Command) {
	flags := command.Flags()
	f.command = command
	flags.StringVar(&f.record, "record-session", "", "let the server's calls to other APIs out, and save them in this `file`")
	flags.StringVar(&f.replay, "session", "", "answer the server's calls to other APIs from this `file`, with no network")
	flags.StringArrayVar(&f.config.Passthrough, "passthrough", nil, "in a session, let `HOST:PORT` through unrecorded; repeatable")
	flags.StringVar(&f.config.Isolation, "isolation", "", "the `level` to capture calls at: "+strings.Join(upstream.Levels, ", ")+" (default: the best that starts)")
	flags.BoolVar(&f.config.AllowUnsealed, "allow-unsealed", false, "replay even where a client could get past the proxy")
	if flags.Lookup("force") == nil {
		flags.Bool("force", false, "replace the recording if it exists")
	}
	complete(command, "isolation", upstream.Levels...)
}

// within does a job in the session, if there is one, and saves a recording that was not interrupted.
func (f *sessionFlags) within(options run.Options, job func(run.Options) error) (err error) {
	config := f.config
	config.File, config.Record, config.Redactor = cmp.Or(f.record, f.replay), f.record != "", options.Redactor
	switch {
	case f.record != "" && f.replay != "":
		return usage("--session cannot be combined with --record-session")
	case options.UpstreamFaults && f.replay == "":
		return usage("--upstream-faults needs --session")
	case config.File == "" && (config.Isolation != "" || config.Passthrough != nil || config.AllowUnsealed):
		return usage("--isolation, --passthrough and --allow-unsealed need --session or --record-session")
	case config.File == "":
		return job(options)
	}
	config.Force, _ = f.command.Flags().GetBool("force")
	if options.Session, err = upstream.Open(config); err != nil {
		return err
	} else if err = job(options); err != nil || f.command.Context().Err() != nil {
		return err
	}
	return options.Session.Save()
}
