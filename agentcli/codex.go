package agentcli

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Codex is OpenAI's CLI. It is safe for concurrent use.
type Codex struct{ program }

// NewCodex returns the CLI. Whether it is installed shows at the first call.
func NewCodex(options Options) *Codex { return &Codex{program{options, "codex"}} }

// Status asks whether the user is signed in. Being signed out is no error.
func (c *Codex) Status(ctx context.Context) (Status, error) {
	result, err := c.run(ctx, 20*time.Second, "", "login", "status")
	text := strings.TrimSpace(result.Stdout + result.Stderr)
	if err == nil && strings.Contains(text, "Not logged in") {
		return Status{Text: text}, nil
	}
	err = result.check(err)
	return Status{LoggedIn: err == nil, Text: text}, err
}

// List returns the servers, whole. Codex does not check their health.
func (c *Codex) List(ctx context.Context) ([]Server, error) {
	result, err := c.run(ctx, time.Minute, "", "mcp", "list", "--json")
	var listed []struct {
		Name      string
		Enabled   bool
		Transport struct {
			Config
			Headers map[string]string `json:"http_headers"`
			Bearer  string            `json:"bearer_token_env_var"`
		}
	}
	if err = result.check(err); err != nil {
		return nil, err
	} else if json.Unmarshal([]byte(result.Stdout), &listed) != nil {
		return nil, &CommandError{result}
	}
	servers := []Server{}
	for _, one := range listed {
		status := "disabled"
		if one.Enabled {
			status = "unchecked"
		}
		s := Server{Name: one.Name, Status: status, Scope: User, Config: one.Transport.Config}
		s.Type, s.Headers = strings.TrimPrefix(s.Type, "streamable_"), map[string]string{}
		maps.Copy(s.Headers, one.Transport.Headers)
		if one.Transport.Bearer != "" {
			s.Headers["Authorization"] = "Bearer ${" + one.Transport.Bearer + "}"
		}
		servers = append(servers, s)
	}
	return servers, nil
}

// All is List.
func (c *Codex) All(ctx context.Context) ([]Server, error) { return c.List(ctx) }

// Get returns a server, or nil if there is none of that name.
func (c *Codex) Get(ctx context.Context, name string) (*Server, error) {
	servers, err := c.List(ctx)
	if at := slices.IndexFunc(servers, func(s Server) bool { return s.Name == name }); at >= 0 {
		return &servers[at], nil
	}
	return nil, err
}

var (
	errScope       = errors.New("codex has only the scope user")
	bearerVariable = regexp.MustCompile(`^Bearer \$\{(\w+)\}$`)
)

// Add registers a server, unless there is one of that name. The only header that Codex takes is
// "Authorization: Bearer ${VARIABLE}". It takes variables only as arguments, where a process list shows them.
func (c *Codex) Add(ctx context.Context, name string, config Config, scope Scope) (Change, error) {
	args := []string{"mcp", "add"}
	for _, variable := range slices.Sorted(maps.Keys(config.Env)) {
		args = append(args, "--env="+variable+"="+config.Env[variable])
	}
	bearer := bearerVariable.FindStringSubmatch(config.Headers["Authorization"])
	switch {
	case scope != "" && scope != User:
		return "", errScope
	case strings.HasPrefix(name, "-"):
		return "", errors.New("a name cannot begin with a dash")
	case len(config.Headers) > len(bearer)/2 || config.Type == "sse":
		return "", errors.New(`codex takes neither SSE nor any header but "Authorization: Bearer ${VARIABLE}"`)
	case bearer != nil:
		args = append(args, name, "--url="+config.URL, "--bearer-token-env-var="+bearer[1])
	case config.URL != "":
		args = append(args, name, "--url="+config.URL)
	default:
		args = append(append(args, name, "--", config.Command), config.Args...)
	}
	if old, err := c.Get(ctx, name); err != nil {
		return "", err
	} else if old != nil {
		return Exists, nil
	}
	result, err := c.run(ctx, time.Minute, "", args...)
	return changed(result, err, Added, Exists)
}

// Remove takes a server away.
func (c *Codex) Remove(ctx context.Context, name string, scope Scope) (Change, error) {
	if scope != "" && scope != User {
		return "", errScope
	}
	result, err := c.run(ctx, 30*time.Second, "", "mcp", "remove", "--", name)
	return changed(result, err, Removed, Absent, "No MCP server named")
}
