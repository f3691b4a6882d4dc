package gate

import (
	"cmp"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/mcprove/mcprove/internal/document"
)

// script follows a step's shell script, to tell whether a gate's failure would fail the step.
type script struct {
	node   document.Node
	config string
	found  []candidate
	// env holds the variables that the workflow gives a plain value.
	env map[string]string

	// The shell's state at the statement being looked at.
	errexit, pipefail, disarmed bool
	dir                         string
	// ended says why nothing further runs or counts, if so.
	ended string
}

// position is how a statement's failure gets out.
type position struct {
	// last is set if its status becomes the script's, and tested if set -e ignores it.
	last, tested bool
	flaw         string
}

var expression = regexp.MustCompile(`\$\{\{.*?\}\}`)

func gatesInScript(n document.Node, env map[string]string, shell, dir, config string) []candidate {
	text := expression.ReplaceAllStringFunc(n.Text(), func(e string) string {
		if strings.Contains(e, "github.workspace") {
			return "."
		} else if name, ok := strings.CutPrefix(strings.Trim(e, "${ }"), "env."); ok && env[name] != "" {
			return env[name]
		}
		return "EXPRESSION"
	})
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	// What the script itself sets is known only when it runs.
	syntax.Walk(file, func(node syntax.Node) bool {
		if assignment, ok := node.(*syntax.Assign); ok && assignment.Name != nil {
			delete(env, assignment.Name.Value)
		} else if loop, ok := node.(*syntax.WordIter); ok {
			delete(env, loop.Name.Value)
		}
		return true
	})
	s := &script{node: n, config: config, env: env, dir: dir, errexit: shell == "" || shell == "bash" || shell == "sh", pipefail: shell == "bash"}
	if words := strings.Fields(shell); len(words) > 1 {
		s.set(words[1:])
		s.disarmed = false
	}
	if program, _, _ := strings.Cut(shell, " "); !slices.Contains([]string{".", "bash", "sh", "zsh", "pwsh", "powershell", "cmd"}, path.Base(program)) {
		s.ended = "the step's shell is " + program + ", which does not run it as a command"
	}
	s.statements(file.Stmts, position{last: true})
	return s.found
}

func (s *script) statements(list []*syntax.Stmt, at position) {
	for i, statement := range list {
		inner := at
		inner.last = at.last && i == len(list)-1
		s.statement(statement, inner)
	}
}

func (at position) spoilt(flaw string) position {
	if at.flaw == "" {
		at.flaw = flaw
	}
	return at
}

func (s *script) statement(statement *syntax.Stmt, at position) {
	if statement.Background || statement.Coprocess {
		at = at.spoilt("it runs in the background, so nothing waits for its status")
	} else if statement.Negated {
		at = at.spoilt("its status is negated")
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		s.call(command, at)
	case *syntax.Block:
		s.statements(command.Stmts, at)
	case *syntax.Subshell:
		outer := *s
		s.statements(command.Stmts, at)
		outer.found = s.found
		*s = outer
	case *syntax.TimeClause:
		if command.Stmt != nil {
			s.statement(command.Stmt, at)
		}
	case *syntax.BinaryCmd:
		s.binary(command, at)
	case *syntax.IfClause:
		if last := len(command.Then) - 1; len(command.Cond) == 1 && command.Cond[0].Negated && last >= 0 && exitsBadly(&syntax.Stmt{Cmd: &syntax.Block{Stmts: command.Then}}) {
			s.statement(&syntax.Stmt{Cmd: command.Cond[0].Cmd}, position{last: true, flaw: at.flaw})
		} else {
			s.aside(command, at.spoilt("it is inside a condition, so it may not run, or not count"))
		}
	case *syntax.FuncDecl:
		s.aside(command, at.spoilt("it is inside a function, so it may not run, or not count"))
		if command.Name != nil && strings.HasPrefix(command.Name.Value, "mcp") {
			s.ended = "a function takes the place of " + command.Name.Value
		}
	case nil:
	default:
		s.aside(command, at.spoilt("it is inside a loop or a condition, so it may not run, or not count"))
	}
}

func (s *script) binary(command *syntax.BinaryCmd, at position) {
	left, right := at, at
	switch command.Op {
	case syntax.AndStmt:
		left.tested = true
		if words := literal(command.X); len(words) > 0 && words[0] == "false" {
			right = at.spoilt("it comes after false &&, so it never runs")
		}
	case syntax.OrStmt:
		right = at.spoilt("it runs only if the command before || fails")
		left.last = true
		if !exitsBadly(command.Y) {
			left = at.spoilt("|| swallows its failure")
		}
	default:
		if !s.pipefail {
			left = at.spoilt("the pipe hides its status; set -o pipefail, or shell: bash")
		}
	}
	s.statement(command.X, left)
	s.statement(command.Y, right)
}

// exitsBadly reports whether a statement ends the script with a failure.
func exitsBadly(statement *syntax.Stmt) bool {
	if block, ok := statement.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		words := literal(block.Stmts[len(block.Stmts)-1])
		return len(words) == 2 && words[0] == "exit" && words[1] != "0" && !strings.Contains(words[1], "VARIABLE")
	}
	words := literal(statement)
	return len(words) > 0 && words[0] == "exit" && !slices.Equal(words[1:], []string{"0"})
}

// aside looks for gates in a part of the script that does not run straight through.
func (s *script) aside(node syntax.Node, at position) {
	syntax.Walk(node, func(inner syntax.Node) bool {
		if statement, ok := inner.(*syntax.Stmt); ok {
			s.statement(statement, at)
			return false
		}
		return true
	})
}

func literal(statement *syntax.Stmt) []string {
	call, _ := statement.Cmd.(*syntax.CallExpr)
	return words(call, nil)
}

// words returns a command's words with their quotes removed. What is known only when it runs reads as VARIABLE.
func words(call *syntax.CallExpr, env map[string]string) (all []string) {
	if call == nil {
		return nil
	}
	environment := expand.FuncEnviron(func(name string) string {
		if name == "GITHUB_WORKSPACE" || name == "PWD" {
			return "."
		}
		return cmp.Or(env[name], "VARIABLE")
	})
	config := &expand.Config{Env: environment, CmdSubst: func(out io.Writer, _ *syntax.CmdSubst) error {
		_, err := io.WriteString(out, "VARIABLE")
		return err
	}}
	for _, word := range call.Args {
		text := "VARIABLE"
		if !slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool { _, is := part.(*syntax.ProcSubst); return is }) {
			text, _ = expand.Literal(config, word) // a word that cannot be expanded matches nothing
		}
		all = append(all, text)
	}
	return all
}

func (s *script) set(args []string) {
	for i, arg := range args {
		on, flags := strings.HasPrefix(arg, "-"), strings.HasPrefix(arg, "+") || strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--")
		option := ""
		if flags && strings.HasSuffix(arg, "o") && i+1 < len(args) {
			option = args[i+1]
		}
		if flags && strings.Contains(arg, "e") || option == "errexit" {
			s.errexit, s.disarmed = on, !on
		}
		if on && flags && strings.Contains(arg, "n") || option == "noexec" {
			s.ended = "set -n keeps the shell from running it"
		}
		if option == "pipefail" {
			s.pipefail = on
		}
	}
}

func (s *script) call(call *syntax.CallExpr, at position) {
	s.aside(call, at.spoilt("it is inside a command substitution"))
	all := words(call, s.env)
	if len(all) == 0 {
		return
	}
	switch {
	case all[0] == "set":
		s.set(all[1:])
	case all[0] == "cd" && len(all) == 2:
		s.dir = filepath.Join(s.dir, all[1])
	case all[0] == "exit" && at.flaw == "", all[0] == "exec" && len(all) > 1 && at.flaw == "" && !strings.Contains(strings.Join(all, " "), "mcp"):
		s.ended = "the script exits before it"
	case slices.Equal(all, []string{"exit", "0"}):
		s.ended = "the script may exit with 0 before it"
	case all[0] == "trap" && len(all) > 2 && regexp.MustCompile(`\bexit 0\b`).MatchString(all[1]):
		s.ended = "a trap makes the script exit with 0"
	}
	args, ours, runs := gateArguments(all)
	if !runs && !regexp.MustCompile(`mcprove check|mcp-probe\S* +-`).MatchString(strings.Join(all, " ")) {
		return
	}
	c := candidate{flaws: []string{"it is only an argument of " + all[0] + ", which is not known to run it and pass its status on"}, mention: true}
	if runs {
		c = judgeArguments(args, ours, s.dir, s.config)
	}
	switch {
	case at.flaw != "" || s.ended != "":
		c.flaws = append(c.flaws, at.spoilt(s.ended).flaw)
	case s.disarmed:
		c.flaws = append(c.flaws, "set +e lets the script go on after its failure")
	case !at.last && (!s.errexit || at.tested):
		c.flaws = append(c.flaws, "the script goes on after its failure, and a later command sets the status")
	}
	c.source = s.node.SourceOfLine(int(call.Pos().Line()))
	s.found = append(s.found, c)
}
