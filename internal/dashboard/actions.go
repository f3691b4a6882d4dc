package dashboard

import (
	"cmp"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/check"
	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/gate"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/repair"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/wire"
)

// request is what a form asks to be run. Only picks cases, as --run does.
type request struct {
	Kind, Path, Target, Session, Only string
	Writes                            bool
	// Typed is the key of the target as it was typed, for as long as the dashboard runs.
	Typed string
}

func readRequest(r *http.Request) request {
	field := func(name string) string { return strings.TrimSpace(r.FormValue(name)) }
	return request{Kind: field("kind"), Path: field("path"), Target: field("target"), Session: field("session"), Writes: field("writes") != ""}
}

func noServer() error { return refusal("no server is given").Try("type its command or its URL") }

func (s *Server) startRun(r request) (string, error) {
	options, flags, err := s.options(&r)
	if err != nil {
		return "", err
	} else if r.Kind == "check" {
		return s.startCheck(r, options, flags)
	}
	r.Kind, r.Path = "test", filepath.Clean(r.Path)
	words := []string{"mcprove", "test", r.Path}
	if r.Only != "" {
		options.Select, err = regexp.Compile(r.Only)
		words = append(words, "--run", r.Only)
	}
	files, problem := suite.Find([]string{r.Path})
	err = cmp.Or(err, problem)
	suites := make([]*suite.Suite, len(files))
	for i := 0; err == nil && i < len(files); i++ {
		suites[i], err = loadSuite(files[i], suite.Context{Settings: options.Settings, Overridden: !options.Target.IsZero()})
	}
	if err != nil {
		return "", err
	}
	return s.start(r, r.Path, append(words, flags...), func(j *job) (*report.Page, error) {
		options.Observer = j
		result, err := run.Suites(j.ctx, suites, options)
		if err != nil {
			return nil, err
		} else if bundle := result.Bundle("mcprove " + wire.Version()); bundle != nil {
			j.bundle = document.Encode(bundle)
		}
		return result.Page(), nil
	}), nil
}

func (s *Server) startCheck(r request, options run.Options, flags []string) (string, error) {
	words, named := []string{"mcprove", "check"}, !options.Target.IsZero()
	if named {
		r.Path = ""
	} else if r.Path == "" {
		return "", noServer()
	} else if _, err := checkConfig(r.Path); err != nil {
		return "", err
	} else {
		words = append(words, "--config", r.Path)
	}
	return s.start(r, cmp.Or(r.Path, "Check of "+r.Target), append(words, flags...), func(j *job) (_ *report.Page, err error) {
		fleet := gate.Options{Common: check.Options{Options: options, OnStep: func(text string) { j.setStep(s.redactor.Text(text)) }}, Jobs: 8}
		var result *report.Gate
		if named {
			result, err = gate.Servers(j.ctx, []*gate.Entry{{Options: check.Options{Options: options}}}, fleet)
		} else {
			result, err = gate.Config(j.ctx, r.Path, fleet)
		}
		if err != nil {
			return nil, err
		}
		return result.Page(), nil
	}), nil
}

func (s *Server) again(r *http.Request) (string, error) {
	old, err := s.history.run(r.PathValue("id"))
	if err != nil {
		return "", err
	}
	old.Only = ""
	if r.FormValue("failed") == "" {
		return s.startRun(old.request)
	}
	rows, err := s.history.rows(old.ID, "failed", "", 0, -1)
	if err != nil {
		return "", err
	}
	var ids []string
	for _, row := range rows {
		ids = append(ids, regexp.QuoteMeta(row.ID))
	}
	old.Only = "^(" + strings.Join(ids, "|") + ")$"
	return s.startRun(old.request)
}

func (s *Server) startRepair(r *http.Request) (string, error) {
	name := r.FormValue("provider")
	stored, err := s.history.query("SELECT title, bundle, CAST(record AS TEXT) ->> 'Command' FROM runs WHERE id = ? AND length(bundle) > 0", r.PathValue("id"))
	if err != nil || stored == nil || !slices.Contains(provider.Names, name) {
		return "", cmp.Or(err, error(refusal("there is nothing to diagnose, or no such provider").Try("start from a run with a failed case")))
	}
	words := []string{"mcprove", "repair", "bundle.json", "--provider", name}
	return s.start(request{Kind: "repair"}, "Diagnosis of "+stored[0][0], words, func(j *job) (*report.Page, error) {
		j.mu.Lock()
		j.record.Command = strings.Replace(stored[0][2], "mcprove test", "mcprove test --repair-bundle bundle.json", 1) + "; " + j.record.Command
		j.mu.Unlock()
		confirm := func(text string) bool {
			choice, _ := j.ask(question{Title: "This is all that goes to " + name + ".", Text: text, Choices: []string{"Send it", "Do not send it"}})
			j.setStep("asking " + name)
			return choice == "Send it"
		}
		diagnosis, err := repair.Diagnose(j.ctx, document.Of([]byte(stored[0][1])), repair.Options{Provider: provider.Provider{Name: name, Redactor: s.redactor, Confirm: confirm}, MaxCases: repair.DefaultCases})
		if err != nil {
			return nil, err
		}
		return diagnosis.Page(), nil
	}), nil
}
