package testkit

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove/internal/document"
)

// NewSDKServer returns a server on the official Go SDK, as a peer that shares no code with ours.
func NewSDKServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "sdk", Version: "1"}, &mcp.ServerOptions{
		PageSize: 2,
		CompletionHandler: func(_ context.Context, request *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
			return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: []string{request.Params.Argument.Value + "ul"}}}, nil
		},
	})
	text := func(format string, args ...any) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprintf(format, args...)}}}
	}
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true}
	type pair struct {
		A int `json:"a"`
		B int `json:"b"`
	}
	type sum struct {
		Sum int `json:"sum"`
	}
	mcp.AddTool(server, &mcp.Tool{Name: "add", Annotations: readOnly}, func(_ context.Context, _ *mcp.CallToolRequest, p pair) (*mcp.CallToolResult, sum, error) {
		return nil, sum{p.A + p.B}, nil
	})
	located := document.Of([]byte(`{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`)).Any()
	server.AddTool(&mcp.Tool{Name: "header", InputSchema: located}, func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if request.Extra == nil {
			return text("no headers"), nil
		}
		return text("role=%s region=%s", request.Extra.Header.Get("X-Role"), request.Extra.Header.Get("Mcp-Param-Region")), nil
	})
	mcp.AddTool(server, &mcp.Tool{Name: "ask"}, func(_ context.Context, request *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		if answers := request.Params.InputResponses; len(answers) > 0 {
			return text("%s", document.Encode(answers)), nil, nil
		}
		form := document.Of([]byte(`{"type":"object","properties":{"name":{"type":"string"},"size":{"type":"string","default":"M"}}}`)).Any()
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{
			"form":  &mcp.ElicitParams{Message: "Who?", RequestedSchema: form},
			"model": &mcp.CreateMessageParams{MaxTokens: 9, Messages: []*mcp.SamplingMessage{{Role: "user", Content: &mcp.TextContent{Text: "Hi"}}}},
			"roots": &mcp.ListRootsParams{},
		}}, nil, nil
	})
	mcp.AddTool(server, &mcp.Tool{Name: "slow"}, func(ctx context.Context, request *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken(), Progress: 1, Total: 4})
		<-ctx.Done()
		return nil, nil, ctx.Err()
	})
	mcp.AddTool(server, &mcp.Tool{Name: "crash"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		fmt.Fprintln(os.Stderr, "giving up")
		os.Exit(7)
		return nil, nil, nil
	})
	read := func(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: request.Params.URI, Text: `{"title":"Milk"}`}}}, nil
	}
	server.AddResource(&mcp.Resource{URI: "note://first", Name: "first"}, read)
	server.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "note://by-id/{id}", Name: "by-id"}, read)
	server.AddPrompt(&mcp.Prompt{Name: "trip", Arguments: []*mcp.PromptArgument{{Name: "city", Required: true}}},
		func(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			message := &mcp.PromptMessage{Role: "user", Content: &mcp.TextContent{Text: "Plan a day in " + request.Params.Arguments["city"]}}
			return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{message}}, nil
		})
	return server
}

// sdkServer serves on stdio or, given a port, sessions at /mcp, the modern era at /stateless and HTTP+SSE at /sse.
func sdkServer() {
	port := flag.String("port", "", "serve HTTP on this port")
	flag.Parse()
	server := NewSDKServer()
	if *port == "" {
		if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
			log.Fatal(err)
		}
		return
	}
	get := func(*http.Request) *mcp.Server { return server }
	mux := http.NewServeMux()
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(get, nil))
	mux.Handle("/stateless", mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{Stateless: true}))
	mux.Handle("/sse", mcp.NewSSEHandler(get, nil))
	log.Fatal((&http.Server{Addr: "127.0.0.1:" + *port, Handler: mux, ReadHeaderTimeout: time.Minute}).ListenAndServe())
}
