package agentcli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/mcprove/mcprove/internal/document"
)

// Scope is where a server is registered. The empty one is the CLI's default, or for Remove wherever it is.
type Scope string

// Codex has only User.
const (
	Local   Scope = "local"
	Project Scope = "project"
	User    Scope = "user"
)

// Config says how a server is reached. Type is stdio, http or sse, and may be left out.
type Config struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

// Server is a registered MCP server. Its Config is not masked. Of Claude Code's, List gives only Name, Status and Detail.
type Server struct {
	Name string `json:"name"`
	// Status is connected, failed, needs-auth, pending, disabled, rejected, unchecked or unknown, and Detail the CLI's own words.
	Status string `json:"status"`
	Detail string `json:"detail,omitempty"`
	Scope  Scope  `json:"scope,omitempty"`
	Config
}

// Change is what Add or Remove did.
type Change string

// Exists and Absent mean that nothing was changed.
const (
	Added   Change = "added"
	Exists  Change = "exists"
	Removed Change = "removed"
	Absent  Change = "absent"
)

var (
	statuses = map[string]string{
		"Connected": "connected", "Failed to connect": "failed", "Connection error": "failed", "Needs authentication": "needs-auth",
		"Pending approval": "pending", "Disabled": "disabled", "Rejected": "rejected", "Not checked": "unchecked",
	}
	knownRow   = regexp.MustCompile(`^(.+?) - \S (Connected|Failed to connect|Connection error|Needs authentication|Pending approval|Disabled|Rejected|Not checked)(.*)$`)
	unknownRow = regexp.MustCompile(`^(.+: .+) - ()(.*)$`)
)

func statusOf(text string) string {
	for words, status := range statuses {
		if _, rest, _ := strings.Cut(text, " "); strings.HasPrefix(rest, words) {
			return status
		}
	}
	return "unknown"
}

// List returns the servers and their health, for which the CLI starts those that it trusts.
func (c *Claude) List(ctx context.Context) ([]Server, error) {
	result, err := c.run(ctx, time.Minute, "", "mcp", "list")
	if err = result.check(err); err != nil {
		return nil, err
	}
	servers, configured := []Server{}, c.configured()
	rows, _, _ := strings.Cut(result.Stdout, "\nMCP config diagnostics")
	for line := range strings.Lines(rows) {
		line = strings.TrimRight(line, "\r\n")
		row := knownRow.FindStringSubmatch(line)
		if row == nil {
			if row = unknownRow.FindStringSubmatch(line); row == nil {
				continue
			}
		}
		name, _, _ := strings.Cut(row[1], ": ")
		for _, entries := range configured { // a name may hold a colon too
			for known := range entries {
				if len(known) > len(name) && strings.HasPrefix(line, known+": ") {
					name = known
				}
			}
		}
		servers = append(servers, Server{Name: name, Status: cmp.Or(statuses[row[2]], "unknown"), Detail: row[2] + row[3]})
	}
	if len(servers) == 0 && !strings.Contains(result.Stdout, "No MCP servers configured") {
		return nil, &CommandError{result}
	}
	return servers, nil
}

func (p program) getenv(name string) (value string) {
	if p.Env == nil {
		return os.Getenv(name)
	}
	for _, entry := range p.Env {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}

func (p program) home() string { return cmp.Or(p.getenv("HOME"), p.getenv("USERPROFILE")) }

// configured reads the servers from the CLI's files, since what it prints of them has lost where arguments end.
func (c *Claude) configured() map[Scope]map[string]document.Node {
	read := func(path ...string) document.Node {
		n, _ := document.Format("").LoadCommented(filepath.Join(path...)) // the CLI's own output stands in for a broken file
		return n
	}
	user := read(cmp.Or(c.getenv("CLAUDE_CONFIG_DIR"), c.home()), ".claude.json")
	all := map[Scope]map[string]document.Node{User: user.Get("mcpServers").Map(), Project: {}, Local: {}}
	dir, _ := filepath.Abs(c.Dir)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for parent := ""; dir != parent; dir, parent = filepath.Dir(dir), dir {
		for scope, servers := range map[Scope]document.Node{Project: read(dir, ".mcp.json"), Local: user.At("projects", filepath.ToSlash(dir))} {
			for name, entry := range servers.Get("mcpServers").Members() {
				all[scope][name.Text()] = cmp.Or(all[scope][name.Text()], entry)
			}
		}
	}
	return all
}

var field = regexp.MustCompile(`(?m)^  (\w+): (.*?)\r?$`)

// Get returns a server, or nil if there is none of that name.
func (c *Claude) Get(ctx context.Context, name string) (*Server, error) {
	result, err := c.run(ctx, time.Minute, "", "mcp", "get", "--", name)
	if err == nil && strings.Contains(result.Stderr, "No MCP server") {
		return nil, nil
	} else if err = result.check(err); err != nil {
		return nil, err
	}
	fields := map[string]string{}
	for _, match := range field.FindAllStringSubmatch(result.Stdout, -1) {
		fields[match[1]] = match[2]
	}
	scope, _, _ := strings.Cut(strings.ToLower(fields["Scope"]), " ")
	s := &Server{name, statusOf(fields["Status"]), cmp.Or(fields["Issue"], fields["Status"]), Scope(scope), Config{Type: fields["Type"]}}
	if entry := c.configured()[s.Scope][name]; entry.IsZero() || json.Unmarshal(entry.Raw(), &s.Config) != nil {
		s.Command, s.Args, s.URL = fields["Command"], strings.Fields(fields["Args"]), fields["URL"]
	}
	return s, nil
}

// All returns every server as Get does, asking for several side by side.
func (c *Claude) All(ctx context.Context) ([]Server, error) {
	servers, err := c.List(ctx)
	failures, places := make([]error, len(servers)), make(chan struct{}, 4)
	var asking sync.WaitGroup
	for i := range servers {
		places <- struct{}{}
		asking.Go(func() {
			defer func() { <-places }()
			var whole *Server
			if whole, failures[i] = c.Get(ctx, servers[i].Name); whole != nil {
				servers[i] = *whole
			}
		})
	}
	asking.Wait()
	return servers, errors.Join(append(failures, err)...)
}

func scoped(command string, scope Scope, rest ...string) []string {
	args := []string{"mcp", command}
	if scope != "" {
		args = append(args, "--scope="+string(scope))
	}
	return append(append(args, "--"), rest...)
}

// Add registers a server, unless the scope has one of that name. The config goes on stdin, so no process list shows it.
func (c *Claude) Add(ctx context.Context, name string, config Config, scope Scope) (Change, error) {
	if config.URL != "" {
		config.Type = cmp.Or(config.Type, "http")
	}
	config.Type = cmp.Or(config.Type, "stdio")
	result, err := c.run(ctx, 30*time.Second, string(document.Encode(config)), scoped("add-json", scope, name, "-")...)
	return changed(result, err, Added, Exists, "already exists")
}

// Remove takes a server away.
func (c *Claude) Remove(ctx context.Context, name string, scope Scope) (Change, error) {
	result, err := c.run(ctx, 30*time.Second, "", scoped("remove", scope, name)...)
	return changed(result, err, Removed, Absent, "MCP server named", "MCP server found")
}

// changed reads the outcome of a change, which is the other one if the CLI's output has one of the signs.
func changed(result Result, err error, done, other Change, signs ...string) (Change, error) {
	for _, sign := range signs {
		if err == nil && strings.Contains(result.Stdout+result.Stderr, sign) {
			return other, nil
		}
	}
	if err = result.check(err); err != nil {
		return "", err
	}
	return done, nil
}
