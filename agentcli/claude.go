package agentcli

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/mcprove/mcprove/internal/document"
)

// Claude is Claude Code's CLI. It is safe for concurrent use.
type Claude struct {
	program
	supported sync.Map
}

// NewClaude returns the CLI. Whether it is installed shows at the first call.
func NewClaude(options Options) *Claude { return &Claude{program: program{options, "claude"}} }

// ephemeral keeps a run from saving a transcript and from starting the user's servers.
var ephemeral = []string{"-p", "--no-session-persistence", "--strict-mcp-config"}

// Usage returns the usage report as it is printed.
func (c *Claude) Usage(ctx context.Context) (string, error) {
	result, err := c.run(ctx, 30*time.Second, "/usage", ephemeral...)
	return result.Stdout, result.check(err)
}

// Update is the outcome of an update. The exit status does not say whether there was one, but the versions do.
type Update struct {
	Result
	Before string `json:"before"`
	After  string `json:"after"`
}

// Update has the CLI update itself. An exit status is no error.
func (c *Claude) Update(ctx context.Context) (u Update, err error) {
	if u.Before, err = c.Version(ctx); err == nil {
		u.Result, err = c.run(ctx, 5*time.Minute, "", "update")
	}
	if err == nil {
		u.After, err = c.Version(ctx)
	}
	return u, err
}

// Description is what is in effect in a folder.
type Description struct {
	Models   []Model         `json:"models"`
	Agents   []Named         `json:"agents"`
	Commands []Named         `json:"commands"`
	Account  json.RawMessage `json:"account,omitzero"`
	// Settings is nil if the CLI is too old to tell them.
	Settings json.RawMessage `json:"settings,omitzero"`
}

// Model is a model that can be chosen, by its Value.
type Model struct {
	Value         string `json:"value"`
	ResolvedModel string `json:"resolvedModel,omitempty"`
	DisplayName   string `json:"displayName"`
	Description   string `json:"description"`
}

// Named is an agent or a command.
type Named struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// Describe asks the CLI about itself, with no model call. It returns nil if the CLI does not answer in time, or is too old.
func (c *Claude) Describe(ctx context.Context) (*Description, error) {
	requests := `{"type":"control_request","request_id":"about","request":{"subtype":"initialize"}}` + "\n" +
		`{"type":"control_request","request_id":"settings","request":{"subtype":"get_settings"}}` + "\n"
	result, err := c.run(ctx, 20*time.Second, requests, append([]string{"--input-format", "stream-json", "--output-format", "stream-json", "--verbose"}, ephemeral...)...)
	answers := map[string]document.Node{}
	for line := range strings.Lines(result.Stdout) {
		if reply := document.Of([]byte(line)).Get("response"); reply.Get("subtype").Is("success") {
			answers[reply.Get("request_id").Text()] = reply.Get("response")
		}
	}
	if errors.Is(err, ErrTimeout) && answers["about"].IsZero() {
		return nil, nil
	} else if answers["about"].IsZero() {
		return nil, result.check(err)
	}
	d := &Description{Settings: json.RawMessage(answers["settings"].Get("effective").Raw())}
	return d, json.Unmarshal(answers["about"].Raw(), d)
}

// Support is whether a model can be used.
type Support string

// Unknown is the answer when the CLI is signed out, limited or out of reach.
const (
	Yes     Support = "yes"
	No      Support = "no"
	Unknown Support = "unknown"
)

// SupportsModel takes the cheapest real turn with a model. Since that costs money, a yes or no is remembered.
func (c *Claude) SupportsModel(ctx context.Context, model string) (Support, error) {
	if known, ok := c.supported.Load(model); ok {
		return known.(Support), nil
	}
	_, err := c.turn(ctx, 45*time.Second, Question{Instructions: "Answer in one word.", Prompt: "Say OK.", Model: model})
	support := Yes
	if failure, ok := errors.AsType[*AskError](err); ok && failure.Kind == BadModel {
		support = No
	} else if ok || errors.Is(err, ErrTimeout) {
		return Unknown, nil
	} else if err != nil {
		return Unknown, err
	}
	c.supported.Store(model, support)
	return support, nil
}
