//go:build linux

package main

func benchGenerate() {
	const baseline = "mcprove generate --baseline-only --force --out baseline.suite.json -- "
	scale := measure(5, baseline+catalog(100), baseline+catalog(1000))
	atMost("a baseline for 1,000 tools, time over 100", scale[1].over(scale[0]), 12)

	write("echo.suite.json", `{"schemaVersion":1,"id":"echo","name":"Echo","cases":[`,
		`{"id":"case-$N","operation":{"type":"callTool","tool":"echo","input":{"message":"$N"}},"assertions":[{"type":"isError","expected":false}]}`, 3000, `]}`)
	rate := measure(3, "mcprove test echo.suite.json -- mcp-server-everything", "mcprove fuzz --tool echo --runs 3000 -- mcp-server-everything")
	atMost("3,000 calls by fuzz, time over test's", rate[1].over(rate[0]), 2)
}
