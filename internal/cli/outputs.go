package cli

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/run"
)

// writeFile writes an output file whole or not at all, if there is a path. Its failure has the code CODE_WRITE_FAILED.
func writeFile(path string, code document.Format, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	out, err := document.Create(path)
	if err == nil {
		_ = write(out) // Commit reports the error of a write
		err = out.Commit()
	}
	return code.WriteError(path, err)
}

// keepInputs refuses an output file that is one of the inputs, or is named as a suite, a snapshot or source code is.
func keepInputs(inputs []string, outputs ...string) error {
	for _, output := range outputs {
		existing, err := os.Stat(output)
		if err == nil && existing.Mode().IsRegular() && (isSource(output) || strings.HasSuffix(output, ".snap") || slices.ContainsFunc(inputs, func(input string) bool {
			info, err := os.Stat(input)
			return err == nil && os.SameFile(info, existing)
		})) {
			return usage("writing %s would overwrite an input", output).Try("name another file for the output")
		}
	}
	return nil
}

// inputs returns the files that the flags name for reading. Any word of the server's command may be one.
func (f *targetFlags) inputs(options run.Options) []string {
	t := options.Target
	return slices.Concat([]string{f.session.replay, f.serversFile, t.ConfigFile, t.Command}, t.Args, f.settings.EnvFiles)
}
