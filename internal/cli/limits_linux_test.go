//go:build !race

// The race detector reserves more memory at its start than any cap allows.

package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcprove/mcprove/internal/testkit"
)

func TestLimitsHoldUnderAMemoryCap(t *testing.T) {
	params := testkit.Params("testdata/limits")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		aliases := "a0: &a0 [x, x]\n"
		for i := range 70 {
			aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		}
		for name, text := range map[string]string{"deep.json": strings.Repeat("[", 1<<20), "aliases.yaml": aliases} {
			if err := os.WriteFile(filepath.Join(env.WorkDir, name), []byte(text), 0o600); err != nil {
				return err
			}
		}
		return setup(env)
	}
	testscript.Run(t, params)
}
