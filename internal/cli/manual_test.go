package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/shell"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/gate"
	"github.com/mcprove/mcprove/internal/mock"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/target"
)

var (
	block   = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	link    = regexp.MustCompile(`\]\(([^):#]+)[)#]`)
	example = regexp.MustCompile(`(?m)^ *mcprove ([^|>\n]*)`)
)

func commands() *cobra.Command { return (&app{console: new(console)}).root() }

// checkExamples parses each command line in a text, as the program would.
func checkExamples(t *testing.T, where, text string) {
	for _, match := range example.FindAllStringSubmatch(text, -1) {
		line, _, _ := strings.Cut(match[1], " #")
		words, err := shell.Fields(line, func(string) string { return "x" })
		command, rest, _ := commands().Find(words)
		if err != nil || !command.HasParent() || command.ParseFlags(rest) != nil {
			t.Errorf("%s: mcprove %s does not parse", where, line)
		}
	}
}

func TestEachCommandHasExamplesThatParse(t *testing.T) {
	for queue := []*cobra.Command{commands()}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		checkExamples(t, queue[0].CommandPath(), queue[0].Example)
		if queue[0].Example == "" {
			t.Errorf("%s has no example", queue[0].CommandPath())
		}
	}
}

func TestTheManualsExamplesLoadAndItsLinksLead(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	anyValue, loaded := func(string) (string, bool) { return "x", true }, 0
	for _, page := range append(pages, "../../README.md", "../../CONTRIBUTING.md", "../../CHANGELOG.md") {
		text, _ := os.ReadFile(page)
		for _, match := range link.FindAllStringSubmatch(string(text), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
		for _, match := range block.FindAllStringSubmatch(string(text), -1) {
			if match[1] != "yaml" {
				checkExamples(t, page, match[2])
				continue
			}
			path := filepath.Join(t.TempDir(), "a.yaml")
			root, err := document.Format("DOC").ParseYAML(page, []byte(match[2]))
			loaded++
			switch {
			case err != nil || os.WriteFile(path, []byte(match[2]), 0o600) != nil:
			case root.Get("cases").Exists():
				_, err = suite.Read(path, root, suite.Context{Lookup: anyValue})
			case root.Get("responses").Exists():
				_, err = mock.Read(path, root)
			case root.Get("servers").Exists():
				entries, _ := gate.LoadConfig(path, anyValue)
				err = entries[0].Problem
			case root.Get("tools").Kind() == document.Object:
				_, err = gate.LoadSidecar(path, map[string]target.Settings{"admin": {}})
			}
			if err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
	if loaded < 5 {
		t.Errorf("only %d examples were found", loaded)
	}
}

func TestTheReadmesFailureIsWhatIsPrinted(t *testing.T) {
	text, _ := os.ReadFile("../../README.md")
	blocks, dir := block.FindAllStringSubmatch(string(text), -1), t.TempDir()
	at := slices.IndexFunc(blocks, func(match []string) bool { return match[1] == "yaml" })
	for name, text := range map[string]string{"weather.suite.yaml": blocks[at][2], "m.yaml": `{tools: [{name: get_weather, inputSchema: {type: object, properties: {city: {}}}}],
  responses: [{tool: get_weather, isError: true, result: "missing required argument: city"}]}`} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.Command("mcprove", "test", "weather.suite.yaml", "--", "mcprove", "mock", "m.yaml")
	command.Dir = dir
	output, _ := command.Output()
	if _, want, _ := strings.Cut(blocks[at+1][2], "\n"); !strings.Contains(strings.ReplaceAll(string(output), "mcprove mock m.yaml", "node server.js"), want) {
		t.Errorf("it prints\n%s", output)
	}
}
