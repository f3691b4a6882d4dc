package generate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/suite"
)

// Proposal is cases that a model has written.
type Proposal struct {
	Title string
	Cases document.Node
	// Problem says why they cannot be accepted, and is empty if they passed their dry run.
	Problem string
}

const assistTask = "Write test cases for this MCP server: a realistic input for each tool that is not yet proven, and a few scenarios of several steps " +
	`with meaningful assertions. Call only the tools marked callable. A proposal's casesJson is a JSON array of cases such as {"id":"a","name":"What it shows",` +
	`"operation":{"type":"callTool","tool":"T","input":{"id":"{{captured}}"}},"capture":{"name":"$.path"},"assertions":[{"type":"isError","expected":false},` +
	`{"type":"jsonPath","path":"$.x","equals":1},{"type":"contains","text":"x"}]}. Each proposal runs on a fresh server, and has to pass. ` +
	"If the data has a revision, give only that proposal, changed as the user asks."

var assistAnswer = provider.Object("proposals", provider.List(provider.Object("title", provider.Text, "casesJson", provider.Text)))

// assist adds the proposals that pass and are accepted. A failure of the provider is only reported.
func (g *generator) assist(ctx context.Context) error {
	const most = 20
	before := len(g.proposed)
	queue := g.ask(ctx, nil)
	for queue = queue[:min(len(queue), most)]; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		p := Proposal{Title: g.Redactor.Excerpt(queue[0].Get("title").Text()), Cases: document.Of([]byte(queue[0].Get("casesJson").Text()))}
		p.Problem = g.Redactor.Excerpt(g.examine(ctx, p.Cases))
		accepted, wish := true, ""
		if g.Weigh != nil {
			accepted, wish = g.Weigh(p)
		}
		switch {
		case wish != "":
			revision := document.Obj().Set("proposal", queue[0].Raw()).Text("problem", p.Problem).Text("userAsks", wish).Bytes()
			queue = slices.Insert(queue, 1, g.ask(ctx, revision)...)
		case !accepted || p.Problem != "":
			g.result.Rejected = append(g.result.Rejected, report.Reasoned{Name: p.Title, Reason: cmp.Or(p.Problem, "it was not accepted")})
		default:
			for _, c := range p.Cases.Items() {
				g.proposed = append(g.proposed, &entry{id: g.ids.Take(suite.Slug("case", c.Get("id").Text())), written: c})
				for _, name := range c.Get("capture").Keys() {
					g.captures[name] = true
				}
			}
		}
	}
	g.result.Accepted = len(g.proposed)
	if len(g.proposed) == before && g.Session == nil {
		return context.Cause(ctx)
	}
	return g.verify(ctx, nil)
}

func (g *generator) ask(ctx context.Context, revision []byte) []document.Node {
	var tools []jsontext.Value
	size := 0
	for _, proven := range []bool{false, true} {
		for _, p := range g.plans {
			if g.isProven(p) != proven || p.calls == nil {
				continue
			}
			tool := document.Obj().Copy(p.tool.Definition, "_meta", "icons").Set("callable", document.Encode(g.mayCall(p.tool))).Set("proven", document.Encode(proven)).
				Set("inputTried", p.calls[0].input.Raw()).Text("outcome", p.calls[0].skip)
			if bodies := p.calls[0].bodies; bodies != nil {
				tool.Text("reply", g.Redactor.Excerpt(string(g.Redactor.JSON(bodies[0].Compact()))))
			}
			text := tool.Bytes()
			size += len(document.Indented(text))
			if size < provider.MaxPrompt/2 {
				tools = append(tools, text)
			}
		}
	}
	g.Step("asking " + g.Provider.Name)
	answer, err := g.Provider.Ask(ctx, assistTask, document.Obj().Set("tools", document.Join(tools)).Set("revision", revision).Node(), assistAnswer)
	if err != nil && !errors.Is(err, provider.ErrDeclined) {
		f := finding.From(err).Level(finding.Warn).Remark("the suite is saved without its proposals")
		f.Code, g.result.Findings = "GENERATE_"+f.Code, append(g.result.Findings, f)
	}
	return answer.Get("proposals").List()
}

// examine says what is wrong with proposed cases, or returns "". They can only call the server's tools, and assert.
func (g *generator) examine(ctx context.Context, cases document.Node) string {
	if cases.Kind() != document.Array || cases.Len() > 20 {
		return "it is not a JSON array of up to 20 cases"
	}
	var list []jsontext.Value
	for _, c := range cases.Items() {
		at := slices.IndexFunc(g.plans, func(p *plan) bool { return c.At("operation", "tool").Is(p.tool.Name) })
		switch extra := document.Obj().Copy(c, "id", "name", "operation", "capture", "assertions").Node().Keys(); {
		case extra != nil:
			return "a proposed case cannot have " + finding.List(extra)
		case at < 0:
			return "a proposed case has to call one of the server's tools"
		case !g.mayCall(g.plans[at].tool):
			return g.plans[at].tool.Name + " is not marked read-only, so it needs --allow-writes"
		case g.Redactor.Leaked(c.String()) != nil:
			return "it holds a secret"
		}
		list = append(list, c.Raw())
	}
	s, err := suite.Read("", suite.Compose("proposal", "proposal", nil, list), suite.Context{})
	if err != nil {
		return "it is not valid: " + finding.From(err).Findings[0].Message
	}
	g.Step("trying a proposal")
	result, err := run.Suites(ctx, []*suite.Suite{s}, g.Options.Options)
	if err != nil {
		return err.Error()
	}
	for _, c := range result.Suites[0].Cases {
		if f := firstFailure(c); c.Status != report.Passed {
			return c.ID + " fails its dry run: " + cmp.Or(f, result.Suites[0].Error, &finding.Finding{Message: c.Reason}).Message
		}
	}
	return ""
}
