package gate

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/redact"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/schema"
	"github.com/mcprove/mcprove/internal/target"
	"github.com/mcprove/mcprove/internal/wire"
)

// Setup says which files make up a gate, and what they are to say.
type Setup struct {
	run.Options
	// Entry names the server, and perhaps its name in the config.
	Entry                                 Entry
	ConfigFile, SidecarFile, WorkflowFile string
	// HeaderEnv is a variable that holds a bearer token.
	HeaderEnv string
	// InstallCommand replaces go install in the workflow.
	InstallCommand                       string
	Discover, LockTools, Workflow, Force bool
}

func (s Setup) withDefaults() Setup {
	s.ConfigFile = cmp.Or(s.ConfigFile, FindConfig("."), ConfigNames[0])
	sidecar, workflow := "mcprove.tools.json", "mcprove.yml"
	if strings.HasPrefix(filepath.Base(s.ConfigFile), "mcp-probe") {
		sidecar, workflow = defaultSidecar, "mcp-probe.yml"
	}
	s.SidecarFile, s.WorkflowFile = cmp.Or(s.SidecarFile, sidecar), cmp.Or(s.WorkflowFile, ".github/workflows/"+workflow)
	return s
}

// Init writes a gate's files, and keeps those that exist unless it is forced.
func Init(ctx context.Context, s Setup) (*report.Setup, error) {
	s = s.withDefaults()
	result := new(report.Setup)
	sidecar := placeholderSidecar(nil)
	var sampled, all []string
	if s.Discover || s.LockTools {
		listing, err := s.list(ctx)
		if ctx.Err() != nil {
			return nil, err
		} else if err != nil {
			f := s.Redactor.Finding(finding.From(err))
			f.Message = "discovery failed, so the sidecar has only a placeholder: " + f.Message
			result.Findings = append(result.Findings, f)
		} else if sidecar, sampled, all = samples(listing); len(sampled) < len(all) {
			unsampled := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(sampled, name) })
			result.Advice = append(result.Advice, "These tools are not marked read-only, or have no input that fits, so they got no sample: "+finding.List(unsampled)+".")
		}
	}
	if !s.LockTools {
		all = nil
	}
	config := s.configDocument(sampled, all)
	writers := []func() error{func() error { return configFormat.Save(s.ConfigFile, config) }, func() error { return configFormat.Save(s.SidecarFile, sidecar) }, s.writeWorkflow}
	for i, path := range []string{s.ConfigFile, s.SidecarFile, s.WorkflowFile} {
		if i == 2 && !s.Workflow {
			result.Advice = append(result.Advice, "Pass --github-actions for a workflow that runs the gate.")
		} else if kept := exists(path) && !s.Force; kept {
			result.Files = append(result.Files, report.SetupFile{Path: path, Action: "skipped"})
		} else if err := writers[i](); err != nil {
			return nil, err
		} else {
			result.Files = append(result.Files, report.SetupFile{Path: path, Action: "created"})
		}
	}
	if names := variablesIn(config.Raw()); names != nil {
		result.Advice = append(result.Advice, "Set these variables, and in CI the secrets of the same names: "+finding.List(names)+".")
	}
	if s.Settings.CleanEnv || s.Settings.Protocol != "" {
		result.Advice = append(result.Advice, "A config holds neither --clean-env nor --protocol; pass them to mcprove check.")
	}
	if s.Workflow && s.InstallCommand == "" {
		result.Advice = append(result.Advice, module+" is not published yet, so the workflow's go install will fail; pass --install-cmd with a command that works for you.")
	}
	result.Advice = append(result.Advice, "Put real inputs and expectations into "+s.SidecarFile+", then run mcprove check --config "+s.ConfigFile+" and mcprove doctor.")
	return result, nil
}

func (s Setup) list(ctx context.Context) (*report.Listing, error) {
	options := s.Options
	var err error
	if options.Target, err = s.Entry.Resolve(); err != nil {
		return nil, err
	}
	if token, set := s.Settings.Lookup(s.HeaderEnv); set {
		options.Target = options.Target.With(target.Settings{Headers: map[string]string{"Authorization": "Bearer " + token}})
	}
	return run.ListWhole(ctx, options)
}

func placeholderSidecar(tools []string) document.Node {
	entries := document.Obj()
	if tools == nil {
		tools = []string{"tool_name"}
	}
	for _, name := range tools {
		entries.Set(placeholderTool+name, []byte(`{"input":{},"expect":{"status":"pass"}}`))
	}
	return document.Obj().Set("tools", entries.Bytes()).Node()
}

// samples makes a sidecar with a sample for each read-only tool.
func samples(listing *report.Listing) (sidecar document.Node, sampled, all []string) {
	entries := document.Obj()
	for _, tool := range wire.NewTools(listing.Tools) {
		if slices.Contains(all, tool.Name) {
			continue
		}
		all = append(all, tool.Name)
		if input, _ := tool.Input(); input != nil && tool.ReadOnly() {
			if sample := input.Sample(schema.Wish{}); sample.Kind() == document.Object && !strings.Contains(sample.String(), redact.Mask) {
				sampled = append(sampled, tool.Name)
				entries.Set(tool.Name, document.Obj().Set("input", sample.Raw()).Set("expect", []byte(`{"status":"pass"}`)).Bytes())
			}
		}
	}
	if sampled == nil {
		return placeholderSidecar(nil), nil, all
	}
	return document.Obj().Set("tools", entries.Bytes()).Node(), sampled, all
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// relative makes a path of the working directory one of the config's folder.
func (s Setup) relative(file string) string {
	from, _ := filepath.Abs(filepath.Dir(s.ConfigFile))
	to, _ := filepath.Abs(file)
	if rebased, err := filepath.Rel(from, to); err == nil {
		return filepath.ToSlash(rebased)
	}
	return file
}

// configDocument writes a secret as a variable, never as itself.
func (s Setup) configDocument(expected, allowed []string) document.Node {
	t, written := s.Entry.Target, s.Entry.Written
	// A text that holds a secret is one variable as a whole, but for the scheme of a header.
	safe := func(name, text string) string {
		masked := s.Redactor.Reference(name, text)
		if reference := "${" + name + "}"; strings.Contains(masked, reference) && masked != "Bearer "+reference {
			return reference
		}
		return masked
	}
	label := cmp.Or(t.Name, written, t.URL, append(slices.Clone(t.Args), "")[max(0, slices.IndexFunc(t.Args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }))], t.Command)
	label, _, _ = strings.Cut(s.Redactor.Text(label), "?")
	server := document.Obj().Text("name", cmp.Or(s.Entry.Name, strings.Trim(notInName.ReplaceAllString(strings.TrimPrefix(path.Base(label), "@"), "-"), "-"), "mcp-server"))
	switch resolved, err := s.Entry.Resolve(); {
	case written != "" && err == nil && resolved.URL != "" && safe("MCP_URL", written) != written:
		t.URL = written
	case written != "" && exists(written) && !filepath.IsAbs(written):
		server.Text("target", "./"+strings.TrimPrefix(s.relative(written), "./"))
	case written != "":
		server.Text("target", written)
	}
	if t.Command != "" {
		args := slices.Clone(t.Args)
		for i, arg := range args {
			args[i] = safe(fmt.Sprint("MCP_ARGUMENT_", i+1), arg)
		}
		server.Text("command", t.Command).Set("args", document.Encode(args))
		if s.relative(cmp.Or(t.Cwd, ".")) != "." {
			server.Text("cwd", s.relative(cmp.Or(t.Cwd, ".")))
		}
	}
	optional := func(object *document.Builder, name, text string) {
		if text != "" {
			object.Text(name, text)
		}
	}
	optional(server, "url", safe("MCP_URL", t.URL))
	optional(server, "transport", t.Transport)
	env, headers := map[string]string{}, map[string]string{}
	for name := range t.FileEnv {
		env[name] = "${" + name + "}"
	}
	for name, value := range t.Env {
		env[name] = safe(name, value)
		if redact.SecretSetting(name) {
			env[name] = "${" + name + "}"
		}
	}
	for name, value := range t.Headers {
		variable := "MCP_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		if headers[name] = safe(variable, value); redact.SecretSetting(name) && !strings.Contains(headers[name], "${") {
			headers[name] = "${" + variable + "}"
		}
	}
	if s.HeaderEnv != "" {
		headers["Authorization"] = "Bearer ${" + s.HeaderEnv + "}"
	}
	oauth := document.Obj()
	optional(oauth, "clientId", t.OAuth.ClientID)
	optional(oauth, "clientSecretEnv", t.OAuth.ClientSecretEnv)
	optional(oauth, "refreshTokenEnv", t.OAuth.RefreshTokenEnv)
	optional(oauth, "scope", t.OAuth.Scope)
	for i, value := range []document.Node{document.From(env), document.From(headers), oauth.Node(), document.From(expected), document.From(allowed)} {
		if value.Len() > 0 {
			server.Set([]string{"env", "headers", "oauth", "expectedTools", "allowedTools"}[i], value.Raw())
		}
	}
	server.Text("toolsFile", s.relative(s.SidecarFile))
	return document.Obj().Set("timeoutMs", document.Encode(cmp.Or(s.Timeout, run.DefaultTimeout).Milliseconds())).Set("servers", []byte("["+string(server.Bytes())+"]")).Node()
}

var variableUse = regexp.MustCompile(`\$\{(\w+)\}|Env"?: *"?(\w+)`)

// variablesIn returns the variables that a config's text needs.
func variablesIn(config []byte) []string {
	names := map[string]bool{}
	for _, match := range variableUse.FindAllSubmatch(bytes.ReplaceAll(config, []byte("$${"), nil), -1) {
		names[string(match[1])+string(match[2])] = true
	}
	return slices.Sorted(maps.Keys(names))
}
