package wire

import (
	"slices"
	"sync"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

// Answers scripts the replies to a server's requests for input. The keys are capabilities: elicitation,
// sampling and roots. Each list is used in order, and its last answer repeats. A nil Answers has none.
type Answers struct {
	script map[string][]document.Node

	mu    sync.Mutex
	asked map[string]int
}

// NewAnswers starts a script from its beginning. It returns nil for an empty one.
func NewAnswers(script map[string][]document.Node) *Answers {
	if len(script) == 0 {
		return nil
	}
	return &Answers{script: script, asked: map[string]int{}}
}

// Unused returns the kinds of answer that the server never asked for. Roots are left out, since servers keep them.
func (a *Answers) Unused() (kinds []string) {
	if a == nil {
		return nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, kind := range []string{"elicitation", "sampling"} {
		if len(a.script[kind]) > 0 && a.asked[kind] == 0 {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func (a *Answers) has(kind string) bool { return a != nil && len(a.script[kind]) > 0 }

// capabilities offers only what there are answers for, since servers change their behaviour on seeing them.
func (a *Answers) capabilities(revision Revision) []byte {
	offer := document.Obj()
	if a.has("elicitation") && revision >= R4 {
		offer.Set("elicitation", []byte(`{"form":{},"url":{}}`))
	} else if a.has("elicitation") && revision == R3 {
		offer.Set("elicitation", []byte(`{}`))
	}
	if a.has("sampling") && revision >= R4 && slices.ContainsFunc(a.script["sampling"], usesTools) {
		offer.Set("sampling", []byte(`{"tools":{}}`))
	} else if a.has("sampling") {
		offer.Set("sampling", []byte(`{}`))
	}
	if a.has("roots") {
		offer.Set("roots", []byte(`{}`))
	}
	if revision.Modern() {
		offer.Set("extensions", []byte(`{"`+tasksExtension+`":{}}`))
	}
	return offer.Bytes()
}

func usesTools(answer document.Node) bool {
	return slices.ContainsFunc(answer.Get("content").List(), func(block document.Node) bool { return block.Get("type").Is("tool_use") })
}

// next returns the answer to a request, or nil.
func (a *Answers) next(method string, params document.Node) []byte {
	kind := InputCapabilities[method]
	if !a.has(kind) {
		return nil
	}
	a.mu.Lock()
	answer := a.script[kind][min(a.asked[kind], len(a.script[kind])-1)]
	a.asked[kind]++
	a.mu.Unlock()
	if kind != "elicitation" || !answer.Get("action").Is("accept") || params.Get("mode").Is("url") {
		return answer.Compact()
	}
	// A form comes filled in with its defaults, so accepting it accepts those.
	content := document.Obj().Copy(answer.Get("content"))
	for name, field := range params.At("requestedSchema", "properties").Members() {
		if !answer.At("content", name.Text()).Exists() {
			content.Set(name.Text(), field.Get("default").Compact())
		}
	}
	return document.Obj().Copy(answer, "content").Set("content", content.Bytes()).Bytes()
}

// unanswered describes a request for input that there is no answer for.
func unanswered(method string, params document.Node) *finding.Finding {
	examples := map[string]string{
		"elicitation": `{"elicitation": {"action": "accept", "content": {…}}}`,
		"sampling":    `{"sampling": "the model's reply"}`,
		"roots":       `{"roots": ["file:///some/folder"]}`,
	}
	kind, known := InputCapabilities[method]
	if !known {
		return Violation(finding.Fail, "a server asks only for elicitation, sampling or roots", "it asked for %q", method)
	}
	f := finding.New("ANSWER_MISSING", "the server asked for %s, and there is no answer for it", kind).
		Try(`script one in the case's "answers", or with --answers: %s`, examples[kind])
	if params.Len() > 0 {
		f.Quote(params.String())
	}
	return f
}
