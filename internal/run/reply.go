package run

import (
	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/wire"
)

// Reply is a request and what it got, for jobs that build on the engine. Nothing in it has been masked.
type Reply struct {
	// Case is the case with its names filled in, and Verdict what the engine made of the reply.
	Case    *suite.Case
	Verdict *report.Case
	Method  string
	// Result or Error is set, unless no reply came. For an HTTP refusal, Status is set too.
	Params, Result, Error document.Node
	Status                int
	// Tool is the definition of the tool that was called, if it is listed.
	Tool *wire.Tool
	// Err says why no reply came, and Repeat returns the masked command that makes the request again.
	Err    error
	Repeat func() string
}

// Concealed returns the reply with what a suite's redact paths select masked.
func (r Reply) Concealed(paths []*document.Path) Reply {
	shown := r.outcome().overwritten(paths, maskedAlike)
	arguments := r.Params.Get("arguments")
	r.Result, r.Error = shown.result, shown.failure
	r.Params = r.Params.Replace(map[document.Node]document.Node{arguments: arguments.Overwrite(paths, masked)})
	return r
}

func (r Reply) outcome() *outcome {
	return &outcome{operation: r.Case.Operation, result: r.Result, failure: r.Error, err: r.Err, status: r.Status}
}

// Body returns what assertions look at by default, and the structured result.
func (r Reply) Body() (body, structured document.Node) {
	return r.outcome().body().value, r.Result.Get("structuredContent")
}

// ErrorText returns what went wrong in the server's words or ours, and "" if nothing did.
func (r Reply) ErrorText() string { return r.outcome().errorText() }

// Complaint is ErrorText, or else the text of a result that reads like an error though it is not marked as one.
func (r Reply) Complaint() string {
	if text := r.ErrorText(); text != "" {
		return text
	}
	return UnflaggedError(r.Result)
}
