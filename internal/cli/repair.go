package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/provider"
	"github.com/mcprove/mcprove/internal/render"
	"github.com/mcprove/mcprove/internal/repair"
)

func registerProvider(command *cobra.Command, p *provider.Provider) {
	command.Flags().StringVar(&p.Name, "provider", "", "the agent `cli` to ask: "+strings.Join(provider.Names, " or "))
	command.Flags().StringVar(&p.Model, "model", "", "the `model` to ask (default: the CLI's own)")
	complete(command, "provider", provider.Names...)
}

// ready checks a provider's name, and has it show what it sends and, unless yes is set, ask first.
func (a *app) ready(p *provider.Provider, asker *asker, yes bool) error {
	if !slices.Contains(provider.Names, p.Name) {
		return usage("--provider takes %s", strings.Join(provider.Names, " or "))
	}
	p.Redactor, p.Confirm = a.redactor, func(text string) bool {
		a.err.Sending(p.Name, text)
		return yes || asker.choose("Send this to "+p.Name+"?", "no", "yes") == "yes"
	}
	return nil
}

func (a *app) repairCommand() *cobra.Command {
	o, yes := repair.Options{MaxCases: repair.DefaultCases}, false
	command := &cobra.Command{
		Use:     "repair BUNDLE --provider CLI",
		Short:   "Have a model diagnose failures",
		Long:    "Send the failures in a bundle, masked, to a model through the claude or codex CLI. What is sent is shown first. No file is changed.",
		Example: "  mcprove test weather.suite.yaml --repair-bundle failures.json\n  mcprove repair failures.json --provider claude --model haiku",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.repair(command.Context(), args[0], o, yes)
		},
	}
	registerProvider(command, &o.Provider)
	flags := command.Flags()
	flags.Var(countFlag{&o.MaxCases, 1}, "max-cases", "how many failures to send")
	flags.BoolVar(&o.NoStderr, "no-stderr", false, "leave the server's stderr out")
	flags.BoolVarP(&yes, "yes", "y", false, "send without asking")
	flags.BoolVar(&a.json, "json", false, "print the diagnosis as JSON")
	return command
}

func (a *app) repair(ctx context.Context, file string, o repair.Options, yes bool) error {
	asker := a.asker(ctx)
	bundle, err := repair.Load(file)
	if err = cmp.Or(a.ready(&o.Provider, asker, yes), err); err != nil {
		return err
	} else if asker == nil && !yes {
		return finding.New("REPAIR_CONFIRM_REQUIRED", "there is no terminal to confirm on, so nothing was sent").Try("pass --yes")
	}
	defer a.progress(func() string { return "asking " + o.Name })()
	diagnosis, err := repair.Diagnose(ctx, bundle, o)
	switch {
	case errors.Is(err, provider.ErrDeclined) && !a.json:
		a.err.Notice("Nothing was sent.")
	case err != nil:
		return err
	case a.json:
		return render.JSON(a.out.Out, diagnosis)
	default:
		a.out.Diagnosis(diagnosis)
	}
	return nil
}
