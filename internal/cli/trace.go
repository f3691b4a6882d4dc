package cli

import (
	"sync"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/render"
	"github.com/mcprove/mcprove/internal/run"
)

// do does a job in the session and with the trace that the flags ask for.
func (f *targetFlags) do(options run.Options, job func(run.Options) error) error {
	if err := keepInputs(f.inputs(options), f.trace, f.session.record); err != nil {
		return err
	}
	return f.session.within(options, func(options run.Options) error { return f.withTrace(options, job) })
}

func (f *targetFlags) withTrace(options run.Options, job func(run.Options) error) error {
	if f.trace == "" {
		return job(options)
	}
	out, err := document.Create(f.trace)
	if err != nil {
		return document.Format("TRACE").WriteError(f.trace, err)
	}
	var mu sync.Mutex
	open := true
	options.Trace = func(exchange run.Exchange) {
		mu.Lock()
		defer mu.Unlock()
		if open {
			_ = render.JSONLine(out, exchange) // Commit reports the error
		}
	}
	err = job(options)
	mu.Lock()
	defer mu.Unlock()
	open = false
	if commitErr := out.Commit(); err == nil {
		return document.Format("TRACE").WriteError(f.trace, commitErr)
	}
	return err
}
