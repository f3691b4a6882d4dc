package check

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
)

func (c *checker) rule(code string) Rule {
	if at := slices.IndexFunc(c.rules, func(r Rule) bool { return r.Code == code }); at >= 0 {
		return c.rules[at]
	}
	return Rule{Item: ItemCalls, Severity: fail}
}

func (c *checker) severity(f *finding.Finding) finding.Severity {
	return cmp.Or(f.Severity, c.rule(f.Code).Severity)
}

func sentence(text string) string {
	if text = strings.TrimSuffix(text, "."); text == "" {
		return ""
	}
	return strings.ToLower(text[:1]) + text[1:]
}

// complete gives an occurrence what its rule knows, the severity for the chosen hosts, and its waiver.
func (c *checker) complete(f *finding.Finding) {
	rule := c.rule(f.Code)
	f.Severity, f.Hint, f.Affects = c.severity(f), cmp.Or(f.Hint, sentence(rule.Fix)), rule.Affects
	if f.Hosts == nil {
		f.Hosts = HostsRefusing[f.Code]
	}
	if f.Hosts != nil {
		f.Affects = "users of " + finding.List(f.Hosts)
	}
	if slices.ContainsFunc(f.Hosts, func(host string) bool { return slices.Contains(c.Hosts, host) }) {
		f.Severity = fail
	}
	for _, waiver := range c.Waivers {
		// With no connection nothing was checked, so there is nothing to pass on.
		if c.result.Server != nil && waiver.Code == f.Code && (waiver.Tool == "" || waiver.Tool == f.Tool) {
			f.Waived = waiver.Reason
		}
	}
}

// merge makes one finding of the occurrences of each cause. An occurrence seen on several connections counts once.
func (c *checker) merge() (merged []*finding.Finding) {
	causes, seen := map[string]*finding.Finding{}, map[string]bool{}
	for _, f := range c.found {
		c.complete(f)
		cause := fmt.Sprint(f.Code, f.Severity, f.Waived, f.Hosts)
		if slices.Contains([]string{"PROTOCOL_VIOLATION", "REPLY_ID_WRONG", "STDOUT_NOISE", "OUTPUT_SCHEMA_MISMATCH", "STRUCTURED_MISSING", "NOTIFICATION_STATUS"}, f.Code) {
			cause += f.Hint // their messages name the occurrence
		} else {
			cause += f.Message
		}
		if f.Separate {
			cause = fmt.Sprintf("%p", f)
		}
		lines := evidence(f)
		occurrence := cause + fmt.Sprint(lines)
		if seen[occurrence] {
			continue
		}
		seen[occurrence] = true
		all := causes[cause]
		if all == nil {
			all = new(*f)
			causes[cause], merged = all, append(merged, all)
			if f.Violations == nil && !f.Separate {
				all.Notes = lines
			}
		} else {
			all.Count, all.Notes = max(all.Count, 1)+max(f.Count, 1), append(all.Notes, lines...)
		}
		if key := cause + "\x00" + f.Tool; f.Tool != "" && !seen[key] {
			seen[key], all.Tools = true, append(all.Tools, f.Tool)
		}
	}
	rank := func(f *finding.Finding) int {
		if f.Waived != "" {
			return 3
		}
		return slices.Index([]finding.Severity{fail, warn, note}, f.Severity)
	}
	slices.SortStableFunc(merged, func(a, b *finding.Finding) int { return rank(a) - rank(b) })
	return merged
}

// evidence returns an occurrence's lines, each saying which tool and place it is about.
func evidence(f *finding.Finding) []string {
	where, lines := strings.TrimSpace(f.Tool+" "+f.Path), slices.Clone(f.Notes)
	for _, v := range f.Violations {
		lines = append(lines, v.Path+" "+v.Message)
	}
	if where != "" && lines == nil {
		return []string{where}
	}
	for i := 0; where != "" && i < len(lines); i++ {
		lines[i] = where + ": " + lines[i]
	}
	return lines
}

func (c *checker) conclude() *report.Check {
	result, first := c.result, c.first
	result.Findings = c.Redactor.Findings(c.merge())
	shown := func(items []document.Node) []document.Node {
		return document.Of(c.Redactor.JSON(document.Encode(items))).List()
	}
	result.Tools, result.Resources, result.Prompts = shown(first.lists["tools/list"]), shown(first.lists["resources/list"]), shown(first.lists["prompts/list"])
	result.Tokens = first.tokens()
	if result.Server != nil {
		result.CatalogHash = fmt.Sprintf("sha256:%x", sha256.Sum256(c.lockOf(first).Canonical("server")))
	}
	for _, made := range c.calls {
		result.Calls = append(result.Calls, c.concludeCall(made))
	}
	for _, t := range first.tools {
		fate, fresh := c.fates[t.Name]
		delete(c.fates, t.Name)
		if fresh && fate == "" {
			result.Proven = append(result.Proven, c.Redactor.Excerpt(t.Name))
		} else if fresh {
			result.Unproven = append(result.Unproven, report.Unproven{Tool: c.Redactor.Excerpt(t.Name), Reason: fate})
		}
	}
	result.Items, result.Duration = c.items(), time.Since(result.Time)
	return result
}

func (c *checker) concludeCall(made *call) report.ToolCall {
	out := made.ToolCall
	out.Tool, out.Error, out.Input = c.Redactor.Excerpt(out.Tool), c.Redactor.Excerpt(out.Error), c.Redactor.JSON(out.Input)
	for _, f := range made.found {
		c.complete(f)
	}
	out.Grade = report.GradeOf(made.found...)
	// The most specific finding of the worst grade explains the call.
	for _, f := range made.found {
		if (report.GradeOf(f) == out.Grade || out.Grade == report.Fail && made.found[0].Code == "EVERY_CALL_FAILS") && (out.Issue == nil || out.Issue.Code == "EVERY_CALL_FAILS") {
			out.Issue = &finding.Finding{Code: f.Code, Message: c.Redactor.Excerpt(f.Message), Hint: c.Redactor.Excerpt(f.Hint)}
		}
	}
	if out.Grade == report.Pass && out.Error != "" {
		out.Grade = report.Warn // it proved nothing, though that fails no gate
	} else if out.Grade == report.Pass {
		out.Issue = nil
	}
	return out
}

// items sorts the findings under the named checks that apply.
func (c *checker) items() (items []report.Item) {
	result, first := c.result, c.first
	add := func(name string, applies bool, latency time.Duration, format string, args ...any) {
		item := report.Item{Name: name, Message: fmt.Sprintf(format, args...), Latency: latency}
		for _, f := range result.Findings {
			if c.rule(f.Code).Item == name {
				item.Findings = append(item.Findings, f)
			}
		}
		if applies || item.Findings != nil {
			items = append(items, item)
		}
	}
	server, reached := cmp.Or(result.Server, &report.Server{}), result.Server != nil
	add(ItemTarget, true, 0, "%s", result.Target)
	add(ItemHandshake, true, c.latencies[ItemHandshake], "%s v%s", server.Name, server.Version)
	add(ItemTools, reached, c.latencies["tools"], "%s, about %d tokens", finding.Count(len(first.tools), "tool"), result.Tokens)
	add(ItemSchemas, len(first.tools) > 0, 0, "every schema is valid")
	add(ItemPolicy, reached && len(c.Expected)+len(c.Allowed)+len(c.Forbidden) > 0, 0, "%d expected, %d allowed, %d forbidden", len(c.Expected), len(c.Allowed), len(c.Forbidden))
	add(ItemCoverage, reached && c.Sidecar != nil && len(c.Expected) > 0, 0, "every expected tool has a sample")
	add("Resources discovery", first.declares("resources"), c.latencies["resources"], "%s", finding.Count(len(result.Resources), "resource"))
	add("Prompts discovery", first.declares("prompts"), c.latencies["prompts"], "%s", finding.Count(len(result.Prompts), "prompt"))
	passed, cases := 0, 0
	for _, made := range result.Calls {
		if made.Grade == report.Pass {
			passed++
		}
	}
	for _, s := range result.Suites {
		cases += s.Summary().Passed
	}
	add(ItemCalls, len(result.Calls) > 0, 0, "%d of %s passed", passed, finding.Count(len(result.Calls), "call"))
	add(ItemSuites, result.Suites != nil && !slices.ContainsFunc(result.Suites, func(s *report.Suite) bool { return s.Status != report.Passed }), 0, "%s passed", finding.Count(cases, "case"))
	add("Session", result.Upstream != nil, 0, "%v", result.Upstream)
	add(ItemLock, reached && c.Lock.Exists(), 0, "nothing breaks its callers")
	add(ItemHosts, len(first.tools) > 0, 0, "against the rules of %s", finding.List(Hosts))
	add(ItemProtocol, reached, 0, "in %s", strings.Join(result.Revisions, " and "))
	add(ItemProcess, reached && c.endpoint.URL == nil, 0, "start, output and exit")
	add(ItemHTTP, reached && c.endpoint.URL != nil, 0, "sessions, origin and statuses")
	for i, item := range items {
		if report.GradeOf(item.Findings...) != report.Pass {
			items[i].Message = item.Findings[0].Message
		}
	}
	return items
}
