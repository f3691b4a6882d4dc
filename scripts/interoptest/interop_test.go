//go:build interop

// Package interoptest runs mcprove against other people's servers and clients. Run it with scripts/interop.
package interoptest

import (
	"fmt"
	"net"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcprove/mcprove/internal/testkit"
)

func TestMain(m *testing.M) {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			err = fmt.Errorf("%s is up", i.Name)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "these tests run only with no network, through scripts/interop:", err)
		os.Exit(1)
	}
	programs := testkit.Programs(nil)
	delete(programs, "mcprove") // the built one is on PATH, as is the real claude
	delete(programs, "claude")
	programs["model"] = model
	programs["adapter"], programs["goclient"] = adapter, goClient
	testscript.Main(m, programs)
}

func TestScripts(t *testing.T) {
	params := testkit.Params("testdata")
	setup := params.Setup
	params.RequireExplicitExec = true
	params.Setup = func(env *testscript.Env) error {
		here, err := os.Getwd()
		env.Setenv("PEERS", os.Getenv("PEERS"))
		env.Setenv("HERE", here)
		if err != nil {
			return err
		}
		return setup(env)
	}
	testscript.Run(t, params)
}
