package generate

import (
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
)

// spareLaxTools has a run send no further invalid input to a tool that may write and has accepted one, unless the
// server's state can be restored. It returns the entries that are withheld, which the run fills in.
func (g *generator) spareLaxTools(options *run.Options, entries []*entry, replies map[string]run.Reply) map[*entry]bool {
	withheld, byID := map[*entry]bool{}, map[string]*entry{}
	for _, e := range entries {
		byID[g.Redactor.Text(e.id)] = e
	}
	options.Around = func(c *report.Case, runIt func()) {
		e := byID[c.ID]
		if !e.invalid || e.plan.tool.ReadOnly() || g.ResetCommand != "" {
			runIt()
		} else if e.plan.lax && e.skip == "" && e.status == "" {
			withheld[e] = true
		} else {
			runIt()
			reply := replies[e.id]
			e.plan.lax = e.plan.lax || reply.Result.Exists() && reply.Complaint() == ""
		}
	}
	return withheld
}

// laxWarning names the tools that may have stored an invalid input, or is nil.
func (g *generator) laxWarning() *finding.Finding {
	var names []string
	for _, p := range g.plans {
		if p.lax {
			names = append(names, p.tool.Name)
		}
	}
	if names == nil {
		return nil
	}
	return g.Redactor.Finding(finding.New("INVALID_INPUT_ACCEPTED", "these tools accepted an invalid input, and may have stored it: %s", finding.List(names)).
		Level(finding.Warn).Try("look through the server's data for what the dry run left, and have the server validate its input"))
}
