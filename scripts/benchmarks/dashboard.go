//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"strings"
	"time"
)

func benchDashboard() {
	dashboard := exec.Command("mcprove", "dashboard", "--port", "0")
	out, _ := dashboard.StdoutPipe()
	if err := dashboard.Start(); err != nil {
		log.Fatal(err)
	}
	defer dashboard.Process.Signal(os.Interrupt) //nolint:errcheck // it may have gone
	link, _ := bufio.NewReader(out).ReadString('\n')
	origin, _, _ := strings.Cut(link, "/?")
	jar, _ := cookiejar.New(nil)
	send := func(method, address string) (page, landed string) {
		request, _ := http.NewRequest(method, address, nil)
		request.Header.Set("Origin", origin)
		response, err := (&http.Client{Jar: jar}).Do(request)
		if err != nil || response.StatusCode != http.StatusOK {
			log.Fatal(address, response, err)
		}
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		return string(text), response.Request.URL.String()
	}
	send(http.MethodGet, strings.TrimSpace(link))
	var pages []string
	for _, cases := range []int{100, 10000} {
		name := fmt.Sprintf("page-%d.suite.json", cases)
		write(name, `{"schemaVersion":1,"id":"page","name":"Page","server":{"command":"everything-server"},"cases":[`,
			`{"id":"$N","operation":{"type":"callTool","tool":"test_simple_text"},"assertions":[{"type":"isError","expected":false}]}`, cases, `]}`)
		page, address := send(http.MethodPost, origin+"/run?path="+name)
		for ; strings.Contains(page, "data-live"); page, _ = send(http.MethodGet, address) {
			time.Sleep(200 * time.Millisecond)
		}
		pages = append(pages, address)
	}
	costs := make([]cost, len(pages))
	for i := range 101 * len(pages) {
		began := time.Now()
		send(http.MethodGet, pages[i%2])
		costs[i%2].ms = append(costs[i%2].ms, float64(time.Since(began)))
	}
	atMost("a page of a 10,000-case run, time over a 100-case one", costs[1].over(costs[0]), 2)
}
