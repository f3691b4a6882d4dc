package dashboard

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/report"
)

// job is one that is going on. Once it has finished, it is only in history.
type job struct {
	ctx    context.Context
	cancel context.CancelFunc
	// bundle is what a diagnosis of its failures starts from.
	bundle []byte

	mu       sync.Mutex
	record   record
	step     string
	question *question
	asked    int
}

// question is something that a job waits for the user to say. Input, if set, is a text to edit.
type question struct {
	Number             int
	Title, Text, Input string
	Problems           []report.Problem
	Choices            []string
	answers            chan [2]string
}

// start does work in the background, and returns its page.
func (s *Server) start(r request, title string, words []string, work func(*job) (*report.Page, error)) string {
	j := &job{record: record{request: r, ID: rand.Text()[:12], Title: title, Time: time.Now()}}
	j.record.Command, _ = s.redactor.Command(words...)
	j.ctx, j.cancel = context.WithCancel(s.ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	id := j.record.ID
	s.jobs[id] = j
	s.working.Go(func() {
		defer j.cancel()
		page, err := work(j)
		if page == nil && j.ctx.Err() != nil {
			page = &report.Page{Status: report.Aborted}
		} else if errors.Is(err, provider.ErrDeclined) {
			page = &report.Page{Status: report.Cancelled, Facts: [][2]string{{"note", "nothing was sent"}}}
		} else if err != nil {
			page = &report.Page{Status: report.Failed, Problems: report.Problems(s.redactor.Finding(finding.From(err)))}
		}
		j.mu.Lock()
		defer j.mu.Unlock()
		j.record.Page = *page
		j.record.Milliseconds = report.Milliseconds(time.Since(j.record.Time))
		if err := s.history.save(&j.record, j.bundle); err != nil { // it is then shown from memory
			j.record.Problems = append(j.record.Problems, report.Problems(finding.New("HISTORY_WRITE_FAILED", "the run could not be kept: %v", err).Try("check %s", historyFile))...)
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.jobs, id)
	})
	return "/runs/" + id
}

func (s *Server) find(r *http.Request) *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.jobs[r.PathValue("id")]
}

func (j *job) setStep(text string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.step = text
}

func (*job) SuiteStarted(*report.Suite) {}
func (*job) SuiteDone(*report.Suite)    {}

func (j *job) Progress(done, total int, caseID string) {
	j.setStep(strconv.Itoa(done) + " of " + strconv.Itoa(total) + " done, running " + caseID)
}

func (j *job) CaseDone(s *report.Suite, c *report.Case) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.record.Add(s.Row(c))
}

// ask waits for a choice and an input. Both are empty if the job is cancelled.
func (j *job) ask(q question) (choice, input string) {
	j.mu.Lock()
	j.asked++
	q.Number, q.answers, j.question = j.asked, make(chan [2]string, 1), &q
	j.mu.Unlock()
	select {
	case answer := <-q.answers:
		return answer[0], answer[1]
	case <-j.ctx.Done():
		return "", ""
	}
}

func (s *Server) answer(r *http.Request) (string, error) {
	if j := s.find(r); j != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		// A form from an earlier page does not answer a later question.
		if q, choice := j.question, r.FormValue("choice"); q != nil && strconv.Itoa(q.Number) == r.FormValue("number") && slices.Contains(q.Choices, choice) {
			q.answers <- [2]string{choice, r.FormValue("input")}
			j.question = nil
		}
	}
	return "/runs/" + r.PathValue("id"), nil
}

func (s *Server) cancel(r *http.Request) (string, error) {
	if j := s.find(r); j != nil {
		j.cancel()
	}
	return "/runs/" + r.PathValue("id"), nil
}

type jobView struct {
	record
	Active             bool
	Question           *question
	Step, Search, Show string
	// Next is where the next page of rows begins, if there is one.
	Next int
}

func (s *Server) jobPage(r *http.Request) (any, error) {
	if j := s.find(r); j != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		view := jobView{record: j.record, Active: j.record.Status == "", Step: j.step}
		view.Rows = view.Rows[max(0, len(view.Rows)-pageSize):]
		if view.Active {
			view.Status, view.Milliseconds = "running", report.Milliseconds(time.Since(view.Time))
		}
		if j.question != nil && j.ctx.Err() == nil {
			view.Status, view.Question, view.Step = "waiting", j.question, ""
		}
		if view.Active || j.ctx.Err() != nil && s.find(r) != nil { // otherwise it has just gone to history
			return view, nil
		}
	}
	stored, err := s.history.run(r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	from, _ := strconv.Atoi(r.FormValue("from"))
	view := jobView{record: *stored, Search: r.FormValue("q"), Show: r.FormValue("show")}
	if view.Rows, err = s.history.rows(stored.ID, view.Show, view.Search, from, pageSize+1); len(view.Rows) > pageSize {
		view.Rows, view.Next = view.Rows[:pageSize], from+pageSize
	}
	return view, err
}
