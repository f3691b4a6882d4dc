package wire

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/mcprove/mcprove/internal/finding"
)

// OAuth holds the credentials for the refresh grant if it has a refresh token, else for the client-credentials grant.
type OAuth struct {
	ClientID, ClientSecret, RefreshToken, Scope string
}

// authorizer gets and keeps the token for one set of credentials at one server. A nil one does nothing.
type authorizer struct {
	mu          sync.Mutex
	credentials OAuth
	onSecret    []func(name, value string)
	// issuer is the first authorization server that got the credentials. No other ever does.
	issuer string
	scopes []string
	token  string
}

// authorizers makes every connection with the same credentials share a token, since a refresh token
// that rotates can be used only once.
var authorizers sync.Map

func authorizerFor(address string, credentials *OAuth, onSecret func(name, value string)) *authorizer {
	if credentials == nil {
		return nil
	}
	type key struct {
		address string
		OAuth
	}
	stored, _ := authorizers.LoadOrStore(key{address, *credentials}, &authorizer{credentials: *credentials, scopes: strings.Fields(credentials.Scope)})
	a := stored.(*authorizer)
	a.mu.Lock()
	defer a.mu.Unlock()
	if onSecret != nil {
		a.onSecret = append(a.onSecret, onSecret)
		a.announce()
	}
	return a
}

func (a *authorizer) announce() {
	for _, onSecret := range a.onSecret {
		onSecret("the OAuth access token", a.token)
		onSecret("the OAuth refresh token", a.credentials.RefreshToken)
		onSecret("the OAuth client secret", a.credentials.ClientSecret)
	}
}

func (a *authorizer) current() string {
	if a == nil {
		return ""
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.token
}

// canHelp reports whether a new token may overcome a refusal. A scope that the user chose is never widened:
// a test of what it may not do must stay one.
func (a *authorizer) canHelp(response *http.Response) bool {
	if a == nil {
		return false
	}
	challenge := ParseChallenge(response.Header)
	return response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden &&
		challenge["error"] == "insufficient_scope" && challenge["scope"] != "" && a.credentials.Scope == ""
}

func oauthFailure(format string, args ...any) *finding.Finding {
	return finding.New("OAUTH_FAILED", format, args...).Try("check the server's OAuth metadata, or pass a ready token with -H 'Authorization: Bearer …'")
}

// renew replaces the token that a response refused.
func (a *authorizer) renew(ctx context.Context, w *web, response *http.Response, refused string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.token != refused {
		return nil // another request has renewed it
	}
	challenge := ParseChallenge(response.Header)
	server, err := discoverAuth(ctx, w.client, w.url, challenge["resource_metadata"])
	if err != nil {
		return err
	}
	if a.issuer != "" && a.issuer != server.Issuer {
		return oauthFailure("the server now names %s as its authorization server, but the credentials are for %s", server.Issuer, a.issuer)
	}
	a.issuer = server.Issuer
	if a.credentials.Scope == "" {
		for scope := range strings.FieldsSeq(challenge["scope"]) {
			if !slices.Contains(a.scopes, scope) {
				a.scopes = append(a.scopes, scope)
			}
		}
		if len(a.scopes) == 0 && a.credentials.RefreshToken == "" {
			a.scopes = server.Scopes
		}
	}
	grant := "client_credentials"
	config := clientcredentials.Config{
		ClientID: a.credentials.ClientID, ClientSecret: a.credentials.ClientSecret, TokenURL: server.TokenEndpoint,
		Scopes: a.scopes, EndpointParams: url.Values{"resource": {server.Resource}}, AuthStyle: oauth2.AuthStyleInHeader,
	}
	if a.credentials.ClientSecret == "" || len(server.AuthMethods) > 0 && !slices.Contains(server.AuthMethods, "client_secret_basic") {
		config.AuthStyle = oauth2.AuthStyleInParams
	}
	if a.credentials.RefreshToken != "" {
		grant = "refresh_token"
		config.EndpointParams.Set("grant_type", grant)
		config.EndpointParams.Set(grant, a.credentials.RefreshToken)
	}
	token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, w.client))
	if err != nil {
		f := oauthFailure("%s gave no token for the %s grant: %v", server.TokenEndpoint, grant, err)
		if _, answered := errors.AsType[*oauth2.RetrieveError](err); answered {
			f.Try("check the client id, the secret or refresh token, and the scope")
		}
		if len(server.Grants) > 0 && !slices.Contains(server.Grants, grant) {
			f.Because("it offers only these grants: %s", finding.List(server.Grants))
		}
		return f
	}
	a.token = token.AccessToken
	if a.credentials.RefreshToken != "" && token.RefreshToken != "" {
		a.credentials.RefreshToken = token.RefreshToken
	}
	a.announce()
	return nil
}
