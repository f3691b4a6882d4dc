package testkit

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/wire"
)

// raw is a stdio server written by hand, so that its tools can do whatever a real one might, right or wrong.
type raw struct {
	era, probe, version, banner string
	pageSize                    int
	loop                        bool

	out     sync.Mutex
	count   int
	waiting [][]byte
	polls   int
	input   document.Node
}

const rawTools = `[
{"name":"echo","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}},
{"name":"greet","inputSchema":{"type":"object","properties":{"name":{"type":"string"},"times":{"type":"integer","minimum":1}},"required":["name"]}},
{"name":"typed","inputSchema":{"type":"object"},"outputSchema":{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}},
{"name":"reply","inputSchema":{"type":"object"}},
{"name":"do","inputSchema":{"type":"object"}},
{"name":"task","inputSchema":{"type":"object"},"execution":{"taskSupport":"required"}}]`

func rawServer() {
	s, flags := new(raw), flag.NewFlagSet("rawserver", flag.ExitOnError)
	flags.StringVar(&s.era, "era", "legacy", "legacy or modern")
	flags.StringVar(&s.probe, "probe", "refuse", "what a legacy server does about server/discover: refuse, ignore, mute or die")
	flags.StringVar(&s.version, "version", "", "the revision to answer initialize with")
	flags.StringVar(&s.banner, "banner", "", "text for stdout at start")
	flags.IntVar(&s.pageSize, "page", 100, "tools on a page")
	flags.BoolVar(&s.loop, "loop", false, "never end the list")
	stubborn := flags.String("stubborn", "", "ignore SIGTERM and end of input, and add the process id to this file")
	mute := flags.Bool("mute", false, "answer nothing")
	_ = flags.Parse(os.Args[1:])
	if *stubborn != "" {
		signal.Ignore(syscall.SIGTERM)
		appendLine(*stubborn, fmt.Sprint(os.Getpid()))
		defer time.Sleep(time.Minute)
	}
	fmt.Print(strings.ReplaceAll(s.banner, `\n`, "\n"))
	for in := bufio.NewReader(os.Stdin); ; {
		line, err := wire.ReadLine(in, 1<<30)
		if err != nil {
			return
		} else if m := wire.Split(document.Of(line)); m.Method.Is("notifications/cancelled") {
			fmt.Fprintln(os.Stderr, "cancelled request", m.Params.Get("requestId"))
		} else if m.ID.Exists() && m.Method.Exists() && !*mute {
			s.handle(m)
		}
	}
}

func appendLine(path, line string) {
	if file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		_, _ = fmt.Fprintln(file, line)
		_ = file.Close()
	}
}

func (s *raw) send(line []byte) {
	s.out.Lock()
	defer s.out.Unlock()
	_, _ = os.Stdout.Write(append(line, '\n'))
}

func (s *raw) result(id []byte, format string, args ...any) {
	result := document.Of(fmt.Appendf(nil, format, args...))
	if s.era == "modern" && !result.Get("resultType").Exists() {
		result = document.Obj().Copy(result).Text("resultType", "complete").Node()
	}
	s.send(wire.Success(id, result.Compact()))
}

func (s *raw) text(id []byte, isError bool, text string) {
	s.result(id, `{"content":[{"type":"text","text":%s}],"isError":%t}`, document.Quote(text), isError)
}

func (s *raw) handle(m wire.Message) {
	id := m.ID.Raw()
	switch method := m.Method.Text(); {
	case method == "server/discover" && s.era == "modern":
		s.result(id, `{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"_meta":{%q:{"name":"raw","version":"1"}}}`, wire.MetaServerInfo)
	case method == "server/discover" && s.probe == "die":
		os.Exit(1)
	case method == "server/discover" && s.probe != "refuse", method == "ping" && s.probe == "mute":
	case method == "ping" && s.era != "modern":
		s.result(id, `{}`)
	case method == "initialize" && s.era != "modern":
		s.result(id, `{"protocolVersion":%q,"capabilities":{"tools":{},"tasks":{"requests":{"tools":{"call":{}}}}},"serverInfo":{"name":"raw","version":"1"}}`,
			cmp.Or(s.version, m.Params.Get("protocolVersion").Text()))
	case method == "tools/list":
		tools, from := document.Of([]byte(rawTools)).List(), len(m.Params.Get("cursor").Text())
		page := document.Obj().Set("tools", document.Encode(tools[from:min(from+s.pageSize, len(tools))]))
		if from+s.pageSize < len(tools) {
			page.Text("nextCursor", strings.Repeat("x", from+s.pageSize))
		} else if s.loop {
			page.Text("nextCursor", "x")
		}
		s.result(id, "%s", page.Bytes())
	case method == "tools/call":
		s.call(id, m.Params)
	case strings.HasPrefix(method, "tasks/"):
		s.task(id, method, m.Params)
	default:
		s.send(wire.Failure(id, wire.MethodNotFound, "Method not found", nil))
	}
}

func (s *raw) call(id []byte, params document.Node) {
	args := params.Get("arguments")
	switch params.Get("name").Text() {
	case "echo":
		s.text(id, false, args.String())
	case "greet":
		if name := args.Get("name"); name.Kind() == document.String {
			s.text(id, false, "Hello, "+name.Text())
		} else {
			s.text(id, true, "missing required argument: name")
		}
	case "typed":
		s.result(id, "%s", document.Obj().Set("content", []byte("[]")).Set("structuredContent", args.Get("value").Compact()).Bytes())
	case "reply": // sends the given members as the reply, after the given lines
		for _, line := range args.Get("lines").Items() {
			s.send([]byte(strings.ReplaceAll(line.Text(), "$ID", string(id))))
		}
		if args.Get("result").Exists() || args.Get("error").Exists() {
			s.send(document.Obj().Text("jsonrpc", "2.0").Set("id", id).Copy(args, "lines").Bytes())
		}
	case "do":
		s.do(id, args.Get("what").Text(), args.Get("with"))
	case "task":
		s.polls, s.input = 0, args
		if s.era == "modern" {
			s.result(id, `{"resultType":"task","taskId":"t1","status":"working","pollIntervalMs":10}`)
		} else if params.Get("task").Exists() {
			s.result(id, `{"task":{"taskId":"t1","status":"working","pollInterval":10}}`)
		} else {
			s.send(wire.Failure(id, wire.MethodNotFound, "this tool runs only as a task", nil))
		}
	default:
		s.send(wire.Failure(id, wire.InvalidParams, "Unknown tool", nil))
	}
}

func (s *raw) do(id []byte, what string, with document.Node) {
	n, _ := with.Int()
	switch what {
	case "crash":
		fmt.Fprintln(os.Stderr, "first line\npanic: out of cheese")
		os.Exit(3)
	case "hang": // says so in a file, if one is named
		appendLine(with.Text(), "hanging")
	case "freeze":
		time.Sleep(time.Minute)
	case "sleep":
		time.Sleep(time.Duration(n) * time.Millisecond)
		s.text(id, false, "awake")
	case "count":
		s.count++
		s.text(id, false, fmt.Sprintf(`{"count":%d}`, s.count))
	case "flaky": // fails until the nth call
		s.count++
		if s.count < int(n) {
			s.text(id, true, "HTTP 503")
		} else {
			s.text(id, false, "fine")
		}
	case "meet": // answers only once n calls are waiting
		if s.waiting = append(s.waiting, id); len(s.waiting) == int(n) {
			for i, id := range slices.Backward(s.waiting) {
				s.text(id, false, fmt.Sprintf(`{"place":%d}`, i))
			}
			s.waiting = nil
		}
	case "env":
		fmt.Fprintln(os.Stderr, "reading", os.Getenv(with.Text()))
		s.text(id, false, "value: "+os.Getenv(with.Text()))
	case "cwd":
		dir, _ := os.Getwd()
		s.text(id, false, dir)
	case "log": // adds a line to a file, and returns the file
		appendLine("calls.log", with.Text())
		text, _ := os.ReadFile("calls.log")
		s.text(id, false, string(text))
	case "now":
		s.text(id, false, fmt.Sprintf(`{"same":1,"at":%q}`, time.Now().Format(time.RFC3339Nano)))
	case "random":
		s.text(id, false, fmt.Sprintf(`{"id":"%x"}`, rand.Text()))
	case "big":
		s.text(id, false, strings.Repeat("x", int(n)))
	case "deep":
		s.send(wire.Success(id, []byte(strings.Repeat("[", int(n))+strings.Repeat("]", int(n)))))
	case "spawn": // leaves a child in its group, and a grandchild that has left both the group and the family
		for _, script := range []string{`rawserver -stubborn "$0"`, `setsid rawserver -stubborn "$0" &`} {
			_ = exec.Command("sh", "-c", script, with.Text()).Start()
		}
		for text := []byte(nil); strings.Count(string(text), "\n") < 3; time.Sleep(10 * time.Millisecond) {
			text, _ = os.ReadFile(with.Text())
		}
		s.text(id, false, "spawned")
	case "nag":
		s.result(id, `{"resultType":"input_required","requestState":"again"}`)
	}
}

// task answers the methods of both designs. The task works for two polls, and a modern one then asks for input.
func (s *raw) task(id []byte, method string, params document.Node) {
	const done = `{"content":[{"type":"text","text":%s}]}`
	s.polls++
	switch {
	case method == "tasks/cancel":
		fmt.Fprintln(os.Stderr, "task cancelled")
		s.result(id, `{}`)
	case method == "tasks/update":
		s.input = params.Get("inputResponses")
		s.result(id, `{}`)
	case method == "tasks/result":
		s.result(id, done, document.Quote("done after polling"))
	case s.polls <= 2 || s.input.Get("forever").True():
		s.result(id, `{"taskId":"t1","status":"working","pollInterval":10,"pollIntervalMs":10}`)
	case s.input.Get("ask").True():
		s.result(id, `{"taskId":"t1","status":"input_required","pollIntervalMs":10,"inputRequests":{"q":{"method":"elicitation/create","params":{"message":"Sure?"}}}}`)
	default:
		s.result(id, `{"taskId":"t1","status":"completed","result":`+done+`}`, document.Quote("done after polling "+s.input.String()))
	}
}
