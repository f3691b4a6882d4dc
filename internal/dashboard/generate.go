package dashboard

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/generate"
	"github.com/mcprove/mcprove/internal/report"
)

func (s *Server) startGenerate(form *http.Request) (string, error) {
	r := readRequest(form)
	r.Kind = "generate"
	options, flags, err := s.options(&r)
	if err != nil {
		return "", err
	} else if options.Target.IsZero() {
		return "", noServer()
	} else if err := generate.CheckOutput(r.Path, false); err != nil {
		return "", finding.From(err).Try("name a new file that ends in .suite.yaml or .suite.json")
	}
	words := []string{"mcprove", "generate", "--out", r.Path}
	if options.ResetCommand = form.FormValue("reset"); options.ResetCommand != "" {
		words = append(words, "--reset-cmd", options.ResetCommand)
	}
	return s.start(r, "Generating "+r.Path, append(words, flags...), func(j *job) (*report.Page, error) {
		result, err := generate.Generate(j.ctx, generate.Options{
			Options: options, File: r.Path, Reviewer: reviewer{j}, Step: j.setStep,
			Consent: func(tools []string) bool {
				choice, _ := j.ask(question{
					Title: "These tools are not marked read-only, so a call may change or delete real data.",
					Text:  s.redactor.Text(strings.Join(tools, "\n")), Choices: []string{"Leave them out", "Call them"},
				})
				return choice == "Call them"
			},
			BeforeSaving: func(result *report.Generated) {
				j.mu.Lock()
				j.record.Page = *result.Page()
				j.record.Status = ""
				j.mu.Unlock()
				j.ask(question{Title: "This is what the dry run has shown.", Choices: []string{"Approve and save"}})
				for j.ctx.Err() == nil && cmp.Or(inside(result.File), generate.CheckOutput(result.File, false)) != nil {
					_, name := j.ask(question{Title: result.File + " exists by now, or cannot be used. Name another file.", Input: result.File + " ", Choices: []string{"Save"}})
					result.File = strings.TrimSpace(name)
				}
				j.mu.Lock()
				defer j.mu.Unlock()
				j.record.Path = result.File
			},
		})
		if err != nil {
			return nil, err
		}
		return result.Page(), nil
	}), nil
}

// reviewer puts a dry run's questions on the job's page.
type reviewer struct{ *job }

func (r reviewer) Decide(group generate.Group) generate.Decision {
	q := question{Title: "What becomes of these cases? The cause: " + group.Cause + ".", Problems: report.Problems(group.Example), Choices: group.Choices(true)}
	for _, c := range group.Cases {
		q.Text += c.Name + ": " + c.Reason + "\n"
	}
	choice, _ := r.ask(q)
	return generate.Decision(choice)
}

func (r reviewer) Input(c report.Reasoned, old document.Node) document.Node {
	q := question{Title: "The input of " + c.Name, Text: c.Reason, Input: string(document.Indented(old.Raw())), Choices: []string{"Try it", "Skip the case"}}
	for {
		choice, text := r.ask(q)
		if input := document.Of([]byte(text)); choice != q.Choices[0] {
			return document.Node{}
		} else if input.Kind() == document.Object {
			return document.Of(input.Compact())
		}
		q.Text, q.Input = "That is no JSON object.", text+" "
	}
}
