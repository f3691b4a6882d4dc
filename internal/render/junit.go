package render

import (
	"cmp"
	"encoding/xml"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuite struct {
	junitCounts
	Cases  []junitCase `xml:"testcase"`
	Output string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr,omitempty"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",cdata"`
}

func seconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', 6, 64) }

func problem(findings ...*finding.Finding) *junitProblem {
	first := findings[max(0, slices.IndexFunc(findings, func(f *finding.Finding) bool { return f.Severity == finding.Fail }))]
	return &junitProblem{plain(first.Message), first.Code, "\n" + Text(findings...)}
}

func writeJUnit(out io.Writer, name string, took time.Duration, suites []junitSuite) error {
	total := junitCounts{Name: plain(name), Time: seconds(took)}
	for i := range suites {
		for _, c := range suites[i].Cases {
			for _, counts := range []*junitCounts{&total, &suites[i].junitCounts} {
				counts.Tests++
				switch {
				case c.Failure != nil:
					counts.Failures++
				case c.Error != nil:
					counts.Errors++
				case c.Skipped != nil:
					counts.Skipped++
				}
			}
		}
	}
	if _, err := io.WriteString(out, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(out)
	encoder.Indent("", "  ")
	if err := encoder.Encode(struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []junitSuite `xml:"testsuite"`
	}{junitCounts: total, Suites: suites}); err != nil {
		return err
	}
	_, err := io.WriteString(out, "\n")
	return err
}

// findingsSuite shows failures that belong to no case as test cases, so that no failed run reads as green.
func findingsSuite(s *junitSuite, class string, findings ...*finding.Finding) {
	for _, f := range findings {
		if f != nil && f.Severity == finding.Fail {
			s.Cases = append(s.Cases, junitCase{Name: code(f), Class: class, Time: seconds(0), Error: &junitProblem{plain(f.Message), f.Code, "\n" + ErrorText(f)}})
		}
	}
}

// JUnit writes a run as JUnit XML.
func JUnit(out io.Writer, r *report.Run) error {
	name := "mcprove"
	var suites []junitSuite
	for _, s := range r.Suites {
		suite := junitSuite{junitCounts: junitCounts{Name: plain(s.Name), Time: seconds(s.Duration)}}
		failedSteps := func(steps []*report.Case) []*report.Case {
			return slices.DeleteFunc(slices.Clone(steps), func(c *report.Case) bool { return !finding.AnyFails(c.Findings) })
		}
		for _, c := range slices.Concat(failedSteps(s.Setup), s.Cases, failedSteps(s.Teardown)) {
			one := junitCase{Name: plain(cmp.Or(c.Name, c.ID)), Class: plain(s.ID), Time: seconds(c.Duration)}
			switch {
			case c.Status == report.Passed:
			case c.Status != report.Failed && c.Status != report.TimedOut:
				one.Skipped = &junitProblem{Message: plain(cmp.Or(c.Reason, string(c.Status)))}
			case c.Operation.Status == report.Completed:
				one.Failure = problem(c.Findings...)
			default:
				one.Error = problem(c.Findings...)
			}
			suite.Cases = append(suite.Cases, one)
		}
		findingsSuite(&suite, plain(s.ID), s.OwnFindings()...)
		if s.StopReason != "" {
			suite.Output = plain("stopped by " + s.StopReason + " " + s.StoppedAt)
		}
		if s.Upstream != nil {
			suite.Output = strings.TrimSpace(suite.Output + "\n" + plain(s.Upstream.String()))
		}
		suites = append(suites, suite)
		if len(r.Suites) == 1 {
			name = s.Name
		}
	}
	if r.Findings != nil {
		suites = append(suites, junitSuite{junitCounts: junitCounts{Name: "mcprove", Time: seconds(0)}})
		findingsSuite(&suites[len(suites)-1], "mcprove", r.Findings...)
	}
	return writeJUnit(out, name, r.Duration, suites)
}
