package upstream

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/redact"
	"github.com/mcprove/mcprove/internal/wire"
)

var (
	// secretPath matches the part of a webhook's or a bot's URL that is its credential.
	secretPath = regexp.MustCompile(`(/services/)T\w+/B\w+/\w+|(/bot)\d+(?::|%3A)[\w-]+|((?:hooks?|webhookb2|hooks\.[\w.]+)/)[\w/@.-]*[\w-]{20,}`)
	element    = regexp.MustCompile(`(<([\w:-]+)[^<>]*>)[^<]+</`)
	formField  = regexp.MustCompile(`(?s)(; name="([^"]*)"[^\r]*\r\n(?:[^\r]+\r\n)*\r\n)(.*?)(\r\n--` + boundary + `)`)
	// fleeting headers belong to one connection or one moment.
	fleeting = strings.Fields("Connection Keep-Alive Proxy-Connection Proxy-Authorization Transfer-Encoding Te Trailer Content-Length Date Alt-Svc Expect")
)

// boundary takes the place of a multipart request's own.
const boundary = "mcprove-boundary"

func isSecretParameter(name string) bool {
	return redact.SecretSetting(name) || slices.Contains([]string{"assertion", "client_assertion", "code_verifier", "appid"}, name)
}

// decoded returns a message without its content encoding and its fleeting headers.
func decoded(header http.Header, body []byte) (m message, err error) {
	m = message{header.Clone(), body}
	for _, name := range fleeting {
		m.header.Del(name)
	}
	switch encoding := strings.ToLower(header.Get("Content-Encoding")); {
	case len(body) == 0 || encoding == "" || encoding == "identity":
	case encoding == "gzip" || encoding == "x-gzip":
		m.body, err = inflate(gzip.NewReader(bytes.NewReader(body)))
	case encoding == "deflate":
		m.body, err = inflate(zlib.NewReader(bytes.NewReader(body)))
	default:
		m.body, err = nil, fmt.Errorf("its encoding %q cannot be searched for secrets", encoding)
	}
	return m, err
}

var errTooLarge = fmt.Errorf("it is over the limit of %d MiB for a recorded body", wire.DefaultMaxMessage>>20)

func inflate(r io.Reader, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(r, wire.DefaultMaxMessage+1))
	if len(body) > wire.DefaultMaxMessage {
		return nil, errTooLarge
	}
	return body, err
}

func gzipped(body []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(body) // a buffer takes everything
	_ = w.Close()
	return out.Bytes()
}

func (m message) kind() (string, map[string]string) {
	kind, parameters, _ := mime.ParseMediaType(m.header.Get("Content-Type"))
	return kind, parameters
}

func (m message) isForm() bool {
	kind, _ := m.kind()
	return kind == "application/x-www-form-urlencoded" && !jsontext.Value(m.body).IsValid()
}

// learn teaches a redactor the credentials in a message, so that they are masked wherever else they stand.
// A short value under a name such as key may well be ordinary data.
func (m message) learn(r *redact.Redactor, address string) {
	const long = 16
	for name, values := range m.header {
		for _, value := range values {
			for _, word := range strings.FieldsFunc(value, func(c rune) bool { return c == ' ' || c == ';' || c == ',' }) {
				if _, content, named := strings.Cut(strings.TrimRight(word, "="), "="); named {
					word = content
				}
				if cookie := strings.HasSuffix(name, "Cookie"); redact.SecretSetting(name) && (len(word) >= long || !cookie && strings.HasSuffix(value, word)) && !strings.HasPrefix(word, ".") {
					r.Seen(word)
				}
				if name == "Set-Cookie" {
					break // the rest are its attributes
				}
			}
		}
	}
	_, query, _ := strings.Cut(address, "?")
	if m.isForm() {
		query += "&" + string(m.body)
	} else if body := document.Of(m.body); body.Exists() {
		for object := range body.All() {
			for name, value := range object.Members() {
				if redact.SecretName(name.Text()) && !strings.Contains(value.Text(), " ") {
					r.Seen(value.Text())
				}
			}
		}
	}
	values, _ := url.ParseQuery(query)
	for name := range values {
		if redact.SecretName(name) || isSecretParameter(name) && len(values.Get(name)) >= long {
			r.Seen(values.Get(name))
		}
	}
}

func maskQuery(r *redact.Redactor, query string) string {
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		rawName, raw, _ := strings.Cut(pair, "=")
		name, _ := url.QueryUnescape(rawName)
		value, err := url.QueryUnescape(raw)
		// A short word under the name key is what is looked up, and masking it would make every such request alike.
		isWord := name == "key" && (len(value) < 8 || len(value) < 16 && !strings.ContainsAny(value, "0123456789"))
		if raw != "" && !isWord && (isSecretParameter(name) || name == "code" && strings.Contains(query, "grant_type=")) {
			pairs[i] = rawName + "=" + redact.Mask
		} else if masked := maskText(r, value); err != nil || raw == "" {
			pairs[i] = r.Text(pair)
		} else if masked != value {
			pairs[i] = rawName + "=" + url.QueryEscape(masked)
		}
	}
	return strings.Join(pairs, "&")
}

func maskText(r *redact.Redactor, text string) string {
	if jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true)) {
		text = string(keepNumbers([]byte(text), r.JSON(jsontext.Value(text))))
	} else {
		text = element.ReplaceAllStringFunc(r.Text(text), func(found string) string {
			if parts := element.FindStringSubmatch(found); redact.SecretName(parts[2]) {
				return parts[1] + redact.Mask + "</"
			}
			return found
		})
	}
	if strings.Contains(text, "hook") || strings.Contains(text, "/services/") || strings.Contains(text, "/bot") {
		return secretPath.ReplaceAllString(text, "${1}${2}${3}"+redact.Mask)
	}
	return text
}

// keepNumbers puts 0 where a mask has taken a number's place, since a typed client would refuse a text there.
func keepNumbers(original, masked []byte) []byte {
	if bytes.Equal(original, masked) {
		return masked
	}
	root, zeros := document.Of(masked), map[document.Node]document.Node{}
	before, after := slices.Collect(document.Of(original).All()), slices.Collect(root.All())
	for i := range min(len(before), len(after)) {
		if before[i].Kind() == document.Number && after[i].Kind() == document.String {
			zeros[after[i]] = document.From(0)
		}
	}
	if len(zeros) == 0 {
		return masked
	}
	return root.Replace(zeros).Raw()
}

func maskURL(r *redact.Redactor, address string) string {
	address, _, _ = strings.Cut(address, "#")
	if path, query, has := strings.Cut(address, "?"); has {
		return maskText(r, path) + "?" + maskQuery(r, query)
	}
	return maskText(r, address)
}

// masked returns a message without its secrets.
func (m message) masked(r *redact.Redactor, conceal []*document.Path) message {
	out := message{http.Header{}, m.body}
	for name, values := range m.header {
		for _, value := range values {
			switch cookie, rest, _ := strings.Cut(value, ";"); {
			case name == "Set-Cookie":
				cookie, _, _ = strings.Cut(cookie, "=")
				value = strings.TrimSuffix(cookie+"="+redact.Mask+";"+rest, ";")
			case name == "Location" || name == "Referer":
				value = maskURL(r, value)
			case redact.SecretSetting(name) || strings.HasSuffix(name, "Authentication-Info"):
				value = redact.Mask
			default:
				value = r.Text(value)
			}
			out.header[name] = append(out.header[name], value)
		}
	}
	switch {
	case len(m.body) == 0:
	case bytes.HasPrefix(m.body, []byte("\x1f\x8b")): // a compressed file, which is kept as it is if it can be
		inner, _ := inflate(gzip.NewReader(bytes.NewReader(m.body)))
		if masked := maskText(r, string(inner)); masked != string(inner) {
			out.body = gzipped([]byte(masked))
		}
	case m.isForm():
		out.body = []byte(maskQuery(r, string(m.body)))
	default:
		if conceal != nil && document.Of(m.body).Exists() {
			out.body = document.Of(m.body).Overwrite(conceal, func(document.Node) []byte { return redact.MaskJSON }).Raw()
		}
		out.body = []byte(maskText(r, string(out.body)))
	}
	return out
}

func (q request) masked(r *redact.Redactor, conceal []*document.Path) request {
	if kind, parameters := q.kind(); strings.HasPrefix(kind, "multipart/") && parameters["boundary"] != "" {
		q.header = q.header.Clone()
		q.header.Set("Content-Type", kind+"; boundary="+boundary)
		q.body = formField.ReplaceAllFunc(bytes.ReplaceAll(q.body, []byte("--"+parameters["boundary"]), []byte("--"+boundary)), func(field []byte) []byte {
			if parts := formField.FindSubmatch(field); isSecretParameter(string(parts[2])) {
				return slices.Concat(parts[1], []byte(redact.Mask), parts[4])
			}
			return field
		})
	}
	return request{q.method, maskURL(r, q.url), q.message.masked(r, conceal)}
}

func (e *entry) mask(r *redact.Redactor) {
	e.request, e.response, e.failure = e.request.masked(r, e.conceal), e.response.masked(r, e.conceal), r.Text(e.failure)
}
