// Command bareclient is the floor that mcprove is measured against: it makes calls, and judges nothing.
//
//	bareclient COUNT PARAMS COMMAND [ARG...]
//
// PARAMS are those of a tools/call, with $N for the number of the call.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	count, params := must(strconv.Atoi(os.Args[1])), os.Args[2]
	server := exec.Command(os.Args[3], os.Args[4:]...)
	in, out := must(server.StdinPipe()), bufio.NewReader(must(server.StdoutPipe()))
	must(0, server.Start())
	request := func(id int, method, params string) {
		must(fmt.Fprintf(in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params))
		must(out.ReadBytes('\n'))
	}
	request(0, "initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bare","version":"1"}}`)
	must(fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`))
	for i := range count {
		request(i+1, "tools/call", strings.ReplaceAll(params, "$N", strconv.Itoa(i%100)))
	}
	must(0, in.Close())
	must(0, server.Wait())
}
