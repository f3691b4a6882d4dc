// Package generate writes suites from what a server lists and how it answers, and approves them.
package generate

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/wire"
)

// Options say what to write. Nothing is asked of a nil function or Reviewer.
type Options struct {
	run.Options
	File, ID, Name string
	// NoDryRun calls no tool. Extend adds to the suite in File, on that suite's server unless there is a target.
	NoDryRun, Extend bool
	// Consent asks whether the named tools, which may write, may be called.
	Consent  func(tools []string) bool
	Reviewer Reviewer
	// Provider, if it has a name, is asked for more cases.
	Provider provider.Provider
	// Weigh accepts or rejects one of its proposals, or says in words how that is to be revised.
	Weigh func(Proposal) (accept bool, wish string)
	// BeforeSaving, if set, is shown the outcome, and can change its File. Force replaces a file that exists by then.
	BeforeSaving func(*report.Generated)
	Force        bool
	// Step is told what is being done.
	Step func(string)
}

type generator struct {
	Options
	offer run.Offer
	// old is the suite that is extended, or nil.
	old              *suite.Suite
	draft            *document.Draft
	plans            []*plan
	others, proposed []*entry
	facts            facts
	// ids and captures hold the names that are taken.
	ids, captures suite.Names
	result        *report.Generated
}

// CheckOutput returns why a new suite should not be written to a file, or nil.
func CheckOutput(file string, force bool) error {
	return document.Format("GENERATE").CheckOutput(file, force)
}

// Generate writes a suite.
func Generate(ctx context.Context, options Options) (*report.Generated, error) {
	g := &generator{Options: options, ids: suite.Names{}, captures: suite.Names{}, result: &report.Generated{File: options.File, Extended: options.Extend}}
	g.ID = cmp.Or(g.ID, suite.NameOf(g.File))
	g.facts.redactor = g.Redactor
	g.result.Next, _ = g.Redactor.Command(slices.Concat([]string{"mcprove", "test", g.File}, g.SessionWords(), g.Target.Words())...)
	if err := g.loadOld(); err != nil {
		return nil, err
	} else if g.NoDryRun {
		g.ResetCommand = ""
	}
	if err := g.explore(ctx); err != nil {
		return nil, err
	}
	if len(g.entries()) == 0 && g.old == nil {
		return nil, finding.New("NO_TOOLS", "the server lists nothing to test").Try("check that it registers its tools before serving")
	}
	if !g.NoDryRun {
		err := g.verify(ctx, g.withoutInput())
		if err == nil && g.Provider.Name != "" {
			err = g.assist(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	g.summarise()
	if g.BeforeSaving != nil {
		g.BeforeSaving(g.result)
		g.File = g.result.File
	}
	return g.result, cmp.Or(context.Cause(ctx), g.save(ctx))
}

func (g *generator) loadOld() (err error) {
	if !g.Extend {
		return nil
	} else if g.draft, err = suite.Format.Draft(g.File); err != nil {
		return err
	} else if g.old, err = suite.Read(g.File, g.draft.Root, suite.Context{Settings: g.Settings, Overridden: !g.Target.IsZero()}); err != nil {
		return err
	} else if g.Target.IsZero() {
		if g.Target = g.old.Server; g.Target.IsZero() {
			return finding.New("CLI_USAGE", "%s names no server, and none was given", g.File).Try("add the server's command after --, or --url")
		}
	}
	for name := range g.old.Vars {
		g.captures[name] = true
	}
	for _, c := range slices.Concat(g.old.Setup, g.old.Cases, g.old.Teardown) {
		g.ids[c.ID] = true
		for _, capture := range c.Captures {
			g.captures[capture.Name] = true
		}
	}
	return nil
}

// explore lists what the server offers, plans the cases and, in a dry run, finds inputs that it accepts.
func (g *generator) explore(ctx context.Context) error {
	live, err := run.Open(ctx, g.Options.Options)
	if err != nil {
		return err
	}
	defer live.Close()
	if g.offer, err = live.Offer(ctx); err != nil {
		return err
	}
	g.result.Server = live.Server()
	tools := g.planTools()
	if writers := run.MayWrite(tools); writers != nil && !g.AllowWrites && !g.NoDryRun && g.Consent != nil {
		g.AllowWrites = g.Consent(writers)
	}
	g.planOthers(tools)
	if !g.NoDryRun {
		if err := (&learner{g, ctx, live}).learn(); err != nil {
			return err
		}
	}
	for _, p := range g.plans {
		g.planViolations(p)
	}
	return nil
}

func (g *generator) save(ctx context.Context) error {
	cases, ran := g.cases(true), g.approved()
	switch {
	case ctx.Err() != nil:
		return nil
	case g.old != nil:
		return g.extend(cases, ran)
	case cases == nil:
		return finding.New("NO_CASES_RAN", "every case was dropped, so nothing was saved").Try("keep at least one")
	}
	root := g.compose(g.ID, cmp.Or(g.Name, g.ID), cases)
	if _, err := suite.Read(g.File, root, suite.Context{}); err != nil {
		return err
	} else if err := CheckOutput(g.File, g.Force); err != nil {
		return err
	}
	g.result.Fingerprint = suite.Fingerprint(root)
	return suite.Format.Save(g.File, document.Obj().Copy(root).Set("approval", suite.Approval(root, ran).Raw()).Node())
}

// extend adds cases to the old suite. Edits that its approval does not cover stay unapproved.
func (g *generator) extend(cases []jsontext.Value, ran []suite.Approved) error {
	g.result.Fingerprint = g.old.Fingerprint()
	if len(cases) == 0 {
		return nil
	} else if err := g.draft.Append("cases", cases); err != nil {
		return err
	}
	if g.result.Unapproved = g.old.Approved != g.result.Fingerprint; !g.result.Unapproved {
		var kept []suite.Approved
		for _, c := range g.old.Cases {
			if status := g.old.ApprovedAs[c.ID]; status != "" {
				kept = append(kept, suite.Approved{ID: c.ID, Status: status})
			}
		}
		if err := g.draft.Set("approval", suite.Approval(g.draft.Root, append(kept, ran...))); err != nil {
			return err
		}
	}
	g.result.Fingerprint = suite.Fingerprint(g.draft.Root)
	if _, err := suite.Read(g.File, g.draft.Root, suite.Context{Overridden: true, Lookup: g.Settings.Lookup}); err != nil {
		return err
	}
	return g.draft.Save()
}

func (g *generator) approved() (ran []suite.Approved) {
	for _, e := range g.entries() {
		if e.status != "" && e.skip == "" {
			ran = append(ran, suite.Approved{ID: e.id, Status: e.status})
		}
	}
	return ran
}

func (g *generator) summarise() {
	r, mask := g.result, g.Redactor.Excerpt
	if f := g.laxWarning(); f != nil {
		r.Findings = append(r.Findings, f)
	}
	causes := map[string]*finding.Finding{}
	for _, e := range g.entries() {
		r.Cases++
		switch {
		case e.skip != "":
			r.SkippedCases = append(r.SkippedCases, report.Reasoned{Name: e.id, Reason: e.skip})
		case e.status == suite.Passed:
			r.Passed++
		case e.status == suite.ServerDefect:
			r.Defects = append(r.Defects, e.id)
			key := e.failure.Code + " " + e.failure.Tool
			if causes[key] == nil {
				causes[key], r.Findings = e.failure, append(r.Findings, e.failure)
				e.failure.Count = 0
			}
			causes[key].Count++
		}
	}
	for _, p := range g.plans {
		name := mask(p.tool.Name)
		if p.capped {
			r.Capped = append(r.Capped, name)
		}
		switch {
		case p.problem != "":
			r.Tools.Skipped = append(r.Tools.Skipped, report.Reasoned{Name: name, Reason: mask(p.problem)})
		case g.isProven(p):
			r.Tools.Proven = append(r.Tools.Proven, name)
		case !g.mayCall(p.tool):
			r.Tools.NeedConsent = append(r.Tools.NeedConsent, name)
			r.Tools.Unproven = append(r.Tools.Unproven, report.Reasoned{Name: name, Reason: "it is not marked read-only, so its cases are saved with needsConsent and run only with --allow-writes"})
		case g.NoDryRun:
			r.Tools.Unproven = append(r.Tools.Unproven, report.Reasoned{Name: name, Reason: "there was no dry run"})
		default:
			reason := cmp.Or(p.calls[0].skip, "its call is saved as a server defect")
			if p.calls[0].dropped {
				reason = "its case was dropped"
			}
			r.Tools.Unproven = append(r.Tools.Unproven, report.Reasoned{Name: name, Reason: reason})
		}
	}
}

func (g *generator) mayCall(tool *wire.Tool) bool { return g.AllowWrites || tool.ReadOnly() }

func (g *generator) isProven(p *plan) bool {
	return slices.ContainsFunc(slices.Concat(p.calls, g.proposed), func(e *entry) bool {
		return e.status == suite.Passed && e.bodies != nil && e.skip == "" && !e.dropped && (e.plan == p || e.written.At("operation", "tool").Is(p.tool.Name))
	})
}
