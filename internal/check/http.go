package check

import (
	"context"
	"net/http"
	"strconv"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/wire"
)

// request sends a hand-made HTTP request. It returns nil if no response comes, which proves nothing either way.
func (e *era) request(method string, header http.Header, body []byte) *wire.Response {
	ctx, cancel := e.limited()
	defer cancel()
	response, err := e.client.Request(ctx, method, header, body)
	if err != nil {
		return nil
	}
	if response.Status >= 400 {
		e.inspectBody(&response.HTTPError)
	}
	return response
}

func (e *era) inspectBody(response *wire.HTTPError) {
	e.inspect(&reply{Reply: wire.Reply{Message: wire.Message{Error: document.From(string(response.Body))}}, method: "an HTTP request"})
}

// post sends the harmless request, with its headers edited.
func (e *era) post(edit func(http.Header)) *wire.Response {
	header := e.client.Header(e.harmless())
	var params []byte
	edit(header)
	if e.revision.Modern() {
		params = document.Obj().Set("_meta", wire.ModernMeta(wire.R5, nil)).Bytes()
	}
	e.posts++
	return e.request(http.MethodPost, header, wire.Request(document.Quote("probe-"+strconv.Itoa(e.posts)), e.harmless(), params))
}

func (e *era) streamable() bool {
	return e.endpoint.URL != nil && e.connected() != nil && e.client.Transport == wire.HTTP
}

func secondClient(e *era) {
	if e.endpoint.URL == nil || e.connected() == nil {
		return
	}
	other, err := e.dialer.Connect(e.ctx, e.endpoint, nil)
	if err != nil {
		if e.ctx.Err() == nil {
			e.report("SECOND_CLIENT_FAILS", "a second client cannot connect while the first is there").Quote(finding.From(err).Message)
		}
		return
	}
	defer other.Close()
	for i, client := range []*wire.Client{e.client, other, e.client} {
		if i == 2 {
			other.Close()
		}
		if answer, err := e.ask(client, e.harmless(), nil); (err != nil || answer.Error.Exists() && e.harmless() != "ping") && e.ctx.Err() == nil {
			when := []string{"the first client, once a second has connected", "the second client", "the first client, once the second has left"}[i]
			e.report("SECOND_CLIENT_FAILS", "one of two clients stops working").Quote(when + ": " + (&reply{Reply: answer, err: err}).errorText())
			other.Close()
			e.discard()
			return
		}
	}
}

func foreignOrigin(e *era) {
	const origin = "https://mcprove.invalid"
	var response *wire.Response
	if e.streamable() {
		response = e.post(func(header http.Header) { header.Set("Origin", origin) })
	} else if e.endpoint.URL != nil && e.client != nil {
		response = e.request(http.MethodGet, http.Header{"Origin": {origin}, "Accept": {"text/event-stream"}}, nil)
	}
	switch {
	case response == nil:
	case response.Status < 300:
		e.report("ORIGIN_UNCHECKED", "a request from a foreign web page is served").Quote("Origin: " + origin + " got HTTP " + strconv.Itoa(response.Status))
	case response.Status != http.StatusForbidden && e.revision >= wire.R4:
		e.broke(note, "an invalid Origin gets HTTP 403", "one got HTTP %d", response.Status)
	}
}

func staleSession(e *era) {
	if !e.streamable() || e.client.Header("").Get("Mcp-Session-Id") == "" {
		return
	}
	defer e.hangUp()
	if ended := e.request(http.MethodDelete, e.client.Header(""), nil); ended == nil || ended.Status >= 300 {
		return // a server need not let clients end sessions
	}
	if response := e.post(func(http.Header) {}); response != nil && response.Status != http.StatusNotFound {
		e.report("STALE_SESSION_STATUS", "a request in an ended session gets HTTP %d, not 404", response.Status)
	}
}

func versionHeader(e *era) {
	if e.revision < wire.R3 || !e.streamable() {
		return
	}
	if response := e.post(func(header http.Header) { header.Set("MCP-Protocol-Version", "1999-01-01") }); response != nil && response.Status != http.StatusBadRequest {
		e.broke(warn, "an unsupported MCP-Protocol-Version gets HTTP 400", "one got HTTP %d", response.Status)
	}
}

func eventStream(e *era) {
	if !e.streamable() {
		return
	}
	header := e.client.Header("")
	header.Set("Accept", "text/event-stream")
	header.Del("Content-Type")
	ctx, cancel := context.WithTimeout(e.ctx, afterFence) // some send no headers until their first event
	defer cancel()
	// A conflict says that the client's own stream is open.
	if response, err := e.client.Request(ctx, http.MethodGet, header, nil); err == nil && !response.Stream &&
		response.Status != http.StatusMethodNotAllowed && response.Status != http.StatusConflict {
		e.broke(warn, "GET gives an event stream or HTTP 405", "it gave HTTP %d", response.Status)
		e.inspectBody(&response.HTTPError)
	}
}

// invalidToken looks at a server that needs our token, and at how it takes another.
func invalidToken(e *era) {
	if !e.streamable() || e.endpoint.OAuth == nil && e.endpoint.Header.Get("Authorization") == "" {
		return
	}
	const rule = "a missing or invalid token gets HTTP 401"
	without := e.post(func(header http.Header) { header.Set("Authorization", "") })
	if without == nil || without.Status < 300 {
		return
	}
	wrong := e.post(func(header http.Header) { header.Set("Authorization", "Bearer not-a-token") })
	for _, response := range []*wire.Response{without, wrong} {
		if response != nil && response.Status < 300 {
			e.broke(fail, rule, "any token at all is accepted")
		} else if response != nil && response.Status != http.StatusUnauthorized {
			e.broke(warn, rule, "one got HTTP %d", response.Status)
		}
	}
}
