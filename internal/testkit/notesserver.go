package testkit

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// notesServer is a server on the official SDK whose ids are random. It notes each call in calls.log.
// With -buggy, measure has a fault for each of three kinds of input.
func notesServer() {
	buggy := flag.Bool("buggy", false, "")
	flag.Parse()
	type note struct {
		ID    string `json:"id"`
		Title string `json:"title"`
	}
	type byID struct {
		ID string `json:"noteId"`
	}
	notes := map[string]note{"precious": {"precious", "Keep me"}}
	server, readOnly := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1"}, nil), &mcp.ToolAnnotations{ReadOnlyHint: true}
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if params, ok := request.GetParams().(*mcp.CallToolParamsRaw); ok {
				file, _ := os.OpenFile("calls.log", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
				fmt.Fprintln(file, params.Name, string(params.Arguments))
				_ = file.Close()
			}
			return next(ctx, method, request)
		}
	})
	find := func(id string) (note, error) {
		if found, ok := notes[id]; ok {
			return found, nil
		}
		return note{}, errors.New("no such note; known ids: precious")
	}
	addTool(server, "delete_note", nil, func(in byID) (note, error) {
		defer delete(notes, in.ID)
		return find(in.ID)
	})
	addTool(server, "get_note", readOnly, func(in byID) (note, error) { return find(in.ID) })
	addTool(server, "list_notes", readOnly, func(struct{}) (map[string][]note, error) {
		return map[string][]note{"notes": {notes["precious"]}}, nil
	})
	addTool(server, "create_note", nil, func(in struct {
		Title string `json:"title"`
		Tag   string `json:"tag,omitempty"`
	}) (note, error) {
		id := rand.Text()[:8]
		notes[id] = note{id, in.Title}
		return find(id)
	})
	addTool(server, "measure", readOnly, func(in struct {
		Text  string  `json:"text"`
		Width float64 `json:"width,omitempty"`
	}) (map[string]string, error) {
		switch {
		case *buggy && strings.Contains(in.Text, "😀"):
			panic("no width for an emoji")
		case *buggy && in.Width < 0:
			return nil, errors.New("TypeError: width is not a function")
		case *buggy && in.Text == "":
			return nil, errors.New("no text for " + os.Getenv("NOTES_TOKEN"))
		}
		return map[string]string{"size": "short"}, nil
	})
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Print(err)
	}
}

func addTool[In, Out any](server *mcp.Server, name string, annotations *mcp.ToolAnnotations, handle func(In) (Out, error)) {
	mcp.AddTool(server, &mcp.Tool{Name: name, Annotations: annotations}, func(_ context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
		out, err := handle(in)
		return nil, out, err
	})
}
