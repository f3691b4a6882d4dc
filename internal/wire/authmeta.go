package wire

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
)

var challengeParam = regexp.MustCompile(`([\w-]+)\s*=\s*(?:"([^"]*)"|([^\s,]*))`)

// ParseChallenge returns the parameters of a response's WWW-Authenticate headers.
func ParseChallenge(header http.Header) map[string]string {
	params := map[string]string{}
	for _, match := range challengeParam.FindAllStringSubmatch(strings.Join(header.Values("WWW-Authenticate"), ","), -1) {
		params[strings.ToLower(match[1])] = match[2] + match[3]
	}
	return params
}

// AuthServer is what a server's metadata says about getting a token for it.
type AuthServer struct {
	Resource, Issuer, TokenEndpoint string
	Scopes, Grants, AuthMethods     []string
	// Published is false if there is no metadata, and all this is what revision 2025-03-26 assumes.
	Published bool
}

// discoverAuth follows the resource metadata to the authorization server's. A server of revision 2025-03-26
// has none of the first, and may have none of the second.
func discoverAuth(ctx context.Context, client *http.Client, server *url.URL, announced string) (*AuthServer, error) {
	origin := server.Scheme + "://" + server.Host
	found := &AuthServer{Resource: origin + server.EscapedPath(), Issuer: origin}
	resource := resourceMetadata(ctx, client, server, announced)
	if resource.Exists() {
		found.Resource, found.Scopes = resource.Get("resource").Text(), texts(resource.Get("scopes_supported"))
		claimed, err := url.Parse(found.Resource)
		if err != nil || !sameOrigin(claimed, server) || !strings.HasPrefix(server.Path+"/", strings.TrimSuffix(claimed.Path, "/")+"/") {
			return nil, oauthFailure("the server's resource metadata is for %q, which is not this server", found.Resource)
		}
		found.Issuer = resource.At("authorization_servers", "0").Text()
	}
	issuer, err := url.Parse(found.Issuer)
	if err != nil || issuer.Host == "" {
		return nil, oauthFailure("the server's resource metadata names no authorization server")
	}
	root, path := issuer.Scheme+"://"+issuer.Host, strings.TrimSuffix(issuer.EscapedPath(), "/")
	metadata := fetchFirst(ctx, client, root+"/.well-known/oauth-authorization-server"+path,
		root+"/.well-known/openid-configuration"+path, root+path+"/.well-known/openid-configuration")
	if !metadata.Exists() && resource.Exists() {
		return nil, oauthFailure("the authorization server %s publishes no metadata", found.Issuer)
	}
	if named := metadata.Get("issuer").Text(); resource.Exists() && strings.TrimSuffix(named, "/") != strings.TrimSuffix(found.Issuer, "/") {
		return nil, oauthFailure("the metadata of the authorization server %s is that of %q", found.Issuer, named)
	}
	found.Published = metadata.Exists()
	found.TokenEndpoint = cmp.Or(metadata.Get("token_endpoint").Text(), root+"/token")
	found.Grants, found.AuthMethods = texts(metadata.Get("grant_types_supported")), texts(metadata.Get("token_endpoint_auth_methods_supported"))
	// Credentials travel in the clear only within this machine, or to the origin that the user named.
	if endpoint, err := url.Parse(found.TokenEndpoint); err != nil ||
		endpoint.Scheme != "https" && !sameOrigin(endpoint, server) && (!IsLoopback(endpoint.Hostname()) || !IsLoopback(server.Hostname())) {
		return nil, oauthFailure("the token endpoint %s does not use HTTPS", found.TokenEndpoint)
	}
	return found, nil
}

func resourceMetadata(ctx context.Context, client *http.Client, server *url.URL, announced string) document.Node {
	wellKnown := server.Scheme + "://" + server.Host + "/.well-known/oauth-protected-resource"
	return fetchFirst(ctx, client, announced, wellKnown+strings.TrimSuffix(server.EscapedPath(), "/"), wellKnown)
}

// fetchFirst returns the first JSON object that one of the addresses serves.
func fetchFirst(ctx context.Context, client *http.Client, addresses ...string) document.Node {
	for i, address := range addresses {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		if err != nil || address == "" || i > 0 && address == addresses[i-1] {
			continue
		}
		request.Header.Set("Accept", "application/json")
		if response, err := client.Do(request); err == nil {
			if body := document.Of(refusal(response).Body); response.StatusCode == http.StatusOK && body.Kind() == document.Object {
				return body
			}
		}
	}
	return document.Node{}
}

func texts(list document.Node) (all []string) {
	for _, item := range list.Items() {
		all = append(all, item.Text())
	}
	return all
}

// IsLoopback reports whether a host name or address means this machine.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
