//go:build interop

package interoptest

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
)

// model is `model PORT`, a fake of both model APIs. It answers with answer.json, and keeps the last request in request.json.
func model() {
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[1], fakeModel(func(request []byte) []byte {
		_ = os.WriteFile("request.json", request, 0o600)
		answer, _ := os.ReadFile("answer.json")
		return answer
	})))
}

func fakeModel(answerTo func(request []byte) []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request, text := document.Of(body), string(body)
		if r.Method != http.MethodPost || request.Get("model").Is("no-such-model") {
			http.Error(w, `{"type":"error","error":{"type":"not_found_error","message":"model: no-such-model"}}`, http.StatusNotFound)
			return
		}
		answer := answerTo(body)
		w.Header().Set("Content-Type", "text/event-stream")
		send := func(events ...string) {
			for _, event := range events {
				fmt.Fprintf(w, "event: %s\ndata: %s\n\n", document.Of([]byte(event)).Get("type").Text(), event)
			}
		}
		quoted := string(document.Quote(string(answer)))
		if strings.HasSuffix(r.URL.Path, "/responses") {
			send(`{"type":"response.created","response":{"id":"r"}}`,
				`{"type":"response.output_item.done","item":{"type":"message","role":"assistant","id":"m","content":[{"type":"output_text","text":`+quoted+`}]}}`,
				`{"type":"response.completed","response":{"id":"r","usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}}}`)
			return
		}
		block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":"OK"}`, "end_turn"
		if tools := request.Get("tools").List(); len(tools) > 0 && !strings.Contains(text, `"tool_result"`) {
			block = `{"type":"tool_use","id":"toolu_1","name":` + tools[len(tools)-1].Get("name").String() + `,"input":{}}`
			delta, stop = `{"type":"input_json_delta","partial_json":`+quoted+`}`, "tool_use"
		}
		send(`{"type":"message_start","message":{"id":"m","type":"message","role":"assistant","model":"m","content":[],"usage":{"input_tokens":1,"output_tokens":1}}}`,
			`{"type":"content_block_start","index":0,"content_block":`+block+`}`, `{"type":"content_block_delta","index":0,"delta":`+delta+`}`,
			`{"type":"content_block_stop","index":0}`, `{"type":"message_delta","delta":{"stop_reason":"`+stop+`"},"usage":{"output_tokens":1}}`, `{"type":"message_stop"}`)
	}
}
