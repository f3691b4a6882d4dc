package generate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/suite"
)

// Decision is what becomes of cases that failed in the dry run.
type Decision string

// Skip saves them with a reason, and Defect as failing cases.
const (
	Skip   Decision = "skip"
	Defect Decision = "defect"
	Drop   Decision = "drop"
	Fix    Decision = "fix"
)

// Group is the cases that failed for one cause.
type Group struct {
	Cause string
	Cases []report.Reasoned
	// Example is the finding of the first, or nil if it never had an input.
	Example *finding.Finding
	// Default is what happens without a review. Fixable is set if another input could help.
	Default Decision
	Fixable bool
	entries []*entry
}

// Choices lists the decisions that can be made, the default first.
func (g Group) Choices(mayFix bool) []string {
	choices := []string{string(g.Default)}
	for _, other := range []Decision{Fix, Skip, Defect, Drop} {
		if other != g.Default && (other != Fix || g.Fixable && mayFix) {
			choices = append(choices, string(other))
		}
	}
	return choices
}

// Reviewer decides on what failed.
type Reviewer interface {
	Decide(Group) Decision
	// Input asks for a case's new input, in place of the given one. An absent node leaves the case skipped.
	Input(c report.Reasoned, old document.Node) document.Node
}

func firstFailure(c *report.Case) *finding.Finding {
	// A leak says more than the error that carried it.
	for _, leak := range []bool{true, false} {
		if at := slices.IndexFunc(c.Findings, func(f *finding.Finding) bool {
			return f.Severity == finding.Fail && strings.HasSuffix(f.Code, "_LEAK") == leak
		}); at >= 0 {
			return c.Findings[at]
		}
	}
	return nil
}

// isDefect reports whether a failure is the server's whatever the input: a crash, a hang, a leak or a broken protocol.
func isDefect(reply run.Reply) bool {
	f := firstFailure(reply.Verdict)
	switch {
	case f == nil || slices.Contains([]string{"IS_ERROR_MISMATCH", "CAPTURE_FAILED", "ANSWER_MISSING", "REPLAY_MISS", "CONNECTION_BLOCKED", "UPSTREAM_UNTRUSTED", "RECORDING_FAILED"}, f.Code):
		return false
	case f.Code == "OPERATION_FAILED":
		return reply.Err != nil
	}
	return true
}

func (g *generator) withoutInput() (groups []*Group) {
	for _, e := range g.entries() {
		if e.skip != "" && !e.invalid {
			groups = file(groups, e, "no input was found that the server accepts", Skip)
		}
	}
	return groups
}

// verify runs the suite as test will, until what is left of it passes or is a server defect.
// The given groups are settled with those of the first run.
func (g *generator) verify(ctx context.Context, groups []*Group) error {
	const patience = 4 // runs that may follow from our own changes
	for runs := 1; ; runs++ {
		var err error
		if groups, err = g.runOnce(ctx, groups); err != nil {
			return err
		}
		edited, unsettled := false, false
		for _, group := range groups {
			edited = g.settle(group) || edited
			// Without a call that may write or give a value, the cases after it may fare differently.
			unsettled = unsettled || slices.ContainsFunc(group.entries, func(e *entry) bool {
				return e.failure != nil && e.status == "" && (e.plan != nil && !e.plan.tool.ReadOnly() || e.bodies != nil)
			})
		}
		groups = nil
		if !edited && (!unsettled || runs >= patience) {
			return context.Cause(ctx)
		}
	}
}

func file(groups []*Group, e *entry, cause string, decision Decision) []*Group {
	at := slices.IndexFunc(groups, func(group *Group) bool { return group.Cause == cause })
	if at < 0 {
		at, groups = len(groups), append(groups, &Group{Cause: cause, Example: e.failure, Default: decision})
	}
	group := groups[at]
	group.entries, group.Cases = append(group.entries, e), append(group.Cases, report.Reasoned{Name: e.id, Reason: e.skip})
	group.Fixable = group.Fixable || !e.invalid && e.input.Exists()
	return groups
}

// runOnce runs the cases, and adds those that fail to the groups.
func (g *generator) runOnce(ctx context.Context, groups []*Group) ([]*Group, error) {
	g.Session.Forget() // the recording is for the suite as it is saved
	entries := g.entries()
	if !slices.ContainsFunc(entries, func(e *entry) bool { return e.skip == "" }) {
		return groups, nil
	}
	s, err := suite.Read("", g.compose("dry-run", "dry run", g.cases(false)), suite.Context{})
	if err != nil {
		return nil, err
	}
	options, replies := g.Options.Options, map[string]run.Reply{}
	options.OnReply = func(reply run.Reply) {
		g.Step("verifying " + reply.Case.ID)
		replies[reply.Case.ID] = reply
	}
	withheld := g.spareLaxTools(&options, entries, replies)

	result, err := run.Suites(ctx, []*suite.Suite{s}, options)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	} else if f := result.Suites[0].Error; f != nil {
		return nil, f
	}
	g.result.Upstream = result.Suites[0].Upstream
	for i, c := range result.Suites[0].Cases {
		e, reply := entries[i], replies[entries[i].id]
		known := e.status == suite.ServerDefect
		e.status = ""
		switch {
		case withheld[e]:
			e.skip = "it was not sent, since the tool may write and has accepted another invalid input; generate with --reset-cmd"
		case e.skip != "" || c.Status == report.Skipped:
		case c.Status == report.Passed && !e.invalid && run.UnflaggedError(reply.Result) != "":
			e.skip = unflagged + ": " + g.Redactor.Excerpt(finding.OneLine(reply.Complaint()))
		case c.Status == report.Passed:
			e.status = suite.Passed
			if reply.ErrorText() == "" {
				body, _ := reply.Body()
				e.bodies = append(e.bodies, body)
			}
		case reply.Case == nil:
			e.skip = "it could not be run: " + cmp.Or(c.Reason, "the server did not come back")
		case known:
			e.status = suite.ServerDefect
		default:
			e.failure = firstFailure(c)
			cause, decision := g.diagnose(e, reply)
			e.skip = cause
			if text := finding.OneLine(reply.ErrorText()); text != "" {
				e.skip += "; it got: " + g.Redactor.Excerpt(text)
			}
			groups = file(groups, e, cause, decision)
		}
	}
	return groups, nil
}

const unflagged = "the result reads like an error, but has no isError"

func (g *generator) diagnose(e *entry, reply run.Reply) (cause string, decision Decision) {
	switch {
	case isDefect(reply):
		return "the server fails with " + cmp.Or(e.failure.Subcode, e.failure.Code), Defect
	case e.invalid && run.UnflaggedError(reply.Result) != "":
		return unflagged, Skip
	case e.invalid && reply.ErrorText() == "":
		return "the server accepts an input that its schema forbids", Skip
	case e.invalid:
		return "the server answers an invalid input with an error that is no refusal (-32602 or isError)", Skip
	case e.bodies != nil && g.ResetCommand == "" && g.AllowWrites:
		return "the call succeeds only once; generate with --reset-cmd, to restore the server's state", Skip
	case e.bodies != nil:
		return "the call succeeded, and failed when it was made again", Skip
	}
	return "the server refuses the input", Skip
}

// settle applies the decision on a group, and reports whether an input was changed.
func (g *generator) settle(group *Group) (edited bool) {
	decision := group.Default
	if g.Reviewer != nil {
		decision = g.Reviewer.Decide(*group)
	}
	for i, e := range group.entries {
		switch {
		case decision == Drop:
			e.dropped = true
		case decision == Defect && e.failure == nil: // it has yet to be run
			e.skip, e.status, e.failure, edited = "", suite.ServerDefect, finding.New("IS_ERROR_MISMATCH", "%s: %s", e.id, e.skip).Try("mend the server"), true
		case decision == Defect:
			e.skip, e.status = "", suite.ServerDefect
		case decision == Fix && !e.invalid && e.input.Exists():
			if input := g.Reviewer.Input(group.Cases[i], e.input.Masked(g.Redactor)); input.Exists() {
				e.input, e.skip, e.bodies, e.failure, edited = input, "", nil, nil, true
			}
		}
	}
	return edited
}
