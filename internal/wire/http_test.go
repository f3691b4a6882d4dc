package wire_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/testkit"
	"github.com/mcprove/mcprove/internal/wire"
)

func sdkHandler() http.Handler {
	server := testkit.NewSDKServer()
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func connect(t *testing.T, address string, e wire.Endpoint) (*wire.Client, error) {
	e.URL, _ = url.Parse(address)
	dialer := wire.NewDialer(wire.Options{})
	t.Cleanup(dialer.Close)
	client, err := dialer.Connect(t.Context(), e, nil)
	if err == nil {
		t.Cleanup(client.Close)
	}
	return client, err
}

func mustConnect(t *testing.T, address string, e wire.Endpoint) *wire.Client {
	client, err := connect(t, address, e)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func add(ctx context.Context, client *wire.Client) (string, error) {
	reply, err := client.Do(ctx, wire.ToolCall("add", []byte(`{"a":1,"b":2}`), nil))
	return reply.Result.Get("structuredContent").String(), err
}

// message reads a request's message, and leaves the body to be read again.
func message(r *http.Request) wire.Message {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	return wire.Split(document.Of(body))
}

func TestRedirects(t *testing.T) {
	var reached atomic.Bool
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { reached.Store(true) })
	sdk := sdkHandler()
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if to := map[string]string{"/near": "/mcp", "/far": elsewhere}[r.URL.Path]; to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
		} else if r.Header.Get("X-Api-Key") == "k" {
			sdk.ServeHTTP(w, r)
		}
	})
	e := wire.Endpoint{Header: http.Header{"X-Api-Key": {"k"}}}
	mustConnect(t, base+"/near", e)
	if _, err := connect(t, base+"/far", e); err == nil || !strings.Contains(err.Error(), "a redirect to "+elsewhere) || reached.Load() {
		t.Errorf("the error is %v, and the other origin was reached: %v", err, reached.Load())
	}
}

func TestAnEndpointOnAnotherOriginIsRefused(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the other origin was reached") })
	base := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", elsewhere)
	})
	if _, err := connect(t, base, wire.Endpoint{Transport: wire.SSE}); err == nil || !strings.Contains(err.Error(), "another origin") {
		t.Error(err)
	}
}

func TestAServerThatNeverAnswersTheProbe(t *testing.T) {
	sdk := sdkHandler()
	client := mustConnect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if message(r).Method.Is("server/discover") {
			<-r.Context().Done()
			return
		}
		sdk.ServeHTTP(w, r)
	}), wire.Endpoint{})
	if sum, err := add(t.Context(), client); sum != `{"sum":3}` || client.Revision() != wire.R4 {
		t.Error(sum, err, client.Revision())
	}
}

func TestABrokenStreamIsResumed(t *testing.T) {
	sdk := sdkHandler()
	var id atomic.Value
	client := mustConnect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch m := message(r); {
		case m.Method.Is("tools/call"):
			id.Store(m.ID.String())
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "\uFEFF: a comment\rid: e1\rretry: 20\rdata:\r\rid: never-finished\ndata: {")
		case r.Header.Get("Last-Event-ID") == "e1":
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: {\"jsonrpc\":\"2.0\",\"id\":%s,\r\ndata: \"result\":{\"structuredContent\":18446744073709551615}}\r\n\r\n", id.Load())
		default:
			sdk.ServeHTTP(w, r)
		}
	}), wire.Endpoint{})
	if got, err := add(t.Context(), client); got != "18446744073709551615" || client.Faults() != nil {
		t.Error(got, err)
	}
}

func TestSessions(t *testing.T) {
	sdk := sdkHandler()
	var forget, deleted atomic.Bool
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		deleted.Store(r.Method == http.MethodDelete)
		if forget.Load() {
			r.Header.Set("Mcp-Session-Id", "forgotten")
		}
		sdk.ServeHTTP(w, r)
	})
	mustConnect(t, base, wire.Endpoint{}).Close()
	if !deleted.Load() {
		t.Error("the session was not ended")
	}
	client := mustConnect(t, base, wire.Endpoint{})
	forget.Store(true)
	if _, err := add(t.Context(), client); !errors.Is(err, wire.ErrSessionEnded) {
		t.Error(err)
	}
}

func TestATimeoutCancelsTheRequest(t *testing.T) {
	sdk, cancelled := sdkHandler(), make(chan string, 1)
	client := mustConnect(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if m := message(r); m.Method.Is("notifications/cancelled") {
			cancelled <- m.Params.Get("requestId").String()
		}
		sdk.ServeHTTP(w, r)
	}), wire.Endpoint{})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	call := wire.ToolCall("slow", nil, nil)
	call.ID, call.OnProgress = []byte(`"mine"`), func(wire.Progress) { cancel() }
	if _, err := client.Do(ctx, call); !errors.Is(err, context.Canceled) || <-cancelled != `"mine"` {
		t.Error(err)
	}
	cancel()
}

// protected is a server with an authorization server of its own, whose tokens can be revoked and whose
// refresh tokens work once.
type protected struct {
	sync.Mutex
	url, resource, issuer string
	token, refresh, need  string
	grants                []string
}

func newProtected(t *testing.T) *protected {
	p, sdk := &protected{refresh: "refresh-0"}, sdkHandler()
	p.url = serve(t, func(w http.ResponseWriter, r *http.Request) {
		if p.answer(w, r) {
			sdk.ServeHTTP(w, r)
		}
	})
	p.resource, p.issuer = p.url+"/mcp", p.url+"/tenant"
	return p
}

func (p *protected) answer(w http.ResponseWriter, r *http.Request) (admitted bool) {
	p.Lock()
	defer p.Unlock()
	w.Header().Set("Content-Type", "application/json")
	id, secret, _ := r.BasicAuth()
	switch path := r.URL.Path; {
	case path == "/.well-known/oauth-protected-resource/mcp":
		fmt.Fprintf(w, `{"resource":%q,"authorization_servers":["%s/tenant"],"scopes_supported":["read"]}`, p.resource, p.url)
	case path == "/tenant/.well-known/openid-configuration":
		fmt.Fprintf(w, `{"issuer":%q,"token_endpoint":"%s/token"}`, p.issuer, p.url)
	case path == "/token" && (id == "client" && secret == "secret" || r.FormValue("refresh_token") == p.refresh) && r.FormValue("resource") == p.resource:
		p.grants = append(p.grants, r.FormValue("grant_type")+":"+r.FormValue("scope"))
		p.token, p.refresh = fmt.Sprint("token-", len(p.grants), r.FormValue("scope")), fmt.Sprint("refresh-", len(p.grants))
		fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","refresh_token":%q}`, p.token, p.refresh)
	case path == "/token":
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error":"invalid_client"}`)
	case path != "/mcp":
		w.WriteHeader(http.StatusNotFound)
	case p.token == "" || r.Header.Get("Authorization") != "Bearer "+p.token:
		w.Header().Set("WWW-Authenticate", "Bearer")
		w.WriteHeader(http.StatusUnauthorized)
	case !strings.Contains(p.token, p.need):
		w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="`+p.need+`"`)
		w.WriteHeader(http.StatusForbidden)
	default:
		return true
	}
	return false
}

func (p *protected) change(edit func()) {
	p.Lock()
	defer p.Unlock()
	edit()
}

func TestOAuthGrants(t *testing.T) {
	for name, c := range map[string]struct {
		credentials wire.OAuth
		want        []string
		denied      bool
	}{
		"client credentials": {wire.OAuth{ClientID: "client", ClientSecret: "secret"}, []string{"client_credentials:read", "client_credentials:read", "client_credentials:read write"}, false},
		"refresh":            {wire.OAuth{ClientID: "public", RefreshToken: "refresh-0"}, []string{"refresh_token:", "refresh_token:", "refresh_token:write"}, false},
		"a chosen scope":     {wire.OAuth{ClientID: "client", ClientSecret: "secret", Scope: "few"}, []string{"client_credentials:few", "client_credentials:few"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProtected(t)
			mustConnect(t, p.url+"/mcp", wire.Endpoint{OAuth: &c.credentials})
			client := mustConnect(t, p.url+"/mcp", wire.Endpoint{OAuth: &c.credentials})
			p.change(func() { p.token = "" })
			if _, err := add(t.Context(), client); err != nil {
				t.Fatal(err)
			}
			p.change(func() { p.need = "write" })
			_, err := add(t.Context(), client)
			p.change(func() {
				p.need = ""
				if (err != nil) != c.denied || !slices.Equal(p.grants, c.want) {
					t.Errorf("the error is %v, and the grants %q", err, p.grants)
				}
			})
		})
	}
}

func TestOAuthRefusals(t *testing.T) {
	for want, spoil := range map[string]func(*protected, *wire.OAuth){
		"invalid_client":          func(_ *protected, o *wire.OAuth) { o.ClientSecret = "wrong" },
		"is not this server":      func(p *protected, _ *wire.OAuth) { p.resource = "https://other.invalid/mcp" },
		"is that of \"https://ot": func(p *protected, _ *wire.OAuth) { p.issuer = "https://other.invalid" },
	} {
		p, credentials := newProtected(t), &wire.OAuth{ClientID: "client", ClientSecret: "secret"}
		spoil(p, credentials)
		if _, err := connect(t, p.url+"/mcp", wire.Endpoint{OAuth: credentials}); err == nil || !strings.Contains(err.Error(), want) || p.grants != nil {
			t.Errorf("want %s, got %v and the grants %q", want, err, p.grants)
		}
	}
}
