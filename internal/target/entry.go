package target

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/wire"
)

// entryReader reads one server from a host's config, in the dialect of any of the hosts.
type entryReader struct {
	document.Reader
	lookup    func(string) (string, bool)
	workspace string
	// literal is set for the hosts that expand nothing.
	literal bool
}

var hostVariable = regexp.MustCompile(`\$\{([^}]+)\}`)

func (r *entryReader) expand(n document.Node) string {
	if n.Kind() == document.Number || n.Kind() == document.Bool {
		return n.String()
	} else if r.literal {
		return r.String(n)
	}
	return hostVariable.ReplaceAllStringFunc(r.String(n), func(reference string) string {
		home, _ := os.UserHomeDir()
		name, fallback, hasFallback := strings.Cut(reference[2:len(reference)-1], ":-")
		builtIn := map[string]string{
			"userHome": home, "workspaceFolder": r.workspace, "workspaceFolderBasename": filepath.Base(r.workspace),
			"pathSeparator": string(filepath.Separator), "/": string(filepath.Separator),
		}
		if value, ok := builtIn[name]; ok {
			return value
		}
		// An input is what VS Code would prompt for. A variable of the same name gives it here.
		name = strings.TrimPrefix(strings.TrimPrefix(name, "env:"), "input:")
		value, set := r.lookup(name)
		if !set && !hasFallback {
			r.Report(n, "VARIABLE_UNSET", "%s has no value", reference).Try("pass it with --env %s=…", name)
		}
		if !set {
			return fallback
		}
		return value
	})
}

func (r *entryReader) strings(n document.Node) map[string]string {
	values := map[string]string{}
	for name, value := range n.Members() {
		if value.Kind() != document.Null {
			values[name.Text()] = r.expand(value)
		}
	}
	return values
}

// variable returns the value of the variable that a node names.
func (r *entryReader) variable(n document.Node) string {
	value, set := r.lookup(r.String(n))
	if !set {
		r.Report(n, "VARIABLE_UNSET", "the variable %s is not set", n.Text()).Try("set it, or pass it with --env")
	}
	return value
}

func readEntry(name, path string, entry document.Node, lookup func(string) (string, bool)) (Target, error) {
	r := entryReader{lookup: lookup, literal: filepath.Ext(path) == ".toml" || filepath.Base(path) == "claude_desktop_config.json"}
	r.workspace, _ = os.Getwd()
	home, _ := os.UserHomeDir()
	folder, _ := filepath.Abs(filepath.Dir(path))
	if base := filepath.Base(folder); (base == ".vscode" || base == ".cursor" || base == ".codex") && filepath.Dir(folder) != home {
		r.workspace = filepath.Dir(folder)
	} else if filepath.Base(path) == ".mcp.json" {
		r.workspace = folder
	}
	inWorkspace := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(r.workspace, path)
	}

	t := Target{Name: name, ConfigFile: path, Command: r.expand(entry.Get("command")), URL: r.expand(entry.Get("url"))}
	for _, arg := range r.List(entry.Get("args")) {
		t.Args = append(t.Args, r.expand(arg))
	}
	t.Env, t.Cwd = r.strings(entry.Get("env")), inWorkspace(r.expand(entry.Get("cwd")))
	if seconds, ok := entry.Get("startup_timeout_sec").Float(); ok {
		t.StartupTimeout = time.Duration(seconds * float64(time.Second))
	}
	if t.URL != "" {
		t.Headers = r.strings(cmp.Or(entry.Get("headers"), entry.Get("http_headers")))
		for header, variable := range entry.Get("env_http_headers").Members() {
			t.Headers[header.Text()] = r.variable(variable)
		}
		if variable := entry.Get("bearer_token_env_var"); variable.Exists() {
			t.Headers["Authorization"] = "Bearer " + r.variable(variable)
		}
	}
	switch kind := entry.Get("type"); {
	case kind.Is("sse"):
		t.Transport = wire.SSE
	case kind.Is("ws"):
		r.Report(kind, "INVALID_VALUE", "WebSocket is not an MCP transport that mcprove speaks").Try("use the server's HTTP URL")
	case t.IsZero():
		r.Report(entry, "MISSING_REQUIRED_FIELD", "the server %q has neither a command nor a url", name).Try("add one of them")
	}
	envFile := r.expand(entry.Get("envFile"))
	err := r.Err(hostFormat, path)
	if err == nil && envFile != "" {
		t.FileEnv, err = ReadEnvFiles([]string{inWorkspace(envFile)})
	}
	return t, err
}
