package run

import (
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/lazy"
	"github.com/mcprove/mcprove/internal/redact"
)

// firstText returns the first thing that search finds in any string of a reply, or of JSON inside its strings.
func firstText(reply document.Node, search func(string) string) string {
	for n := range reply.All() {
		if n.Kind() != document.String {
			continue
		}
		text := n.Text()
		if inner := document.Embedded(text); inner.Exists() {
			if found := firstText(inner, search); found != "" {
				return found
			}
		} else if found := search(text); found != "" {
			return found
		}
	}
	return ""
}

// SecretLeak reports a secret that the server was given and has sent back, or returns nil.
func SecretLeak(r *redact.Redactor, reply document.Node) *finding.Finding {
	names := r.Leaked(string(reply.Raw()))
	if names == nil {
		if name := firstText(reply, func(text string) string { return strings.Join(r.Leaked(text), ", ") }); name != "" {
			names = []string{name}
		}
	}
	if names == nil {
		return nil
	}
	return finding.New("SECRET_LEAK", "the reply holds the value of %s", finding.List(names)).
		Try("keep secrets out of results and errors: they reach the model and its logs")
}

// CredentialLeak reports anything in a reply that has the shape of a well-known credential.
func CredentialLeak(r *redact.Redactor, reply document.Node) *finding.Finding {
	text := firstText(reply, func(text string) string {
		if redact.HasCredential(text) {
			return text
		}
		return ""
	})
	if text == "" {
		return nil
	}
	return finding.New("SECRET_LEAK", "the reply holds what looks like a credential").Quote(r.Text(text)).
		Try("keep secrets out of results and errors: they reach the model and its logs")
}

// stackFrame matches a frame as Node, the JVM, .NET, Python, Go and Rust print them.
var stackFrame = lazy.Regexp(`(?m)` + strings.Join([]string{
	`(?:^|[\s;])at (?:async |new )?[^\s()]+(?: \[as \w+\])? \((?:[^\s()]*[/\\]|node:)[^()\n]*:\d+:\d+\)`,
	`^\s+at (?:async )?(?:file://|node:|/|\./|[A-Za-z]:\\)\S+:\d+:\d+$`,
	`^\s+at [\w$./<>-]+\([\w$]+\.(?:java|kt|scala|groovy):\d+\)`,
	`^\s+at \S+\(.*\) in .+:line \d+`,
	`^\s*File "[^"\n]+", line \d+, in \S+`,
	`^goroutine \d+ \[[a-z ]+\]:$|^\t\S+\.go:\d+ \+0x[0-9a-f]+$`,
	`thread '[^'\n]*' (?:\(\d+\) )?panicked at \S+\.rs:\d+`,
}, "|"))

// StackTraceLeak reports a stack frame in a reply, or returns nil.
func StackTraceLeak(reply document.Node) *finding.Finding {
	frame := firstText(reply, func(text string) string {
		for _, sign := range []string{"at ", `File "`, "goroutine ", ".go:"} {
			if strings.Contains(text, sign) {
				return strings.Trim(stackFrame().FindString(text), "; \t\r\n")
			}
		}
		return ""
	})
	if frame == "" {
		return nil
	}
	return finding.New("STACK_TRACE_LEAK", "the reply holds a stack trace").Level(finding.Warn).Quote(frame).
		Try("log the trace to stderr, and return a short message that the model can act on")
}
