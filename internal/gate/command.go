package gate

import (
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

var (
	probePackage = regexp.MustCompile(`^(@k08200/)?mcp-probe(@\S+)?$`)
	ourPackage   = regexp.MustCompile(`(^|/)mcprove(@\S+)?$`)
)

// gateArguments returns the arguments of a command that runs mcprove check, or mcp-probe, through any launcher.
func gateArguments(all []string) (args []string, ours, runs bool) {
	launched := false
	for i, word := range all {
		program := strings.TrimSuffix(path.Base(filepath.ToSlash(word)), ".exe")
		switch rest := all[i+1:]; {
		case ourPackage.MatchString(program):
			return rest[min(1, len(rest)):], true, len(rest) > 0 && rest[0] == "check"
		case probePackage.MatchString(word) || program == "mcp-probe" || launched && word == "dist/cli.js":
			return rest, false, len(rest) == 0 || !slices.Contains([]string{"doctor", "init", "trends"}, rest[0])
		case slices.Contains(strings.Fields("env exec command sudo timeout nice xvfb-run npx bunx pnpm yarn npm node go"), word):
			launched = true
		case launched && (slices.Contains([]string{"run", "tool", "dlx"}, word) || strings.HasPrefix(word, "-") || strings.Contains(word, "=") || word != "" && word[0] <= '9' && word[0] >= '0'):
		default:
			return nil, false, false
		}
	}
	return nil, false, false
}

// judgeArguments says what keeps a run of check from being the gate for a config.
func judgeArguments(args []string, ours bool, dir, config string) (c candidate) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	named, receipt := flags.StringP("config", "c", "", ""), flags.String("receipt-file", "", "")
	summary, strict := flags.Bool("github-summary", false, ""), flags.Bool("fail-on-warn", false, "")
	help, version := flags.BoolP("help", "h", false, ""), flags.BoolP("version", "V", false, "")
	for _, name := range []string{"json", "no-calls", "allow-writes", "probe-tools", "clean-env"} {
		flags.Bool(name, false, "")
	}
	shard := flags.String("shard", "", "")
	direct := flags.String("url", "", "")
	flags.StringVar(direct, "server", "", "")
	flags.StringVar(direct, "command", "", "")
	if flags.Parse(args) != nil || *help || *version {
		return candidate{flaws: []string{"it only prints help or a usage error"}}
	}
	used := filepath.Join(dir, *named)
	if *named == "" && ours {
		used = FindConfig(dir)
	}
	wanted, _ := filepath.Abs(config)
	switch absolute, _ := filepath.Abs(used); {
	case flags.NArg() > 0 || *direct != "":
		c.flaws = append(c.flaws, "it checks a target of its own, not "+config)
	case strings.Contains(*named, "VARIABLE") || strings.Contains(*named, "EXPRESSION"):
		c.flaws = append(c.flaws, "its config is known only when it runs; write --config "+config)
	case absolute != wanted && *named == "":
		c.flaws = append(c.flaws, "it has no --config "+config)
	case absolute != wanted:
		c.flaws = append(c.flaws, "it checks "+used+", not "+config)
	}
	if *shard != "" && *shard != "1/1" && strings.Trim(*shard, "0123456789/") == "" {
		c.flaws = append(c.flaws, "it checks only the shard "+*shard+"; take the shard from a matrix")
	}
	if !*summary {
		c.flaws = append(c.flaws, "it has no --github-summary")
	}
	c.receipt = *receipt != ""
	if !*strict {
		c.flaws = append(c.flaws, "it has no --fail-on-warn")
	}
	return c
}
