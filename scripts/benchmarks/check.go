//go:build linux

package main

import "fmt"

// catalog writes a mock with the given number of read-only tools, each of which answers.
func catalog(tools int) string {
	name := fmt.Sprintf("tools-%d.json", tools)
	write(name, `{"responses":[{"method":"tools/call","result":{"content":[{"type":"text","text":"done"}]}}],"tools":[`,
		`{"name":"tool_$N","description":"Tool $N.","annotations":{"readOnlyHint":true},"inputSchema":{"type":"object","required":["name"],"properties":`+
			`{"name":{"type":"string","minLength":1},"limit":{"type":"integer","minimum":1,"maximum":100},"tags":{"type":"array","items":{"enum":["a","b"]}}}}}`, tools, `]}`)
	return "mcprove mock " + name
}

func benchCheck() {
	memory := measure(7, "bareclient 0 {} mcp-server-memory", "mcprove check -- mcp-server-memory")
	atMost("a check of server-memory, time over one start of it", memory[1].over(memory[0]), 6)
	scale := measure(3, "mcprove check -- "+catalog(100), "mcprove check -- "+catalog(1000))
	atMost("1,000 tools, time over 100", scale[1].over(scale[0]), 12)
}

func benchGate() {
	write("slow.json", `{"tools":[{"name":"wait","inputSchema":{"type":"object"}}],"responses":[`, `{"tool":"wait","delayMs":500,"result":"done"}`, 1, `]}`)
	write("slow.tools.json", `{"tools":{"wait":[`, `{"input":{}}`, 2, `]}}`)
	write("fleet.json", `{"servers":[`, `{"name":"server-$N","command":"mcprove","args":["mock","slow.json"],"toolsFile":"slow.tools.json"}`, 20, `]}`)
	fleet := measure(1, "mcprove check -c fleet.json --jobs 1", "mcprove check -c fleet.json")
	atMost("20 servers, time over their serial time", fleet[1].over(fleet[0]), 0.33)

	for _, count := range []int{1000, 10000} {
		for i := range count {
			head := fmt.Sprintf(`{"formatVersion":1,"report":{"target":"s","timestamp":"2025-%02d-%02dT00:00:00Z","overallStatus":"pass","toolCallResults":[`, 1+i%12, 1+i%28)
			write(fmt.Sprintf("receipts-%d/%d.json", count, i), head, `{"tool":"tool_$N","status":"pass","latencyMs":$N,"source":"sidecar","attempts":[{"error":"503"},{}]}`, 5, `]}}`)
		}
	}
	trends := measure(9, "mcprove trends receipts-1000", "mcprove trends receipts-10000")
	atMost("trends on 10,000 receipts, time over 1,000", trends[1].over(trends[0]), 11)
}
