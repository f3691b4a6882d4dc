//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
)

const simpleCall = `{"name":"test_simple_text","arguments":{}}`

// benchTest has each client make the same call, and each tester check the same two things.
func benchTest() {
	suite := func(cases int) string {
		name := fmt.Sprintf("%d.suite.json", cases)
		write(name, `{"schemaVersion":1,"id":"bench","name":"Bench","cases":[`,
			`{"id":"case-$N","name":"Case $N","operation":{"type":"callTool","tool":"test_simple_text","input":{}},`+
				`"assertions":[{"type":"isError","expected":false},{"type":"contains","text":"simple"}]}`, cases, `]}`)
		return "mcprove test " + name + " --protocol 2025-11-25 -- everything-server"
	}
	bare := func(calls int) string { return fmt.Sprintf("bareclient %d %s everything-server", calls, simpleCall) }
	for i := range 10000 {
		write(fmt.Sprintf("assert/%05d.yaml", i), fmt.Sprintf("name: Case %d\nserver: {command: everything-server}\n", i), "", 0,
			"assert: {tool: test_simple_text, args: {}, expect: {not_error: true, contains: [simple]}}\n")
	}
	// The native binary is run directly, so that its Node launcher is not counted against it.
	peer, _ := filepath.Glob(os.Getenv("PEERS") + "/node_modules/@blackwell-systems/mcp-assert-*/bin/mcp-assert")

	one := measure(41, bare(1), suite(1))
	atMost("one case, ms over the bare client", median(one[1].ms)-median(one[0].ms), 20)
	many := measure(11, bare(10000), suite(10000), peer[0]+" run -suite assert -reuse-server")
	atMost("10,000 cases, time over the bare client's", many[1].over(many[0]), 1.25)
	atMost("10,000 cases, time over mcp-assert's", many[1].over(many[2]), 1)
	atMost("10,000 cases, MB", many[1].mb, 60)
	scale := measure(3, suite(10000), suite(100000))
	atMost("100,000 cases, time over 10,000", scale[1].over(scale[0]), 11)
	atMost("100,000 cases, memory over 10,000", scale[1].mb/scale[0].mb, 10)
}
