package mock_test

import (
	"bytes"
	"context"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/mock"
	"github.com/mcprove/mcprove/internal/testkit"
	"github.com/mcprove/mcprove/internal/wire"
)

func shop(t testing.TB) *mock.Definition {
	definition, err := mock.Load("../../examples/shop/shop.mock.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return definition
}

func TestThePublishedSchemaAgreesWithTheLoader(t *testing.T) {
	t.Setenv("MOCK_TOKEN", "x")
	published, compared := testkit.Published(t, "mock"), 0
	for name, n := range testkit.ScriptFiles(t) {
		if !n.Get("responses").Exists() {
			continue
		}
		_, err := mock.Read(name, n)
		if violations := published.Validate(n); (err == nil) != (violations == nil) {
			t.Errorf("%s: the loader says %v, and the schema %v", name, err, violations)
		}
		compared++
	}
	if compared < 6 {
		t.Errorf("only %d definitions were compared", compared)
	}
}

func TestTheGoSDKUsesTheMockAndHearsOfAReload(t *testing.T) {
	for _, path := range []string{"/mcp", "/sse"} {
		server := mock.NewServer(shop(t), mock.Options{})
		web := httptest.NewServer(server.Handler())
		var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: web.URL + path}
		if path == "/sse" {
			transport = &mcp.SSEClientTransport{Endpoint: web.URL + path}
		}
		changed := make(chan struct{}, 1)
		client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
			ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} },
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: "decline"}, nil
			},
		})
		session, err := client.Connect(t.Context(), transport, nil)
		if err != nil {
			t.Fatal(err)
		}
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "order", Arguments: map[string]any{"name": "tea", "quantity": 1}})
		if err != nil || result.Content[0].(*mcp.TextContent).Text != `{"answer":"decline"}` {
			t.Fatal(path, result, err)
		}
		server.Reload(shop(t))
		<-changed
		if err := session.Close(); err != nil {
			t.Error(err)
		}
		web.Close()
	}
}

func FuzzNoRequestEndsTheMock(f *testing.F) {
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"order","arguments":{"name":"a","quantity":1},"requestState":"e30.0",` + meta + `}}`)
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"shop://products/a"}}`)
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"resourceSubscriptions":[1]},` + meta + `}}`)
	f.Add(`[{"jsonrpc":"2.0","id":1,"method":"completion/complete","params":{"ref":1}}]`)
	definition := shop(f)
	f.Fuzz(func(t *testing.T, line string) {
		var out bytes.Buffer
		status := mock.NewServer(definition, mock.Options{}).ServeStdio(strings.NewReader(line+"\n"+`{"jsonrpc":"2.0","id":"last","method":"ping"}`), &out)
		for reply := range bytes.Lines(out.Bytes()) {
			if whole := document.Of(reply); whole.Kind() != document.Array && !wire.Split(whole).Version.Is("2.0") {
				t.Fatalf("%s is no message", reply)
			}
		}
		if status != 0 || !strings.Contains(out.String(), `"id":"last","result":{}`) {
			t.Fatalf("status %d after %s", status, out.String())
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add(`{tools: [{name: a, inputSchema: {}, outputSchema: {type: object}}], prompts: [{name: p, messages: [a]}], resourceTemplates: [{uriTemplate: "a://{b}", name: t, text: "{{args.b}}"}],
		responses: [{tool: a, argsSchema: {type: object}, sequence: [{content: ['{}'], ask: {q: {sample: x}}, progress: [1], log: [a]}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if root, err := mock.Format.ParseYAML("a.yaml", []byte(text)); err == nil {
			if definition, err := mock.Read("a.yaml", root); (definition == nil) == (err == nil) {
				t.Fatal("reading gave both a definition and an error, or neither")
			}
		}
	})
}
