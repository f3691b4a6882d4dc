// Package report holds the results of jobs as plain data. Every text in it has been redacted.
package report

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/proc"
)

// Status is the outcome of a run, a suite, a case, an operation or an assertion.
type Status string

// Completed is for operations only, and Aborted for suites and runs only.
const (
	Passed    Status = "passed"
	Failed    Status = "failed"
	TimedOut  Status = "timedOut"
	Cancelled Status = "cancelled"
	NotRun    Status = "notRun"
	Skipped   Status = "skipped"
	Completed Status = "completed"
	Aborted   Status = "aborted"
)

// Run is the result of running one or more suites.
type Run struct {
	Status   Status
	Suites   []*Suite
	Findings []*finding.Finding
	Duration time.Duration
}

// Summary adds up the suites.
func (r *Run) Summary() (total Summary) {
	for _, s := range r.Suites {
		total.add(s.Cases)
	}
	return total
}

// Server says who answered.
type Server struct {
	Name      string `json:"name"`
	Version   string `json:"version"`
	Protocol  string `json:"protocol"`
	Transport string `json:"transport"`
	// ConfigFile is the host's file that the server was found in.
	ConfigFile string `json:"configFile,omitzero"`
}

// Suite is the result of one suite.
type Suite struct {
	File, ID, Name string
	DefaultTimeout time.Duration
	Status         Status
	Duration       time.Duration
	// Server is nil if none was reached, and Error then says why.
	Server *Server
	Error  *finding.Finding
	// Cases holds those that were selected. Unselected counts the others.
	Setup, Cases, Teardown []*Case
	Unselected             int
	// StopReason is abortSignal or failFast, and StoppedAt the case.
	StopReason, StoppedAt string
	// Findings are those that belong to no case.
	Findings    []*finding.Finding
	Approval    Approval
	Determinism *Determinism
	Coverage    Coverage
	// SnapshotsWritten counts those that --update added or changed.
	SnapshotsWritten int
	// Upstream is set in a session.
	Upstream *Upstream
	// Process is set if we started the server.
	Process *Process
}

// Summary counts the suite's cases.
func (s *Suite) Summary() (total Summary) {
	total.add(s.Cases)
	return total
}

// Summary counts cases by status.
type Summary struct {
	Total               int `json:"total"`
	Passed              int `json:"passed"`
	Failed              int `json:"failed"`
	TimedOut            int `json:"timedOut"`
	Cancelled           int `json:"cancelled"`
	NotRun              int `json:"notRun"`
	Skipped             int `json:"skipped"`
	RejectionUnverified int `json:"rejectionUnverified"`
}

func (s *Summary) add(cases []*Case) {
	counts := map[Status]*int{Passed: &s.Passed, Failed: &s.Failed, TimedOut: &s.TimedOut, Cancelled: &s.Cancelled, NotRun: &s.NotRun, Skipped: &s.Skipped}
	for _, c := range cases {
		s.Total++
		*counts[c.Status]++
		if c.RejectionBasis == "unverified" {
			s.RejectionUnverified++
		}
	}
}

// Ran counts the cases that were carried out.
func (s Summary) Ran() int { return s.Passed + s.Failed + s.TimedOut }

// Approval says whether the suite is still the one that was approved.
type Approval struct {
	// State is absent, matched or mismatched.
	State, Fingerprint, Approved string
	Cases                        jsontext.Value
}

// Coverage names the listed tools that cases called, and those that none did.
type Coverage struct {
	Exercised   []string `json:"exercised"`
	Unexercised []string `json:"unexercised"`
	// NeedConsent names the tools that have a case which was skipped for want of it.
	NeedConsent []string `json:"needsConsent,omitempty"`
}

// Process is how the server's process fared.
type Process struct {
	Stderr    []string
	Truncated bool
	// Exit is set if it ended by itself, and badly.
	Exit *proc.Exit
}

// Case is the result of one case.
type Case struct {
	ID, Name, Tool string
	// Spec is the case as it was written.
	Spec   jsontext.Value
	Status Status
	// Reason says why it was skipped or not run.
	Reason   string
	Duration time.Duration
	Timeout  time.Duration
	// Operation is the request's own outcome, and Assertions those of the spec, in order.
	Operation  Step
	Assertions []Step
	// Findings holds the diagnostics of those, and whatever else was wrong.
	Findings []*finding.Finding
	// RejectionBasis is verified or unverified if the case expects an error; RejectionBody is then the error's text.
	RejectionBasis, RejectionBody string
	// Attempts has an entry for each try, if there was more than one.
	Attempts   []Attempt
	ApprovedAs string
	// Messages are kept, on request, of a case that did not pass.
	Messages []Message
	// APICalls are those that the server made meanwhile, in a session.
	APICalls []APICall
	// Detail is set if the case did not pass.
	Detail *Detail
}

// Step is the outcome of an operation or an assertion.
type Step struct {
	Status     Status
	Diagnostic *finding.Finding
}

// Attempt is one try of a call.
type Attempt struct {
	Duration time.Duration
	Error    string
}

// Detail is what it takes to diagnose a failure.
type Detail struct {
	Input, Reply, InputSchema, OutputSchema jsontext.Value
	// Advice says how the input fares against the tool's own schema, in MCPeak's codes.
	Advice []Advice
}

// Advice is a remark on a case that has no effect on its status.
type Advice struct {
	Code     string `json:"code"`
	Severity string `json:"severity"`
	CaseID   string `json:"caseId"`
	Path     string `json:"path"`
}

// Determinism is the comparison of two passes.
type Determinism struct {
	Compared    int          `json:"compared"`
	Skipped     int          `json:"skipped"`
	Differences []Difference `json:"differences"`
	// Conclusion is nondeterministic, deterministic or consistentWithoutReset.
	Conclusion string `json:"conclusion"`
}

// Difference is the first way in which a case's two passes differ.
type Difference struct {
	CaseID   string `json:"caseId"`
	CaseName string `json:"caseName"`
	ToolName string `json:"toolName,omitzero"`
	// Kind is status, assertion or response.
	Kind string `json:"kind"`
	Path string `json:"path,omitzero"`
	// BodyPath is the JSONPath that volatile would take.
	BodyPath    string `json:"bodyPath,omitzero"`
	FirstValue  string `json:"firstValue"`
	SecondValue string `json:"secondValue"`
	Hint        string `json:"hint,omitzero"`
}

// OwnFindings returns those that belong to no case. The first is the error, which may be nil.
func (s *Suite) OwnFindings() []*finding.Finding {
	return append([]*finding.Finding{s.Error}, s.Findings...)
}

// AllFindings returns the findings of the steps and cases in the order that they ran, then the suite's own.
func (s *Suite) AllFindings() (all []*finding.Finding) {
	for _, steps := range [][]*Case{s.Setup, s.Cases, s.Teardown} {
		for _, c := range steps {
			all = append(all, c.Findings...)
		}
	}
	return append(all, s.Findings...)
}
