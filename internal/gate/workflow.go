package gate

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

const workflowFormat document.Format = "WORKFLOW"

// candidate is a place in a workflow that runs the gate, or seems to.
type candidate struct {
	source *finding.Source
	// flaws say why it is no gate. With none, it is one.
	flaws []string
	// mention is set if the command is only text in another.
	mention bool
	// receipt is set if it writes a receipt, and uploaded if a later step keeps artifacts even after a failure.
	receipt, uploaded bool
	// checkedOut is set if an earlier step may have fetched the repository.
	checkedOut bool
}

// findGates reads the workflows under a repository's root, and returns every candidate, the best first.
func findGates(root, config string) (all []candidate, broken []*finding.Finding) {
	entries, _ := os.ReadDir(filepath.Join(root, ".github", "workflows"))
	for _, entry := range entries {
		if !document.IsYAML(entry.Name()) {
			continue
		}
		workflow, err := workflowFormat.Load(filepath.Join(root, ".github", "workflows", entry.Name()))
		if err != nil {
			broken = append(broken, finding.From(err))
		}
		all = append(all, gatesIn(workflow, root, config)...)
	}
	distance := func(c candidate) int {
		if c.mention {
			return len(c.flaws) + 10
		}
		return len(c.flaws)
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return distance(a) - distance(b) })
	return all, broken
}

func gatesIn(workflow document.Node, root, config string) (all []candidate) {
	on := workflow.Get("on")
	events := on.Keys()
	for _, event := range on.List() {
		events = append(events, event.Text())
	}
	events = slices.DeleteFunc(events, func(event string) bool {
		onlyTags := event == "push" && on.At(event, "tags").Exists() && cmp.Or(on.At(event, "branches"), on.At(event, "branches-ignore")).IsZero()
		ignoresAll := strings.Contains(on.At(event, "branches-ignore").String()+on.At(event, "paths-ignore").String(), `"**"`)
		types := on.At(event, "types")
		return onlyTags || ignoresAll || types.Exists() && !strings.Contains(types.String(), "synchronize") || event != "push" && event != "pull_request" && event != "pull_request_target"
	})
	jobs := workflow.Get("jobs")
	for _, job := range jobs.Members() {
		steps := job.Get("steps").List()
		for i, step := range steps {
			setting := func(name string) string {
				return cmp.Or(step.Get(name), job.At("defaults", "run", name), workflow.At("defaults", "run", name)).Text()
			}
			shell := setting("shell")
			if shell == "" && strings.Contains(job.Get("runs-on").String(), "windows") {
				shell = "pwsh"
			}
			found := actionGate(step, root, config)
			if script := step.Get("run"); script.Exists() {
				found = gatesInScript(script, plainVariables(workflow, job, step), shell, filepath.Join(root, setting("working-directory")), config)
			}
			for _, c := range found {
				if len(events) == 0 {
					c.flaws = append(c.flaws, "the workflow runs on neither pushes to a branch nor pull requests")
				}
				c.flaws = slices.Concat(c.flaws, excuses("step", step, events), excuses("job", job, events))
				if waitsInVain(jobs, job, events, 0) {
					c.flaws = append(c.flaws, "the job needs one that never runs")
				}
				c.uploaded = c.uploaded || slices.ContainsFunc(steps[i+1:], func(later document.Node) bool {
					return strings.HasPrefix(later.Get("uses").Text(), "actions/upload-artifact") && afterFailure.MatchString(later.Get("if").Text())
				})
				c.checkedOut = slices.ContainsFunc(steps[:i], func(earlier document.Node) bool {
					return strings.Contains(earlier.Get("uses").Text(), "checkout") || strings.Contains(earlier.Get("run").Text(), "git ")
				})
				all = append(all, c)
			}
		}
	}
	return all
}

// plainVariables returns the variables that are set to a value with no expression in it. Later scopes win.
func plainVariables(scopes ...document.Node) map[string]string {
	env := map[string]string{}
	for _, scope := range scopes {
		for name, value := range scope.Get("env").Members() {
			env[name.Text()] = value.Plain()
		}
	}
	maps.DeleteFunc(env, func(_, value string) bool { return expression.MatchString(value) })
	return env
}

var (
	afterFailure = regexp.MustCompile(`always\(\)|! *cancelled\(\)|failure\(\)`)
	eventTest    = regexp.MustCompile(`^github\.event_name *(==|!=) *'(\w+)'$`)
)

// never reports whether a condition cannot hold on a push or pull request that is going well.
func never(condition document.Node, events []string) bool {
	text := strings.TrimSpace(condition.Plain())
	text = strings.TrimSuffix(strings.TrimPrefix(text, "${{"), "}}")
	possible := func(event string) bool {
		return slices.ContainsFunc(strings.Split(text, "||"), func(alternative string) bool {
			return !slices.ContainsFunc(strings.Split(alternative, "&&"), func(term string) bool {
				if term = strings.TrimSpace(term); eventTest.MatchString(term) {
					test := eventTest.FindStringSubmatch(term)
					return (test[2] == event) != (test[1] == "==")
				}
				return slices.Contains([]string{"false", "0", "null", "''", "!true", "!always()", "failure()", "cancelled()", "(false)"}, term)
			})
		})
	}
	return condition.Exists() && len(events) > 0 && !slices.ContainsFunc(events, possible)
}

func excuses(what string, n document.Node, events []string) (flaws []string) {
	if never(n.Get("if"), events) {
		flaws = append(flaws, "the "+what+"'s if never holds on a push or a pull request")
	}
	if tolerant := n.Get("continue-on-error"); tolerant.Exists() && !never(tolerant, []string{"push"}) {
		flaws = append(flaws, "the "+what+" has continue-on-error, so its failure fails nothing")
	}
	return flaws
}

func waitsInVain(jobs, job document.Node, events []string, depth int) bool {
	return depth < 8 && !afterFailure.MatchString(job.Get("if").Text()) && slices.ContainsFunc(job.Get("needs").List(), func(name document.Node) bool {
		return never(jobs.At(name.Text(), "if"), events) || waitsInVain(jobs, jobs.Get(name.Text()), events, depth+1)
	})
}

// actionGate recognises our own action, which runs check with both flags unless told otherwise.
func actionGate(step document.Node, root, config string) []candidate {
	if !strings.HasPrefix(step.Get("uses").Text(), strings.TrimPrefix(module, "github.com/")+"@") {
		return nil
	}
	with := step.Get("with")
	args := strings.Fields(expression.ReplaceAllString(with.Get("args").Text(), "EXPRESSION"))
	if named := with.Get("config").Text(); named != "" {
		args = append(args, "--config", named)
	}
	if !never(with.Get("fail-on-warn"), []string{"push"}) && !with.Get("fail-on-warn").Is("false") {
		args = append([]string{"--fail-on-warn"}, args...)
	}
	c := judgeArguments(append([]string{"--github-summary", "--receipt-file", "receipt"}, args...), true, filepath.Join(root, with.Get("working-directory").Text()), config)
	c.source, c.uploaded = step.Get("uses").Source(), true
	return []candidate{c}
}
