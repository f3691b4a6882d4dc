package target

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

const hostFormat document.Format = "SERVERS_FILE"

// hostFile is a place where a host keeps servers.
type hostFile struct {
	path string
	// project, if set, picks the servers that Claude Code keeps for that folder.
	project string
	// shared is set for a file that comes with a project, and so perhaps from someone else.
	shared bool
}

// hostFiles lists the places to look, nearest first: the project's files, then the user's.
func hostFiles() []hostFile {
	cwd, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	config, _ := os.UserConfigDir()
	claude := claudeFile()
	root := ""
	var project []hostFile
	for dir := cwd; ; dir = filepath.Dir(dir) {
		for _, name := range []string{".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".codex/config.toml"} {
			if name == ".mcp.json" || root == "" && dir != home {
				project = append(project, hostFile{path: filepath.Join(dir, name), shared: true})
			}
		}
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil && root == "" {
			root = dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	packaged, _ := filepath.Glob(filepath.Join(os.Getenv("LOCALAPPDATA"), "Packages", "Claude_*", "LocalCache", "Roaming", "Claude", "claude_desktop_config.json"))
	files := append([]hostFile{{path: claude, project: filepath.ToSlash(cmp.Or(root, cwd))}}, project...)
	for _, path := range slices.Concat([]string{claude}, packaged, []string{
		filepath.Join(config, "Claude", "claude_desktop_config.json"),
		filepath.Join(home, ".cursor", "mcp.json"),
		filepath.Join(config, "Code", "User", "mcp.json"),
		filepath.Join(home, ".copilot", "mcp-config.json"),
		codexFile(),
	}) {
		files = append(files, hostFile{path: path})
	}
	return slices.DeleteFunc(files, func(f hostFile) bool { return !isFile(f.path) })
}

// servers returns the file's entries by name.
func (f hostFile) servers() (document.Node, error) {
	if strings.EqualFold(filepath.Ext(f.path), ".toml") {
		text, err := hostFormat.ReadText(f.path)
		if err != nil {
			return document.Node{}, err
		}
		var config struct {
			Servers map[string]any `toml:"mcp_servers"`
		}
		if err := toml.Unmarshal(text, &config); err != nil {
			problem := hostFormat.Problem("TOML_INVALID", "%s is not valid TOML: %v", f.path, err).Try("mend the file")
			if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
				line, column := syntax.Position()
				problem.Try("mend line %d, at column %d", line, column)
			}
			return document.Node{}, problem
		}
		return document.FromAny(config.Servers), nil
	}
	root, err := hostFormat.LoadCommented(f.path)
	if f.project != "" {
		root = root.At("projects", f.project)
	}
	return cmp.Or(root.Get("mcpServers"), root.Get("servers"), root.At("mcp", "servers")), err
}

// FromHost finds a server by name in the given config file or, with none, in those of the known hosts.
func FromHost(name, path string, lookup func(string) (string, bool)) (Target, error) {
	files := hostFiles()
	if path != "" {
		absolute, _ := filepath.Abs(path)
		files = append(slices.DeleteFunc(files, func(f hostFile) bool { return f.path != absolute || f.project == "" }), hostFile{path: path})
	}
	var names, searched []string
	for _, file := range files {
		servers, err := file.servers()
		// A broken file that mentions the name may hold the very entry meant, so no later one stands in for it.
		if text, _ := hostFormat.ReadText(file.path); err != nil && (path != "" || strings.Contains(string(text), name)) {
			return Target{}, err
		}
		if entry := servers.Get(name); entry.Exists() {
			return readEntry(name, file.path, entry, lookup)
		}
		names = append(names, servers.Keys()...)
		if !slices.Contains(searched, file.path) {
			searched = append(searched, file.path)
		}
	}
	slices.Sort(names)
	f := finding.New("SERVER_NOT_FOUND", "no server is named %q", name).Because("these files were searched: %s", finding.List(searched))
	if len(names) == 0 {
		return Target{}, f.Try("name the host's config file with --servers-file, or give the server's command after --")
	}
	return Target{}, f.Try("%s", finding.Choose(name, slices.Compact(names)))
}
