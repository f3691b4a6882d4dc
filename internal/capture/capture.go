// Package capture writes a mock definition from what a real server offers and replies.
package capture

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/mock"
	"github.com/mcprove/mcprove/internal/redact"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/target"
	"github.com/mcprove/mcprove/internal/wire"
)

// Result is what was captured.
type Result struct {
	Listing   *report.Listing
	Responses int
	// Live is the suite's run on the server, and Replayed its run on the mock. Both are nil with no suite.
	Live, Replayed *report.Run
}

// Passed reports whether the suite, if there was one, passed on the server and on the mock.
func (r *Result) Passed() bool {
	return r.Live == nil || r.Live.Status == report.Passed && r.Replayed.Status == report.Passed
}

// Capture writes a definition of the options' target to a file. With a suite, which may be nil and may name the
// server, it holds the replies to that suite's calls, and the suite is then run against it.
func Capture(ctx context.Context, path string, s *suite.Suite, options run.Options) (*Result, error) {
	result := new(Result)
	var replies []run.Reply
	var err error
	if s != nil {
		live := options
		live.OnReply = func(reply run.Reply) { replies = append(replies, reply.Concealed(s.Redact)) }
		if result.Live, err = run.Suites(ctx, []*suite.Suite{s}, live); err != nil {
			return nil, err
		} else if failure := result.Live.Suites[0].Error; failure != nil {
			return nil, failure
		}
		if options.Target.IsZero() {
			options.Target = s.Server
		}
	}
	if result.Listing, err = run.ListWhole(ctx, options); err != nil {
		return nil, err
	}
	b := builder{redactor: options.Redactor, listing: result.Listing, groups: map[string]*group{}}
	definition := b.build(replies)
	if _, err := mock.Read(path, definition); err != nil {
		return nil, options.Redactor.Finding(finding.From(err).Try("the server's catalog is malformed; see mcprove list --json"))
	}
	if err := mock.Format.Save(path, definition); err != nil {
		return nil, err
	}
	result.Responses = len(b.order)
	if s != nil {
		replay := run.Options{Target: target.Target{Mock: path}, Redactor: options.Redactor, Timeout: options.Timeout, AllowWrites: options.AllowWrites}
		result.Replayed, err = run.Suites(ctx, []*suite.Suite{s}, replay)
	}
	return result, err
}

// group is the replies that one call got.
type group struct {
	condition document.Node
	replies   []jsontext.Value
}

type builder struct {
	redactor *redact.Redactor
	listing  *report.Listing
	groups   map[string]*group
	order    []*group
	// catalog is the definition with no responses yet, for trying each reply in.
	catalog *mock.Server
}

func (b *builder) mask(n document.Node) document.Node {
	return document.Of(b.redactor.JSON(n.Compact()))
}

func (b *builder) build(replies []run.Reply) document.Node {
	l := b.listing
	// A server may offer more tools to a client that can answer its requests, as the suite's could.
	for _, reply := range replies {
		offered := reply.Result.Get("tools").List()
		if reply.Tool != nil {
			offered = []document.Node{reply.Tool.Definition}
		} else if reply.Method != "tools/list" || reply.Case.As != "" {
			continue
		}
		for _, tool := range offered {
			if !slices.ContainsFunc(l.Tools, func(listed document.Node) bool { return listed.Get("name").Is(tool.Get("name").Text()) }) {
				l.Tools = append(l.Tools, b.mask(tool))
			}
		}
	}
	head := document.Obj().Text("name", l.Server.Name).Text("version", l.Server.Version)
	if l.Instructions != "" {
		head.Text("instructions", l.Instructions)
	}
	if newest := slices.Index(wire.Revisions, l.Server.Protocol); newest < len(wire.Revisions)-1 {
		head.Set("revisions", document.Encode(wire.Revisions[:newest+1]))
	}
	var tools []jsontext.Value
	for _, tool := range l.Tools {
		if wire.NewTool(tool).NeedsTask { // a mock runs no tasks
			tool = document.Obj().Copy(tool, "execution").Node()
		}
		tools = append(tools, tool.Raw())
	}
	head.Set("tools", document.Join(tools))
	for i, list := range [][]document.Node{l.Resources, l.ResourceTemplates, l.Prompts} {
		if len(list) > 0 {
			head.Set([]string{"resources", "resourceTemplates", "prompts"}[i], document.Encode(list))
		}
	}
	catalog := head.Node()
	definition, err := mock.Read("", catalog)
	if err != nil {
		return catalog
	}
	b.catalog = mock.NewServer(definition, mock.Options{})
	for _, reply := range replies {
		if !reply.Case.Operation.IsList() && cmp.Or(reply.Result, reply.Error).Exists() {
			b.add(reply)
		}
	}
	// Of the responses that match on a part, the first that fits is used, so the narrower go first.
	slices.SortStableFunc(b.order, func(x, y *group) int {
		return y.condition.Get("argsContain").Len() - x.condition.Get("argsContain").Len()
	})
	var responses []jsontext.Value
	for _, g := range b.order {
		responses = append(responses, g.response())
	}
	return document.Obj().Copy(catalog).Set("responses", document.Join(responses)).Node()
}

func (g *group) response() jsontext.Value {
	replies := g.replies
	for len(replies) > 1 && string(replies[len(replies)-1]) == string(replies[len(replies)-2]) {
		replies = replies[:len(replies)-1] // the last one repeats anyway
	}
	if len(replies) == 1 {
		return document.Obj().Copy(g.condition).Copy(document.Of(replies[0])).Bytes()
	}
	return document.Obj().Copy(g.condition).Set("sequence", document.Join(replies)).Bytes()
}

// add files a reply under its call, in the plainest form that the mock accepts.
func (b *builder) add(r run.Reply) {
	params, result := b.mask(r.Params), b.mask(r.Result)
	kind := map[string]string{"tools/call": "tool", "prompts/get": "prompt", "resources/read": "resource"}[r.Method]
	condition := matching(document.Obj().Set(kind, cmp.Or(params.Get("name"), params.Get("uri")).Raw()), params.Get("arguments"))
	accepts := func(reply document.Node) bool {
		return b.catalog.Add(document.Obj().Copy(condition).Copy(reply).Node()) == nil
	}
	reply := document.Obj().Copy(result, "_meta", "resultType", "ttlMs", "cacheScope").Node()
	if kind == "" || !accepts(document.Obj().Set("noReply", []byte("true")).Node()) { // it names nothing in the catalog
		kind, condition = "method", matching(document.Obj().Text("method", r.Method), document.Obj().Copy(params, "_meta").Node())
		reply = document.Obj().Set("result", reply.Raw()).Node()
	}
	switch {
	case r.Status != 0:
		reply = document.Obj().Set("httpStatus", document.Encode(r.Status)).Set("result", b.mask(r.Error.Get("message")).Raw()).Node()
	case r.Error.Exists():
		reply = document.Obj().Set("error", b.mask(r.Error).Raw()).Node()
	case kind == "tool":
		if short := shortened(reply, r.Tool != nil && r.Tool.Definition.Get("outputSchema").Exists()); !mock.Placeholder.In(short) && accepts(short) {
			reply = short
		}
	}
	if mock.Placeholder.In(reply) || !accepts(reply) {
		if reply = document.Obj().Copy(reply).Set("verbatim", []byte("true")).Node(); !accepts(reply) {
			return // malformed beyond what a definition can say; the run against the mock reports the case
		}
	}
	g := b.groups[condition.Identity()]
	if g == nil {
		g = &group{condition: condition}
		b.groups[condition.Identity()], b.order = g, append(b.order, g)
	}
	g.replies = append(g.replies, reply.Raw())
}

// matching completes a condition with the arguments: exactly or, if some have been masked, with the others.
func matching(condition *document.Builder, arguments document.Node) document.Node {
	if !strings.Contains(string(arguments.Raw()), redact.Mask) {
		return condition.Set("args", arguments.Raw()).Node()
	}
	return condition.Set("argsContain", unmasked(arguments)).Set("unchecked", []byte("true")).Node()
}

func unmasked(object document.Node) jsontext.Value {
	kept := document.Obj()
	for key, value := range object.Members() {
		if value.Kind() == document.Object {
			kept.Set(key.Text(), unmasked(value))
		} else if !strings.Contains(string(value.Raw()), redact.Mask) {
			kept.Set(key.Text(), value.Raw())
		}
	}
	return kept.Bytes()
}

// shortened writes a result of one text block as "result", where the mock makes the same bytes of that.
func shortened(result document.Node, typed bool) document.Node {
	short := document.Obj()
	block, structured := result.At("content", "0"), result.Get("structuredContent")
	value := block.Get("text")
	if inner := document.Embedded(value.Text()); inner.Exists() && inner.String() == value.Text() {
		value = inner
	}
	filled := typed && !result.Get("isError").True()
	if result.Get("content").Len() == 1 && block.Len() == 2 && value.Exists() && (filled && document.Equal(value, structured) || !filled && !structured.Exists()) {
		short.Set("result", value.Raw())
	} else {
		short.Set("content", result.Get("content").Raw()).Set("structuredContent", structured.Raw())
	}
	if result.Get("isError").True() {
		short.Set("isError", []byte("true"))
	}
	return short.Node()
}
