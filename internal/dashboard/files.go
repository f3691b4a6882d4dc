package dashboard

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/gate"
	"github.com/mcprove/mcprove/internal/mock"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/suite"
)

// inside returns an error unless each path, with its links followed, is in the folder. It need not exist.
func inside(paths ...string) error {
	root, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range paths {
		if _, err := root.Stat(filepath.Clean(path)); path != "" && (!filepath.IsLocal(path) || slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "..") || err != nil && !os.IsNotExist(err)) {
			return refusal("%s is outside the dashboard's folder", path).Try("name a file inside it, or use the command line")
		}
	}
	return nil
}

// loadSuite reads a suite whose files are all in the folder.
func loadSuite(path string, context suite.Context) (*suite.Suite, error) {
	if err := inside(path, path+".snap"); err != nil {
		return nil, err
	}
	s, err := suite.Load(path, context)
	if err != nil {
		return nil, err
	}
	return s, inside(s.Server.Mock)
}

// checkConfig returns why a config cannot be used, if it is broken or names a file outside the folder.
func checkConfig(path string) (servers int, err error) {
	if err := inside(path); err != nil {
		return 0, err
	}
	entries, err := gate.LoadConfig(path, os.LookupEnv)
	for i := 0; err == nil && i < len(entries); i++ {
		suites, _ := suite.Find(entries[i].SuitePaths) // the check reports what is missing
		err = inside(append(suites, entries[i].SidecarFile, entries[i].LockFile)...)
	}
	return len(entries), err
}

// file is a line of the home page. It is ready if it names its own server.
type file struct {
	Path, Kind, About, Approval string
	Ready                       bool
	Last                        *record
	Problems                    []report.Problem
}

func kindOf(name string) string {
	switch stem := strings.TrimSuffix(name, filepath.Ext(name)); {
	case suite.IsSuiteName(name):
		return "test"
	case slices.Contains(gate.ConfigNames, name):
		return "check"
	case slices.Contains([]string{".json", ".yaml", ".yml"}, filepath.Ext(name)) && (stem == "mock" || strings.HasSuffix(stem, ".mock")):
		return "mock"
	}
	return ""
}

func (s *Server) describe(path, kind string) file {
	f, err := file{Path: path, Kind: kind, Ready: true}, inside(path)
	switch {
	case err != nil:
	case kind == "test":
		var loaded *suite.Suite
		if loaded, err = loadSuite(path, suite.Context{Overridden: true}); err == nil {
			f.About = s.redactor.Excerpt(loaded.Name) + " · " + finding.Count(len(loaded.Cases), "case")
			f.Approval, f.Ready = loaded.ApprovalState(loaded.Fingerprint()), loaded.Root.Get("server").Exists()
		}
	case kind == "check":
		var servers int
		servers, err = checkConfig(path)
		f.About = finding.Count(servers, "server")
	default:
		_, err = mock.Load(path)
	}
	if err != nil {
		f.Problems = report.Problems(s.redactor.Finding(finding.From(err)))
	}
	return f
}

func (s *Server) home(*http.Request) (any, error) {
	type section struct {
		Title string
		Files []file
	}
	runs, err := s.history.runs("")
	found := map[string][]file{}
	_ = filepath.WalkDir(".", func(path string, entry fs.DirEntry, unreadable error) error {
		if unreadable != nil || entry.IsDir() && path != "." && suite.Unsearched(entry.Name()) {
			return fs.SkipDir
		} else if kind := kindOf(entry.Name()); kind != "" && !entry.IsDir() {
			f := s.describe(path, kind)
			if at := slices.IndexFunc(runs, func(r *record) bool { return r.Path == path && r.Kind == kind }); at >= 0 {
				f.Last = runs[at]
			}
			found[kind] = append(found[kind], f)
		}
		return nil
	})
	folder, _ := os.Getwd()
	return struct {
		Folder   string
		Sections []section
		Empty    bool
	}{filepath.Base(folder), []section{{"Suites", found["test"]}, {"Configs", found["check"]}, {"Mocks", found["mock"]}}, len(found) == 0}, err
}
