// Package suite is the suite format: its data, and how files of it are found and read.
package suite

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/schema"
	"github.com/mcprove/mcprove/internal/target"
)

// Suite is a file of cases that run in order against one server.
type Suite struct {
	File, ID, Name string
	Root           document.Node
	// Server is the zero Target if the suite names none, or another one overrides it.
	Server     target.Target
	Identities map[string]target.Settings
	Vars       map[string]document.Node
	// Volatile is what comparisons ignore, and Redact what reports mask.
	Volatile, Redact []*document.Path
	// VolatileQuery and VolatileBody are what the matching of recorded requests ignores.
	VolatileQuery          []string
	VolatileBody           []*document.Path
	DefaultTimeout         time.Duration
	Setup, Cases, Teardown []*Case
	// Approved is the fingerprint that the suite was approved with, and ApprovedAs each case's status then.
	Approved   string
	ApprovedAs map[string]string
}

// Fingerprint is the SHA-256 of the suite's canonical JSON, without its approval.
func (s *Suite) Fingerprint() string { return Fingerprint(s.Root) }

// ApprovalState says whether the suite, which has this fingerprint, is as approved: absent, matched or mismatched.
func (s *Suite) ApprovalState(fingerprint string) string {
	return cmp.Or(map[string]string{"": "absent", fingerprint: "matched"}[s.Approved], "mismatched")
}

// Fingerprint returns the fingerprint of a suite's document.
func Fingerprint(root document.Node) string {
	sum := sha256.Sum256(root.Canonical("approval"))
	return hex.EncodeToString(sum[:])
}

// Case is one operation and what must hold of its outcome. A step of setup or teardown is one too.
type Case struct {
	Node       document.Node
	ID, Name   string
	Operation  Operation
	Assertions []Assertion
	Timeout    time.Duration
	As         string
	Tags       []string
	// Skip is the reason why the case is not run.
	Skip         string
	NeedsConsent bool
	Captures     []Capture
	Retry        *Retry
	Concurrent   int
	// Answers holds whole results by capability, as wire.NewAnswers takes them.
	Answers map[string][]document.Node
	// Templated is set if the case holds a {{name}}, and Needs lists the earlier cases whose captures it uses.
	Templated bool
	Needs     []*Case
}

// Operation is the request that a case makes.
type Operation struct {
	Node document.Node
	Type string
}

// The operation types that the engine treats specially.
const (
	CallTool     = "callTool"
	ListTools    = "listTools"
	ReadResource = "readResource"
	AnyRequest   = "request"
)

// Tool returns the name of the tool that is called, or "".
func (o Operation) Tool() string { return o.Node.Get("tool").Text() }

// Assertion is one check of a case. Its plain fields are read from Node.
type Assertion struct {
	Node document.Node
	Type string
	// Written is the assertion as it stands in the file, before any {{name}} was filled in.
	Written document.Node
	Path    *document.Path
	Schema  *schema.Schema
	Pattern *schema.Pattern
}

// Capture names a value of a result for later cases.
type Capture struct {
	Node       document.Node
	Name, From string
	Path       *document.Path
}

// Retry says when a call is made again. Attempts counts the first.
type Retry struct {
	Attempts int
	Delay    time.Duration
	// On lists the codes and phrases of the errors to retry.
	On []string
}
