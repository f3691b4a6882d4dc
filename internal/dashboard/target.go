package dashboard

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/mcprove/mcprove/internal/redact"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/target"
	"github.com/mcprove/mcprove/internal/upstream"
)

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// readTarget reads variables, and then a command, or a URL with its headers. The target is zero if there is neither.
func readTarget(words []string) (t target.Target, settings target.Settings, err error) {
	settings.Env = map[string]string{}
	for ; len(words) > 0 && assignment.MatchString(words[0]); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		settings.Env[name] = value
	}
	if len(words) == 0 {
		return t, settings, nil
	} else if !strings.Contains(words[0], "://") {
		return target.Target{Command: words[0], Args: words[1:], Settings: settings}, settings, nil
	}
	settings.Headers = map[string]string{}
	for pair := range slices.Chunk(words[1:], 2) {
		name, value, isHeader := strings.Cut(pair[len(pair)-1], ":")
		if pair[0] != "-H" && pair[0] != "--header" || !isHeader {
			return t, settings, refusal("only headers can follow a URL").Try("write each as -H 'Name: value'")
		}
		settings.Headers[http.CanonicalHeaderKey(name)] = strings.TrimSpace(value)
	}
	return target.Target{URL: words[0], Settings: settings}, settings, nil
}

// options reads a request's target and session, and masks the former in the request. It also returns their flags.
func (s *Server) options(r *request) (options run.Options, flags []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	typed, unset := cmp.Or(s.typed[r.Typed], r.Target), ""
	words, err := shell.Fields(typed, func(name string) string {
		if os.Getenv(name) == "" && (strings.Contains(typed, "$"+name) || strings.Contains(typed, "${"+name+"}")) {
			unset = name
		}
		return os.Getenv(name)
	})
	if err != nil {
		return options, nil, refusal("the server is not one command or URL: %v", err).Try("quote what has spaces or signs in it")
	} else if unset != "" {
		return options, nil, refusal("%s is not set in the dashboard's environment", unset).Try("start the dashboard with it set, or type its value")
	} else if strings.Contains(typed, redact.Mask) {
		return options, nil, refusal("the server's secret was not kept").Try("type the server again")
	} else if err := inside(r.Path, r.Session); err != nil {
		return options, nil, err
	}
	options = run.Options{Redactor: s.redactor, StderrLines: 20, AllowWrites: r.Writes, KeepMessages: true}
	if options.Target, options.Settings, err = readTarget(words); err != nil {
		return options, nil, err
	}
	options.Settings.Teach(s.redactor)
	options.Target.Teach(s.redactor)
	r.Target, _ = s.redactor.Command(words...)
	r.Typed = rand.Text()
	s.typed[r.Typed] = typed
	if r.Session != "" {
		options.Session, err = upstream.Open(upstream.Config{File: r.Session, Redactor: s.redactor})
	}
	flags = options.SessionWords()
	if r.Writes {
		flags = append(flags, "--allow-writes")
	}
	if options.Target.IsZero() {
		return options, append(flags, options.Settings.Words()...), err
	}
	return options, append(flags, options.Target.Words()...), err
}
