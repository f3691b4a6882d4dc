package mock

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/wire"
)

// exchange is one request being handled, in the era that it was made in.
type exchange struct {
	*session
	channel
	definition *Definition
	id         []byte
	method     string
	params     document.Node
	// era, offered and level are the session's in the legacy era, and the request's own in the modern one.
	era     wire.Revision
	offered document.Node
	level   string
}

func (x *exchange) refuse(code int, text string, data []byte) ending {
	end := ending{reply: wire.Failure(x.id, code, text, data)}
	switch {
	case !x.era.Modern():
	case code == wire.MethodNotFound:
		end.status = http.StatusNotFound
	case code == wire.CapabilityMissing || code == wire.VersionUnsupported:
		end.status = http.StatusBadRequest
	}
	return end
}

func (x *exchange) succeed(result document.Node) ending {
	if !x.era.Modern() || result.Kind() != document.Object {
		return ending{reply: wire.Success(x.id, result.Compact())}
	}
	out := document.Obj().Copy(result, "_meta")
	if !result.Get("resultType").Exists() {
		out.Text("resultType", "complete")
		if cacheable := x.method == "server/discover" || x.method == "resources/read" || wire.ListKeys[x.method] != ""; cacheable && !result.Get("ttlMs").Exists() {
			out.Set("ttlMs", []byte("0")).Text("cacheScope", "private")
		}
	}
	meta := document.Obj().Copy(result.Get("_meta"), wire.MetaServerInfo).Set(wire.MetaServerInfo, x.definition.serverInfo())
	return ending{reply: wire.Success(x.id, out.Set("_meta", meta.Bytes()).Bytes())}
}

func (d *Definition) serverInfo() []byte {
	text := func(key string) string {
		if value := d.root.Get(key); value.Kind() == document.Number {
			return value.String()
		}
		return d.root.Get(key).Text()
	}
	return document.Obj().Text("name", cmp.Or(text("name"), "mcprove-mock")).Text("version", cmp.Or(text("version"), "0.0.0")).Bytes()
}

func (d *Definition) speaks(revision wire.Revision) bool {
	return slices.Contains(d.revisions, string(revision))
}

func (x *exchange) unsupported(requested string) ending {
	x.era = wire.R5
	return x.refuse(wire.VersionUnsupported, "Unsupported protocol version",
		document.Obj().Set("supported", document.Encode(x.definition.revisions)).Text("requested", requested).Bytes())
}

// settleEra reads the era from the request, and returns a refusal if it cannot be served in it.
func (x *exchange) settleEra() *ending {
	meta := x.params.Get("_meta")
	version := meta.Get(wire.MetaVersion)
	if !x.definition.speaks(wire.R5) || !version.Exists() && !meta.Get(wire.MetaCapabilities).Exists() && x.method != "server/discover" {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.era, x.offered, x.level = x.revision, x.capabilities, x.logLevel
		return nil
	}
	x.era, x.offered, x.level = wire.R5, meta.Get(wire.MetaCapabilities), meta.Get(wire.MetaLogLevel).Text()
	if version.Kind() != document.String || x.offered.Kind() != document.Object {
		return new(missingMeta(x.id).ending)
	} else if !version.Is(string(wire.R5)) {
		return new(x.unsupported(version.Text()))
	}
	return nil
}

func missingMeta(id []byte) work {
	return malformed(id, wire.InvalidParams, "Invalid params: _meta needs "+wire.MetaVersion+" and "+wire.MetaCapabilities)
}

func (x *exchange) handle() work {
	if kind := x.params.Kind(); kind != document.Absent && kind != document.Null && kind != document.Object {
		return malformed(x.id, wire.InvalidParams, "Invalid params: params is an object")
	}
	if refusal := x.settleEra(); refusal != nil {
		return work{ending: *refusal}
	}
	if w, matched := x.byMethod(); matched {
		return w
	}
	modern := x.era.Modern()
	switch {
	case x.method == "tools/call":
		return x.call("tool", "name")
	case x.method == "prompts/get":
		return x.call("prompt", "name")
	case x.method == "resources/read":
		return x.call("resource", "uri")
	case x.method == "subscriptions/listen" && modern:
		return x.subscribe()
	case wire.ListKeys[x.method] != "":
		return work{ending: x.list()}
	case x.method == "completion/complete":
		return work{ending: x.complete()}
	case x.method == "server/discover" && modern:
		return work{ending: x.succeed(x.opening(document.Obj().Set("supportedVersions", document.Encode(x.definition.revisions))))}
	case modern:
	case x.method == "initialize":
		return work{ending: x.initialize()}
	case x.method == "ping" || x.method == "logging/setLevel" || x.method == "resources/subscribe" || x.method == "resources/unsubscribe":
		return work{ending: x.adjust()}
	}
	return work{ending: x.refuse(wire.MethodNotFound, "Method not found: "+x.method, nil)}
}

func (x *exchange) opening(result *document.Builder) document.Node {
	d, all := x.definition, x.server.options.Changing
	capabilities := document.Obj()
	offers := func(method string) bool { return all || len(d.lists[method]) > 0 }
	if offers("tools/list") || d.root.Get("tools").Exists() {
		capabilities.Set("tools", []byte(`{"listChanged":true}`))
	}
	if offers("resources/list") || offers("resources/templates/list") {
		capabilities.Set("resources", []byte(`{"subscribe":true,"listChanged":true}`))
	}
	if offers("prompts/list") {
		capabilities.Set("prompts", []byte(`{"listChanged":true}`))
	}
	if (offers("prompts/list") || offers("resources/templates/list")) && x.era >= wire.R2 {
		capabilities.Set("completions", []byte(`{}`))
	}
	return result.Set("capabilities", capabilities.Set("logging", []byte(`{}`)).Bytes()).Set("instructions", d.root.Get("instructions").Raw()).Node()
}

func (x *exchange) initialize() ending {
	requested := x.params.Get("protocolVersion")
	legacy := slices.DeleteFunc(slices.Clone(x.definition.revisions), func(r string) bool { return wire.Revision(r).Modern() })
	switch {
	case requested.Kind() != document.String:
		return x.refuse(wire.InvalidParams, "Invalid params: initialize needs a protocolVersion", nil)
	case len(legacy) == 0:
		return x.unsupported(requested.Text())
	case slices.Contains(legacy, requested.Text()):
		x.era = wire.Revision(requested.Text())
	default:
		x.era = wire.Revision(legacy[len(legacy)-1])
	}
	x.mu.Lock()
	x.revision, x.capabilities = x.era, x.params.Get("capabilities")
	x.mu.Unlock()
	x.follow()
	return x.succeed(x.opening(document.Obj().Text("protocolVersion", string(x.era)).Set("serverInfo", x.definition.serverInfo())))
}

// adjust handles the legacy methods that at most change the session.
func (x *exchange) adjust() ending {
	x.mu.Lock()
	defer x.mu.Unlock()
	level, uri := x.params.Get("level").Text(), x.params.Get("uri").Text()
	switch {
	case x.method == "ping":
	case x.method == "logging/setLevel" && slices.Contains(logLevels, level):
		x.logLevel = level
	case x.method == "logging/setLevel" || uri == "":
		return x.refuse(wire.InvalidParams, "Invalid params for "+x.method, nil)
	case x.method == "resources/subscribe":
		x.subscribed[uri] = true
	default:
		delete(x.subscribed, uri)
	}
	return x.succeed(noArguments)
}

func (x *exchange) list() ending {
	items, from := x.definition.lists[x.method], 0
	if cursor := x.params.Get("cursor"); cursor.Exists() && cursor.Kind() != document.Null {
		var err error
		if from, err = strconv.Atoi(strings.TrimPrefix(cursor.Text(), "from-")); err != nil || from < 1 || from >= len(items) {
			return x.refuse(wire.InvalidParams, "Invalid params: no such cursor", nil)
		}
	}
	to := min(len(items), from+cmp.Or(x.definition.pageSize, len(items)))
	var page []jsontext.Value
	for _, item := range items[from:to] {
		page = append(page, listedFor(x.era, item))
	}
	result := document.Obj().Set(wire.ListKeys[x.method], document.Join(page))
	if to < len(items) {
		result.Text("nextCursor", "from-"+strconv.Itoa(to))
	}
	return x.succeed(result.Node())
}

func (x *exchange) complete() ending {
	const most = 100
	ref, argument := x.params.Get("ref"), x.params.Get("argument")
	s := subject{strings.TrimPrefix(ref.Get("type").Text(), "ref/"), cmp.Or(ref.Get("name"), ref.Get("uri")).Text()}
	if s.kind != "prompt" && s.kind != "resource" || !x.definition.declares(s) || argument.Get("name").Kind() != document.String {
		return x.refuse(wire.InvalidParams, "Invalid params: no such prompt, resource template or argument", nil)
	}
	values := []string{}
	for _, completion := range x.definition.completions {
		for _, value := range completion.Get("values").Items() {
			if completion.Get(s.kind).Is(s.name) && completion.Get("argument").Is(argument.Get("name").Text()) &&
				strings.HasPrefix(strings.ToLower(value.Text()), strings.ToLower(argument.Get("value").Text())) {
				values = append(values, value.Text())
			}
		}
	}
	completion := document.Obj().Set("values", document.Encode(values[:min(len(values), most)])).
		Set("total", document.Encode(len(values))).Set("hasMore", document.Encode(len(values) > most))
	return x.succeed(document.Obj().Set("completion", completion.Bytes()).Node())
}

// subscribe serves subscriptions/listen, which lasts until the client leaves.
func (x *exchange) subscribe() work {
	filter, meta := x.params.Get("notifications"), document.Obj().Set(wire.MetaSubscription, x.id).Bytes()
	if filter.Kind() != document.Object {
		return work{ending: x.refuse(wire.InvalidParams, "Invalid params: notifications is an object", nil)}
	}
	agreed := document.Obj()
	for _, kind := range []string{"toolsListChanged", "promptsListChanged", "resourcesListChanged", "resourceSubscriptions"} {
		agreed.Set(kind, filter.Get(kind).Compact())
	}
	// Changes wait for the acknowledgement, and none is missed once it has been sent.
	acknowledged := make(chan struct{})
	stop := x.server.listen(&listener{
		send: func(message []byte) { <-acknowledged; x.emit(message) }, meta: meta, filter: filter,
		uris: func() []string { return new(document.Reader).Texts(filter.Get("resourceSubscriptions")) },
	})
	x.emit(wire.Request(nil, "notifications/subscriptions/acknowledged", document.Obj().Set("notifications", agreed.Bytes()).Set("_meta", meta).Bytes()))
	close(acknowledged)
	return work{wait: func(ctx context.Context) ending {
		defer stop()
		select {
		case <-ctx.Done():
		case <-x.open.Done():
		}
		return x.succeed(document.Obj().Set("_meta", meta).Node())
	}}
}
