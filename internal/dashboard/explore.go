package dashboard

import (
	"cmp"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/check"
	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/target"
)

// explorer is the one server that is being looked at.
type explorer struct {
	sync.Mutex
	live *run.Live
	view exploration
}

type exploration struct {
	Server          report.Server
	Target, Command string
	Tokens, Index   int
	Items           []*item
	Item            *item
	Last            *attempt
}

// attempt is the last call of an item.
type attempt struct {
	Status               report.Status
	Milliseconds         float64
	Command, Body, Saved string
	Problems             []report.Problem
	operation            document.Node
	refused              bool
}

func (e *explorer) close() {
	if e.live != nil {
		e.live.Close()
	}
	e.live, e.view = nil, exploration{}
}

func (s *Server) disconnect(*http.Request) (string, error) {
	s.explorer.Lock()
	defer s.explorer.Unlock()
	s.explorer.close()
	return "/explore", nil
}

func (s *Server) connect(form *http.Request) (string, error) {
	r, mockFile := readRequest(form), form.FormValue("mock")
	options, _, err := s.options(&r)
	if mockFile != "" {
		options.Target = target.Target{Mock: mockFile}
	}
	if err = cmp.Or(err, inside(mockFile)); err != nil {
		return "", err
	} else if options.Target.IsZero() {
		return "", noServer()
	}
	e := &s.explorer
	e.Lock()
	defer e.Unlock()
	e.close()
	if e.live, err = run.Open(s.ctx, options); err != nil {
		return "", err
	}
	offer, err := e.live.Offer(s.ctx)
	if e.view.Items = itemsOf(offer, s.redactor); err != nil || e.view.Items == nil {
		e.close()
		return "", cmp.Or(err, error(finding.New("NO_TOOLS", "the server lists nothing").Try("check that it registers its tools before serving")))
	}
	for _, tool := range offer.Tools {
		e.view.Tokens += check.ToolTokens(tool.Definition)
	}
	e.view.Server, e.view.Target = e.live.Server(), r.Target
	e.view.Command, _ = s.redactor.Command(append([]string{"mcprove", "list"}, options.Target.Words()...)...)
	return "/explore", nil
}

// chosen returns the item that a request names, or nil. The explorer is locked.
func (e *explorer) chosen(r *http.Request) (int, *item) {
	if index, _ := strconv.Atoi(r.URL.Query().Get("item")); index >= 0 && index < len(e.view.Items) {
		return index, e.view.Items[index]
	}
	return 0, nil
}

func (s *Server) explorePage(r *http.Request) (any, error) {
	s.explorer.Lock()
	defer s.explorer.Unlock()
	view := s.explorer.view
	if view.Index, view.Item = s.explorer.chosen(r); view.Item != nil {
		shown := *view.Item
		view.Item, view.Last = &shown, shown.last
		shown.Fields = shown.fields(s.redactor)
	}
	return view, nil
}

func (s *Server) call(r *http.Request) (string, error) {
	e := &s.explorer
	e.Lock()
	defer e.Unlock()
	index, it := e.chosen(r)
	if it == nil {
		return "/explore", nil
	} else if it.MayWrite && r.FormValue("writes") == "" {
		return "", refusal("%s is not marked read-only, so it was not called", it.Name).Try("tick the box to call it")
	}
	operation, err := it.operation(r.PostForm)
	if err != nil {
		return "", err
	}
	reply, err := e.live.Try(s.ctx, suite.AdHoc("call", operation))
	if err != nil {
		e.close()
		return "", err
	}
	body, _ := reply.Body()
	shown := cmp.Or(body, reply.Result).Masked(s.redactor)
	last := &attempt{
		Status: reply.Verdict.Status, Milliseconds: report.Milliseconds(reply.Verdict.Duration), Problems: report.Problems(reply.Verdict.Findings...),
		Body: shown.Text(), operation: operation, refused: reply.ErrorText() != "",
	}
	if shown.Exists() && shown.Kind() != document.String {
		last.Body = string(document.Indented(shown.Raw()))
	}
	last.Body = finding.Clip(last.Body, 100<<10)
	if it.Kind == "tool" {
		last.Command = reply.Repeat()
	}
	it.last = last
	return "/explore?item=" + strconv.Itoa(index), nil
}

// saveCase adds the last call to a suite, or starts one with it.
func (s *Server) saveCase(r *http.Request) (string, error) {
	s.explorer.Lock()
	defer s.explorer.Unlock()
	index, it := s.explorer.chosen(r)
	path := r.FormValue("path")
	if it == nil || it.last == nil {
		return "/explore", nil
	} else if err := cmp.Or(inside(path), suite.Format.CheckOutput(path, true)); err != nil {
		return "", err
	} else if operation := it.last.operation; !document.Equal(operation.Masked(s.redactor), operation) {
		return "", refusal("the input holds a secret, so it was not saved").Try("write the case by hand, with the secret under vars")
	}
	written := func(ids suite.Names) []jsontext.Value {
		c := document.Obj().Text("id", ids.Take(suite.Slug("case", it.Name))).Set("operation", it.last.operation.Raw())
		return []jsontext.Value{c.Set("assertions", []byte(`[{"type":"isError","expected":`+strconv.FormatBool(it.last.refused)+`}]`)).Bytes()}
	}
	var err error
	if _, missing := os.Stat(path); missing != nil {
		err = suite.Format.Save(path, suite.Compose(suite.NameOf(path), suite.NameOf(path), nil, written(suite.Names{})))
	} else {
		err = appendCase(path, written)
	}
	if err == nil {
		saved := *it.last
		saved.Saved, it.last = path, &saved
	}
	return "/explore?item=" + strconv.Itoa(index), err
}

func appendCase(path string, written func(suite.Names) []jsontext.Value) error {
	draft, err := suite.Format.Draft(path)
	if err != nil {
		return err
	}
	old, err := suite.Read(path, draft.Root, suite.Context{Overridden: true})
	if err != nil {
		return err
	}
	ids := suite.Names{}
	for _, c := range slices.Concat(old.Setup, old.Cases, old.Teardown) {
		ids[c.ID] = true
	}
	if err := draft.Append("cases", written(ids)); err != nil {
		return err
	}
	return draft.Save()
}
