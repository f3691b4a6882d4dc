package render

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
)

// The types here have mcp-probe's shapes, with our additions after its members.

type issueJSON struct {
	Code string `json:"code"`
	Hint string `json:"hint"`
}

type itemJSON struct {
	Name    string       `json:"name"`
	Status  report.Grade `json:"status"`
	Message string       `json:"message"`
	Latency *int64       `json:"latencyMs,omitzero"`
	Issue   issueJSON    `json:"issue,omitzero"`
}

type attemptJSON struct {
	Attempt int          `json:"attempt"`
	Status  report.Grade `json:"status"`
	Latency int64        `json:"latencyMs"`
	Error   string       `json:"error,omitzero"`
}

type toolCallJSON struct {
	Tool       string             `json:"tool"`
	Status     report.Grade       `json:"status"`
	Latency    int64              `json:"latencyMs"`
	Source     string             `json:"source"`
	Error      string             `json:"error,omitzero"`
	Attempts   []attemptJSON      `json:"attempts,omitempty"`
	Assertions []report.Assertion `json:"assertions,omitempty"`
	Issue      issueJSON          `json:"issue,omitzero"`
	As         string             `json:"as,omitzero"`
	Input      jsontext.Value     `json:"input,omitzero"`
	Digest     string             `json:"resultDigest,omitzero"`
}

type serverInfoJSON struct {
	Name         string   `json:"name"`
	Version      string   `json:"version"`
	Capabilities []string `json:"capabilities"`
}

type checkJSON struct {
	Target      string           `json:"target"`
	Timestamp   string           `json:"timestamp"`
	Status      report.Grade     `json:"overallStatus"`
	Checks      []itemJSON       `json:"checks"`
	ServerInfo  *serverInfoJSON  `json:"serverInfo,omitzero"`
	Tools       []jsontext.Value `json:"tools"`
	Resources   []jsontext.Value `json:"resources"`
	Prompts     []jsontext.Value `json:"prompts"`
	Calls       []toolCallJSON   `json:"toolCallResults,omitempty"`
	Latency     int64            `json:"totalLatencyMs"`
	Protocol    string           `json:"protocol,omitzero"`
	Revisions   []string         `json:"protocolsChecked,omitempty"`
	Tokens      int              `json:"catalogTokens,omitzero"`
	CatalogHash string           `json:"catalogHash,omitzero"`
	Suites      []suiteSumJSON   `json:"suites,omitempty"`
	Waivers     []report.Waiver  `json:"waivers,omitempty"`
	Upstream    *report.Upstream `json:"upstream,omitzero"`
	Coverage    struct {
		Proven   []string `json:"proven"`
		Unproven []string `json:"unproven"`
	} `json:"coverage"`
	Reasons  map[string]string  `json:"unprovenReasons,omitempty"`
	Findings []*finding.Finding `json:"findings"`
}

type suiteSumJSON struct {
	File    string         `json:"file"`
	Status  report.Status  `json:"status"`
	Summary report.Summary `json:"summary"`
}

func pick(items []document.Node, keys ...string) []jsontext.Value {
	picked := make([]jsontext.Value, len(items))
	for i, item := range items {
		object := document.Obj()
		for _, key := range keys {
			object.Set(key, item.Get(key).Raw())
		}
		picked[i] = object.Bytes()
	}
	return picked
}

func newCheckJSON(c *report.Check, evidence bool) *checkJSON {
	out := &checkJSON{
		Target: c.Target, Timestamp: report.Timestamp(c.Time), Status: c.Grade(), Latency: c.Duration.Milliseconds(), Revisions: c.Revisions, Tokens: c.Tokens,
		Tools: pick(c.Tools, "name", "description", "inputSchema"), Resources: pick(c.Resources, "uri", "name", "description"), Prompts: pick(c.Prompts, "name", "description"),
		CatalogHash: c.CatalogHash, Waivers: c.Waivers, Upstream: c.Upstream, Findings: c.Findings, Reasons: map[string]string{},
	}
	out.Coverage.Proven, out.Coverage.Unproven = c.Proven, unprovenNames(c)
	if c.Server != nil {
		out.ServerInfo, out.Protocol = &serverInfoJSON{c.Server.Name, c.Server.Version, c.Capabilities}, c.Server.Protocol
	}
	for _, u := range c.Unproven {
		out.Reasons[u.Tool] = u.Reason
	}
	for _, s := range c.Suites {
		out.Suites = append(out.Suites, suiteSumJSON{s.File, s.Status, s.Summary()})
	}
	for _, item := range c.Items {
		one := itemJSON{Name: item.Name, Status: report.GradeOf(item.Findings...), Message: item.Message}
		if one.Status != report.Pass {
			first := item.Findings[max(0, slices.IndexFunc(item.Findings, func(f *finding.Finding) bool { return f.Code == "CONTRACT_ASSERTION_FAILED" && f.Waived == "" }))]
			one.Issue = issueJSON{first.Code, first.Hint}
		} else if item.Latency > 0 {
			one.Latency = new(item.Latency.Milliseconds())
		}
		out.Checks = append(out.Checks, one)
	}
	for _, call := range c.Calls {
		one := toolCallJSON{Tool: call.Tool, Status: call.Grade, Latency: call.Latency.Milliseconds(), Source: call.Source, Error: call.Error, Assertions: call.Assertions, As: call.As}
		for i, attempt := range call.Attempts {
			grade := report.Fail
			if attempt.Error == "" {
				grade = report.Pass
			}
			one.Attempts = append(one.Attempts, attemptJSON{i + 1, grade, attempt.Duration.Milliseconds(), attempt.Error})
		}
		if call.Issue != nil {
			one.Issue = issueJSON{call.Issue.Code, call.Issue.Hint}
		}
		if evidence {
			one.Input, one.Digest = call.Input, call.Digest
		}
		out.Calls = append(out.Calls, one)
	}
	return out
}

type namedJSON struct {
	Name   string     `json:"name"`
	Report *checkJSON `json:"report"`
}

type batchJSON struct {
	Target    string             `json:"target"`
	Timestamp string             `json:"timestamp"`
	Status    report.Grade       `json:"overallStatus"`
	Servers   []namedJSON        `json:"servers"`
	Latency   int64              `json:"totalLatencyMs"`
	Findings  []*finding.Finding `json:"findings"`
}

// gateJSON returns a single server's report, or a config's batch.
func gateJSON(g *report.Gate, evidence bool) jsontext.Value {
	if g.Config == "" {
		return document.Encode(newCheckJSON(g.Servers[0], evidence))
	}
	batch := batchJSON{Target: g.Config, Timestamp: report.Timestamp(g.Time), Status: g.Grade(), Latency: g.Duration.Milliseconds()}
	for _, s := range g.Servers {
		batch.Servers, batch.Findings = append(batch.Servers, namedJSON{s.Name, newCheckJSON(s, evidence)}), append(batch.Findings, s.Findings...)
	}
	return document.Encode(batch)
}

// GateJSON writes the result of a check.
func GateJSON(out io.Writer, g *report.Gate) error { return JSON(out, gateJSON(g, false)) }

// Receipt writes the proof that a check was made: its report, with each call's input and digest, and what it was made on.
func Receipt(out io.Writer, g *report.Gate, origin report.Origin, version string) error {
	type generator struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	return JSON(out, struct {
		FormatVersion int               `json:"formatVersion"`
		GeneratedBy   generator         `json:"generatedBy"`
		GeneratedAt   string            `json:"generatedAt"`
		Type          string            `json:"receiptType"`
		Commit        string            `json:"commit,omitzero"`
		Run           string            `json:"run,omitzero"`
		Shard         string            `json:"shard,omitzero"`
		Files         map[string]string `json:"files"`
		Report        jsontext.Value    `json:"report"`
	}{1, generator{"mcprove", version}, report.Timestamp(time.Now()), "mcp-readiness", origin.Commit, origin.Run, g.Shard, g.Files, gateJSON(g, true)})
}

// Badge writes a shields.io endpoint.
func Badge(out io.Writer, g *report.Gate) error {
	label, message := "mcp probe", string(g.Grade())
	if g.Config != "" {
		label, message = "mcp fleet", gradeCounts(g)
	}
	color := map[report.Grade]string{report.Pass: "brightgreen", report.Warn: "yellow", report.Fail: "red"}[g.Grade()]
	return JSON(out, document.Obj().Set("schemaVersion", []byte("1")).Text("label", label).Text("message", message).Text("color", color).Bytes())
}

// GateJUnit writes a test case for each named check, and a skipped one for each unproven tool.
func GateJUnit(out io.Writer, g *report.Gate, failOnWarn bool) error {
	var suites []junitSuite
	for _, s := range g.Servers {
		name := plain(cmp.Or(s.Name, s.Target))
		suite := junitSuite{junitCounts: junitCounts{Name: name, Time: seconds(s.Duration)}}
		for _, item := range s.Items {
			one := junitCase{Name: item.Name, Class: name, Time: seconds(item.Latency)}
			if !report.GradeOf(item.Findings...).Passes(failOnWarn) {
				one.Failure = problem(item.Findings...)
			} else {
				one.Output = Text(item.Findings...)
			}
			suite.Cases = append(suite.Cases, one)
		}
		for _, u := range s.Unproven {
			suite.Cases = append(suite.Cases, junitCase{Name: plain("tool " + u.Tool), Class: name, Time: seconds(0), Skipped: &junitProblem{Message: u.Reason}})
		}
		suites = append(suites, suite)
	}
	return writeJUnit(out, "mcprove check", g.Duration, suites)
}
