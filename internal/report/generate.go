package report

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/finding"
)

// Reasoned is a tool or a case with the reason for what became of it.
type Reasoned struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Tools says what a job has shown of each tool. One is skipped if it was not called.
type Tools struct {
	Proven   []string   `json:"proven"`
	Unproven []Reasoned `json:"unproven"`
	Skipped  []Reasoned `json:"skipped"`
	// NeedConsent lists those that were not called because they may write.
	NeedConsent []string `json:"needsConsent"`
}

// Generated describes the cases that were written.
type Generated struct {
	File        string `json:"file"`
	Server      Server `json:"server"`
	Fingerprint string `json:"fingerprint"`
	Extended    bool   `json:"extended"`
	// Unapproved is set if an extended suite keeps an approval that did not match.
	Unapproved bool  `json:"unapproved,omitzero"`
	Cases      int   `json:"cases"`
	Passed     int   `json:"passed"`
	Tools      Tools `json:"tools"`
	// Capped lists the tools with more rules than are tested.
	Capped       []string   `json:"capped"`
	SkippedCases []Reasoned `json:"skippedCases"`
	Defects      []string   `json:"serverDefects"`
	// Accepted counts the cases that a provider wrote, and Rejected lists its other proposals.
	Accepted int        `json:"proposedCases"`
	Rejected []Reasoned `json:"rejectedProposals"`
	// Findings has one for each cause of a server defect, and any failure of the provider.
	Findings []*finding.Finding `json:"findings"`
	Upstream *Upstream          `json:"upstream,omitzero"`
	// Next is the command that runs the suite.
	Next string `json:"next"`
}

// Approved is the outcome of approving a suite. Its fingerprint is empty if the approval was refused.
type Approved struct {
	File, Fingerprint string
	Run               *Run
	Defects           []string
}

// Fuzzed is the outcome of a search for inputs that break a server.
type Fuzzed struct {
	Status Status `json:"status"`
	Server Server `json:"server"`
	Seed   uint64 `json:"seed"`
	Calls  int    `json:"calls"`
	// Tools holds those that were called.
	Tools       []*FuzzedTool `json:"tools"`
	Skipped     []Reasoned    `json:"skipped"`
	NeedConsent []string      `json:"needsConsent"`
	// Findings has one for each cause.
	Findings []*finding.Finding `json:"findings"`
	// File is where regression cases were saved, if any were.
	File     string        `json:"file,omitzero"`
	Duration time.Duration `json:"-"`
}

// FuzzedTool counts a tool's calls.
type FuzzedTool struct {
	Name      string `json:"name"`
	Succeeded int    `json:"succeeded"`
	Refused   int    `json:"refused"`
	Failed    int    `json:"failed"`
	// Refusal is the text of the first.
	Refusal string `json:"firstRefusal,omitzero"`
	// Stopped says why the search ended early.
	Stopped string `json:"stopped,omitzero"`
	// Inputs holds the smallest input for each cause of failure.
	Inputs []jsontext.Value `json:"inputs"`
}
