package suite

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
)

// answers turns scripted answers, in their short forms too, into the results that go on the wire.
func (r *reader) answers(n document.Node) map[string][]document.Node {
	if !r.Fields(n, "answers", 0, "elicitation", "sampling", "roots") {
		return nil
	}
	script := map[string][]document.Node{}
	for _, answer := range n.Get("elicitation").List() {
		if r.Fields(answer, "an elicitation answer", 1, "action", "content", "_meta") {
			r.OneOf(answer.Get("action"), "an action", "accept", "decline", "cancel")
			if content := answer.Get("content"); !r.deferred(content) {
				r.Is(content, document.Object)
			}
			script["elicitation"] = append(script["elicitation"], answer)
		}
	}
	for _, answer := range n.Get("sampling").List() {
		content := answer
		if answer.Kind() != document.String && r.Fields(answer, "a sampling answer", 1, "content", "role", "model", "stopReason", "_meta") {
			content = answer.Get("content")
		}
		if content.Kind() == document.String {
			content = document.Obj().Text("type", "text").Set("text", content.Raw()).Node()
		}
		script["sampling"] = append(script["sampling"], document.Obj().
			Text("role", cmp.Or(r.Text(answer.Get("role")), "assistant")).Set("content", content.Compact()).
			Text("model", cmp.Or(r.Text(answer.Get("model")), "scripted")).Copy(answer, "role", "content", "model").Node())
	}
	if roots := cmp.Or(n.At("roots", "roots"), n.At("roots", "0", "roots"), n.Get("roots")); roots.Exists() {
		var list []jsontext.Value
		for _, root := range roots.List() {
			if root.Kind() == document.String {
				list = append(list, document.Obj().Set("uri", root.Raw()).Bytes())
			} else if r.Fields(root, "a root", 1, "uri", "name", "_meta") {
				list = append(list, root.Compact())
			}
		}
		script["roots"] = []document.Node{document.Obj().Set("roots", document.Join(list)).Node()}
	}
	return script
}
