package cli

import (
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/target"
	"github.com/mcprove/mcprove/internal/wire"
)

const targetHelp = `TARGET is one of:
  -- COMMAND [ARG...]        a server on stdio, started with no shell
  --command X [--arg V]...   the same
  --url URL                  a server over HTTP; with a command too, that is started first
  --server NAME              an entry in the config of Claude Code, Claude Desktop, Cursor, VS Code or Codex`

// targetFlags are the flags that name a server and say how to talk to it. They mean the same in every command.
type targetFlags struct {
	command, url, server, serversFile, protocol string
	args, env, headers                          []string
	settings                                    target.Settings
	options                                     run.Options
	trace                                       string
	session                                     sessionFlags
}

func (f *targetFlags) register(command *cobra.Command) {
	flags, s := command.Flags(), &f.settings
	flags.SortFlags = false
	f.options.StderrLines = 20
	if flags.Lookup("timeout") == nil {
		flags.VarP(durationFlag{&f.options.Timeout}, "timeout", "t", "how long a request may take, as 30s or in milliseconds (default 10s)")
	}
	flags.Var(countFlag{&f.options.StderrLines, 0}, "stderr-lines", "how many lines of the server's stderr to show after a failure")
	flags.StringVar(&f.trace, "trace", "", "write every message, with secrets masked, to this `file`")
	flags.StringVar(&f.command, "command", "", "the server's `program`")
	flags.StringArrayVar(&f.args, "arg", nil, "an `argument` for --command; repeatable")
	flags.StringVar(&f.url, "url", "", "the server's `URL`")
	flags.StringVar(&f.server, "server", "", "the `name` of a server in a host's config")
	flags.StringVar(&f.serversFile, "servers-file", "", "the config `file` to find --server in")
	flags.StringArrayVar(&f.env, "env", nil, "a variable for the server, as `NAME=value`; repeatable")
	flags.StringArrayVar(&s.EnvFiles, "env-file", nil, "a `file` of NAME=value lines; repeatable")
	flags.StringVar(&s.Cwd, "cwd", "", "the `folder` to start the server in")
	flags.BoolVar(&s.CleanEnv, "clean-env", false, "pass on only HOME, LOGNAME, PATH, SHELL, TERM and USER")
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "an HTTP `header`, as 'Name: value'; repeatable")
	flags.StringVar(&s.Transport, "transport", "", "stdio, http or sse, instead of finding out the `kind`")
	flags.StringVar(&f.protocol, "protocol", "", "the only `revision` to accept, such as "+string(wire.R4))
	flags.StringVar(&s.OAuth.ClientID, "oauth-client-id", "", "the OAuth client's `id`")
	flags.StringVar(&s.OAuth.ClientSecretEnv, "oauth-client-secret-env", "", "the `variable` that holds its secret")
	flags.StringVar(&s.OAuth.RefreshTokenEnv, "oauth-refresh-token-env", "", "the `variable` that holds a refresh token")
	flags.StringVar(&s.OAuth.Scope, "oauth-scope", "", "the `scopes` to ask for, separated by spaces")
	flags.Var(durationFlag{&s.StartupTimeout}, "startup-timeout", "how long the server may take to start and answer (default 10s)")
	flags.Var(sizeFlag{&f.options.MaxMessage}, "max-message-size", "the largest message to read (default 64MiB)")
	complete(command, "protocol", wire.Revisions...)
	complete(command, "transport", transports...)
}

var transports = []string{wire.Stdio, wire.HTTP, wire.SSE}

// split separates a command's own arguments from the server's command after --.
func split(command *cobra.Command, args []string) (own, server []string) {
	if at := command.ArgsLenAtDash(); at >= 0 {
		return args[:at], args[at:]
	}
	return args, nil
}

func (f *targetFlags) readSettings(a *app) (target.Settings, error) {
	s := f.settings
	s.Protocol, s.Env, s.Headers = wire.Revision(f.protocol), map[string]string{}, map[string]string{}
	for _, entry := range f.env {
		name, value, ok := strings.Cut(entry, "=")
		if !ok || name == "" {
			return s, usage("--env takes NAME=value").Try("write it as in --env LOG_LEVEL=debug")
		}
		s.Env[name] = value
	}
	for _, entry := range f.headers {
		name, value, _ := strings.Cut(entry, ":")
		if name, value = strings.TrimSpace(name), strings.TrimSpace(value); name == "" || value == "" {
			return s, usage("--header takes a name and a value").Try("write it as in -H 'X-Api-Key: value', and check that any variable in it is set")
		}
		s.Headers[http.CanonicalHeaderKey(name)] = value
	}
	if s.Protocol != "" && !s.Protocol.Known() {
		return s, usage("%q is not a protocol revision", s.Protocol).Try("use one of: %s", strings.Join(wire.Revisions, ", "))
	}
	if s.Transport != "" && !slices.Contains(transports, s.Transport) {
		return s, usage("%q is not a transport", s.Transport).Try("%s", finding.Choose(s.Transport, transports))
	}
	var err error
	s.FileEnv, err = target.ReadEnvFiles(s.EnvFiles)
	s.Teach(a.redactor)
	return s, err
}

// resolve returns the options for the engine. Their target is zero if the command line names no server.
func (f *targetFlags) resolve(a *app, server []string) (run.Options, error) {
	options := f.options
	options.Redactor = a.redactor
	var err error
	if options.Settings, err = f.readSettings(a); err != nil {
		return options, err
	}
	t := target.Target{Command: f.command, Args: f.args, URL: f.url}
	switch {
	case server != nil && (f.command != "" || f.args != nil):
		return options, usage("the server's command is given twice").Try("use either -- or --command and --arg")
	case server != nil && (len(server) == 0 || server[0] == ""):
		return options, usage("no command follows --").Try("write the server's command, as in -- node server.js")
	case f.args != nil && f.command == "":
		return options, usage("--arg needs --command")
	case f.server != "" && (server != nil || !t.IsZero()):
		return options, usage("--server cannot be combined with a command or a URL")
	case f.serversFile != "" && f.server == "":
		return options, usage("--servers-file needs --server to pick an entry")
	case server != nil:
		t.Command, t.Args = server[0], server[1:]
	case f.server != "":
		t, err = target.FromHost(f.server, f.serversFile, options.Settings.Lookup)
	}
	if !t.IsZero() {
		options.Target = t.With(options.Settings)
		options.Target.Teach(a.redactor)
	}
	return options, err
}

// require is resolve for a command that has nowhere else to find a server.
func (f *targetFlags) require(a *app, server []string) (run.Options, error) {
	options, err := f.resolve(a, server)
	if err == nil && options.Target.IsZero() {
		err = usage("no server is given").Try("add its command after --, as in -- node server.js, or --url URL, or --server NAME")
	}
	return options, err
}
