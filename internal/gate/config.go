// Package gate checks the servers of a config in CI, sets such a gate up, and verifies that it is one.
package gate

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcprove/mcprove/internal/check"
	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/schema"
	"github.com/mcprove/mcprove/internal/target"
)

const configFormat document.Format = "CONFIG"

// ConfigNames are the files that stand for the config when none is named, in order.
var ConfigNames = []string{"mcprove.config.json", "mcprove.config.yaml", "mcprove.config.yml", "mcp-probe.config.json"}

// FindConfig returns the config in a folder, or "".
func FindConfig(dir string) string {
	for _, name := range ConfigNames {
		if exists(filepath.Join(dir, name)) {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Entry is one server to check. Its files have not been read yet.
type Entry struct {
	check.Options
	// Written is the target as the user wrote it, if it is mcp-probe's kind, which Resolve turns into Target.
	Written    string
	ServerArgs []string
	// Dir is the config's folder, and "" for a server named on the command line.
	Dir        string
	Identities map[string]target.Settings
	// ProbeTools is set if calls were asked for by name, which also looks for mcp-probe's default sidecar.
	ProbeTools            bool
	SidecarFile, LockFile string
	SuitePaths            []string
	// Problem is what is wrong with the entry itself.
	Problem error
}

// LoadConfig reads a config. A problem within a server's entry is that entry's, and no error.
func LoadConfig(path string, lookup func(string) (string, bool)) ([]*Entry, error) {
	root, err := configFormat.Load(path)
	if err != nil {
		return nil, err
	}
	shared := target.Reader{Reader: new(document.Reader), Dir: filepath.Dir(path), Lookup: lookup}
	shared.Fields(root, "a config", 1, "servers", "$schema", "timeoutMs")
	timeout, servers := readTimeout(shared.Reader, root.Get("timeoutMs")), shared.List(root.Get("servers"))
	if root.Get("servers").Kind() == document.Array && len(servers) == 0 {
		shared.Report(root.Get("servers"), "INVALID_VALUE", "the config has no servers").Try("add at least one")
	}
	broken := shared.Problems() > 0
	var entries []*Entry
	for i, n := range servers {
		r := shared
		if !broken {
			r.Reader = new(document.Reader)
		}
		entry := readEntry(r, n)
		entry.Name, entry.Timeout, entry.Problem = cmp.Or(entry.Name, document.ItemPath("servers", i)), cmp.Or(entry.Timeout, timeout), r.Err(configFormat, path)
		entries = append(entries, entry)
	}
	return entries, shared.Err(configFormat, path)
}

// readTimeout takes a fraction too, as mcp-probe does.
func readTimeout(r *document.Reader, n document.Node) time.Duration {
	if ms, ok := n.Float(); ok && ms >= 1 && ms < 1<<31 {
		return time.Duration(ms * float64(time.Millisecond))
	}
	return r.Timeout(n)
}

func readEntry(r target.Reader, n document.Node) *Entry {
	e, before := &Entry{Dir: r.Dir}, r.Problems()
	if !r.Fields(n, "a server", 1, "name", "target", "serverArgs", "timeoutMs", "transport", "headers", "stderr", "expectedTools", "allowedTools",
		"forbiddenTools", "probeTools", "toolsFile", "command", "args", "env", "cwd", "url", "oauth", "startupTimeoutMs", "identities", "suites", "lock", "hosts", "ignore") {
		return e
	}
	e.Name, e.Written, e.Timeout = r.Text(n.Get("name")), r.Text(n.Get("target")), readTimeout(r.Reader, n.Get("timeoutMs"))
	for _, arg := range r.List(n.Get("serverArgs")) {
		e.ServerArgs = append(e.ServerArgs, r.String(arg))
	}
	e.Target, e.Identities = r.Server(n), r.Identities(n.Get("identities"))
	switch {
	case e.Written != "" && cmp.Or(n.Get("command"), n.Get("url")).Exists():
		r.Report(n.Get("target"), "INVALID_VALUE", "target goes with neither command nor url").Try("keep one way of naming the server")
	case e.Written != "" && n.Get("cwd").Exists():
		e.Target.Cwd = r.Resolve(r.Expand(n.Get("cwd")))
	case !n.Get("target").Exists() && r.Problems() == before:
		r.Check(n, e.Target)
	}
	e.Expected, e.Allowed, e.Forbidden = r.Texts(n.Get("expectedTools")), r.Texts(n.Get("allowedTools")), r.Texts(n.Get("forbiddenTools"))
	if stderr := n.Get("stderr"); r.Fields(stderr, "stderr", 0, "allow", "fatal") {
		e.StderrAllow, e.StderrFatal = readPatterns(r.Reader, stderr.Get("allow")), readPatterns(r.Reader, stderr.Get("fatal"))
	}
	file := func(n document.Node) string {
		if r.Text(n) == "" {
			return ""
		}
		return r.Resolve(n.Text())
	}
	e.SidecarFile, e.LockFile, e.ProbeTools = file(n.Get("toolsFile")), file(n.Get("lock")), r.Bool(n.Get("probeTools"))
	for _, path := range n.Get("suites").List() {
		e.SuitePaths = append(e.SuitePaths, file(path))
	}
	e.NoCalls = n.Get("probeTools").Exists() && !e.ProbeTools && e.SidecarFile == "" && e.SuitePaths == nil
	for _, host := range r.List(n.Get("hosts")) {
		e.Hosts = append(e.Hosts, r.OneOf(host, "a host", check.Hosts...))
	}
	for _, waiver := range r.List(n.Get("ignore")) {
		if r.Fields(waiver, "a waiver", 2, "code", "reason", "tool") {
			code := r.Text(waiver.Get("code"))
			e.Waivers = append(e.Waivers, report.Waiver{Code: code, Tool: r.Text(waiver.Get("tool")), Reason: r.Text(waiver.Get("reason"))})
			if code != "" && !slices.Contains(check.Codes(), code) {
				r.Report(waiver.Get("code"), "INVALID_VALUE", "%q is not the code of a check", code).Hint = finding.Choose(code, check.Codes())
			}
		}
	}
	return e
}

func readPatterns(r *document.Reader, list document.Node) (patterns []*schema.Pattern) {
	for _, n := range r.List(list) {
		pattern, err := schema.CompilePattern(r.String(n), true)
		if err != nil {
			r.Report(n, "INVALID_VALUE", "%v", err).Try("write a JavaScript regular expression")
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}
