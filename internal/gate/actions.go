package gate

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/wire"
)

const module = "github.com/mcprove/mcprove"

// steps gathers the steps of a workflow, each once.
type steps []jsontext.Value

func (s *steps) add(step string) {
	if !slices.ContainsFunc(*s, func(other jsontext.Value) bool { return string(other) == step }) {
		*s = append(*s, jsontext.Value(step))
	}
}

func (s *steps) run(command string) { s.add(string(document.Obj().Text("run", command).Bytes())) }

const setUpGo = `{"uses":"actions/setup-go@v6","with":{"go-version":"1.26"}}`

// runtime adds what a server's command needs, going by the command and the project's own files.
func (s *steps) runtime(command string) {
	switch strings.TrimSuffix(filepath.Base(command), ".exe") {
	case "node", "npx", "npm", "tsx":
		s.add(`{"uses":"actions/setup-node@v6","with":{"node-version":24}}`)
		if exists("package.json") {
			install := "npm install"
			if exists("package-lock.json") {
				install = "npm ci"
			}
			s.run(install)
			s.run("npm run build --if-present")
		}
	case "python", "python3":
		s.add(`{"uses":"actions/setup-python@v6","with":{"python-version":"3.13"}}`)
		if exists("requirements.txt") {
			s.run("pip install -r requirements.txt")
		} else if exists("pyproject.toml") {
			s.run("pip install .")
		}
	case "uv", "uvx":
		s.add(`{"uses":"astral-sh/setup-uv@v7"}`)
	case "bun", "bunx":
		s.add(`{"uses":"oven-sh/setup-bun@v2"}`)
	case "deno":
		s.add(`{"uses":"denoland/setup-deno@v2"}`)
	case "go":
		s.add(setUpGo)
	}
}

// writeWorkflow writes a workflow that runs the config as a gate, and keeps its receipt.
func (s Setup) writeWorkflow() error {
	all := &steps{jsontext.Value(`{"uses":"actions/checkout@v6"}`)}
	entries, _ := LoadConfig(s.ConfigFile, anyValue) // doctor says what is wrong with it
	for _, entry := range entries {
		t, _ := entry.Resolve() // a file that is yet to be built still has its extension
		command, _, _ := strings.Cut(interpreters[filepath.Ext(entry.Written)], " ")
		all.runtime(cmp.Or(t.Command, command))
	}
	version := "v" + wire.Version()
	if strings.HasPrefix(version, "v0.0.0-") || strings.Contains(version, "+") { // built from a checkout
		version = "latest"
	}
	if s.InstallCommand == "" || strings.Contains(s.InstallCommand, "go install") {
		all.add(setUpGo)
	}
	all.add(string(document.Obj().Text("name", "Install mcprove").Text("run", cmp.Or(s.InstallCommand, "go install "+module+"/cmd/mcprove@"+version)).Bytes()))
	command, _ := s.Redactor.Command("mcprove", "check", "--config", filepath.ToSlash(s.ConfigFile), "--github-summary", "--fail-on-warn",
		"--badge-file", "mcprove-badge.json", "--receipt-file", "mcprove.receipt.json")
	gate, env := document.Obj().Text("name", "Check the servers").Text("run", command), document.Obj()
	config, _ := configFormat.ReadText(s.ConfigFile)
	for _, name := range variablesIn(config) {
		env.Text(name, "${{ secrets."+name+" }}")
	}
	if secrets := env.Node(); secrets.Len() > 0 {
		gate.Set("env", secrets.Raw())
	}
	all.add(string(gate.Bytes()))
	all.add(`{"uses":"actions/upload-artifact@v4","if":"always()","with":{"name":"mcprove-receipt","path":"mcprove.receipt.json"}}`)
	const head = `{"name":"mcprove","on":{"pull_request":{},"push":{"branches":["main"]}},"permissions":{"contents":"read"},` +
		`"jobs":{"check":{"runs-on":"ubuntu-latest","timeout-minutes":10,"steps":`
	return workflowFormat.Save(s.WorkflowFile, document.Of([]byte(head+string(document.Join(*all))+"}}}")))
}
