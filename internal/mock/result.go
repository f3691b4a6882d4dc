package mock

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/wire"
)

// asText is a value as a tool's text: a string as it is, and anything else as JSON.
func asText(value document.Node) jsontext.Value {
	if value.Kind() == document.String {
		return value.Raw()
	}
	return document.Quote(value.String())
}

func textBlock(text jsontext.Value) jsontext.Value {
	return document.Obj().Text("type", "text").Set("text", text).Bytes()
}

// block lets a string stand for a text block.
func block(n document.Node) jsontext.Value {
	if n.Kind() == document.String {
		return textBlock(n.Raw())
	}
	return n.Compact()
}

func each(list document.Node, convert func(document.Node) jsontext.Value) jsontext.Value {
	var items []jsontext.Value
	for _, item := range list.List() {
		items = append(items, convert(item))
	}
	return document.Join(items)
}

// result spells out a reply's short forms as the newest revision has them.
func (d *Definition) result(s subject, uri string, reply document.Node) document.Node {
	value := reply.Get("result")
	switch s.kind {
	case "tool":
		return d.toolResult(d.tools[s.name], reply)
	case "prompt":
		return document.Obj().Set("description", reply.Get("description").Raw()).Set("messages", each(reply.Get("messages"), func(message document.Node) jsontext.Value {
			content := message.Get("content")
			if message.Kind() == document.String {
				content = message
			}
			return document.Obj().Text("role", cmp.Or(message.Get("role").Text(), "user")).Set("content", block(content)).Bytes()
		})).Node()
	case "resource":
		return document.Obj().Set("contents", each(cmp.Or(reply.Get("contents"), document.Obj().Set("text", value.Raw()).Node()), func(item document.Node) jsontext.Value {
			out := document.Obj().Text("uri", cmp.Or(item.Get("uri").Text(), uri)).Copy(item, "uri", "text")
			if !item.Get("mimeType").Exists() && !reply.Get("contents").Exists() {
				out.Set("mimeType", d.resources[uri].Get("mimeType").Raw())
			}
			if text := item.Get("text"); text.Exists() {
				out.Set("text", asText(text))
			}
			return out.Bytes()
		})).Node()
	}
	return value
}

func (d *Definition) toolResult(tool *wire.Tool, reply document.Node) document.Node {
	value, content, structured := reply.Get("result"), reply.Get("content"), reply.Get("structuredContent")
	if tool != nil && tool.Definition.Get("outputSchema").Exists() && !structured.Exists() && !reply.Get("isError").True() && !reply.Get("verbatim").True() {
		structured = value
		if !value.Exists() && len(content.List()) == 1 {
			first := content.List()[0]
			structured = document.Embedded(cmp.Or(first.Get("text"), first).Text())
		}
	}
	result := document.Obj()
	if content.Exists() {
		result.Set("content", each(content, block))
	} else {
		result.Set("content", document.Join([]jsontext.Value{textBlock(asText(cmp.Or(value, structured)))}))
	}
	return result.Set("structuredContent", structured.Compact()).Set("isError", reply.Get("isError").Raw()).Node()
}

// fieldSince gives the revision that brought each field of a listed item.
var fieldSince = map[string]wire.Revision{"title": wire.R3, "_meta": wire.R3, "outputSchema": wire.R3, "icons": wire.R4, "execution": wire.R4}

// listedFor returns a listed item with only what a revision knows of it, and without the reply that it carries.
func listedFor(revision wire.Revision, item document.Node) jsontext.Value {
	out := document.Obj()
	for key, value := range item.Members() {
		switch name := key.Text(); {
		case name == "text" || name == "blob" || name == "messages" || fieldSince[name] > revision:
		case name == "annotations" && revision < wire.R2 && item.Get("inputSchema").Exists():
		case name == "execution" && revision.Modern():
		case name == "outputSchema" && !revision.Modern() && !value.Get("type").Is("object"):
		case name == "annotations" && revision < wire.R3:
			out.Set(name, document.Obj().Copy(value, "lastModified").Bytes())
		case name == "arguments":
			out.Set(name, each(value, func(argument document.Node) jsontext.Value { return listedFor(revision, argument) }))
		default:
			out.Set(name, value.Compact())
		}
	}
	return out.Bytes()
}

// resultFor returns a result with only what a revision knows. A block that it does not know becomes text.
func resultFor(revision wire.Revision, result document.Node) document.Node {
	structured := result.Get("structuredContent")
	if structured.Exists() && (revision < wire.R3 || !revision.Modern() && structured.Kind() != document.Object) {
		without := document.Obj()
		if result.Get("content").Len() == 0 {
			without.Set("content", document.Join([]jsontext.Value{textBlock(asText(structured))})).Copy(result, "content", "structuredContent")
		} else {
			without.Copy(result, "structuredContent")
		}
		result = without.Node()
	}
	if revision >= wire.R4 {
		return result
	}
	blocks := append(result.Get("content").List(), result.Get("contents").List()...)
	for _, message := range result.Get("messages").Items() {
		blocks = append(blocks, message.Get("content"))
	}
	older := map[document.Node]document.Node{}
	for _, b := range blocks {
		kept := document.Obj()
		for key, value := range b.Members() {
			if fieldSince[key.Text()] <= revision {
				kept.Set(key.Text(), value.Raw())
			}
		}
		older[b] = kept.Node()
		if wire.BlockSince[b.Get("type").Text()] > revision {
			older[b] = document.Of(textBlock(document.Quote(fmt.Sprintf("[%s: %s]", b.Get("type").Text(), cmp.Or(b.Get("uri"), b.Get("mimeType")).Text()))))
		}
	}
	return result.Replace(older)
}
