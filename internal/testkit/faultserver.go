package testkit

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/wire"
)

// faulty is a healthy legacy server with one fault switched on, named by its code and perhaps a variant after a slash.
// It is full of things that only look like faults.
//
//	faultserver FAULT [PORT]
type faulty struct {
	fault string

	mu       sync.Mutex
	lists    int
	lastCall []byte
	sessions map[string]bool
}

func (s *faulty) is(faults ...string) bool { return slices.Contains(faults, s.fault) }

func faultServer() {
	s := &faulty{fault: os.Args[1], sessions: map[string]bool{}}
	fmt.Fprintln(os.Stderr, "Warning: chatty start-up; no error so far")
	if len(os.Args) > 2 {
		log.Fatal((&http.Server{Addr: "127.0.0.1:" + os.Args[2], Handler: s, ReadHeaderTimeout: time.Minute}).ListenAndServe())
	}
	switch s.fault {
	case "HANDSHAKE_FAILED":
		os.Exit(2)
	case "HANDSHAKE_TIMEOUT":
		time.Sleep(time.Minute)
	case "SLOW_START":
		time.Sleep(5100 * time.Millisecond)
	case "STDOUT_NOISE":
		fmt.Println("Server listening")
	case "STDOUT_NOISE/flood":
		go func() {
			for {
				fmt.Println(strings.Repeat("log ", 500))
			}
		}()
	case "STDERR_FATAL":
		fmt.Fprintln(os.Stderr, "FATAL: no database")
	case "ORPHAN_CHILDREN":
		_ = exec.Command("sleep", "60").Start()
	case "NO_EXIT_ON_EOF":
		defer time.Sleep(time.Minute)
	}
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		if whole := document.Of(in.Bytes()); whole.Exists() {
			for _, reply := range s.handle(wire.Split(whole)) {
				fmt.Printf("%s\n", reply)
			}
		} else if s.is("DIES_ON_BAD_LINE") {
			os.Exit(1)
		} else {
			fmt.Printf("%s\n", wire.Failure([]byte("null"), wire.ParseError, "Parse error", nil))
		}
	}
}

func (s *faulty) handle(m wire.Message) [][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	id, method := slices.Clone(m.ID.Raw()), m.Method.Text()
	result := func(format string, args ...any) [][]byte {
		return [][]byte{wire.Success(id, fmt.Appendf(nil, format, args...))}
	}
	failure := func(code int, text string) [][]byte { return [][]byte{wire.Failure(id, code, text, nil)} }
	switch {
	case method == "notifications/cancelled" && s.is("CANCEL_CRASH"):
		os.Exit(1) //nolint:gocritic // it is to crash
	case method == "notifications/cancelled" && s.is("CANCEL_CRASH/twice"):
		return [][]byte{wire.Failure(s.lastCall, -32800, "Cancelled", nil)}
	case id == nil && s.is("ANSWERS_NOTIFICATION"):
		return [][]byte{wire.Failure([]byte("null"), wire.MethodNotFound, "Method not found", nil)}
	case id == nil, string(id) == "0" && s.is("REPLY_ID_WRONG/zero"):
		return nil
	case m.ID.Is("900001") && s.is("REPLY_ID_WRONG"):
		id = []byte("900001")
	}
	switch {
	case method == "initialize":
		version := wire.Revision(m.Params.Get("protocolVersion").Text())
		if !version.Known() && !s.is("VERSION_NEGOTIATION") {
			version = wire.R4
		}
		extra := ""
		if s.is("CAPABILITY_UNBACKED") {
			extra = `,"prompts":{}`
		}
		return result(`{"protocolVersion":%q,"capabilities":{"tools":{}%s},"serverInfo":{"name":"faulty","version":"1"}}`, version, extra)
	case method == "ping" && s.is("PROTOCOL_VIOLATION"):
		return result(`{"pong":true}`)
	case method == "ping":
		return result(`{}`)
	case method == "tools/list":
		return result("%s", s.page(m.Params.Get("cursor").Exists()))
	case method == "tools/call":
		s.lastCall = id
		return s.call(m.Params, result, failure)
	case s.is("UNKNOWN_METHOD_FATAL") && method != "server/discover", s.is("UNKNOWN_METHOD_FATAL/probe") && method == "server/discover":
		os.Exit(1)
	case s.is("UNKNOWN_METHOD_FATAL/silent"):
		return nil
	}
	return failure(wire.MethodNotFound, "Method not found")
}

// page returns one of two pages, so that a fault on the second is found only by reading on.
func (s *faulty) page(second bool) []byte {
	const writes = `{"name":"wipe","annotations":{"readOnlyHint":false},"inputSchema":{"type":"object","properties":{}}}`
	const plain = `{"type":"object","properties":{"id":{"type":"integer"}},"required":["id"]}`
	tool := func(name, hints, input, rest string) string {
		return fmt.Sprintf(`{"name":%q,"annotations":{"readOnlyHint":true%s},"inputSchema":%s%s}`, name, hints, input, rest)
	}
	with := func(property string) string {
		return strings.Replace(plain, `"properties":{`, `"properties":{`+property+",", 1)
	}
	first := tool("find", "", `{"type":"object","properties":{"id":{"type":"integer"},"tree":{"$ref":"#/$defs/t"}},"required":["id"],`+
		`"$defs":{"t":{"type":"object","properties":{"kids":{"type":"array","items":{"$ref":"#/$defs/t"}}}}}}`, `,"description":"Error: see the row. Example: at run (/a/b.js:1:2)"`)
	last := cmp.Or(map[string]string{
		"DUPLICATE_TOOL_NAME":    tool("find", "", plain, ""),
		"CATALOG_BLOAT":          tool("get", "", plain, `,"description":"`+strings.Repeat("word ", 21000)+`"`),
		"ANNOTATIONS_WRONG":      tool("get", `,"destructiveHint":true`, plain, ""),
		"TOOL_SCHEMA_INVALID":    tool("get", "", with(`"a":{"type":"text"}`), ""),
		"DANGLING_REF":           tool("get", "", plain, `,"outputSchema":{"type":"object","properties":{"a":{"$ref":"#/$defs/gone"}}}`),
		"ROOT_COMBINATOR":        tool("get", "", `{"anyOf":[{"required":["id"]}],`+plain[1:], ""),
		"ARRAY_NO_ITEMS":         tool("get", "", with(`"a":{"type":"object","properties":{"b":{"type":"array"}}}`), ""),
		"OBJECT_NO_PROPERTIES":   tool("get", "", `{"type":"object"}`, ""),
		"PROPERTY_KEY_CHARS":     tool("get", "", with(`"filter[a]":{"type":"string"}`), ""),
		"BOOLEAN_SUBSCHEMA":      tool("get", "", with(`"a":true`), ""),
		"GEMINI_KEYWORDS":        tool("get", "", with(`"a":{"type":"number","exclusiveMinimum":0}`), ""),
		"TOOL_NAME_UNPORTABLE":   tool("get.row", "", plain, ""),
		"OUTPUT_SCHEMA_MISMATCH": tool("get", "", plain, `,"outputSchema":{"type":"object","required":["n"]}`),
		"STRUCTURED_MISSING":     tool("get", "", plain, `,"outputSchema":{"type":"object"}`),
	}[s.fault], tool("get", "", plain, ""))
	switch {
	case s.is("NO_TOOLS"):
		return []byte(`{"tools":[]}`)
	case s.is("NO_CALL_EVIDENCE"):
		return []byte(`{"tools":[` + writes + `]}`)
	case s.is("CURSOR_LOOP/endless"):
		return fmt.Appendf(nil, `{"tools":[],"nextCursor":%q}`, rand.Text())
	case s.is("LIST_ORDER_UNSTABLE"):
		s.lists++
		if s.lists%2 == 0 {
			first, last = last, first
		}
		return fmt.Appendf(nil, `{"tools":[%s,%s]}`, first, last)
	case !second || s.is("CURSOR_LOOP"):
		return fmt.Appendf(nil, `{"tools":[%s,%s],"nextCursor":"2"}`, first, writes)
	}
	return fmt.Appendf(nil, `{"tools":[%s]}`, last)
}

func (s *faulty) call(params document.Node, result func(string, ...any) [][]byte, failure func(int, string) [][]byte) [][]byte {
	name, arguments := params.Get("name").Text(), params.Get("arguments")
	text := func(isError bool, text string) [][]byte {
		return result(`{"content":[{"type":"text","text":%s}],"isError":%t}`, document.Quote(text), isError)
	}
	appendLine(os.Getenv("CALL_LOG"), name+" "+arguments.String())
	valid := false
	for _, page := range []bool{true, false} {
		before := s.lists
		if tool := wire.NewCatalog(document.Of(s.page(page)).Get("tools")).Find(name); tool != nil {
			input, _ := tool.Input()
			valid = input != nil && input.Validate(cmp.Or(arguments, document.Obj().Node())) == nil
		}
		s.lists = before
	}
	switch {
	case s.is("EVERY_CALL_FAILS"):
		return text(true, "Request failed with status code 401")
	case s.is("EVERY_CALL_FAILS/internal"):
		return failure(wire.InternalError, "no database")
	case !valid && s.is("CRASH_ON_ARGUMENTS") && name == "get":
		os.Exit(1)
	case !valid && (!s.is("INVALID_INPUT_ACCEPTED") || arguments.Get("id").Exists() || name != "get"):
		return text(true, "Invalid arguments: row 14012 needs an id")
	case name != "get":
		return text(false, "Errors in practice: an article. When a call is unauthorized, it gets 401. Found row 14012.")
	}
	switch s.fault {
	case "TOOL_CALL_AUTH":
		return text(true, "403 Forbidden")
	case "AUTO_DRY_RUN_INPUT":
		return text(true, "Access denied - path outside allowed directories: row 14012")
	case "AUTH_HANDOFF":
		return failure(wire.URLElicitation, "Open the page to sign in")
	case "TOOL_CALL_TIMEOUT":
		return nil
	case "TOOL_CALL_FAILED":
		os.Exit(1)
	case "ERROR_NOT_FLAGGED":
		return text(false, `{"error":"no such row"}`)
	case "RESULT_MALFORMED":
		return result(`{"content":[{"type":"json"}]}`)
	case "OUTPUT_SCHEMA_MISMATCH":
		return result(`{"content":[{"type":"text","text":"{}"}],"structuredContent":{}}`)
	case "STRUCTURED_ONLY":
		return result(`{"content":[],"structuredContent":{"a":1}}`)
	case "UNSAFE_INTEGER":
		return result(`{"content":[{"type":"text","text":"a row"}],"structuredContent":{"id":9007199254740993}}`)
	case "GIANT_REPLY":
		return text(false, strings.Repeat("word ", 21000))
	case "MESSAGE_TOO_LARGE":
		return text(false, strings.Repeat("x", 2<<20))
	case "STACK_TRACE_LEAK":
		return text(false, "A row.\n  File \"/srv/app.py\", line 3, in get")
	case "SECRET_LEAK":
		return text(false, "connected with "+os.Getenv("SERVICE_TOKEN"))
	}
	return text(false, `{"error":null,"rows":[]}`)
}

func (s *faulty) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	m, session, version := wire.Split(document.Of(body)), r.Header.Get("Mcp-Session-Id"), wire.Revision(r.Header.Get("MCP-Protocol-Version"))
	s.mu.Lock()
	known, busy := s.sessions[session], len(s.sessions) > 0
	if r.Method == http.MethodDelete {
		delete(s.sessions, session)
	} else if m.Method.Is("initialize") && (!busy || !s.is("SECOND_CLIENT_FAILS")) {
		session, known = rand.Text(), true
		s.sessions[session] = true
		w.Header().Set("Mcp-Session-Id", session)
	}
	s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	grants := map[string]string{"HANDSHAKE_AUTH": "client_credentials", "AUTH_HANDOFF/browser": "authorization_code"}[s.fault]
	switch {
	case grants != "" && r.URL.Path == "/.well-known/oauth-protected-resource/mcp":
		fmt.Fprintf(w, `{"resource":"http://%s/mcp","authorization_servers":["http://%[1]s"]}`, r.Host)
	case grants != "" && r.URL.Path == "/.well-known/oauth-authorization-server":
		fmt.Fprintf(w, `{"issuer":"http://%s","token_endpoint":"http://%[1]s/token","grant_types_supported":[%q]}`, r.Host, grants)
	case grants != "" || s.is("AUTH_CHALLENGE_MISSING"):
		w.WriteHeader(http.StatusUnauthorized)
	case s.is("AUTH_HANDOFF/redirect"):
		http.Redirect(w, r, "https://accounts.example.invalid/login", http.StatusFound)
	case r.Header.Get("Origin") != "" && !s.is("ORIGIN_UNCHECKED"):
		w.WriteHeader(http.StatusForbidden)
	case r.Method == http.MethodGet:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case session == "" || version != "" && !version.Known() || !known && s.is("STALE_SESSION_STATUS"):
		w.WriteHeader(http.StatusBadRequest)
	case !known:
		w.WriteHeader(http.StatusNotFound)
	case m.ID.Exists():
		_, _ = w.Write(slices.Concat(s.handle(m)...))
	case !s.is("NOTIFICATION_STATUS"):
		w.WriteHeader(http.StatusAccepted)
	}
}
