package wire

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/schema"
)

// List calls a list method through all its pages. The reply is the first page's with every item in it, or the
// first that is an error or holds no list.
func (c *Client) List(ctx context.Context, method string) (Reply, error) {
	key := ListKeys[method]
	var first Reply
	var items []jsontext.Value
	var params []byte
	seen := map[string]bool{}
	for page, size := 1, 0; ; page++ {
		reply, err := c.Do(ctx, Call{Method: method, Params: params})
		if err != nil || reply.Result.Get(key).Kind() != document.Array {
			return reply, err
		}
		cursor := reply.Result.Get("nextCursor")
		last := cursor.Kind() != document.String || cursor.Is("") && !c.Revision().Modern()
		if page == 1 {
			first = reply
			if last {
				return first, nil
			}
		} else if !document.Equal(first.Result.Get("cacheScope"), reply.Result.Get("cacheScope")) {
			c.fault(Violation(finding.Warn, "all pages of a list have one cacheScope", "the pages of %s differ in cacheScope", method), nil)
		}
		for _, item := range reply.Result.Get(key).Items() {
			items = append(items, item.Raw())
		}
		loop := finding.New("CURSOR_LOOP", "%s has more than the limit of %d pages", method, MaxPages).Try("leave nextCursor out of the last page")
		size += len(reply.Result.Raw())
		switch {
		case last:
			first.Result = document.Obj().Set(key, document.Join(items)).Copy(first.Result, key, "nextCursor").Node()
			return first, nil
		case seen[cursor.Text()]:
			loop.Message = method + " never ends: it gave the cursor " + cursor.String() + " twice"
			return reply, loop
		case page == MaxPages:
			return reply, loop
		case size > c.options.MaxMessage:
			loop.Message = "the pages of " + method + " add up to more than the limit of " + byteSize(c.options.MaxMessage)
			return reply, loop
		}
		seen[cursor.Text()], params = true, document.Obj().Set("cursor", cursor.Raw()).Bytes()
	}
}

// ItemName returns what tells a listed item from the others in its list.
func ItemName(item document.Node) string {
	return cmp.Or(item.Get("uri"), item.Get("uriTemplate"), item.Get("name")).Text()
}

// Tool is a listed tool.
type Tool struct {
	Name       string
	Definition document.Node
	// Input and Output compile the tool's schemas when first asked. They return nil for one that is not there.
	Input, Output func() (*schema.Schema, error)
	// NeedsTask is set if it runs only as a task, in revision 2025-11-25.
	NeedsTask bool
	// twinWrites is set if another tool of its name may write, since a call may reach either.
	twinWrites bool
}

// NewTools reads the definitions of one list.
func NewTools(definitions []document.Node) []*Tool {
	tools, writes := make([]*Tool, len(definitions)), map[string]bool{}
	for i, definition := range definitions {
		tools[i] = NewTool(definition)
		writes[tools[i].Name] = writes[tools[i].Name] || !tools[i].ReadOnly()
	}
	for _, tool := range tools {
		tool.twinWrites = writes[tool.Name]
	}
	return tools
}

// NewTool reads a tool's definition.
func NewTool(definition document.Node) *Tool {
	compiled := func(key string) func() (*schema.Schema, error) {
		return sync.OnceValues(func() (*schema.Schema, error) {
			if source := definition.Get(key); source.Exists() && source.Kind() != document.Null {
				return schema.Compile(source)
			}
			return nil, nil
		})
	}
	return &Tool{
		Name: definition.Get("name").Text(), Definition: definition, Input: compiled("inputSchema"), Output: compiled("outputSchema"),
		NeedsTask: definition.At("execution", "taskSupport").Is("required"),
	}
}

// ReadOnly reports whether the tool is marked read-only, and not destructive as well. Any other may write.
func (t *Tool) ReadOnly() bool {
	hints := t.Definition.Get("annotations")
	return !t.twinWrites && hints.Get("readOnlyHint").True() && !hints.Get("destructiveHint").True()
}

// Catalog is a server's tools, in the order listed.
type Catalog struct {
	Tools  []*Tool
	byName map[string]*Tool
}

// NewCatalog reads a list of tool definitions.
func NewCatalog(list document.Node) *Catalog {
	catalog := &Catalog{byName: map[string]*Tool{}}
	if list.Kind() == document.Array {
		catalog.Tools = NewTools(list.List())
	}
	for _, tool := range catalog.Tools {
		catalog.byName[tool.Name] = tool
	}
	return catalog
}

// Find returns a tool, or nil. A nil catalog has none.
func (c *Catalog) Find(name string) *Tool {
	if c == nil {
		return nil
	}
	return c.byName[name]
}

// Names returns the names of the tools.
func (c *Catalog) Names() []string {
	names := make([]string, len(c.Tools))
	for i, tool := range c.Tools {
		names[i] = tool.Name
	}
	return names
}

// CatalogChanged reports whether the server has announced a change since Catalog was last called.
func (c *Client) CatalogChanged() bool { return c.stale.Load() }

// Catalog lists the tools. A server that declares none and refuses to list them has none.
func (c *Client) Catalog(ctx context.Context) (*Catalog, error) {
	c.stale.Store(false)
	reply, err := c.List(ctx, "tools/list")
	_, answered := errors.AsType[*HTTPError](err)
	switch {
	case !c.Capabilities.Get("tools").Exists() && (answered || reply.Error.Exists()):
	case err != nil:
		return nil, err
	case reply.Error.Exists():
		return nil, finding.New("OPERATION_FAILED", "tools/list got %s", DescribeError(reply.Error)).
			Try("the server declares tools, so it has to list them; look at its log")
	case reply.Result.Get("tools").Kind() != document.Array:
		return nil, CheckResult(c.Revision(), "tools/list", reply.Result)
	}
	return NewCatalog(reply.Result.Get("tools")), nil
}
