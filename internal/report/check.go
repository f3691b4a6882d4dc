package report

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

// Grade is the outcome of a check: pass, warn or fail.
type Grade string

// The grades, from best to worst.
const (
	Pass Grade = "pass"
	Warn Grade = "warn"
	Fail Grade = "fail"
)

// Worse returns the worse of two grades.
func (g Grade) Worse(other Grade) Grade {
	if g == Fail || g == Warn && other != Fail {
		return g
	}
	return other
}

// Passes reports whether the grade lets a gate through.
func (g Grade) Passes(failOnWarn bool) bool { return g == Pass || g == Warn && !failOnWarn }

// GradeOfItems returns the worst grade of named checks.
func GradeOfItems(items []Item) Grade {
	grade := Pass
	for _, item := range items {
		grade = grade.Worse(GradeOf(item.Findings...))
	}
	return grade
}

// Timestamp writes a time as reports do: in UTC, to the millisecond.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// GradeOf returns the worst grade that findings give. Notes and waived findings give none.
func GradeOf(findings ...*finding.Finding) Grade {
	grade := Pass
	for _, f := range findings {
		if f.Waived == "" && f.Severity != finding.Note {
			grade = grade.Worse(Grade(f.Severity))
		}
	}
	return grade
}

// Gate is the result of checking the servers of a config, or one server.
type Gate struct {
	// Config is the file's path, and "" for a server named on the command line.
	Config   string
	Time     time.Time
	Duration time.Duration
	Servers  []*Check
	// Shard is I/N, or "" if all servers were checked.
	Shard string
	// Files holds the SHA-256 of each config, sidecar, suite and lock, by path.
	Files map[string]string
}

// Grade is the worst of the servers'.
func (g *Gate) Grade() Grade {
	grade := Pass
	for _, s := range g.Servers {
		grade = grade.Worse(s.Grade())
	}
	return grade
}

// Check is the result of checking one server.
type Check struct {
	// Upstream is set in a session.
	Upstream *Upstream
	// Name is the server's in its config.
	Name, Target string
	Time         time.Time
	Duration     time.Duration
	// Server is nil if none answered. Revisions lists the one that was checked in each era.
	Server       *Server
	Capabilities []string
	Revisions    []string

	Items                     []Item
	Tools, Resources, Prompts []document.Node
	// Tokens estimates what the tool definitions cost a model, and CatalogHash identifies all that is listed.
	Tokens      int
	CatalogHash string
	Calls       []ToolCall
	Suites      []*Suite
	Findings    []*finding.Finding
	Waivers     []Waiver
	Proven      []string
	Unproven    []Unproven
}

// Grade is the worst of the findings'.
func (c *Check) Grade() Grade { return GradeOf(c.Findings...) }

// Item is one named check, with the findings that belong to it.
type Item struct {
	Name, Message string
	Latency       time.Duration
	Findings      []*finding.Finding
}

// ToolCall is one call that was made as evidence.
type ToolCall struct {
	Tool, As string
	// Source is sidecar or auto.
	Source     string
	Grade      Grade
	Latency    time.Duration
	Error      string
	Attempts   []Attempt
	Assertions []Assertion
	// Issue is the finding that explains a grade other than pass.
	Issue *finding.Finding
	Input jsontext.Value
	// Digest is the SHA-256 of the masked reply, in canonical form.
	Digest string
}

// Assertion is the outcome of one expectation of a sidecar.
type Assertion struct {
	Name    string `json:"name"`
	Status  Grade  `json:"status"`
	Message string `json:"message"`
}

// Unproven is a tool that no call has shown to work, and why.
type Unproven struct{ Tool, Reason string }

// Waiver accepts the findings of a code, for one tool or, with none named, for all.
type Waiver struct {
	Code   string `json:"code"`
	Tool   string `json:"tool,omitzero"`
	Reason string `json:"reason"`
}

// Origin is the commit and the CI run that a check was made on. Either may be unknown.
type Origin struct{ Commit, Run string }

// Setup is what setting a gate up did.
type Setup struct {
	Files    []SetupFile        `json:"files"`
	Advice   []string           `json:"nextSteps"`
	Findings []*finding.Finding `json:"findings"`
}

// SetupFile is a file that was created, or skipped since it exists.
type SetupFile struct {
	Path   string `json:"path"`
	Action string `json:"action"`
}
