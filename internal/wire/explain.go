package wire

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/finding"
)

// explain turns the reason why an opening failed into advice.
func (o *opening) explain(err error) *ConnectError {
	if failure, ok := errors.AsType[*ConnectError](err); ok {
		return failure
	}
	if f, ok := errors.AsType[*finding.Finding](err); ok {
		failure := connectError("HANDSHAKE_FAILED", err, "%s", f.Message).try("%s", f.Hint)
		failure.Finding.Cause = f.Cause
		if f.Code == "OAUTH_FAILED" {
			failure.Finding.Subcode = f.Code
		}
		return failure
	}
	if status, ok := errors.AsType[*HTTPError](err); ok {
		return o.explainStatus(status)
	}
	lost, _ := errors.AsType[*LostError](err)
	if lost != nil && o.hosted != nil && o.hosted.Wait(200*time.Millisecond) {
		lost = &LostError{Exit: o.hosted.Exit()}
	}
	switch {
	case errors.Is(err, errStartupTimeout):
		failure := connectError("HANDSHAKE_TIMEOUT", err, "the server did not answer within %v", o.options.StartupTimeout)
		if o.current != nil && o.current.initialized {
			return failure.try("it answered initialize but not the notification after it, which is to get 202 Accepted at once")
		} else if o.endpoint.URL == nil {
			return failure.try("check that it speaks MCP on stdio and flushes its output; add --url if it listens on a port, or raise --startup-timeout if it is only slow")
		}
		return failure.try("check the URL; if the server is only slow, raise --startup-timeout")
	case lost != nil && lost.Exit != nil:
		return connectError("PROCESS_EXITED", lost, "%v before it answered", lost).
			try("run the same command by hand: a server keeps running and waits for input. If it lacks a variable, pass that with --env")
	case o.endpoint.URL == nil:
		return connectError("TRANSPORT_FAILED", err, "%v before it answered", err).try("check that it speaks MCP on stdio")
	case strings.Contains(err.Error(), "certificate"):
		return connectError("TRANSPORT_FAILED", err, "cannot reach %s: %v", o.endpoint.URL, err).
			try("trust the server's certificate authority; on Linux, name its file in SSL_CERT_FILE")
	}
	return connectError("TRANSPORT_FAILED", err, "cannot reach %s: %v", o.endpoint.URL, err).try("check the URL, and that the server is running")
}

func (o *opening) explainStatus(status *HTTPError) *ConnectError {
	failure := connectError("HANDSHAKE_FAILED", status, "%s answered %v", o.endpoint.URL, status)
	switch {
	case status.Denied() && (o.endpoint.OAuth != nil || len(o.endpoint.Header) > 0):
		return failure.try("check that the credentials are current and meant for this server")
	case status.Denied():
		return failure.try("pass a token with -H 'Authorization: Bearer …', or a client with --oauth-client-id and --oauth-client-secret-env")
	case status.Header.Get("Location") != "":
		return failure.try("give that address as the URL if you trust it: no request follows a redirect to another origin, or as another method")
	case status.Status == http.StatusTooManyRequests || status.Status >= 500:
		return failure.try("look at the server's log, or try again later")
	}
	return failure.try("check the URL's path; most servers use /mcp, and older ones /sse")
}
