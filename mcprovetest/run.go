// Package mcprovetest runs mcprove's suites and mocks from go test. It uses the engine of the mcprove
// command, and prints its failure messages.
package mcprovetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/redact"
	"github.com/mcprove/mcprove/internal/render"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/target"
	"github.com/mcprove/mcprove/internal/upstream"
	"github.com/mcprove/mcprove/internal/wire"
)

// Server says what to test, and how. With no Command, URL or Handler, each suite's own server is tested.
type Server struct {
	// Command is a program and its arguments. It is spoken to on stdio or, with a URL, there.
	Command []string
	URL     string
	// Handler is served on a loopback port for the run. URL may then be the path to use, such as /mcp.
	Handler http.Handler

	// Env adds variables, for the command and for ${NAME} in suites.
	Env     map[string]string
	Headers map[string]string
	// Protocol, if set, is the only revision accepted.
	Protocol string

	// AllowWrites also runs the cases marked needsConsent, and Update writes the snapshots that are missing or differ.
	AllowWrites, Update bool

	// Session is a recording that answers the server's calls to other APIs. Passthrough lists the HOST:PORT to let through,
	// and AllowUnsealed accepts a machine where a client could get past the proxy.
	Session       string
	Passthrough   []string
	AllowUnsealed bool
}

func (s Server) run(ctx context.Context, files []string, options run.Options) (*report.Run, error) {
	options.Settings = target.Settings{Env: s.Env, Headers: s.Headers, Protocol: wire.Revision(s.Protocol)}
	if s.Protocol != "" && !options.Settings.Protocol.Known() {
		return nil, finding.New("CLI_USAGE", "%q is not a protocol revision", s.Protocol).Try("%s", finding.Choose(s.Protocol, wire.Revisions))
	}
	t := target.Target{URL: s.URL}
	if len(s.Command) > 0 {
		t.Command, t.Args = s.Command[0], s.Command[1:]
	}
	if s.Handler != nil {
		server := httptest.NewServer(s.Handler)
		defer server.Close()
		t.URL = server.URL + s.URL
	}
	if !t.IsZero() {
		options.Target = t.With(options.Settings)
	}
	options.AllowWrites, options.Update, options.StderrLines = s.AllowWrites, s.Update, 20
	options.Redactor = redact.New(os.Environ())
	if s.Session != "" {
		var err error
		options.Session, err = upstream.Open(upstream.Config{File: s.Session, Passthrough: s.Passthrough, AllowUnsealed: s.AllowUnsealed, Redactor: options.Redactor})
		if err != nil {
			return nil, err
		}
	}
	return run.Files(ctx, files, options)
}

// Run runs a suite file, or the suites under a folder, with each case as a subtest. In a folder, each suite is a
// subtest too. A case that -run leaves out is not run, unless it captures something.
func Run(t *testing.T, path string, server Server) {
	t.Helper()
	files, err := suite.Find([]string{path})
	if err != nil {
		t.Fatal("\n" + render.ErrorText(finding.From(err)))
	}
	if len(files) == 1 && files[0] == path {
		runSuite(t, path, server)
		return
	}
	for _, file := range files {
		t.Run(strings.TrimLeft(strings.TrimPrefix(file, filepath.Clean(path)), `/\`), func(t *testing.T) { runSuite(t, file, server) })
	}
}

func runSuite(t *testing.T, file string, server Server) {
	t.Helper()
	told := map[*report.Case]bool{}
	result, err := server.run(t.Context(), []string{file}, run.Options{Around: func(c *report.Case, runCase func()) {
		t.Run(c.ID, func(t *testing.T) {
			runCase()
			told[c] = true
			switch c.Status {
			case report.Passed:
				fmt.Fprint(t.Output(), render.Text(c.Findings...))
			case report.Skipped, report.NotRun: // whatever kept it from running fails by itself
				t.Skip(cmp.Or(c.Reason, "the server did not start"))
			default:
				fmt.Fprint(t.Output(), render.Text(c.Findings...))
				t.Fail()
			}
		})
	}})
	if err != nil {
		t.Fatal("\n" + render.ErrorText(finding.From(err)))
	}
	if result.Status != report.Passed {
		for c := range told {
			c.Findings = nil
		}
		render.Terminal{Out: t.Output()}.Failures(result)
		t.Fail()
	}
}

// Verify is Run for code that has no *testing.T. It returns nil if all passed, and else an error whose text is
// the report of what did not.
func Verify(ctx context.Context, path string, server Server) error {
	files, err := suite.Find([]string{path})
	var result *report.Run
	if err == nil {
		result, err = server.run(ctx, files, run.Options{})
	}
	if err != nil {
		return describe(err)
	} else if result.Status == report.Passed {
		return nil
	}
	var text strings.Builder
	render.Terminal{Out: &text}.Failures(result)
	return errors.New(text.String())
}

func describe(err error) error { return errors.New(render.ErrorText(finding.From(err))) }
