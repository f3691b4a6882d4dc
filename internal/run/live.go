package run

import (
	"context"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/wire"
)

// Live runs cases one at a time on the options' target, for jobs that choose the next by the reply to the last.
// It restarts the server as a suite's run does, and must be closed.
type Live struct {
	pass *pass
	last Reply
}

// Open runs the reset command, if there is one, and connects.
func Open(ctx context.Context, options Options) (*Live, error) {
	l := new(Live)
	options.OnReply = func(reply Reply) { l.last = reply }
	var err error
	if l.pass, err = adHoc(document.Obj().Text("type", suite.ListTools).Node(), document.Node{}, options); err != nil {
		return nil, err
	} else if f := l.pass.Reset(ctx); f != nil {
		return nil, l.pass.Redactor.Finding(f)
	}
	if s := l.pass.connect(ctx, ""); s.client == nil {
		l.Close()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, l.pass.Redactor.Finding(l.pass.StartFailure(s.failure, l.pass.Target))
	}
	return l, nil
}

// Server says who answered.
func (l *Live) Server() report.Server { return *l.pass.result.Server }

// Close ends the server.
func (l *Live) Close() { l.pass.disconnect() }

// Try runs a case. The error says why no further one can run.
func (l *Live) Try(ctx context.Context, c *suite.Case) (Reply, error) {
	p := l.pass
	l.last = Reply{}
	p.current.Store(c)
	p.runCase(ctx, c, &report.Case{ID: c.ID, Tool: c.Operation.Tool(), Timeout: p.timeout(p.suite, c)})
	switch {
	case ctx.Err() != nil:
		return Reply{}, context.Cause(ctx)
	case p.result.Error != nil:
		return Reply{}, p.result.Error
	case l.last.Case == nil:
		return Reply{}, p.result.Findings[len(p.result.Findings)-1]
	}
	p.lostAfter = "" // no case of such a job counts on the state that an earlier one left
	return l.last, nil
}

// Offer is what a server lists, unmasked.
type Offer struct {
	Tools                         []*wire.Tool
	Resources, Templates, Prompts []document.Node
}

// Offer lists everything. It fails if a list that the server announces cannot be had whole.
func (l *Live) Offer(ctx context.Context) (offer Offer, err error) {
	capabilities := l.pass.connect(ctx, "").client.Capabilities
	list := func(operation, key, capability string) document.Node {
		declared := capabilities.Get(capability).Exists()
		if err != nil || !declared && capability != "tools" {
			return document.Node{}
		}
		var reply Reply
		reply, err = l.Try(ctx, suite.AdHoc(operation, document.Obj().Text("type", operation).Node()))
		if err == nil && (reply.Err != nil || declared && key != "resourceTemplates" && reply.Result.Get(key).Kind() != document.Array) {
			err = finding.From(reply.Verdict.Findings[0])
		}
		return reply.Result.Get(key)
	}
	offer.Tools = wire.NewCatalog(list(suite.ListTools, "tools", "tools")).Tools
	offer.Resources, offer.Prompts = list("listResources", "resources", "resources").List(), list("listPrompts", "prompts", "prompts").List()
	offer.Templates = list("listResourceTemplates", "resourceTemplates", "resources").List()
	return offer, err
}

// MayWrite names the tools that are not marked read-only.
func MayWrite(tools []*wire.Tool) (names []string) {
	for _, tool := range tools {
		if !tool.ReadOnly() {
			names = append(names, tool.Name)
		}
	}
	return names
}
