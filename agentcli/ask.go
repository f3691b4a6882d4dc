package agentcli

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/document"
)

// Question is one for a model that has no tools, no servers, no files and no saved transcript.
type Question struct {
	Instructions, Prompt string
	// Schema describes the answer, an object. For Codex, each object in it must require all its properties and allow no other.
	Schema json.RawMessage
	// Model may be left out.
	Model string
}

// AskError says why a model gave no answer.
type AskError struct {
	Kind    Failure
	Message string
}

func (e *AskError) Error() string { return e.Message }

// Failure is a kind of AskError.
type Failure string

// Exited is any failure of the CLI that is none of the others.
const (
	SignedOut   Failure = "auth"
	BadModel    Failure = "model"
	RateLimited Failure = "rate_limit"
	BadRequest  Failure = "request"
	ServerError Failure = "server"
	BadAnswer   Failure = "schema"
	Exited      Failure = "exit"
)

func classify(status, text string) *AskError {
	for _, sign := range [][2]string{
		{`\b40[13]\b|not logged in|no_credential|missing environment variable|invalid api key`, string(SignedOut)},
		{`\b404\b|model_not_found|model.{0,80}(not (found|exist|supported))`, string(BadModel)},
		{`\b429\b|rate.limit|usage limit`, string(RateLimited)}, {`\b5\d\d\b|overloaded|high demand`, string(ServerError)},
		{`structured_output`, string(BadAnswer)}, {`\b4\d\d\b|invalid_request`, string(BadRequest)},
	} {
		if regexp.MustCompile(`(?i)` + sign[0]).MatchString(cmp.Or(status, text)) {
			return &AskError{Failure(sign[1]), text}
		}
	}
	return &AskError{Exited, text}
}

// isolated returns the program in an empty folder, with only the variables that it needs itself.
func (p program) isolated(keep ...string) (_ program, remove func(), err error) {
	keep = append(keep, strings.Fields(`PATH PATHEXT HOME USER SHELL LANG TMPDIR TEMP TMP XDG_* USERPROFILE APPDATA LOCALAPPDATA SYSTEMROOT COMSPEC
		*_PROXY SSL_CERT_* NODE_EXTRA_CA_CERTS`)...)
	if p.Env == nil {
		p.Env = os.Environ()
	}
	p.Env = slices.DeleteFunc(slices.Clone(p.Env), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return !slices.ContainsFunc(keep, func(pattern string) bool {
			matched, _ := filepath.Match(strings.ToUpper(pattern), name)
			return matched
		})
	})
	p.Dir, err = os.MkdirTemp("", "agentcli-")
	return p, func() { _ = os.RemoveAll(p.Dir) }, err
}

const askTimeout = 3 * time.Minute

// Ask returns the model's answer, which is JSON. Check it against the schema yourself, since neither CLI always does.
func (c *Claude) Ask(ctx context.Context, q Question) (json.RawMessage, error) {
	outcome, err := c.turn(ctx, askTimeout, q)
	if err == nil && outcome.Get("structured_output").IsZero() {
		err = &AskError{BadAnswer, "the model answered in text, and not in JSON"}
	}
	return json.RawMessage(outcome.Get("structured_output").Raw()), err
}

func (c *Claude) turn(ctx context.Context, limit time.Duration, q Question) (document.Node, error) {
	keep := []string{"ANTHROPIC_*", "CLAUDE_*"}
	for switched, more := range map[string][]string{"BEDROCK": {"AWS_*"}, "VERTEX": {"GOOGLE_*", "CLOUD_ML_*", "VERTEX_*"}, "FOUNDRY": {"AZURE_*"}} {
		if c.getenv("CLAUDE_CODE_USE_"+switched) != "" {
			keep = append(keep, more...)
		}
	}
	p, remove, err := c.isolated(keep...)
	if err != nil {
		return document.Node{}, err
	}
	defer remove()
	// Without the first, " @path" in a prompt would send that file.
	p.Env = append(p.Env, "CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_MAX_RETRIES="+cmp.Or(c.getenv("CLAUDE_CODE_MAX_RETRIES"), "2"))
	args := append([]string{"--output-format=json", "--tools=", "--safe-mode", "--disable-slash-commands", "--system-prompt=" + strings.Join(strings.Fields(q.Instructions), " ")}, ephemeral...)
	if q.Schema != nil {
		args = append(args, "--json-schema="+document.Of(q.Schema).String())
	}
	if q.Model != "" {
		args = append(args, "--model="+q.Model)
	}
	result, err := p.run(ctx, limit, q.Prompt, args...)
	events := document.Of([]byte(result.Stdout)).List() // a list only under the user's verbose setting
	at := slices.IndexFunc(events, func(event document.Node) bool { return event.Get("type").Is("result") })
	switch {
	case err != nil:
		return document.Node{}, err
	case at < 0:
		return document.Node{}, &AskError{Exited, (&CommandError{result}).Error()}
	case events[at].Get("is_error").True() || result.ExitCode != 0:
		status := strings.TrimPrefix(events[at].Get("api_error_status").String(), "null")
		return document.Node{}, classify(status, cmp.Or(events[at].Get("result").Text(), events[at].Get("subtype").Text()))
	}
	return events[at], nil
}

var keyVariable = regexp.MustCompile(`\benv_key\s*=\s*["'](\w+)`)

// Ask returns the model's answer, which is JSON. Check it against the schema yourself, since neither CLI always does.
// Codex has no switch for all its tools, so it also runs in its read-only sandbox.
func (c *Codex) Ask(ctx context.Context, q Question) (json.RawMessage, error) {
	keep := []string{"OPENAI_*", "CODEX_*"}
	config, _ := os.ReadFile(filepath.Join(cmp.Or(c.getenv("CODEX_HOME"), filepath.Join(c.home(), ".codex")), "config.toml"))
	for _, match := range keyVariable.FindAllSubmatch(config, -1) {
		keep = append(keep, string(match[1]))
	}
	p, remove, err := c.isolated(keep...)
	if err != nil {
		return nil, err
	}
	defer remove()
	args, err := (&Codex{p}).bareArguments(ctx)
	if err == nil {
		err = os.WriteFile(filepath.Join(p.Dir, "schema.json"), q.Schema, 0o600)
	}
	if err != nil {
		return nil, err
	} else if q.Model != "" {
		args = append(args, "--model="+q.Model)
	}
	result, err := p.run(ctx, askTimeout, q.Instructions+"\n\n"+q.Prompt, append(args, "--output-schema=schema.json", "-")...)
	answer, failure := "", ""
	for line := range strings.Lines(result.Stdout) {
		if event := document.Of([]byte(line)); event.At("item", "type").Is("agent_message") {
			answer = event.At("item", "text").Text()
		} else if event.Get("type").Is("turn.failed") {
			failure = event.At("error", "message").Text()
		}
	}
	switch {
	case err != nil:
		return nil, err
	case result.ExitCode != 0 || failure != "":
		return nil, classify("", cmp.Or(failure, (&CommandError{result}).Error()))
	case !json.Valid([]byte(answer)):
		return nil, &AskError{BadAnswer, "the model answered in text, and not in JSON"}
	}
	return json.RawMessage(answer), nil
}

// bareArguments turn off the user's servers and Codex's own tools. The user's config is still read, for its provider.
func (c *Codex) bareArguments(ctx context.Context) ([]string, error) {
	servers, err := c.List(ctx)
	if err != nil {
		return nil, err
	}
	var off []string
	for _, s := range servers {
		off = append(off, string(document.Quote(s.Name))+"={enabled=false}")
	}
	args := []string{"exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-rules", "--sandbox=read-only"}
	for _, setting := range []string{`approval_policy="never"`, `web_search="disabled"`, "analytics.enabled=false", "notify=[]", "mcp_servers={" + strings.Join(off, ",") + "}"} {
		args = append(args, "-c", setting)
	}
	features, err := c.run(ctx, 20*time.Second, "", "features", "list")
	for _, name := range strings.Fields("shell_tool unified_exec multi_agent goals apps plugins view_image hooks") {
		if slices.Contains(strings.Fields(features.Stdout), name) { // an unknown one would be an error
			args = append(args, "--disable", name)
		}
	}
	return args, features.check(err)
}
