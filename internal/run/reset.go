package run

import (
	"context"
	"regexp"
	"time"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/proc"
)

const resetTimeout = time.Minute

// resetWord is a word of a reset command. Quotes group only when they enclose the whole word.
var resetWord = regexp.MustCompile(`"([^"]*)"(?:\s|$)|'([^']*)'(?:\s|$)|(\S+)`)

// Reset runs the command that restores the server's state, if there is one. It returns why that failed, or nil.
func (o *Options) Reset(ctx context.Context) *finding.Finding {
	var words []string
	for _, match := range resetWord.FindAllStringSubmatch(o.ResetCommand, -1) {
		words = append(words, match[1]+match[2]+match[3])
		// With no shell, rm -rf tmp && cp -r seed tmp would remove seed too.
		if operator := match[3]; operator == "&&" || operator == "||" || operator == "|" || operator == ";" || operator == ">" {
			return finding.New("RESET_COMMAND_FAILED", "the reset command holds %s, but no shell runs it", operator).
				Try(`wrap it, as in --reset-cmd "sh -c 'first && second'", or put it in a script`)
		}
	}
	if words == nil {
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, resetTimeout)
	defer cancel()
	log, err := proc.Run(limited, proc.Command{Name: words[0], Args: words[1:]})
	if err == nil || ctx.Err() != nil {
		return nil
	}
	f := finding.New("RESET_COMMAND_FAILED", "the reset command failed: %v", err).Try("run it by hand; it is started with no shell")
	if limited.Err() != nil {
		f.Message = "the reset command did not finish within " + resetTimeout.String()
	}
	f.Stderr = o.Tail(log)
	return f
}
