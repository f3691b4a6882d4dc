package cli

import (
	"bufio"
	"context"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/generate"
	"github.com/mcprove/mcprove/internal/report"
)

// asker puts questions on stderr, and reads the answers a line at a time.
type asker struct {
	*app
	ctx context.Context
	in  *bufio.Reader
	// noRepair leaves out the choice of another input.
	noRepair bool
}

// asker returns nil if there is no terminal to ask on.
func (a *app) asker(ctx context.Context) *asker {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return nil
	}
	return &asker{app: a, ctx: ctx, in: bufio.NewReader(os.Stdin)}
}

// line returns an answer, which is empty at the end of input or on an interrupt.
func (a *asker) line(question string) string {
	if a.ctx.Err() != nil {
		return ""
	}
	defer a.pause()()
	a.err.Question(question)
	answer := make(chan string, 1)
	go func() {
		text, _ := a.in.ReadString('\n')
		answer <- strings.TrimSpace(text)
	}()
	select {
	case <-a.ctx.Done():
		return ""
	case text := <-answer:
		return text
	}
}

// choose asks until it gets the start of exactly one choice. No answer picks the first.
func (a *asker) choose(question string, choices ...string) string {
	for {
		answer := strings.ToLower(a.line(question + " [" + strings.Join(choices, "/") + "] (" + choices[0] + ")"))
		var matches []string
		for _, choice := range choices {
			if strings.HasPrefix(choice, answer) {
				matches = append(matches, choice)
			}
		}
		if len(matches) == 1 || answer == "" {
			return matches[0]
		}
		a.err.Notice("answer with one of: %s", strings.Join(choices, ", "))
	}
}

func (a *asker) consent(tools []string) bool {
	a.err.Line("These tools are not marked read-only, so a call may change or delete real data:")
	for _, tool := range tools {
		a.err.Line("  " + a.redactor.Excerpt(tool))
	}
	return a.choose("Call them with made-up inputs?", "no", "yes") == "yes"
}

func (a *asker) Decide(group generate.Group) generate.Decision {
	a.err.Group(group)
	return generate.Decision(a.choose("What becomes of "+finding.Count(len(group.Cases), "case")+"?", group.Choices(!a.noRepair)...))
}

func (a *asker) Input(c report.Reasoned, old document.Node) document.Node {
	a.err.Line(c.Name + " has the input " + finding.Clip(old.String(), 2000))
	for {
		answer := a.line("Its new input, as a JSON object (none to skip the case):")
		if input := document.Of([]byte(answer)); answer == "" || input.Kind() == document.Object {
			return input
		}
		a.err.Notice("that is no JSON object")
	}
}

func (a *asker) weigh(p generate.Proposal) (accept bool, wish string) {
	a.err.Proposal(p)
	choices := []string{"reject", "change", "accept"}
	if p.Problem != "" {
		choices = choices[:2]
	}
	choice := a.choose("What becomes of it?", choices...)
	if choice == "change" {
		return false, a.line("What should be different?")
	}
	return choice == "accept", ""
}
