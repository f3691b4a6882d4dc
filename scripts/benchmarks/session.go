//go:build linux

package main

import "fmt"

func benchSession() {
	replay := func(calls int) string {
		name := fmt.Sprint("rates-", calls)
		write(name+".suite.json", `{"schemaVersion":1,"id":"rates","name":"Rates","cases":[`,
			`{"id":"$N","operation":{"type":"callTool","tool":"get_rate","input":{"currency":"C$N"}},"assertions":[{"type":"isError","expected":false}]}`, calls, `]}`)
		write(name+".har", `{"log":{"entries":[`, `{"_suite":"rates","_case":"$N","request":{"method":"GET","url":"https://rates.example/latest?api_key=&currency=C$N"},`+
			`"response":{"status":200,"content":{"text":"{\"perDollar\":1}"}}}`, calls, `]}}`)
		return "mcprove test " + name + ".suite.json --session " + name + ".har -- rates"
	}
	scale := measure(3, replay(1000), replay(10000))
	atMost("a replayed call among 10,000, time over one among 1,000", scale[1].over(scale[0])/10, 1.2)

	replay(1)
	const call = `mcprove call get_weather {"city":"Seoul"} `
	start := measure(31, call+"-- weather", call+"--session rates-1.har --isolation namespace -- weather", call+"--session rates-1.har --isolation fence -- weather")
	atMost("a start in a namespace, ms more", median(start[1].ms)-median(start[0].ms), 30)
	atMost("a start behind the fence, ms more", median(start[2].ms)-median(start[0].ms), 30)
}
