package wire

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// web makes HTTP requests to one server, with the user's headers and credentials.
type web struct {
	client *http.Client
	url    *url.URL
	header http.Header
	oauth  *authorizer // nil without OAuth
}

func newHTTPClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 64
	return &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		// Headers and bodies alike may hold secrets, so nothing at all follows a redirect to another origin.
		if len(via) > 5 || !sameOrigin(next.URL, via[0].URL) || next.Method != via[0].Method {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && Port(a) == Port(b)
}

// Port returns the port of a URL, or else that of its scheme.
func Port(u *url.URL) string {
	if u.Port() != "" {
		return u.Port()
	} else if u.Scheme == "https" {
		return "443"
	}
	return "80"
}

// do sends a request. With OAuth, a refusal leads to a new token and another try.
func (w *web) do(ctx context.Context, method string, address *url.URL, header http.Header, body []byte) (*http.Response, error) {
	const attempts = 3 // with no token, with one, and with more scope
	for attempt := 1; ; attempt++ {
		request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		request.Header.Set("User-Agent", "mcprove/"+Version())
		maps.Copy(request.Header, w.header)
		maps.Copy(request.Header, header)
		if host := request.Header.Get("Host"); host != "" {
			request.Host = host
		}
		token := w.oauth.current()
		if token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		response, err := w.client.Do(request)
		if err != nil {
			if wrapped, ok := errors.AsType[*url.Error](err); ok {
				err = wrapped.Err
			}
			return nil, err
		}
		if attempt == attempts || !w.oauth.canHelp(response) {
			return response, nil
		}
		_ = response.Body.Close()
		if err := w.oauth.renew(ctx, w, response, token); err != nil {
			return nil, err
		}
	}
}

func isEventStream(response *http.Response) bool {
	return mediaType(response.Header) == "text/event-stream"
}

func mediaType(header http.Header) string {
	name, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return name
}

// refusal reads a response that is no reply.
func refusal(response *http.Response) *HTTPError {
	defer response.Body.Close()
	var body []byte
	if !isEventStream(response) {
		body, _ = readAll(response.Body, 1<<20)
	}
	return &HTTPError{response.StatusCode, response.Header, body}
}

func postHeader() http.Header {
	return http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
}

// Pause waits for a time, and reports false if ctx ends first.
func Pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}
