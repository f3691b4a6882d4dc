package report

import (
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

// Listing is what a server offers, with each item as the server wrote it.
type Listing struct {
	Server            Server             `json:"server"`
	Capabilities      document.Node      `json:"capabilities"`
	Instructions      string             `json:"instructions,omitzero"`
	Tools             []document.Node    `json:"tools"`
	Resources         []document.Node    `json:"resources"`
	ResourceTemplates []document.Node    `json:"resourceTemplates"`
	Prompts           []document.Node    `json:"prompts"`
	Findings          []*finding.Finding `json:"findings"`
}

// Call is the outcome of one call: a result, a JSON-RPC error, or only findings.
type Call struct {
	Server        Server
	Tool          string
	Status        Status
	Result, Error document.Node
	Duration      time.Duration
	Findings      []*finding.Finding
	Stderr        []string
	Upstream      *Upstream
}

// Counts says how much of each kind is listed.
func (l *Listing) Counts() string {
	return finding.Count(len(l.Tools), "tool") + ", " + finding.Count(len(l.Resources)+len(l.ResourceTemplates), "resource") + ", " + finding.Count(len(l.Prompts), "prompt")
}
