//go:build linux

package main

import "fmt"

func benchMock() {
	const tools = `{"tools":[{"name":"test_simple_text","inputSchema":{"type":"object","properties":{"n":{"type":"integer"}}}}],"responses":[`
	write("simple.json", tools, `{"tool":"test_simple_text","result":"Some simple text, as long as the other server's."}`, 1, `]}`)
	calls := func(count int, params, server string) string {
		return fmt.Sprintf("bareclient %d %s %s", count, params, server)
	}

	// The whole run of a client that only shakes hands is an upper bound on the time to the first reply.
	start := measure(41, calls(0, "{}", "mcprove mock simple.json"))
	atMost("start to first reply, ms", median(start[0].ms), 20)
	rate := measure(5, calls(10000, simpleCall, "mcprove mock simple.json"), calls(10000, simpleCall, "everything-server"))
	atMost("10,000 calls, time over the Go SDK's server", rate[0].over(rate[1]), 0.5)

	// Loading grows with the file, so a run with no calls is taken off.
	var commands []string
	for _, size := range []int{100, 10000} {
		name := fmt.Sprintf("exact-%d.json", size)
		write(name, tools, `{"tool":"test_simple_text","args":{"n":$N},"result":"$N"}`, size, `]}`)
		commands = append(commands, calls(0, "{}", "mcprove mock "+name), calls(20000, `{"name":"test_simple_text","arguments":{"n":$N}}`, "mcprove mock "+name))
	}
	lookup := measure(5, commands...)
	atMost("a call among 10,000 definitions, time over one among 100",
		(median(lookup[3].ms)-median(lookup[2].ms))/(median(lookup[1].ms)-median(lookup[0].ms)), 1.25)
}
