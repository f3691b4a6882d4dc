package upstream

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
)

// har returns the recording as HAR 1.2. Its times are all zero, so that recording again changes only what changed.
func (s *Session) har() jsontext.Value {
	pairs := func(values map[string][]string) jsontext.Value {
		var list []jsontext.Value
		for _, name := range slices.Sorted(maps.Keys(values)) {
			for _, value := range values[name] {
				list = append(list, document.Obj().Text("name", name).Text("value", value).Bytes())
			}
		}
		return document.Join(list)
	}
	content := func(into *document.Builder, m message, encodingKey string) jsontext.Value {
		into.Text("mimeType", m.header.Get("Content-Type"))
		if utf8.Valid(m.body) {
			return into.Text("text", string(m.body)).Bytes()
		}
		return into.Text("text", base64.StdEncoding.EncodeToString(m.body)).Text(encodingKey, "base64").Bytes()
	}
	common := document.Of([]byte(`{"httpVersion":"HTTP/1.1","cookies":[],"headersSize":-1,"bodySize":-1}`))
	entries := make([]jsontext.Value, len(s.entries))
	for i, e := range s.entries {
		_, query, _ := strings.Cut(e.request.url, "?")
		values, _ := url.ParseQuery(query)
		request := document.Obj().Text("method", e.request.method).Text("url", e.request.url).Set("headers", pairs(e.request.header)).Set("queryString", pairs(values))
		if len(e.request.body) > 0 {
			request.Set("postData", content(document.Obj(), e.request.message, "_encoding"))
		}
		response := document.Obj().Set("status", document.Encode(e.status)).Text("statusText", http.StatusText(e.status)).Set("headers", pairs(e.response.header)).
			Set("content", content(document.Obj().Set("size", document.Encode(len(e.response.body))), e.response, "encoding")).Text("redirectURL", e.response.header.Get("Location"))
		if e.failure != "" {
			response.Text("_error", e.failure)
		} else if e.open {
			response.Set("_open", []byte("true"))
		}
		entries[i] = document.Obj().Text("_suite", e.suite).Text("_case", e.caseID).Set("request", request.Copy(common).Bytes()).Set("response", response.Copy(common).Bytes()).
			Copy(document.Of([]byte(`{"startedDateTime":"1970-01-01T00:00:00Z","time":0,"cache":{},"timings":{"send":0,"wait":0,"receive":0}}`))).Bytes()
	}
	slices.Sort(s.refused)
	log := document.Obj().Text("version", "1.2").Set("creator", []byte(`{"name":"mcprove","version":"1"}`)).Set("_refused", document.Encode(slices.Compact(s.refused)))
	return document.Obj().Set("log", log.Set("entries", document.Join(entries)).Bytes()).Bytes()
}

// load reads HAR, or one of MCPeak's sessions.
func (s *Session) load() error {
	if file, err := os.Open(s.File); err == nil {
		head, _ := io.ReadAll(io.LimitReader(file, 16))
		_ = file.Close()
		if bytes.Equal(head, []byte("SQLite format 3\x00")) {
			return s.loadMCPeak()
		}
	}
	text, err := format.ReadText(s.File)
	if err != nil {
		return err
	}
	root, err := format.ParseJSON(s.File, text)
	if err != nil {
		return err
	} else if root.At("log", "entries").Kind() != document.Array {
		return format.Problem("INVALID", "%s is no recording: it is JSON, but not HAR", s.File).Try("make one with --record-session")
	}
	for _, destination := range root.At("log", "_refused").Items() {
		s.refused = append(s.refused, destination.Text())
	}
	r := new(document.Reader)
	for _, n := range root.At("log", "entries").Items() {
		request, response := r.Need(n, "an entry", "request"), r.Need(n, "an entry", "response")
		if !r.Is(n, document.Object) || !r.Is(request, document.Object) || !r.Is(response, document.Object) {
			continue
		}
		e := &entry{suite: n.Get("_suite").Text(), caseID: n.Get("_case").Text(), failure: response.Get("_error").Text(), open: response.Get("_open").True()}
		e.request.method, e.request.url = r.Text(r.Need(request, "a request", "method")), r.Text(r.Need(request, "a request", "url"))
		e.request.message, e.response = readMessage(r, request, "postData"), readMessage(r, response, "content")
		if e.status = r.Int(r.Need(response, "a response", "status"), -1, 999); e.status < 200 {
			e.status = 0
			if !e.open {
				e.failure = cmp.Or(e.failure, "no response was recorded")
			}
		}
		s.entries = append(s.entries, e)
	}
	return r.Err(format, s.File)
}

func readMessage(r *document.Reader, n document.Node, part string) message {
	m, content := message{header: http.Header{}}, n.Get(part)
	for _, pair := range r.List(n.Get("headers")) {
		if name := pair.Get("name").Text(); !strings.HasPrefix(name, ":") {
			m.header.Add(name, pair.Get("value").Text())
		}
	}
	if kind := content.Get("mimeType").Text(); kind != "" && m.header.Get("Content-Type") == "" {
		m.header.Set("Content-Type", kind)
	}
	m.body = []byte(r.String(content.Get("text")))
	if cmp.Or(content.Get("encoding"), content.Get("_encoding")).Is("base64") {
		var err error
		if m.body, err = base64.StdEncoding.AppendDecode(nil, m.body); err != nil {
			r.Report(content.Get("text"), "INVALID_VALUE", "the body is not base64").Try("record it again")
		}
	} else if params := content.Get("params"); len(m.body) == 0 && params.Len() > 0 {
		form := url.Values{}
		for _, pair := range params.Items() {
			form.Add(pair.Get("name").Text(), pair.Get("value").Text())
		}
		m.body = []byte(form.Encode())
	}
	return m
}
