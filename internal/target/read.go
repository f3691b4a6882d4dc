package target

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/joho/godotenv"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/wire"
)

// Reader reads targets out of one of our files.
type Reader struct {
	*document.Reader
	// Dir is the file's folder, which its paths are relative to.
	Dir string
	// Lookup finds a variable.
	Lookup func(string) (string, bool)
}

var variable = regexp.MustCompile(`\$?\$\{([A-Za-z_]\w*)(:-[^}]*)?\}`)

// Expand returns a string with ${NAME} and ${NAME:-default} filled in. $${NAME} stands for ${NAME} itself.
// A number or boolean is taken as its text, since YAML makes them of PORT: 8080.
func (r Reader) Expand(n document.Node) string {
	if n.Kind() == document.Number || n.Kind() == document.Bool {
		return n.String()
	}
	return variable.ReplaceAllStringFunc(r.String(n), func(reference string) string {
		if strings.HasPrefix(reference, "$$") {
			return reference[1:]
		}
		parts := variable.FindStringSubmatch(reference)
		value, set := r.Lookup(parts[1])
		if parts[2] != "" && value == "" {
			return parts[2][len(":-"):]
		} else if !set {
			r.Report(n, "VARIABLE_UNSET", "the variable %s is not set", parts[1]).Try("set it, or give it a default: ${%s:-value}", parts[1])
			return reference
		}
		return value
	})
}

// Strings reads an object of expanded strings.
func (r Reader) Strings(n document.Node) map[string]string {
	if !r.Is(n, document.Object) {
		return nil
	}
	values := map[string]string{}
	for name, value := range n.Members() {
		values[name.Text()] = r.Expand(value)
	}
	return values
}

// Resolve makes a path in the file relative to the working directory.
func (r Reader) Resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Dir, path)
}

// ServerFields are the keys that describe a server.
var ServerFields = []string{"command", "args", "env", "cwd", "url", "headers", "transport", "mock", "oauth", "startupTimeoutMs"}

// Server reads the ServerFields of an object.
func (r Reader) Server(n document.Node) Target {
	t := Target{Command: r.Expand(n.Get("command")), URL: r.Expand(n.Get("url")), Settings: r.credentials(n)}
	for _, arg := range r.List(n.Get("args")) {
		t.Args = append(t.Args, r.Expand(arg))
	}
	if t.Command != "" {
		t.Cwd = r.Resolve(r.Expand(n.Get("cwd")))
	}
	if mock := r.Expand(n.Get("mock")); mock != "" {
		t.Mock = r.Resolve(mock)
	}
	t.Transport = r.OneOf(n.Get("transport"), "a transport", wire.Stdio, wire.HTTP, wire.SSE)
	t.StartupTimeout = r.Timeout(n.Get("startupTimeoutMs"))
	return t
}

// Check reports, at n, what is wrong with a target that was read from it.
func (r Reader) Check(n document.Node, t Target) {
	if t.IsZero() {
		r.Report(n, "MISSING_REQUIRED_FIELD", "the server needs a command, a url or a mock").Try(`add "command" and "args", or "url"`)
	} else if t.Mock != "" && (t.Command != "" || t.URL != "") {
		r.Report(n.Get("mock"), "INVALID_VALUE", "a mock goes with no command or url").Try("keep one of them")
	} else if _, err := t.Endpoint(); err != nil {
		f := finding.From(err)
		r.Report(n, "INVALID_VALUE", "%s", f.Message).Hint = f.Hint
	}
}

func (r Reader) credentials(n document.Node) Settings {
	s := Settings{Env: r.Strings(n.Get("env")), Headers: r.Strings(n.Get("headers"))}
	if oauth := n.Get("oauth"); r.Fields(oauth, "oauth", 0, "clientId", "clientSecretEnv", "scope", "refreshTokenEnv") {
		s.OAuth = OAuth{r.Expand(oauth.Get("clientId")), r.Expand(oauth.Get("clientSecretEnv")), r.Expand(oauth.Get("scope")), r.Expand(oauth.Get("refreshTokenEnv"))}
	}
	return s
}

// Identities reads named sets of credentials.
func (r Reader) Identities(n document.Node) map[string]Settings {
	identities := map[string]Settings{}
	r.Is(n, document.Object)
	for name, identity := range n.Members() {
		r.Fields(identity, "an identity", 0, "env", "headers", "oauth")
		identities[name.Text()] = r.credentials(identity)
	}
	return identities
}

// As returns the target as an identity sees it. It fails if the identity would make no difference to the
// server, since a case would then run with the default credentials and prove the wrong thing.
func (t Target) As(name string, identity Settings) (Target, error) {
	overHTTP := len(identity.Headers) > 0 || identity.OAuth != OAuth{}
	switch {
	case t.Mock != "":
		return t, nil
	case t.URL != "" && len(identity.Env) > 0 && !overHTTP:
		return t, invalid("the identity %q sets only variables, which do not reach a server at a URL", name).Try("give it headers or oauth")
	case t.URL == "" && overHTTP && len(identity.Env) == 0:
		return t, invalid("the identity %q sets only headers or OAuth, which do not reach a server on stdio", name).Try("give it env")
	case t.URL == "":
		identity.Headers, identity.OAuth = nil, OAuth{}
	case t.Command != "":
		identity.Env = nil // all identities share the one process on that port
	}
	return t.With(identity), nil
}

// ReadEnvFiles reads files of NAME=value lines. Later ones win.
func ReadEnvFiles(paths []string) (map[string]string, error) {
	const format document.Format = "ENV_FILE"
	all := map[string]string{}
	for _, path := range paths {
		text, err := format.ReadText(path)
		if err != nil {
			return nil, err
		}
		values, err := godotenv.UnmarshalBytes(text)
		if _, nameless := values[""]; err != nil || nameless { // the library's error would quote the secrets
			return nil, format.Problem("INVALID", "%s is not a file of NAME=value lines", path).Try("look for a line with no =, or a quote that is not closed")
		}
		for name, value := range values {
			all[name] = value
		}
	}
	return all, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
